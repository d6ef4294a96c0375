//! Lag accumulation and the native boosting engine.

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use regulode::boost::{self, Params, Target};
use regulode::lag;

use crate::control::Control;
use crate::error::to_python;

type Matrix<'py, T> = Bound<'py, PyArray2<T>>;

#[pyfunction]
#[pyo3(signature = (*, points, lengths, lags, decay))]
pub fn accumulate_lags<'py>(
    points: PyReadonlyArray2<'py, f64>,
    lengths: Vec<usize>,
    lags: usize,
    decay: f64,
) -> PyResult<Matrix<'py, f64>> {
    let (py, genes) = (points.py(), points.shape()[1]);
    let points: Vec<f64> = points.as_array().iter().copied().collect();
    let sums = py.detach(|| lag::accumulate_lags(&points, genes, &lengths, lags, decay));
    let sums = sums.map_err(to_python)?;
    let shape = (sums.len() / genes.max(1), genes);
    Ok(Array2::from_shape_fn(shape, |(i, j)| sums[i * genes + j]).into_pyarray(py))
}

/// The fields of Python's `Boosting`.
#[derive(FromPyObject)]
struct Settings {
    trees: usize,
    max_depth: usize,
    min_child_weight: f32,
    subsample: f32,
    colsample_bytree: f32,
    eta: f32,
    gamma: f32,
    reg_lambda: f32,
}

#[pyclass(frozen, module = "regulode._core")]
pub struct Design(boost::Design);

#[pymethods]
impl Design {
    #[new]
    fn new(py: Python<'_>, features: PyReadonlyArray2<'_, f32>) -> PyResult<Self> {
        let (rows, values) = (features.shape()[0], by_column(&features));
        let design = py.detach(|| boost::Design::new(values, rows));
        design.map(Self).map_err(to_python)
    }

    /// Targets x features: how often each target's trees split on each feature.
    #[pyo3(signature = (*, responses, own, settings, seed, control))]
    fn boost<'py>(
        &self,
        responses: PyReadonlyArray2<'py, f32>,
        own: Vec<i64>,
        settings: Settings,
        seed: u64,
        control: &Control,
    ) -> PyResult<Matrix<'py, f32>> {
        let (py, values) = (responses.py(), by_column(&responses));
        let columns = values.chunks(responses.shape()[0].max(1));
        let target = |(response, own)| Target {
            response,
            own: usize::try_from(own).ok(),
        };
        let targets: Vec<_> = columns.zip(own).map(target).collect();
        let params = Params {
            trees: settings.trees,
            max_depth: settings.max_depth,
            min_child_weight: settings.min_child_weight,
            subsample: settings.subsample,
            colsample_bytree: settings.colsample_bytree,
            eta: settings.eta,
            gamma: settings.gamma,
            lambda: settings.reg_lambda,
            seed,
        };
        let splits = control.run(py, |level, control| {
            boost::boost(level, &self.0, &targets, &params, control)
        })?;
        let width = self.0.features;
        let count = |(i, j)| splits[i * width + j] as f32;
        Ok(Array2::from_shape_fn((targets.len(), width), count).into_pyarray(py))
    }
}

fn by_column(matrix: &PyReadonlyArray2<'_, f32>) -> Vec<f32> {
    matrix.as_array().t().iter().copied().collect()
}
