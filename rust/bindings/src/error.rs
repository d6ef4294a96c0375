//! Turns the core's errors into Python's exceptions.

use pyo3::exceptions::PyOSError;
use pyo3::{PyErr, import_exception};
use regulode::Error;

import_exception!(regulode.errors, InputError);
import_exception!(concurrent.futures, CancelledError);

pub fn to_python(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Parameter { .. } => InputError::new_err(message),
        Error::Threads(_) => PyOSError::new_err(message),
        Error::Cancelled => CancelledError::new_err(message),
    }
}
