//! The structure search of a block of targets.

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArray3};
use numpy::{PyUntypedArrayMethods, ndarray::Axis};
use pyo3::prelude::*;
use regulode::ssystem::Grid;
use regulode::stepwise::{CONSTANTS, Design, Model, Prior, Settings, Target, search};

use crate::arrays::RowMajor;
use crate::control::Control;

type Matrix<'py, T = f64> = PyReadonlyArray2<'py, T>;
type Output<'py, T = f64> = Bound<'py, PyArray2<T>>;

/// What all targets share. `inputs` is genes and stimuli x positions.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Shared<'py> {
    times: Vec<Vec<f64>>,
    steps: usize,
    positions: PyReadonlyArray1<'py, u32>,
    inputs: Matrix<'py>,
    genes: usize,
    shift: f64,
}

/// The fields of [`Target`], with a row or an entry for each target.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Targets<'py> {
    gene: Vec<usize>,
    observed: Matrix<'py>,
    weights: Matrix<'py>,
    doses: Matrix<'py, f32>,
    inputs: Matrix<'py, u32>,
    signs: Matrix<'py, i8>,
    costs: Matrix<'py>,
    effective_rows: Vec<f64>,
    least_variance: Vec<f64>,
    least_saturation: Vec<f64>,
}

/// The fields of [`Settings`].
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Limits {
    priors: [ParameterPrior; CONSTANTS + 1],
    max_regulators: usize,
    min_order: f64,
    tries: usize,
}

/// The fields of [`Prior`].
#[derive(FromPyObject)]
struct ParameterPrior {
    mean: f64,
    deviation: f64,
    low: f64,
    high: f64,
}

/// A model is a row: the value of each slot (NaN if it is not in use), then the first values.
/// `firsts` is targets x attempts x that. Returns each target's model and its curve.
#[pyfunction]
#[pyo3(signature = (*, shared, targets, firsts, settings, control))]
pub fn search_structures<'py>(
    py: Python<'py>,
    shared: Shared<'py>,
    targets: Targets<'py>,
    firsts: PyReadonlyArray3<'py, f64>,
    settings: Limits,
    control: &Control,
) -> PyResult<(Output<'py>, Output<'py, f32>)> {
    let (width, inputs) = (shared.inputs.shape()[1], shared.inputs.row_major()?);
    let (times, steps, genes) = (&shared.times, shared.steps, shared.genes);
    let settings = Settings {
        priors: settings.priors.map(|prior| Prior {
            mean: prior.mean,
            deviation: prior.deviation,
            low: prior.low,
            high: prior.high,
        }),
        max_regulators: settings.max_regulators,
        min_order: settings.min_order,
        tries: settings.tries,
    };
    let target = |(i, &gene): (usize, &usize)| -> PyResult<_> {
        Ok(Target {
            gene,
            positions: shared.positions.row_major()?,
            shift: shared.shift,
            observed: row(&targets.observed, i)?,
            weights: row(&targets.weights, i)?,
            doses: row(&targets.doses, i)?,
            inputs: row(&targets.inputs, i)?,
            signs: row(&targets.signs, i)?,
            costs: row(&targets.costs, i)?,
            effective_rows: targets.effective_rows[i],
            least_variance: targets.least_variance[i],
            least_saturation: targets.least_saturation[i],
        })
    };
    let (slots, firsts) = (targets.costs.shape()[1], firsts.as_array());
    let targets = targets.gene.iter().enumerate().map(target);
    let targets = targets.collect::<PyResult<Vec<_>>>()?;
    let mut models = Array2::from_elem((targets.len(), firsts.len_of(Axis(2))), f64::NAN);
    let mut curves = Array2::zeros((targets.len(), width));
    control.run(py, |level, control| {
        let grid = Grid::new(times, steps)?;
        let steady_states = width - grid.points();
        let design = Design::new(grid, steady_states, inputs, genes);
        for (i, (target, attempts)) in targets.iter().zip(firsts.outer_iter()).enumerate() {
            let attempts: Vec<_> = attempts
                .outer_iter()
                .map(|r| model(r.to_vec(), slots))
                .collect();
            let found = search(level, &design, target, &settings, &attempts, control)?;
            let starts = (slots..).zip(found.model.starts);
            for (column, value) in found.model.terms.into_iter().chain(starts) {
                models[[i, column]] = value;
            }
            curves
                .row_mut(i)
                .assign(&numpy::ndarray::aview1(&found.curve));
            control.advance(1.0)?;
        }
        Ok(())
    })?;
    Ok((models.into_pyarray(py), curves.into_pyarray(py)))
}

fn row<'a, T: numpy::Element>(matrix: &'a Matrix<T>, i: usize) -> PyResult<&'a [T]> {
    let width = matrix.shape()[1];
    Ok(&matrix.row_major()?[i * width..][..width])
}

fn model(mut values: Vec<f64>, slots: usize) -> Model {
    let starts = values.split_off(slots);
    let terms = values.into_iter().enumerate();
    Model {
        terms: terms.filter(|(_, value)| !value.is_nan()).collect(),
        starts,
    }
}
