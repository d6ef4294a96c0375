//! Parsing of long edge files.

use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use regulode::columns::{Cells, parse_rows};

#[derive(IntoPyObject)]
pub enum Parsed<'py> {
    Numbers(Bound<'py, PyArray1<f64>>),
    Text {
        texts: Vec<String>,
        codes: Bound<'py, PyArray1<u32>>,
    },
}

/// The columns of `pieces`, which each hold whole lines, or `None` if they are not plain. Each of
/// `kinds` is `numbers`, `text` or `skipped`.
#[pyfunction]
#[pyo3(signature = (*, pieces, delimiter, kinds))]
pub fn read_columns<'py>(
    pieces: &Bound<'py, PyAny>,
    delimiter: u8,
    kinds: Vec<String>,
) -> PyResult<Option<Vec<Option<Parsed<'py>>>>> {
    let py = pieces.py();
    let columns = kinds.iter().map(|kind| no_cells(kind));
    let mut columns = columns.collect::<PyResult<Vec<_>>>()?;
    for piece in pieces.try_iter()? {
        let piece = piece?;
        let bytes: &[u8] = piece.extract()?;
        let parse = || parse_rows(str::from_utf8(bytes).ok()?, delimiter, &mut columns);
        if py.detach(parse).is_none() {
            return Ok(None);
        }
        py.check_signals()?;
    }
    Ok(Some(columns.into_iter().map(|c| convert(py, c)).collect()))
}

fn no_cells(kind: &str) -> PyResult<Cells> {
    match kind {
        "numbers" => Ok(Cells::Numbers(Vec::new())),
        "text" => Ok(Cells::Text {
            codes: Vec::new(),
            numbering: Default::default(),
        }),
        "skipped" => Ok(Cells::Skipped),
        _ => Err(PyValueError::new_err(format!("no column holds {kind}"))),
    }
}

fn convert(py: Python<'_>, cells: Cells) -> Option<Parsed<'_>> {
    match cells {
        Cells::Numbers(values) => Some(Parsed::Numbers(values.into_pyarray(py))),
        Cells::Text { codes, numbering } => {
            let mut texts = vec![String::new(); numbering.len()];
            for (text, code) in numbering {
                texts[code as usize] = text;
            }
            let codes = codes.into_pyarray(py);
            Some(Parsed::Text { texts, codes })
        }
        Cells::Skipped => None,
    }
}
