//! The fit of all genes together: the system linearised along a simulation, and steps on it.

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use regulode::coupled::Nudging;
use regulode::stepwise::CONSTANTS;
use regulode::stepwise::joint::{self, Equation, Penalty, Simulation, Tangent};

use crate::arrays::RowMajor;
use crate::control::Control;

type Matrix<'py, T = f64> = PyReadonlyArray2<'py, T>;
type Vector<'py> = PyReadonlyArray1<'py, f64>;
type Output<'py> = Bound<'py, PyArray1<f64>>;

/// Matrices have a row for each gene. A slot that is not in use has the value NaN.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Equations<'py> {
    values: Matrix<'py>,
    inputs: Matrix<'py, u32>,
    floors: Vec<f64>,
}

/// The fields of [`Simulation`].
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Path<'py> {
    times: Vec<Vec<f64>>,
    levels: Matrix<'py>,
    gains: Matrix<'py>,
    anchors: Matrix<'py>,
    doses: Matrix<'py>,
    stimuli: Matrix<'py>,
    weights: Matrix<'py>,
}

#[pyclass(frozen, module = "regulode._core")]
pub struct Linearisation(Tangent);

#[pymethods]
impl Linearisation {
    #[new]
    #[pyo3(signature = (*, equations, path))]
    fn new(py: Python<'_>, equations: Equations<'_>, path: Path<'_>) -> PyResult<Self> {
        let (values, inputs) = (equations.values.as_array(), equations.inputs.as_array());
        let equation = |(gene, &floor): (usize, &f64)| {
            let value = |slot: usize| Some(values[[gene, slot]]).filter(|value| !value.is_nan());
            let order = |k: usize| Some((inputs[[gene, k]] as usize, value(CONSTANTS + k)?));
            Equation {
                constants: std::array::from_fn(value),
                orders: (0..inputs.ncols()).filter_map(order).collect(),
                floor,
            }
        };
        let equations: Vec<_> = equations.floors.iter().enumerate().map(equation).collect();
        let simulation = Simulation {
            times: &path.times,
            levels: path.levels.row_major()?,
            nudging: Nudging {
                gains: path.gains.row_major()?,
                anchors: path.anchors.row_major()?,
            },
            doses: path.doses.row_major()?,
            stimuli: path.stimuli.row_major()?,
            weights: path.weights.row_major()?,
        };
        Ok(Self(
            py.detach(|| joint::linearise(&equations, &simulation)),
        ))
    }

    /// How the levels (positions x genes) follow a small change of the unknowns.
    fn response<'py>(&self, change: Vector<'py>) -> Bound<'py, PyArray2<f32>> {
        let py = change.py();
        let change: Vec<_> = change
            .as_array()
            .iter()
            .map(|&value| value as f32)
            .collect();
        let (levels, genes) = (self.0.by_position(self.0.forward(&change)), self.0.genes());
        let shape = (levels.len() / genes, genes);
        Array2::from_shape_fn(shape, |(i, j)| levels[i * genes + j]).into_pyarray(py)
    }

    /// The Gauss-Newton step for `residuals` (positions x genes), and its expected gain.
    #[pyo3(signature = (*, residuals, precision, pull, at_bound, control))]
    fn step<'py>(
        &self,
        residuals: Matrix<'py>,
        precision: Vector<'py>,
        pull: Vector<'py>,
        at_bound: Vector<'py>,
        control: &Control,
    ) -> PyResult<(Output<'py>, f64)> {
        let (py, residuals) = (residuals.py(), self.0.split(residuals.row_major()?));
        let penalty = Penalty {
            precision: precision.row_major()?,
            pull: pull.row_major()?,
            at_bound: at_bound.row_major()?,
        };
        let (step, gain) = control.run(py, |_, control| {
            joint::joint_step(&self.0, residuals, &penalty, control)
        })?;
        Ok((step.into_pyarray(py), gain))
    }
}
