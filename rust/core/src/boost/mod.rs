//! Exact greedy gradient boosting (Eq. 7 and 8 of PFBNet) of many targets on one design matrix.
//!
//! The trees are those of XGBoost's `exact` method under squared error. What makes it fast is that
//! each SIMD lane holds another target: all lanes walk a feature's sorted rows together. Lanes
//! share each tree's sample of rows and features, which depends on the seed and the tree's number
//! alone, so a target's result does not depend on its neighbours. Only the counts of splits are kept.

mod design;
mod grow;
mod sample;
mod scan;
#[cfg(test)]
mod tests;
mod tree;
mod walk;

use fearless_simd::{Simd, dispatch, prelude::*};
use rayon::prelude::*;

pub use design::Design;
use grow::{Lanes, Workspace};
use sample::Sample;

use crate::error::require;
use crate::simd::Level;
use crate::{Control, Result};

/// The targets that one task fits. They share the work of drawing each tree's sample.
const TARGETS_PER_TASK: usize = 128;
/// The lanes of the widest SIMD level.
const MOST_LANES: usize = 16;

/// The settings of boosting, under XGBoost's names and with its meanings.
#[derive(Debug, Clone, Copy)]
pub struct Params {
    pub trees: usize,
    pub max_depth: usize,
    pub min_child_weight: f32,
    pub subsample: f32,
    pub colsample_bytree: f32,
    pub eta: f32,
    pub gamma: f32,
    pub lambda: f32,
    pub seed: u64,
}

impl Params {
    /// The fewest rows in a leaf. Under squared error each row weighs 1.
    fn min_leaf(&self) -> f32 {
        self.min_child_weight.ceil().max(1.0)
    }
}

/// One boosting problem.
#[derive(Debug, Clone, Copy)]
pub struct Target<'a> {
    /// One value for each row of the design; a row with NaN is left out.
    pub response: &'a [f32],
    /// The feature that may not be used, because it is the target itself.
    pub own: Option<usize>,
}

/// Boosts each target, and returns its number of splits on each feature, as a targets x features matrix.
pub fn boost(
    level: Level,
    design: &Design,
    targets: &[Target],
    params: &Params,
    control: &Control,
) -> Result<Vec<u32>> {
    for target in targets {
        let length = target.response.len();
        require(length == design.rows, "responses", design.rows, length)?;
    }
    let mut counts = vec![0; targets.len() * design.features];
    let share = targets.len().div_ceil(rayon::current_num_threads());
    let size = share
        .next_multiple_of(MOST_LANES)
        .clamp(MOST_LANES, TARGETS_PER_TASK);
    let tasks = counts.par_chunks_mut(size * design.features);
    tasks.zip(targets.par_chunks(size)).try_for_each(
        |(counts, targets)| dispatch!(level, simd => fit(simd, design, targets, params, counts, control)),
    )?;
    Ok(counts)
}

fn fit<S: Simd>(
    simd: S,
    design: &Design,
    targets: &[Target],
    params: &Params,
    counts: &mut [u32],
    control: &Control,
) -> Result<()> {
    let width = S::f32s::LEN;
    let groups = targets.chunks(width);
    let mut groups: Vec<_> = groups
        .map(|group| Lanes::new(simd, design, group))
        .collect();
    let mut workspace = Workspace::new(simd, design, params, control);
    let mut sample = Sample::default();
    for tree in 0..params.trees {
        sample.draw(design, params, tree);
        let tallies = counts.chunks_mut(width * design.features);
        for (lanes, counts) in groups.iter_mut().zip(tallies) {
            workspace.add_tree(&sample, lanes, counts)?;
        }
        control.advance(targets.len() as f64 / params.trees as f64)?;
    }
    Ok(())
}
