//! One gene's decoupled S-System, and iREGARD's search on it.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use regulode::error::require;
use regulode::evolve::{Search, Settings};
use regulode::random::stream;
use regulode::ssystem::{Gene, Grid};

use crate::arrays::RowMajor;
use crate::control::Control;
use crate::error::to_python;

/// A dictionary with the fields of [`Settings`].
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct SettingsItems {
    genes: usize,
    population: usize,
    mutation: f32,
    crossover: f32,
    generations: usize,
    refinement_generations: usize,
    adapt_every: usize,
    threshold: f32,
    max_in_degree: usize,
    max_rate: f32,
    max_order: f32,
    balanced_start: bool,
    sparse_trials: bool,
    restarts: bool,
}

/// Becomes a dictionary.
#[derive(IntoPyObject)]
struct Fittest {
    parameters: Vec<f32>,
    fitness: f64,
}

#[pyclass(frozen, module = "regulode._core")]
pub struct DecoupledGene(Gene);

#[pymethods]
impl DecoupledGene {
    #[new]
    #[pyo3(signature = (*, times, steps, target, regulators, dose, regulated_degradation))]
    fn new(
        times: Vec<Vec<f64>>,
        steps: usize,
        target: Vec<f64>,
        regulators: Vec<Vec<f64>>,
        dose: Vec<f32>,
        regulated_degradation: bool,
    ) -> PyResult<Self> {
        Grid::new(&times, steps)
            .and_then(|grid| Gene::new(grid, &target, &regulators, &dose, regulated_degradation))
            .map(Self)
            .map_err(to_python)
    }

    #[getter]
    fn parameters(&self) -> usize {
        self.0.parameters()
    }

    fn errors<'py>(
        &self,
        py: Python<'py>,
        candidates: PyReadonlyArray2<f32>,
        control: &Control,
    ) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let limits = vec![f32::INFINITY; candidates.as_array().nrows()];
        self.check_width(candidates.as_array().ncols())?;
        let rows = candidates.row_major()?;
        let errors = control.run(py, |level, _| {
            Ok(self.0.squared_relative_errors(level, rows, 0.0, &limits))
        })?;
        Ok(errors.into_pyarray(py))
    }

    fn predict(&self, py: Python, parameters: Vec<f32>, control: &Control) -> PyResult<Vec<f32>> {
        self.check_width(parameters.len())?;
        control.run(py, |level, _| Ok(self.0.predict(level, &parameters)))
    }

    /// The fittest parameters and their regularised error. The run counts as `share` of a target.
    #[pyo3(signature = (*, settings, seed, key, share, control))]
    fn evolve(
        &self,
        py: Python,
        settings: SettingsItems,
        seed: u64,
        key: u64,
        share: f64,
        control: &Control,
    ) -> PyResult<Fittest> {
        let settings = Settings {
            genes: settings.genes,
            population: settings.population,
            mutation: settings.mutation,
            crossover: settings.crossover,
            generations: settings.generations,
            refinement_generations: settings.refinement_generations,
            adapt_every: settings.adapt_every,
            threshold: settings.threshold,
            max_in_degree: settings.max_in_degree,
            max_rate: settings.max_rate,
            max_order: settings.max_order,
            balanced_start: settings.balanced_start,
            sparse_trials: settings.sparse_trials,
            restarts: settings.restarts,
        };
        control.run(py, |level, control| {
            let mut search = Search::new(level, &self.0, &settings, stream(seed, key))?;
            let best = search.run(|done| control.advance(done * share))?;
            Ok(Fittest {
                fitness: search.fitness(best.score),
                parameters: best.parameters,
            })
        })
    }
}

impl DecoupledGene {
    fn check_width(&self, found: usize) -> PyResult<()> {
        let width = self.0.parameters();
        require(found == width, "the number of parameters", width, found).map_err(to_python)
    }
}
