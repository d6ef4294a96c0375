//! Formatting of edge files.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use regulode::rows::{self, Column};

use crate::arrays::RowMajor;
use crate::error::to_python;

#[derive(FromPyObject)]
pub enum Values<'py> {
    Single(PyReadonlyArray1<'py, f32>),
    Double(PyReadonlyArray1<'py, f64>),
    Integer(PyReadonlyArray1<'py, i64>),
    Text(Vec<String>, PyReadonlyArray1<'py, u32>),
}

impl Values<'_> {
    fn column(&self) -> PyResult<Column<'_>> {
        Ok(match self {
            Self::Single(values) => Column::Single(values.row_major()?),
            Self::Double(values) => Column::Double(values.row_major()?),
            Self::Integer(values) => Column::Integer(values.row_major()?),
            Self::Text(table, codes) => Column::Text(table, codes.row_major()?),
        })
    }
}

/// Calls `write` with the text of `count` rows, in pieces that fit the processor's cache.
#[pyfunction]
pub fn write_rows(
    write: &Bound<'_, PyAny>,
    columns: Vec<(String, Values<'_>)>,
    end: &str,
    count: usize,
) -> PyResult<()> {
    const PIECE: usize = 4096;
    let py = write.py();
    let columns = columns
        .iter()
        .map(|(prefix, values)| Ok((prefix.as_str(), values.column()?)))
        .collect::<PyResult<Vec<_>>>()?;
    for start in (0..count).step_by(PIECE) {
        let piece = start..count.min(start + PIECE);
        let text = py.detach(|| rows::format_rows(&columns, end, piece));
        write.call1((PyBytes::new(py, &text.map_err(to_python)?),))?;
        py.check_signals()?;
    }
    Ok(())
}
