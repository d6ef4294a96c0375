//! The handle through which Python watches and stops kernels.

use pyo3::prelude::*;
use regulode::simd::{self, Level};

use crate::error::to_python;

#[pyclass(frozen, module = "regulode._core")]
pub struct Control(regulode::Control);

#[pymethods]
impl Control {
    #[new]
    fn new(threads: usize) -> PyResult<Self> {
        regulode::Control::new(threads).map(Self).map_err(to_python)
    }

    fn advance(&self, targets: f64) -> PyResult<()> {
        self.0.advance(targets).map_err(to_python)
    }

    fn cancel(&self) {
        self.0.cancel();
    }

    #[getter]
    fn done(&self) -> f64 {
        self.0.done()
    }
}

impl Control {
    /// Runs a kernel on this control's threads, at the chosen SIMD level, without the GIL.
    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        kernel: impl FnOnce(Level, &regulode::Control) -> regulode::Result<T> + Send,
    ) -> PyResult<T> {
        let level = simd::level().map_err(to_python)?;
        py.detach(|| self.0.install(|| kernel(level, &self.0)))
            .map_err(to_python)
    }
}
