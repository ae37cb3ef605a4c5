//! The kind that a file's name and place give it, by the habits of each language.

use camino::Utf8Path;

use super::FileKind;
use crate::base::text::among;

/// The endings of program text.
const CODE: &str = "rs py pyi pyx js jsx mjs cjs ts tsx mts cts vue svelte coffee go java kt kts scala groovy clj cs \
    fs vb rb php c h cc cpp cxx hh hpp hxx m mm swift sh bash zsh ps1 bat cmd pl pm lua ex exs erl hs ml dart r jl \
    zig nim cr awk";
/// Directories that hold nothing but tests and what they need.
const TEST_DIRS: &str = "testing testdata testsuite testcases testutil testutils testhelper testhelpers \
    testsupport unittest unittests fixtures fixture mocks __mocks__ __fixtures__ __snapshots__ __image_snapshots__ \
    e2e cypress step_definitions proptest-regressions";
/// Directories whose data is for tests, although code in one may be the product's.
const DATA_DIRS: &str = "snapshots golden goldens expected baselines cassettes";
/// What follows "test" in the name of a helper or a fixture, as in `test_utils`.
const AFTER_TEST: &str = "util utils helper helpers support common setup data fixture fixtures cases suite files \
    resources lib kit assets vectors";
/// Words that mark a data file as the result that a test wants.
const EXPECTATIONS: &str = "golden expected";
/// Words that do so only after a full stop, as in `cart.approved.txt`. Elsewhere in a name they are everyday words.
const EXPECTATION_MARKS: &str = "snap snapshot approved verified ambr";
const TEST_ENDINGS: &str = "bats feature t phpt robot stdout stderr trycmd";
/// The settings of test runners, whole names.
const RUNNER_FILES: &str = "conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini tox.toml \
    noxfile.py sitecustomize.py usercustomize.py unittest.cfg nose2.cfg .noserc mocha.opts jasmine.json .taprc \
    .borp.yaml bunfig.toml nextest.toml .rspec .rspec-local phpunit.xml phpunit.xml.dist phpunit.dist.xml \
    behat.yml testng.xml junit-platform.properties xunit.runner.json CTestConfig.cmake CTestCustom.cmake \
    .shellspec .busted .coveragerc .npmrc maven.config";
/// Runners whose settings are named as `jest.config.js` and `vitest.setup.ts` are.
const JS_RUNNERS: &str = "jest vitest ava karma playwright cypress wdio mocha jasmine web-test-runner";
const PROSE_ENDINGS: &str = "md markdown mdx rst adoc asciidoc org textile rdoc pod";
const PROSE_NAMES: &str = "readme changelog changes history news license licence copying notice authors \
    contributors contributing thanks todo";
/// Directories in which a file with such a name is a program.
const PROGRAM_DIRS: &str = "src bin script scripts tools hack ci libexec";
const BINARY_ENDINGS: &str = "png jpg jpeg gif webp avif bmp ico icns tif tiff svg psd pdf mp3 mp4 wav ogg webm mov \
    woff woff2 ttf otf eot zip gz tgz bz2 xz zst tar 7z jar war whl exe dll so dylib a o class wasm pyc bin";

pub(super) fn kind(path: &Utf8Path) -> FileKind {
    let (name, ending) = (path.file_name().unwrap_or_default(), path.extension().unwrap_or_default());
    let is_plain = ending.is_empty() || ending.eq_ignore_ascii_case("txt");
    let is_in_docs = || dirs(path).any(|dir| among("docs doc", dir)) && !is_build_list(name);
    let stem = name.split(['.', '-', '_']).next().unwrap_or_default();
    if is_test(path) {
        FileKind::Test
    } else if is_runner_setting(path) {
        FileKind::Harness
    } else if among(PROSE_ENDINGS, ending)
        || is_plain && among(PROSE_NAMES, stem) && !dirs(path).any(|dir| among(PROGRAM_DIRS, dir))
        || !is_code(path) && dirs(path).any(|dir| among("changelog.d newsfragments", dir))
        || ending == "txt" && is_in_docs()
    {
        FileKind::Prose
    } else if among(BINARY_ENDINGS, ending) || is_lock_file(name) || is_compiled_text(path) {
        FileKind::Generated
    } else {
        FileKind::Source
    }
}

/// Whether the file is program text, as opposed to data.
pub(crate) fn is_code(path: &Utf8Path) -> bool {
    among(CODE, path.extension().unwrap_or_default())
}

/// Whether a test runner, or the interpreter that it runs in, loads this file without being told to.
pub(crate) fn is_runner_setting(path: &Utf8Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    let mut parts = name.split('.');
    let is_js_setting = parts.next().is_some_and(|runner| among(JS_RUNNERS, runner))
        && parts.any(|part| among("config conf setup workspace projects preset", part));
    among(RUNNER_FILES, name)
        || path.with_extension("").ends_with(".cargo/config")
        || is_js_setting
        || name.starts_with(".mocharc")
        || name.ends_with(".runsettings")
}

fn dirs(path: &Utf8Path) -> impl Iterator<Item = &str> {
    path.parent().into_iter().flatten()
}

