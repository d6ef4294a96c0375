//! Grows one tree in every lane: opens nodes, routes rows to their children, updates residuals.

use fearless_simd::{Select, Simd, prelude::*};
use fearless_simd_macros::simd;

use super::sample::Sample;
use super::scan::{Scan, Slot};
use super::tree::{LEAST_GAIN, Totals, Tree};
use super::walk::{Row, SLOTS};
use super::{Design, Params, Target};
use crate::{Control, Result};

/// The node of a row whose response is missing, and of every row in a lane without a target.
const LEFT_OUT: i32 = -1;
/// The node of a slot that a lane does not use.
const UNUSED: i32 = -2;

/// A group of targets, one in each lane, between two trees.
pub struct Lanes<S: Simd> {
    residuals: Vec<S::f32s>,
    /// Each row's node at the start of a tree: the root, or [`LEFT_OUT`].
    roots: Vec<S::i32s>,
    own: S::i32s,
}

impl<S: Simd> Lanes<S> {
    pub fn new(simd: S, design: &Design, targets: &[Target]) -> Self {
        let mut residuals = vec![S::f32s::splat(simd, 0.0); design.rows];
        let mut roots = vec![S::i32s::splat(simd, LEFT_OUT); design.rows];
        let mut own = S::i32s::splat(simd, -1);
        for (lane, target) in targets.iter().enumerate() {
            own[lane] = target.own.map_or(-1, |feature| feature as i32);
            for (row, &value) in target.response.iter().enumerate() {
                if value.is_finite() {
                    (residuals[row][lane], roots[row][lane]) = (value, 0);
                }
            }
        }
        Self {
            residuals,
            roots,
            own,
        }
    }
}

/// The memory in which trees grow, shared by a task's groups so that it stays in cache.
pub struct Workspace<'a, S: Simd> {
    simd: S,
    design: &'a Design,
    params: &'a Params,
    control: &'a Control,
    trees: Vec<Tree>,
    steps: Vec<f32>,
    nodes: Vec<S::i32s>,
    rows: Vec<Row<S>>,
    /// For each row, the value of the feature that splits its node.
    values: Vec<S::f32s>,
}

impl<'a, S: Simd> Workspace<'a, S> {
    pub fn new(simd: S, design: &'a Design, params: &'a Params, control: &'a Control) -> Self {
        Self {
            simd,
            design,
            params,
            control,
            trees: vec![Tree::default(); S::f32s::LEN],
            steps: Vec::new(),
            nodes: vec![S::i32s::splat(simd, 0); design.rows],
            rows: vec![Row::new(simd); design.rows],
            values: vec![S::f32s::splat(simd, 0.0); design.rows],
        }
    }

    /// Adds one tree to each lane, and its splits to `counts` (lanes x features).
    pub fn add_tree(
        &mut self,
        sample: &Sample,
        lanes: &mut Lanes<S>,
        counts: &mut [u32],
    ) -> Result<()> {
        grow(self.simd, self, sample, lanes)?;
        let tallies = counts.chunks_mut(self.design.features);
        for (lane, (tree, counts)) in self.trees.iter_mut().zip(tallies).enumerate() {
            tree.finish(self.params, counts, &mut self.steps);
            for (residual, node) in lanes.residuals.iter_mut().zip(&self.nodes) {
                residual[lane] -= self.steps.get(node[lane] as usize).unwrap_or(&0.0);
            }
        }
        Ok(())
    }
}

