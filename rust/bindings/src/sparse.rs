//! The sparse regression of a block of targets.

use numpy::ndarray::Array2;
use numpy::{
    IntoPyArray, PyArray2, PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArray3,
    PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use regulode::sparse::{Posterior, Sampler, Settings, Target, Terms, Timeline, Variant};

use crate::arrays::RowMajor;
use crate::control::Control;
use crate::error::to_python;

type Vector<'py, T> = PyReadonlyArray1<'py, T>;
type Matrix<'py> = PyReadonlyArray2<'py, f32>;

/// Returns group probabilities, group effects, term probabilities and variant probabilities,
/// each with one row per target.
#[pyfunction]
pub fn sample_sparse<'py>(
    py: Python<'py>,
    timeline: (Vector<'py, i32>, Vector<'py, f32>, Vector<'py, bool>),
    terms: (
        PyReadonlyArray3<'py, f32>,
        usize,
        Vector<'py, u32>,
        Vector<'py, f32>,
        f32,
    ),
    variants: Vec<[f32; 5]>,
    targets: (Matrix<'py>, Matrix<'py>, Vec<f32>, Matrix<'py>, Vec<u64>),
    settings: (usize, usize, usize, f32),
    control: &Control,
) -> PyResult<[Bound<'py, PyArray2<f32>>; 4]> {
    let timeline = Timeline {
        parents: timeline.0.row_major()?,
        gaps: timeline.1.row_major()?,
        starts: timeline.2.row_major()?,
    };
    let terms = Terms {
        values: terms.0.row_major()?,
        first_stimulus_panel: terms.1,
        groups: terms.2.row_major()?,
        log_shares: terms.3.row_major()?,
        extra_odds: terms.4,
    };
    let variants: Vec<Variant> = variants
        .into_iter()
        .map(
            |[lifetime, process_share, start_variance, slab, log_prior]| Variant {
                lifetime,
                process_share,
                start_variance,
                slab,
                log_prior,
            },
        )
        .collect();
    let (chains, burn_in, steps, power) = settings;
    let settings = Settings {
        chains,
        burn_in,
        steps,
        power,
    };
    let (responses, counts, scatters, odds, seeds) = &targets;
    let (n_rows, n_groups) = (responses.shape()[1], odds.shape()[1]);
    let sampler =
        Sampler::new(timeline, terms, &variants, n_groups, settings).map_err(to_python)?;
    let (responses, counts, odds) = (
        responses.row_major()?,
        counts.row_major()?,
        odds.row_major()?,
    );
    let rows = responses
        .chunks(n_rows)
        .zip(counts.chunks(n_rows))
        .zip(odds.chunks(n_groups));
    let targets: Vec<Target> = rows
        .zip(scatters.iter().zip(seeds))
        .map(
            |(((response, counts), group_odds), (&scatter, &seed))| Target {
                response,
                counts,
                scatter,
                group_odds,
                seed,
            },
        )
        .collect();
    let found = control.run(py, |level, control| {
        sampler.sample(level, &targets, control)
    })?;
    let stack = |part: fn(&Posterior) -> &[f32]| {
        let rows: Vec<&[f32]> = found.iter().map(part).collect();
        let shape = (rows.len(), rows.first().map_or(0, |row| row.len()));
        Array2::from_shape_vec(shape, rows.concat())
            .expect("rows of one length")
            .into_pyarray(py)
    };
    Ok([
        stack(|p| &p.groups),
        stack(|p| &p.effects),
        stack(|p| &p.terms),
        stack(|p| &p.variants),
    ])
}
