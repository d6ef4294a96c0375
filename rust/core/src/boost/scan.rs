//! Finds the best split of each open node: prepares the rows, walks every feature, and reduces.

use fearless_simd::{Select, Simd, prelude::*};
use fearless_simd_macros::simd;

use super::sample::Sample;
use super::walk::{Criterion, Left, Row, UNIT_BITS, Walk};
use super::{Design, Params};
use crate::{Control, Result};

/// Features are scanned in runs whose positions fit in the low bits of a gain, which keeps 15.
const RUN: usize = 256;
/// Past this, the count would leave too few bits for the residuals, and gets a word of its own.
const MOST_PACKED_ROWS: usize = 4000;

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
        // `Criterion::balance` can add lambda to a packed count only if it is a whole number.
        let lambda = self.params.lambda;
        if most <= MOST_PACKED_ROWS && lambda.fract() == 0.0 && lambda < UNIT_BITS / 2.0 {
            scan::<S, K, true>(simd, self, slots, rows)
        } else {
            scan::<S, K, false>(simd, self, slots, rows)
        }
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

    let sampled = sample.rows.len();
    let whole =
        K == 1 && (slots[0].rows.simd_eq(sampled as f32) | slots[0].rows.simd_eq(0.0)).all_true();
    let balances = if whole {
        criterion.balances(simd, sampled, min_leaf as usize, lambda)
    } else {
        Vec::new()
    };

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
            } else if whole {
                walk.whole(steps, min_leaf as usize, &balances, rows);
            } else {
                walk.distinct(steps, min_leaf as usize, rows);
            }
        }
        for (k, best) in best.iter_mut().enumerate() {
            let (mut gain, mut at) = (best.gain, best.row);
            for &index in &sample.rows {
                let row = &rows[index as usize];
                let better = row.inside[k] & row.best.simd_gt(gain);
                gain = better.select(row.best, gain);
                at = better.select(S::i32s::splat(simd, index as i32), at);
            }
            let position = (gain.bitcast::<S::i32s>() & tags) + (run * RUN) as i32;
            *best = Best {
                position: gain.simd_gt(best.gain).select(position, best.position),
                gain,
                row: at,
            };
        }
    }
    for k in 0..K {
        let Slot { rows, residual, .. } = slots[k];
        let untagged = (best[k].gain.bitcast::<S::i32s>() & !tags).bitcast::<S::f32s>();
        let shrinkage = residual * residual * lambda / ((rows + lambda) * weights[k]).max(1.0);
        best[k].gain = untagged / state.scale / state.scale * weights[k] - shrinkage;
    }
    Ok(best)
}