/// Whether the file is a test, or something that only tests need.
pub(crate) fn is_test(path: &Utf8Path) -> bool {
    let (name, ending) = (path.file_name().unwrap_or_default(), path.extension().unwrap_or_default());
    let is_code = is_code(path);
    // Outside Ruby and JavaScript, a `spec` is as often a specification.
    let suits_spec = || {
        !path.starts_with("src")
            && !among(PROSE_ENDINGS, ending)
            && (!is_code || among("rb js jsx mjs cjs ts tsx coffee lua cr php sh", ending))
            && (is_code || !name.contains("api"))
    };
    let is_test_dir = |dir: &str| {
        names_tests(dir)
            || among(TEST_DIRS, dir)
            || !is_code && among(DATA_DIRS, dir)
            || among("spec specs", dir) && suits_spec()
            || dir.ends_with("-snapshots")
    };
    // Maven and Gradle keep the product below `src/main`, whatever its packages and classes are called.
    if let Some(main) = path.ancestors().find(|dir| is_main_source_set(dir)) {
        return dirs(main).any(is_test_dir);
    }
    let is_cucumbers = path.starts_with("features/support");
    if dirs(path).any(is_test_dir) || among(TEST_ENDINGS, ending) || is_cucumbers || path.starts_with("t") {
        return true;
    }
    if !is_code {
        let has_mark = name.split('.').skip(1).any(|part| among(EXPECTATION_MARKS, part));
        return !among(PROSE_ENDINGS, ending)
            && (has_mark || words(name).any(|word| among(EXPECTATIONS, word)));
    }
    let stem = path.file_stem().unwrap_or_default();
    let has_mark = stem.split('.').skip(1).any(|part| among("test spec cy e2e e2e-spec test-d", part));
    let is_spec = stem.ends_with("_spec") && among("rb js lua cr sh", ending)
        || stem.ends_with("Spec") && among("js scala groovy hs", ending);
    let starts_as_test = words(stem).next().is_some_and(|first| among("test", first))
        && !among("go rs jsx tsx vue svelte java kt cs", ending);
    // No runner of JavaScript finds a `SpeedTest.tsx`, and Rails and Laravel keep no tests among their models.
    let is_product = among("jsx tsx vue svelte", ending) && !stem.contains(['_', '-'])
        || (path.starts_with("app/models") || path.starts_with("app/Models")) && among("rb php", ending);
    has_mark
        || is_spec
        || starts_as_test
        || names_tests(stem) && !is_product
        || among("testing testutil testutils testhelper testhelpers testlib", stem.trim_start_matches('_'))
        || stem.ends_with("IT") && among("java kt", ending)
}

fn is_main_source_set(dir: &Utf8Path) -> bool {
    among("java kotlin scala groovy resources", dir.file_name().unwrap_or_default())
        && dir.parent().is_some_and(|parent| parent.ends_with("src/main"))
}

/// Whether a name is as `tests`, `price_test`, `Shop.UnitTests`, `androidTest` or `test-utils` is.
fn names_tests(name: &str) -> bool {
    let mut words = words(name);
    let Some(first) = words.next() else { return false };
    match words.last() {
        Some(last) => {
            among("test tests unittest", last) || among("test testing", first) && among(AFTER_TEST, last)
        }
        None => among("test tests", first),
    }
}

/// The words of a name, whether it joins them with punctuation or capitals.
pub(super) fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphanumeric()).flat_map(|mut part| {
        std::iter::from_fn(move || {
            let starts_word = |pair: &[u8]| !pair[0].is_ascii_uppercase() && pair[1].is_ascii_uppercase();
            let end = part.as_bytes().windows(2).position(starts_word).map_or(part.len(), |at| at + 1);
            let word;
            (word, part) = part.split_at(end);
            (!word.is_empty()).then_some(word)
        })
    })
}

/// Whether a package manager writes the file.
pub(crate) fn lists_dependencies(path: &Utf8Path) -> bool {
    const MANIFESTS: &str = "package.json pnpm-workspace.yaml Cargo.toml go.mod go.work pyproject.toml Pipfile Gemfile \
        composer.json Directory.Packages.props";
    let name = path.file_name().unwrap_or_default();
    among(MANIFESTS, name)
        || is_lock_file(name)
        || among("csproj fsproj vbproj", path.extension().unwrap_or_default())
        || dirs(path).any(|dir| among("vendor .yarn", dir))
}

fn is_build_list(name: &str) -> bool {
    name == "CMakeLists.txt" || name.contains("requirements")
}

fn is_lock_file(name: &str) -> bool {
    let endings = [".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", ".lock.json", ".lock.hcl"];
    endings.iter().any(|ending| name.ends_with(ending))
        || among("go.sum go.work.sum npm-shrinkwrap.json Package.resolved pylock.toml", name)
}

fn is_compiled_text(path: &Utf8Path) -> bool {
    const ENDINGS: &str = ".min.js .min.css .js.map .css.map .pb.go .pb.cc .pb.h _pb2.py _pb2.pyi _pb2_grpc.py .g.cs .Designer.cs";
    let name = path.file_name().unwrap_or_default();
    ENDINGS.split(' ').any(|ending| name.ends_with(ending))
        || name.starts_with("zz_generated.")
        || dirs(path).any(|dir| dir == "__generated__")
}
