//! The hot loop: the best split of up to eight nodes in each lane, in one walk per feature.
//!
//! With `a` and `b` the rows on either side plus lambda, and `G` the sum of the left rows'
//! residuals once centred in their node, a split's gain rises with `G^2 / (a b)`. Residuals are
//! rounded to integers whose low bits hold a 1, so one addition updates both `G` and `a`. Each row
//! remembers the best split made just after it, with the feature in the low bits of the gain.

use fearless_simd::{Select, Simd, prelude::*};
use fearless_simd_macros::simd;

use super::sample::{Sample, TIED};
use super::{Design, Params};
use crate::{Control, Result};

/// The nodes of a lane that one walk serves.
pub const SLOTS: usize = 8;
/// Features are scanned in runs whose positions fit in the low bits of a gain, which keeps 15.
const RUN: usize = 256;
/// Past this, the count would leave too few bits for the residuals, and gets a word of its own.
const MOST_PACKED_ROWS: usize = 4000;
/// The low bits of this float count in ones.
const UNIT_BITS: f32 = (1 << 23) as f32;

/// What a walk reads and writes at one row.
#[derive(Clone, Copy)]
pub struct Row<S: Simd> {
    residual: S::i32s,
    /// `a + b` of the row's node.
    weight: S::f32s,
    best: S::f32s,
    inside: [S::mask32s; SLOTS],
}

impl<S: Simd> Row<S> {
    pub fn new(simd: S) -> Self {
        Self {
            residual: S::i32s::splat(simd, 0),
            weight: S::f32s::splat(simd, 0.0),
            best: S::f32s::splat(simd, 0.0),
            inside: [S::mask32s::splat(simd, false); SLOTS],
        }
    }
}

/// One open node of each lane.
#[derive(Clone, Copy)]
pub struct Slot<S: Simd> {
    pub node: S::i32s,
    pub rows: S::f32s,
    pub residual: S::f32s,
}

/// The best split of a slot's nodes: after `row`, in the order of the feature at `position`.
#[derive(Clone, Copy)]
pub struct Best<S: Simd> {
    pub gain: S::f32s,
    pub position: S::i32s,
    pub row: S::i32s,
}

/// The state of a group's trees that a scan reads.
pub struct Scan<'a, S: Simd> {
    pub design: &'a Design,
    pub params: &'a Params,
    pub sample: &'a Sample,
    pub control: &'a Control,
    pub nodes: &'a [S::i32s],
    pub residuals: &'a [S::f32s],
    pub own: S::i32s,
    /// Brings the sum of the sampled residuals' sizes to 2^30, so that no `G` overflows.
    pub scale: S::f32s,
}

impl<S: Simd> Scan<'_, S> {
    #[inline(always)]
    pub fn best_splits<const K: usize>(
        &self,
        simd: S,
        slots: &[Slot<S>; K],
        rows: &mut [Row<S>],
    ) -> Result<[Best<S>; K]> {
        let most = self.sample.rows.len();
        // `Criterion::gain` can add lambda to a packed count only if it is a whole number.
        let lambda = self.params.lambda;
        if most <= MOST_PACKED_ROWS && lambda.fract() == 0.0 && lambda < UNIT_BITS / 2.0 {
            scan::<S, K, true>(simd, self, slots, rows)
        } else {
            scan::<S, K, false>(simd, self, slots, rows)
        }
    }
}

/// The rows of a node that a walk has passed. `count` is unused when it is packed into `residual`.
#[derive(Clone, Copy)]
struct Left<S: Simd> {
    residual: S::i32s,
    count: S::i32s,
}

/// Counts start at minus the least leaf size and wrap around, so that a left side that is too small
/// looks too large, and one comparison checks both sides.
#[derive(Clone, Copy)]
struct Criterion<S: Simd, const PACKED: bool> {
    count_bits: S::i32s,
    /// The least `a` or `b`.
    least: S::f32s,
}

impl<S: Simd, const PACKED: bool> Criterion<S, PACKED> {
    /// `G^2 / (a b)`, and whether both sides are large enough.
    #[inline(always)]
    fn gain(&self, simd: S, left: Left<S>, weight: S::f32s) -> (S::f32s, S::mask32s) {
        let a = if PACKED {
            let count = (left.residual & self.count_bits).cast_unsigned();
            S::f32s::from_bits(count | UNIT_BITS.to_bits())
                - (S::f32s::splat(simd, UNIT_BITS) - self.least)
        } else {
            (left.count & i32::MAX).to_float::<S::f32s>() + self.least
        };
        let b = weight - a;
        let sum: S::f32s = left.residual.to_float();
        // Half a row of slack absorbs the rounding of lambda.
        let valid = b.simd_gt(self.least - 0.5);
        (sum * sum * (a * b).approximate_recip(), valid)
    }
}

