//! The structure search of a block of targets.

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArray3};
use numpy::{PyUntypedArrayMethods, ndarray::Axis};
use pyo3::prelude::*;
use regulode::ssystem::Grid;
use regulode::stepwise::{CONSTANTS, Design, Model, Settings, Target, search};

use crate::arrays::RowMajor;
use crate::control::Control;

type Matrix<'py, T = f64> = PyReadonlyArray2<'py, T>;
type Output<'py, T = f64> = Bound<'py, PyArray2<T>>;

/// Observed values, weights, the shift, doses, inputs, costs, and in one matrix the worth, the
/// least variance and the least saturation. Matrices have a row per target.
type Targets<'py> = (
    Matrix<'py>,
    Matrix<'py>,
    f64,
    Matrix<'py, f32>,
    Matrix<'py, u32>,
    Matrix<'py>,
    Matrix<'py>,
);

/// A model is a row: the value of each slot (NaN if it is not in use), then the first values.
/// `firsts` is targets x attempts x that. Returns each target's model and its curve.
#[pyfunction]
pub fn search_structures<'py>(
    py: Python<'py>,
    design: (
        Vec<Vec<f64>>,
        usize,
        PyReadonlyArray1<'py, u32>,
        Matrix<'py>,
        usize,
    ),
    targets: Targets<'py>,
    firsts: PyReadonlyArray3<'py, f64>,
    settings: ([[f64; 4]; CONSTANTS + 1], usize, f64, usize),
    control: &Control,
) -> PyResult<(Output<'py>, Output<'py, f32>)> {
    let (times, steps, positions, inputs, genes) = &design;
    let (width, positions, inputs) = (
        inputs.shape()[1],
        positions.row_major()?,
        inputs.row_major()?,
    );
    let (priors, max_regulators, min_order, tries) = settings;
    let settings = Settings {
        priors,
        max_regulators,
        min_order,
        tries,
    };
    let (observed, weights, shift, doses, candidates, costs, limits) = &targets;
    let target = |i: usize| -> PyResult<_> {
        Ok(Target {
            positions,
            observed: row(observed, i)?,
            weights: row(weights, i)?,
            shift: *shift,
            doses: row(doses, i)?,
            inputs: row(candidates, i)?,
            costs: row(costs, i)?,
            effective_rows: row(limits, i)?[0],
            least_variance: row(limits, i)?[1],
            least_saturation: row(limits, i)?[2],
        })
    };
    let targets = (0..costs.shape()[0])
        .map(target)
        .collect::<PyResult<Vec<_>>>()?;
    let (slots, firsts) = (costs.shape()[1], firsts.as_array());
    let mut models = Array2::from_elem((targets.len(), firsts.len_of(Axis(2))), f64::NAN);
    let mut curves = Array2::zeros((targets.len(), width));
    control.run(py, |level, control| {
        let grid = Grid::new(times, *steps)?;
        let steady_states = width - grid.points();
        let design = Design::new(grid, steady_states, inputs, *genes);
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
