//! Formatting of edge files.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use regulode::error::require;
use regulode::rows::{Column, Rows};

use crate::arrays::RowMajor;
use crate::error::to_python;

#[derive(FromPyObject)]
pub enum Values<'py> {
    Single(PyReadonlyArray1<'py, f32>),
    Double(PyReadonlyArray1<'py, f64>),
    Integer(PyReadonlyArray1<'py, i64>),
    Text {
        texts: Vec<String>,
        codes: PyReadonlyArray1<'py, u32>,
    },
}

impl Values<'_> {
    fn column(&self) -> PyResult<Column<'_>> {
        Ok(match self {
            Self::Single(values) => Column::Single(values.row_major()?),
            Self::Double(values) => Column::Double(values.row_major()?),
            Self::Integer(values) => Column::Integer(values.row_major()?),
            Self::Text { texts, codes } => Column::Text(texts, codes.row_major()?),
        })
    }
}

/// Calls `write` with the text of `count` rows, in pieces that fit the processor's cache.
/// Each column is written after its prefix.
#[pyfunction]
#[pyo3(signature = (*, write, prefixes, columns, end, count, threads))]
pub fn write_rows(
    py: Python<'_>,
    write: Py<PyAny>,
    prefixes: Vec<String>,
    columns: Vec<Values<'_>>,
    end: &str,
    count: usize,
    threads: usize,
) -> PyResult<()> {
    let (wanted, found) = (columns.len(), prefixes.len());
    require(found == wanted, "the number of prefixes", wanted, found).map_err(to_python)?;
    let columns = prefixes
        .iter()
        .zip(&columns)
        .map(|(prefix, values)| Ok((prefix.as_str(), values.column()?)))
        .collect::<PyResult<Vec<_>>>()?;
    let rows = Rows::new(&columns, end, count).map_err(to_python)?;
    py.detach(|| {
        rows.write(threads, |text| {
            Python::attach(|py| {
                write.call1(py, (PyBytes::new(py, text),))?;
                py.check_signals()
            })
        })
    })
}