#[simd]
fn scan<S: Simd, const K: usize, const PACKED: bool>(
    simd: S,
    state: &Scan<S>,
    slots: &[Slot<S>; K],
    rows: &mut [Row<S>],
) -> Result<[Best<S>; K]> {
    let Scan { params, sample, .. } = *state;
    let (zero, none) = (S::f32s::splat(simd, 0.0), S::i32s::splat(simd, 0));
    let (lambda, min_leaf) = (params.lambda, params.min_leaf());
    let bits = if PACKED {
        usize::BITS - sample.rows.len().leading_zeros()
    } else {
        0
    };
    let criterion = Criterion::<S, PACKED> {
        count_bits: S::i32s::splat(simd, (1 << bits) - 1),
        least: S::f32s::splat(simd, min_leaf + lambda),
    };
    let coarse = state.scale / (1 << bits) as f32;
    let count = S::i32s::splat(simd, -(min_leaf as i32));

    // Lambda tilts the centring: each row gains twice `tilt`, and G starts at `-rows * tilt`.
    let (mut centres, mut weights) = ([zero; K], [zero; K]);
    let mut starts = [Left::<S> {
        residual: none,
        count,
    }; K];
    for k in 0..K {
        let mean = slots[k].residual / slots[k].rows.max(1.0);
        weights[k] = slots[k].rows + 2.0 * lambda;
        let tilt = mean * lambda / weights[k].max(1.0);
        centres[k] = mean - tilt * 2.0;
        let start: S::i32s = (-slots[k].rows * tilt * coarse).round_ties_even().to_int();
        starts[k].residual = (start << bits) + if PACKED { count } else { none };
    }
    for &index in &sample.rows {
        let (row, node) = (&mut rows[index as usize], state.nodes[index as usize]);
        let (mut centre, mut weight) = (zero, zero);
        for k in 0..K {
            let inside = node.simd_eq(slots[k].node);
            row.inside[k] = inside;
            centre = inside.select(centres[k], centre);
            weight = inside.select(weights[k], weight);
        }
        let centred = (state.residuals[index as usize] - centre) * coarse;
        let rounded: S::i32s = centred.round_ties_even().to_int();
        row.residual = (rounded << bits) + i32::from(PACKED);
        (row.weight, row.best) = (weight, zero);
    }

    let mut best = [Best::<S> {
        gain: zero,
        position: none,
        row: none,
    }; K];
    let tags = RUN as i32 - 1;
    for (run, features) in sample.features.chunks(RUN).enumerate() {
        state.control.check()?;
        for (tag, &feature) in features.iter().enumerate() {
            let is_own = state.own.simd_eq(feature as i32);
            let mut walk = Walk::<S, K, PACKED> {
                simd,
                criterion,
                lefts: starts,
                keep: is_own.select(none, none + !tags).cast_unsigned(),
                tag: S::u32s::splat(simd, tag as u32),
            };
            let steps = sample.walk(run * RUN + tag);
            if state.design.has_ties[feature as usize] {
                walk.with_ties(steps, rows);
            } else {
                walk.distinct(steps, min_leaf as usize, rows);
            }
        }
        for k in 0..K {
            let (mut gain, mut at) = (best[k].gain, best[k].row);
            for &index in &sample.rows {
                let row = &rows[index as usize];
                let better = row.inside[k] & row.best.simd_gt(gain);
                gain = better.select(row.best, gain);
                at = better.select(S::i32s::splat(simd, index as i32), at);
            }
            let position = (gain.to_bits().cast_signed() & tags) + (run * RUN) as i32;
            best[k] = Best {
                position: gain
                    .simd_gt(best[k].gain)
                    .select(position, best[k].position),
                gain,
                row: at,
            };
        }
    }
    for k in 0..K {
        let Slot { rows, residual, .. } = slots[k];
        let untagged = S::f32s::from_bits(best[k].gain.to_bits() & !tags as u32);
        let shrinkage = residual * residual * lambda / ((rows + lambda) * weights[k]).max(1.0);
        best[k].gain = untagged / state.scale / state.scale * weights[k] - shrinkage;
    }
    Ok(best)
}

/// One pass over the rows in the order of one feature.
struct Walk<S: Simd, const K: usize, const PACKED: bool> {
    simd: S,
    criterion: Criterion<S, PACKED>,
    lefts: [Left<S>; K],
    /// The bits of a gain that are not the tag; none in a lane whose target is this feature.
    keep: S::u32s,
    tag: S::u32s,
}

impl<S: Simd, const K: usize, const PACKED: bool> Walk<S, K, PACKED> {
    /// No split within `min_leaf` rows of either end is valid in any node.
    #[inline(always)]
    fn distinct(&mut self, steps: &[u32], min_leaf: usize, rows: &mut [Row<S>]) {
        let (head, middle) = steps[..steps.len() - min_leaf].split_at(min_leaf - 1);
        for &step in head {
            self.pass(&rows[step as usize]);
        }
        for &step in middle {
            let row = &mut rows[step as usize];
            self.pass(row);
            self.try_split(row);
        }
    }

    /// Rows with equal values are all passed before any of them tries a split.
    #[inline(always)]
    fn with_ties(&mut self, steps: &[u32], rows: &mut [Row<S>]) {
        let mut first = 0;
        for (last, &step) in steps.iter().enumerate() {
            self.pass(&rows[(step & !TIED) as usize]);
            if step & TIED == 0 {
                for &equal in &steps[first..last + 1] {
                    self.try_split(&mut rows[(equal & !TIED) as usize]);
                }
                first = last + 1;
            }
        }
    }

    /// Moves a row to the left side of its node.
    #[inline(always)]
    fn pass(&mut self, row: &Row<S>) {
        let none = S::i32s::splat(self.simd, 0);
        for k in 0..K {
            self.lefts[k].residual += row.inside[k].select(row.residual, none);
            if !PACKED {
                self.lefts[k].count += row.inside[k].select(none + 1, none);
            }
        }
    }

    /// Scores the split of a row's node at this point. Lanes in which the row is in no open node
    /// get nonsense, which is never read.
    #[inline(always)]
    fn try_split(&self, row: &mut Row<S>) {
        let mut left = self.lefts[0];
        for k in 1..K {
            left.residual = row.inside[k].select(self.lefts[k].residual, left.residual);
            left.count = row.inside[k].select(self.lefts[k].count, left.count);
        }
        let (gain, valid) = self.criterion.gain(self.simd, left, row.weight);
        let tagged = S::f32s::from_bits(gain.to_bits() & self.keep | self.tag);
        row.best = valid.select(tagged.max(row.best), row.best);
    }
}
