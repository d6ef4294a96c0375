//! Scoring against a known network.

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use regulode::metrics::{self, Count};

use crate::arrays::RowMajor;
use crate::error::to_python;

/// Becomes a dictionary.
#[derive(IntoPyObject)]
struct Confusion {
    sensitivity: f64,
    specificity: f64,
    precision: f64,
    f_score: f64,
}

/// Becomes a dictionary.
#[derive(IntoPyObject)]
struct Marks<'py> {
    pairs: Bound<'py, PyArray1<u64>>,
    hits: Bound<'py, PyArray1<u64>>,
}

#[pyclass(frozen, module = "regulode._core")]
pub struct Ranking(metrics::Ranking);

#[pymethods]
impl Ranking {
    /// Each score stands for `sizes` pairs (one, if absent), of which `hits` are true edges.
    #[new]
    #[pyo3(signature = (*, scores, hits, pairs, true_edges, sizes=None))]
    fn new(
        py: Python<'_>,
        scores: PyReadonlyArray1<f64>,
        hits: PyReadonlyArray1<u32>,
        pairs: u64,
        true_edges: u64,
        sizes: Option<PyReadonlyArray1<u32>>,
    ) -> PyResult<Self> {
        let sizes = sizes.as_ref().map_or(Ok(&[][..]), |s| s.as_slice())?;
        let sizes = sizes.iter().chain(std::iter::repeat(&1));
        let counts = sizes.zip(hits.row_major()?).map(|(&pairs, &hits)| Count {
            pairs: pairs.into(),
            hits: hits.into(),
        });
        let groups = scores.row_major()?.iter().copied().zip(counts);
        let hits = true_edges;
        let ranking = py.detach(|| metrics::Ranking::new(groups, Count { pairs, hits }));
        ranking.map(Self).map_err(to_python)
    }

    fn average_precision(&self) -> f64 {
        self.0.average_precision()
    }

    fn interpolated_precision(&self) -> f64 {
        self.0.interpolated_precision()
    }

    fn auroc(&self) -> f64 {
        self.0.auroc()
    }

    fn chance(&self) -> f64 {
        self.0.chance()
    }

    fn early_precision(&self) -> f64 {
        self.0.early_precision()
    }

    /// Sensitivity, specificity, precision and F of the first `top` pairs.
    fn confusion(&self, top: u64) -> Confusion {
        let c = self.0.confusion(top);
        Confusion {
            sensitivity: c.sensitivity,
            specificity: c.specificity,
            precision: c.precision,
            f_score: c.f_score,
        }
    }

    /// Pairs and true edges so far, at each corner of the curves.
    fn marks<'py>(&self, py: Python<'py>) -> Marks<'py> {
        let marks = self.0.marks();
        Marks {
            pairs: PyArray1::from_iter(py, marks.iter().map(|mark| mark.pairs)),
            hits: PyArray1::from_iter(py, marks.iter().map(|mark| mark.hits)),
        }
    }
}
