//! One step of the fit of all genes together.

use std::ops::Range;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use regulode::stepwise::joint::{self, Courses, Penalty, Steady, Structure, Tangent};

use crate::control::Control;

type Matrix<'py> = PyReadonlyArray2<'py, f32>;
type Vector<'py> = PyReadonlyArray1<'py, f64>;

/// `structure` is where each gene's parameters and edges begin, the edges' regulators, and where
/// each course's cuts begin. The matrices come in the order of the fields of `Courses` and `Steady`,
/// followed by the residuals.
#[pyfunction]
pub fn joint_step<'py>(
    py: Python<'py>,
    structure: [Vec<usize>; 4],
    courses: [Matrix<'py>; 5],
    steady: [Matrix<'py>; 4],
    penalty: (Vector<'py>, Vector<'py>, Vector<'py>),
    control: &Control,
) -> PyResult<(Bound<'py, PyArray1<f64>>, f64)> {
    let [parameters, edges, regulators, cuts] = structure;
    let tangent = Tangent {
        structure: Structure {
            parameters: spans(&parameters),
            edges: spans(&edges),
            regulators,
        },
        courses: Courses {
            cuts: spans(&cuts),
            kept: courses[0].as_slice()?,
            by_edge: courses[1].as_slice()?,
            by_parameter: courses[2].as_slice()?,
            weights: courses[3].as_slice()?,
        },
        steady: Steady {
            states: steady[2].shape()[1],
            by_edge: steady[0].as_slice()?,
            by_parameter: steady[1].as_slice()?,
            weights: steady[2].as_slice()?,
        },
    };
    let residuals = (courses[4].as_slice()?.to_vec(), steady[3].as_slice()?.to_vec());
    let penalty = Penalty {
        precision: penalty.0.as_slice()?,
        pull: penalty.1.as_slice()?,
        at_bound: penalty.2.as_slice()?,
    };
    let (step, gain) = control.run(py, |_, control| {
        joint::joint_step(&tangent, residuals, &penalty, control)
    })?;
    Ok((step.into_pyarray(py), gain))
}

fn spans(bounds: &[usize]) -> Vec<Range<usize>> {
    bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
}
