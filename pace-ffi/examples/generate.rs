//! Writes the C header and the JSON Schemas under the directory given, laid out as in the repository.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use pace_runtime::Request;
use schemars::generate::SchemaSettings;
use schemars::{SchemaGenerator, schema_for};
use serde_json::{Map, Value, json};

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(std::env::args_os().nth(1).ok_or("name the directory to write to")?);
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    cbindgen::Builder::new()
        .with_config(cbindgen::Config::from_file(here.join("cbindgen.toml"))?)
        .with_src(here.join("src/lib.rs"))
        .generate()?
        .write_to_file(out.join("pace-ffi/include/pace.h"));

    let request = schema_for!(Request).to_value();
    let variants = request["oneOf"].as_array().ok_or("a request is one of the commands")?;
    let commands = variants.iter().filter_map(|variant| variant["properties"]["command"]["const"].as_str());
    let result = document("The result of each command, under the command's name.", |generator| {
        commands.map(String::from).zip(Request::results(generator).into_iter().map(Value::from)).collect()
    });
    let error = document("What a command gives when it fails.", |generator| {
        Map::from_iter([("error".into(), generator.subschema_for::<pace_core::Error>().into())])
    });
    fs::create_dir_all(out.join("schemas"))?;
    for (name, mut schema) in [("request", request), ("result", result), ("error", error)] {
        schema.sort_all_objects();
        fs::write(out.join(format!("schemas/{name}.schema.json")), format!("{schema:#}\n"))?;
    }
    Ok(())
}

/// The schema of an object that pace writes, with one of these properties.
fn document(description: &str, properties: impl FnOnce(&mut SchemaGenerator) -> Map<String, Value>) -> Value {
    let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    json!({
        "$schema": generator.settings().meta_schema,
        "description": description,
        "type": "object",
        "properties": properties(&mut generator),
        "additionalProperties": false,
        "minProperties": 1,
        "$defs": generator.take_definitions(true),
    })
}
