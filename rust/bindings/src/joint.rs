//! One step of the fit of all genes together.

use std::ops::Range;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use regulode::stepwise::joint::{self, Courses, Penalty, Steady, Structure, Tangent};

use crate::arrays::RowMajor;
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
            kept: courses[0].row_major()?,
            by_edge: courses[1].row_major()?,
            by_parameter: courses[2].row_major()?,
            weights: courses[3].row_major()?,
        },
        steady: Steady {
            states: steady[2].shape()[1],
            by_edge: steady[0].row_major()?,
            by_parameter: steady[1].row_major()?,
            weights: steady[2].row_major()?,
        },
    };
    let residuals = (
        courses[4].row_major()?.to_vec(),
        steady[3].row_major()?.to_vec(),
    );
    let penalty = Penalty {
        precision: penalty.0.row_major()?,
        pull: penalty.1.row_major()?,
        at_bound: penalty.2.row_major()?,
    };
    let (step, gain) = control.run(py, |_, control| {
        joint::joint_step(&tangent, residuals, &penalty, control)
    })?;
    Ok((step.into_pyarray(py), gain))
}

fn spans(bounds: &[usize]) -> Vec<Range<usize>> {
    bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
}