#[simd]
fn grow<S: Simd>(
    simd: S,
    work: &mut Workspace<S>,
    sample: &Sample,
    lanes: &Lanes<S>,
) -> Result<()> {
    let zero = S::f32s::splat(simd, 0.0);
    work.nodes.copy_from_slice(&lanes.roots);
    let (mut rows, mut residual, mut size) = (zero, zero, zero);
    for &row in &sample.rows {
        let value = lanes.residuals[row as usize];
        rows += work.nodes[row as usize].simd_eq(0).select(zero + 1.0, zero);
        residual += value;
        size += value.abs();
    }
    let scale = (zero + (1 << 30) as f32) / size.max(1e-9);
    for (lane, tree) in work.trees.iter_mut().enumerate() {
        tree.restart(Totals {
            rows: rows[lane],
            residual: residual[lane],
        });
    }

    let (max_depth, min_leaf) = (work.params.max_depth, work.params.min_leaf());
    loop {
        let mut slots = [Slot::<S> {
            node: S::i32s::splat(simd, UNUSED),
            rows: zero,
            residual: zero,
        }; SLOTS];
        let mut used = 0;
        for (lane, tree) in work.trees.iter_mut().enumerate() {
            for (k, slot) in slots.iter_mut().enumerate() {
                let Some((node, totals)) = tree.next_open(max_depth, min_leaf) else {
                    break;
                };
                slot.node[lane] = node as i32;
                (slot.rows[lane], slot.residual[lane]) = (totals.rows, totals.residual);
                used = used.max(k + 1);
            }
        }
        // A walk's cost rises with its slots, so it gets no more than the busiest lane needs.
        let split = match used {
            0 => return Ok(()),
            1 => split::<S, 1>,
            2 => split::<S, 2>,
            3 => split::<S, 3>,
            4 => split::<S, 4>,
            5 => split::<S, 5>,
            6 => split::<S, 6>,
            7 => split::<S, 7>,
            _ => split::<S, SLOTS>,
        };
        split(simd, work, sample, lanes, &slots, scale)?;
    }
}

/// Splits the nodes of the first `K` slots where that gains anything.
#[simd]
fn split<S: Simd, const K: usize>(
    simd: S,
    work: &mut Workspace<S>,
    sample: &Sample,
    lanes: &Lanes<S>,
    slots: &[Slot<S>; SLOTS],
    scale: S::f32s,
) -> Result<()> {
    let design = work.design;
    let slots: [Slot<S>; K] = std::array::from_fn(|k| slots[k]);
    let scan = Scan {
        design,
        params: work.params,
        sample,
        control: work.control,
        nodes: &work.nodes,
        residuals: &lanes.residuals,
        own: lanes.own,
        scale,
    };
    let best = scan.best_splits(simd, &slots, &mut work.rows)?;

    let (zero, none) = (S::f32s::splat(simd, 0.0), S::i32s::splat(simd, 0));
    let (mut parents, mut features, mut last_left) = ([none; K], [none; K], [zero; K]);
    for k in 0..K {
        let gains = best[k].gain.simd_gt(LEAST_GAIN);
        parents[k] = gains.select(slots[k].node, none + UNUSED);
        for lane in 0..S::f32s::LEN {
            let feature = sample.features[best[k].position[lane] as usize];
            features[k][lane] = feature as i32;
            last_left[k][lane] = design.column(feature as usize)[best[k].row[lane] as usize];
        }
    }
    for (row, (values, node)) in work.values.iter_mut().zip(&work.nodes).enumerate() {
        let mut feature = none;
        for k in 0..K {
            feature = node.simd_eq(parents[k]).select(features[k], feature);
        }
        let places = feature * design.rows as i32 + row as i32;
        for (value, &place) in values.as_mut_slice().iter_mut().zip(places.as_slice()) {
            *value = design.values[place as usize];
        }
    }

    let (mut thresholds, mut children) = ([zero; K], [none; K]);
    for k in 0..K {
        let (mut rows, mut residual, mut first_right) = (zero, zero, zero + f32::INFINITY);
        for &row in &sample.rows {
            let value = work.values[row as usize];
            let inside = work.nodes[row as usize].simd_eq(parents[k]);
            let left = inside & value.simd_le(last_left[k]);
            rows += left.select(zero + 1.0, zero);
            residual += left.select(lanes.residuals[row as usize], zero);
            first_right = (inside ^ left).select(first_right.min(value), first_right);
        }
        // Rows outside the sample are routed by the midpoint, unless it rounds down to the left.
        let midpoint = (last_left[k] + first_right) * 0.5;
        thresholds[k] = midpoint.simd_gt(last_left[k]).select(midpoint, first_right);
        for (lane, tree) in work.trees.iter_mut().enumerate() {
            if let Ok(node) = usize::try_from(parents[k][lane]) {
                let totals = Totals {
                    rows: rows[lane],
                    residual: residual[lane],
                };
                let feature = features[k][lane] as usize;
                children[k][lane] = tree.split(node, feature, best[k].gain[lane], totals) as i32;
            }
        }
    }
    for (node, value) in work.nodes.iter_mut().zip(&work.values) {
        let parent = *node;
        for k in 0..K {
            let child = value
                .simd_lt(thresholds[k])
                .select(children[k], children[k] + 1);
            *node = parent.simd_eq(parents[k]).select(child, *node);
        }
    }
    Ok(())
}
