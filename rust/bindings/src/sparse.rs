//! The sparse regression of a block of targets, and the shares of targets that regulators have.

use std::collections::HashMap;

use numpy::ndarray::Array2;
use numpy::{
    Element, IntoPyArray, PyArray2, PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArray3,
    PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use regulode::simd;
use regulode::sparse::{self, Factors, Posterior, Sampler, Target};

use crate::arrays::RowMajor;
use crate::control::Control;
use crate::error::to_python;

type Vector<'py, T> = PyReadonlyArray1<'py, T>;
type Matrix<'py> = PyReadonlyArray2<'py, f32>;
type Table<'py> = Bound<'py, PyArray2<f32>>;

/// The fields of Python's `Rows` that say how they follow each other.
#[derive(FromPyObject)]
pub struct Timeline<'py> {
    parents: Vector<'py, i32>,
    gaps: Vector<'py, f32>,
    timed: Vector<'py, bool>,
}

/// The fields of Python's `Terms`.
#[derive(FromPyObject)]
pub struct Terms<'py> {
    panels: PyReadonlyArray3<'py, f32>,
    first_stimulus_panel: usize,
    groups: Vector<'py, u32>,
    log_shares: Vector<'py, f32>,
    extra_odds: f32,
}

/// The fields of Python's `Variant`.
#[derive(FromPyObject)]
pub struct Variant {
    lifetime: f32,
    process_share: f32,
    start_variance: f32,
    slab: f32,
    log_prior: f32,
}

/// The fields of Python's `Responses`, with one row for each target.
#[derive(FromPyObject)]
pub struct Responses<'py> {
    means: Matrix<'py>,
    counts: Matrix<'py>,
    scatter: Vec<f32>,
    group_odds: Matrix<'py>,
    models: Vec<Vec<i32>>,
    seeds: Vec<u64>,
}

/// The fields of Python's `Sampling`.
#[derive(FromPyObject)]
pub struct Sampling {
    burn_in: usize,
    chain_steps: usize,
    least_steps: usize,
    most_steps: usize,
    tolerance: f32,
    variant_period: usize,
    first_variant: Option<usize>,
    power: f32,
    novelty: f32,
}

/// Returns the fields of [`Posterior`] by name, each with one row for each target.
#[pyfunction]
#[pyo3(signature = (*, timeline, terms, variants, targets, settings, control))]
pub fn sample_sparse<'py>(
    py: Python<'py>,
    timeline: Timeline<'py>,
    terms: Terms<'py>,
    variants: Vec<Variant>,
    targets: Responses<'py>,
    settings: Sampling,
    control: &Control,
) -> PyResult<HashMap<&'static str, Bound<'py, PyAny>>> {
    let timeline = sparse::Timeline {
        parents: timeline.parents.row_major()?,
        gaps: timeline.gaps.row_major()?,
        starts: timeline.timed.row_major()?,
    };
    let terms = sparse::Terms {
        values: terms.panels.row_major()?,
        first_stimulus_panel: terms.first_stimulus_panel,
        groups: terms.groups.row_major()?,
        log_shares: terms.log_shares.row_major()?,
        extra_odds: terms.extra_odds,
    };
    let variant = |given: &Variant| sparse::Variant {
        lifetime: given.lifetime,
        process_share: given.process_share,
        start_variance: given.start_variance,
        slab: given.slab,
        log_prior: given.log_prior,
    };
    let variants: Vec<_> = variants.iter().map(variant).collect();
    let settings = sparse::Settings {
        burn_in: settings.burn_in,
        chain_steps: settings.chain_steps,
        least_steps: settings.least_steps,
        most_steps: settings.most_steps,
        tolerance: settings.tolerance,
        variant_period: settings.variant_period,
        first_variant: settings.first_variant,
        power: settings.power,
        novelty: settings.novelty,
    };
    let (n_rows, n_groups) = (targets.means.shape()[1], targets.group_odds.shape()[1]);
    let sampler =
        Sampler::new(timeline, terms, &variants, n_groups, settings).map_err(to_python)?;
    let rows = (targets.means.row_major()?.chunks(n_rows))
        .zip(targets.counts.row_major()?.chunks(n_rows))
        .zip(targets.group_odds.row_major()?.chunks(n_groups));
    let targets: Vec<Target> = rows
        .zip(
            targets
                .scatter
                .iter()
                .zip(&targets.seeds)
                .zip(&targets.models),
        )
        .map(
            |(((response, counts), group_odds), ((&scatter, &seed), model))| Target {
                response,
                counts,
                scatter,
                group_odds,
                model,
                seed,
            },
        )
        .collect();
    let found = control.run(py, |level, control| {
        sampler.sample(level, &targets, control)
    })?;
    let stack = |part: fn(&Posterior) -> &[f32]| {
        let rows: Vec<&[f32]> = found.iter().map(part).collect();
        table(py, rows.len(), rows.concat()).into_any()
    };
    let models = found.iter().flat_map(|p| p.model.iter().copied());
    Ok(HashMap::from([
        (
            "models",
            table(py, found.len(), models.collect()).into_any(),
        ),
        ("groups", stack(|p| &p.groups)),
        ("effects", stack(|p| &p.effects)),
        ("terms", stack(|p| &p.terms)),
        ("variants", stack(|p| &p.variants)),
        ("residuals", stack(|p| &p.residuals)),
    ]))
}

/// See [`Factors::log_likelihoods`].
#[pyfunction]
#[pyo3(signature = (*, factors, shares))]
pub fn share_likelihoods<'py>(factors: Matrix<'py>, shares: Vec<f32>) -> PyResult<Table<'py>> {
    let (py, level) = (factors.py(), simd::level().map_err(to_python)?);
    let all = Factors::new(factors.row_major()?, factors.shape()[1], &shares).map_err(to_python)?;
    Ok(table(
        py,
        shares.len(),
        py.detach(|| all.log_likelihoods(level)),
    ))
}

/// See [`Factors::leave_one_out`].
#[pyfunction]
#[pyo3(signature = (*, factors, shares, posterior, power))]
pub fn shares_without_each<'py>(
    factors: Matrix<'py>,
    shares: Vec<f32>,
    posterior: Matrix<'py>,
    power: f32,
) -> PyResult<Table<'py>> {
    let (py, level) = (factors.py(), simd::level().map_err(to_python)?);
    let all = Factors::new(factors.row_major()?, factors.shape()[1], &shares).map_err(to_python)?;
    let posterior = posterior.row_major()?;
    let means = py.detach(|| all.leave_one_out(level, posterior, power));
    Ok(table(py, factors.shape()[0], means.map_err(to_python)?))
}

fn table<T: Element>(py: Python<'_>, rows: usize, values: Vec<T>) -> Bound<'_, PyArray2<T>> {
    Array2::from_shape_vec((rows, values.len() / rows.max(1)), values)
        .expect("rows of one length")
        .into_pyarray(py)
}
