//! Simulation of a whole S-System.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use regulode::coupled::{self, Failure, Gene, Outcome, System};
use regulode::error::require;

use crate::control::Control;
use crate::error::to_python;

/// The levels, or else none, with the kind of failure and its gene.
type Levels<'py> = (Bound<'py, PyArray1<f64>>, Option<(&'static str, usize)>);

/// Orders as (target, regulator, order).
type Orders = Vec<(usize, usize, f64)>;

#[pyclass(frozen, module = "regulode._core")]
pub struct CoupledSystem(System);

#[pymethods]
impl CoupledSystem {
    /// `constants` has a row per gene: alpha, beta, basal, ceiling, floor and unit.
    #[new]
    fn new(constants: PyReadonlyArray2<'_, f64>, g: Orders, h: Orders) -> PyResult<Self> {
        let constants = constants.as_array();
        let rows = constants.rows().into_iter();
        let mut genes: Vec<_> = rows
            .map(|row| Gene {
                alpha: row[0],
                beta: row[1],
                basal: row[2],
                ceiling: row[3],
                floor: row[4],
                unit: row[5],
                own_order: 0.0,
                g: Vec::new(),
                h: Vec::new(),
            })
            .collect();
        for (i, j, order) in g {
            genes[i].g.push((j, order));
        }
        for (i, j, order) in h {
            if i == j {
                genes[i].own_order = order;
            } else {
                genes[i].h.push((j, order));
            }
        }
        Ok(Self(System::new(genes)))
    }

    fn stimulated(&self, stimuli: Vec<(usize, f64)>) -> Self {
        Self(self.0.stimulated(&stimuli))
    }

    /// Levels at each of `times`, row by row, or with no times the steady state.
    fn run<'py>(
        &self,
        py: Python<'py>,
        start: Vec<f64>,
        factors: Vec<f64>,
        times: Option<Vec<f64>>,
        control: &Control,
    ) -> PyResult<Levels<'py>> {
        let size = self.0.genes().len();
        for (name, found) in [("start", start.len()), ("factors", factors.len())] {
            require(found == size, name, format!("of length {size}"), found).map_err(to_python)?;
        }
        let outcome = control.run(py, |_, control| match &times {
            Some(times) => coupled::trajectory(&self.0, &start, &factors, times, control),
            None => coupled::steady_state(&self.0, &start, &factors, control),
        })?;
        Ok(levels(py, outcome))
    }
}

fn levels(py: Python<'_>, outcome: Outcome) -> Levels<'_> {
    let failure = outcome.as_ref().err().map(|failure| match *failure {
        Failure::Diverges(gene) => ("diverges", gene),
        Failure::Oscillates(gene) => ("oscillates", gene),
        Failure::Drifts(gene) => ("drifts", gene),
        Failure::TooFast(gene) => ("too fast", gene),
    });
    (outcome.unwrap_or_default().into_pyarray(py), failure)
}
