//! Simulation of a whole S-System.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use regulode::coupled::{self, Failure, Gene, Nudging, Outcome, System};
use regulode::error::require;

use crate::arrays::RowMajor;
use crate::control::Control;
use crate::error::to_python;

/// How often a simulation that no runner watches looks for Ctrl-C.
const WAKE: Duration = Duration::from_millis(100);

/// The levels, or else none, with the kind of failure and its gene.
type Levels<'py> = (Bound<'py, PyArray1<f64>>, Option<(&'static str, usize)>);

/// Orders as (target, regulator, order).
type Orders = Vec<(usize, usize, f64)>;

/// Each list has an entry for each gene.
#[derive(FromPyObject)]
struct Constants {
    alpha: Vec<f64>,
    beta: Vec<f64>,
    basal: Vec<f64>,
    ceiling: Vec<f64>,
    floor: Vec<f64>,
    unit: Vec<f64>,
}

/// The fields of [`Nudging`], as times x genes.
#[derive(FromPyObject)]
struct Nudges<'py> {
    anchors: PyReadonlyArray2<'py, f64>,
    gains: PyReadonlyArray2<'py, f64>,
}

/// How a trajectory is followed.
#[derive(FromPyObject)]
struct Course<'py> {
    times: Vec<f64>,
    nudging: Option<Nudges<'py>>,
    tolerance: f64,
}

#[pyclass(frozen, module = "regulode._core")]
pub struct CoupledSystem(System);

#[pymethods]
impl CoupledSystem {
    #[new]
    #[pyo3(signature = (*, constants, g, h))]
    fn new(constants: Constants, g: Orders, h: Orders) -> Self {
        let gene = |i: usize| Gene {
            alpha: constants.alpha[i],
            beta: constants.beta[i],
            basal: constants.basal[i],
            ceiling: constants.ceiling[i],
            floor: constants.floor[i],
            unit: constants.unit[i],
            own_order: 0.0,
            g: Vec::new(),
            h: Vec::new(),
        };
        let mut genes: Vec<_> = (0..constants.alpha.len()).map(gene).collect();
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
        Self(System::new(genes))
    }

    fn stimulated(&self, stimuli: Vec<(usize, f64)>) -> Self {
        Self(self.0.stimulated(&stimuli))
    }

    /// Levels at each time of `course`, row by row, or with no course the steady state.
    #[pyo3(signature = (*, start, factors, course, control))]
    fn run<'py>(
        &self,
        py: Python<'py>,
        start: Vec<f64>,
        factors: Vec<f64>,
        course: Option<Course<'py>>,
        control: Option<&Control>,
    ) -> PyResult<Levels<'py>> {
        let size = self.0.genes().len();
        for (name, found) in [("start", start.len()), ("factors", factors.len())] {
            require(found == size, name, format!("of length {size}"), found).map_err(to_python)?;
        }
        let nudging = match course.as_ref().and_then(|course| course.nudging.as_ref()) {
            Some(given) => Some(Nudging {
                anchors: given.anchors.row_major()?,
                gains: given.gains.row_major()?,
            }),
            None => None,
        };
        let clock = course.as_ref().map(|c| (&c.times, c.tolerance));
        let solve = |control: &regulode::Control| match clock {
            Some((times, tolerance)) => coupled::trajectory(
                &self.0, &start, &factors, times, nudging, tolerance, control,
            ),
            None => coupled::steady_state(&self.0, &start, &factors, control),
        };
        let outcome = match control {
            Some(control) => control.run(py, |_, control| solve(control))?,
            None => until_interrupted(py, solve)?,
        };
        Ok(levels(py, outcome))
    }
}

/// Solves on another thread, while this one lets Python handle its signals.
fn until_interrupted(
    py: Python<'_>,
    solve: impl FnOnce(&regulode::Control) -> regulode::Result<Outcome> + Send,
) -> PyResult<Outcome> {
    let control = &regulode::Control::new(1).map_err(to_python)?;
    py.detach(|| {
        std::thread::scope(|scope| {
            let (running, ended) = channel::<()>();
            let solver = scope.spawn(move || {
                let _running = running;
                solve(control)
            });
            while ended.recv_timeout(WAKE) == Err(RecvTimeoutError::Timeout) {
                Python::attach(|py| py.check_signals()).inspect_err(|_| control.cancel())?;
            }
            let outcome = solver.join();
            let outcome = outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            outcome.map_err(to_python)
        })
    })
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
