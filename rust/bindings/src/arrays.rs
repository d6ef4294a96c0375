//! Borrows NumPy arrays as slices.

use numpy::ndarray::Dimension;
use numpy::{Element, PyReadonlyArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

pub trait RowMajor<T> {
    /// The values row by row. `as_slice` would take a Fortran array too, and so transpose it.
    fn row_major(&self) -> PyResult<&[T]>;
}

impl<T: Element, D: Dimension> RowMajor<T> for PyReadonlyArray<'_, T, D> {
    fn row_major(&self) -> PyResult<&[T]> {
        if !self.is_c_contiguous() {
            return Err(PyTypeError::new_err("the array must be in C order"));
        }
        Ok(self.as_slice()?)
    }
}
