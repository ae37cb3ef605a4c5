//! `pace._pace`: JSON in and out, with the GIL released. The package around it adds the types.

use std::path::{Path, PathBuf};

use pace_runtime::{Request, Watcher};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

/// A directory, and who acts in it.
#[pyclass(frozen, module = "pace._pace")]
struct Handle(pace_runtime::Project);

#[pymethods]
impl Handle {
    #[new]
    fn new(py: Python, dir: PathBuf, plan: Option<String>, session: Option<String>) -> PyResult<Self> {
        py.detach(|| pace_runtime::Project::embedded(dir, plan, session)).map(Self).map_err(|e| raised(py, e))
    }

    /// The real path of the directory.
    #[getter]
    fn dir(&self) -> &Path {
        self.0.dir().as_std_path()
    }

    /// Answers a host's raw payload.
    fn hook(&self, py: Python, payload: &[u8], host: Option<&str>) -> String {
        py.detach(|| self.0.hook(payload, host))
    }
}

/// Carries out one request. `progress` is given a check's output, and `b""` while there is none; it ends
/// the check by returning false or by raising.
#[pyfunction]
fn call(py: Python, handle: Option<&Handle>, request: &str, progress: Option<Py<PyAny>>) -> PyResult<String> {
    let mut follower = Follower { progress, goes_on: Ok(true) };
    let project = handle.map(|handle| &handle.0);
    let answer = py.detach(|| Request::from_json(request)?.answer(project, &mut follower));
    follower.goes_on?;
    answer.map_err(|error| raised(py, error))
}

/// Gives Python's signal handlers and the caller's function a turn while a check runs.
struct Follower {
    progress: Option<Py<PyAny>>,
    goes_on: PyResult<bool>,
}

impl Watcher for Follower {
    fn output(&mut self, bytes: &[u8]) {
        if matches!(self.goes_on, Ok(true)) && (bytes.is_empty() || self.progress.is_some()) {
            // An interpreter that is shutting down cannot be asked, and wants no check left running.
            let goes_on = Python::try_attach(|py| {
                py.check_signals()?;
                let Some(progress) = &self.progress else { return Ok(true) };
                progress.call1(py, (PyBytes::new(py, bytes),))?.is_truthy(py)
            });
            self.goes_on = goes_on.unwrap_or(Ok(false));
        }
    }

    fn cancelled(&mut self) -> bool {
        self.output(b"");
        !matches!(self.goes_on, Ok(true))
    }
}

fn raised(py: Python, error: pace_core::Error) -> PyErr {
    let kind = serde_json::json!(error.kind);
    py.import("pace._errors")
        .and_then(|errors| errors.call_method1("of_kind", (kind.as_str(), error.message, error.hint)))
        .map_or_else(|failure| failure, PyErr::from_value)
}

#[pymodule]
fn _pace(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<Handle>()?;
    module.add_function(wrap_pyfunction!(call, module)?)
}
