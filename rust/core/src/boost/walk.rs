//! The hot loop: every split of up to eight nodes in each lane, in one walk of a feature.
//!
//! With `a` and `b` the rows on either side plus lambda, and `G` the sum of the left rows'
//! residuals once centred in their node, a split's gain rises with `G^2 / (a b)`. Residuals are
//! rounded to integers whose low bits hold a 1, so one addition updates both `G` and `a`. Each row
//! remembers the best split made just after it, with the feature in the low bits of the gain.

use fearless_simd::{Select, Simd, prelude::*};

use super::sample::TIED;

/// The nodes of a lane that one walk serves.
pub const SLOTS: usize = 8;
/// The low bits of this float count in ones.
pub const UNIT_BITS: f32 = (1 << 23) as f32;
/// The rows by which a gain trails its sum, so that the processor need not wait for that sum.
const DELAY: usize = 2;

/// What a walk reads and writes at one row.
#[derive(Clone, Copy)]
pub struct Row<S: Simd> {
    pub residual: S::i32s,
    /// `a + b` of the row's node.
    pub weight: S::f32s,
    pub best: S::f32s,
    pub inside: [S::mask32s; SLOTS],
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

/// The rows of a node that a walk has passed. `count` is unused when it is packed into `residual`.
#[derive(Clone, Copy)]
pub struct Left<S: Simd> {
    pub residual: S::i32s,
    pub count: S::i32s,
}

/// Counts start at minus the least leaf size and wrap around, so that a left side that is too small
/// looks too large, and one comparison checks both sides.
#[derive(Clone, Copy)]
pub struct Criterion<S: Simd, const PACKED: bool> {
    pub count_bits: S::i32s,
    /// The least `a` or `b`.
    pub least: S::f32s,
}

impl<S: Simd, const PACKED: bool> Criterion<S, PACKED> {
    /// `1 / (a b)`, and whether both sides are large enough.
    #[inline(always)]
    fn balance(&self, simd: S, left: Left<S>, weight: S::f32s) -> (S::f32s, S::mask32s) {
        let a = if PACKED {
            let count = (left.residual & self.count_bits).cast_unsigned();
            (count | UNIT_BITS.to_bits()).bitcast::<S::f32s>()
                - (S::f32s::splat(simd, UNIT_BITS) - self.least)
        } else {
            (left.count & i32::MAX).to_float::<S::f32s>() + self.least
        };
        let b = weight - a;
        // Half a row of slack absorbs the rounding of lambda.
        let valid = b.simd_gt(self.least - 0.5);
        ((a * b).approximate_recip(), valid)
    }

    /// The balance of each valid split of a node of `rows` rows, from left to right.
    #[inline(always)]
    pub fn balances(&self, simd: S, rows: usize, min_leaf: usize, lambda: f32) -> Vec<f32> {
        let weight = S::f32s::splat(simd, rows as f32 + 2.0 * lambda);
        let mut balances = vec![0.0; rows + 1 - 2 * min_leaf];
        for (beyond_least, balance) in balances.iter_mut().enumerate() {
            let count = S::i32s::splat(simd, beyond_least as i32);
            let left = Left {
                residual: count,
                count,
            };
            *balance = self.balance(simd, left, weight).0[0];
        }
        balances
    }
}

/// One pass over the rows in the order of one feature.
pub struct Walk<S: Simd, const K: usize, const PACKED: bool> {
    pub simd: S,
    pub criterion: Criterion<S, PACKED>,
    pub lefts: [Left<S>; K],
    /// The bits of a gain that are not the tag; none in a lane whose target is this feature.
    pub keep: S::u32s,
    pub tag: S::u32s,
}

impl<S: Simd, const K: usize, const PACKED: bool> Walk<S, K, PACKED> {
    /// No split within `min_leaf` rows of either end is valid in any node.
    #[inline(always)]
    pub fn distinct(&mut self, steps: &[u32], min_leaf: usize, rows: &mut [Row<S>]) {
        let empty = self.lefts[0];
        let (head, middle) = steps[..steps.len() - min_leaf].split_at(min_leaf - 1);
        for &step in head {
            self.pass(&rows[step as usize]);
        }
        // The queue starts with an empty left side, which is no valid split.
        let mut queue = [(empty, steps[0]); DELAY];
        for &step in middle {
            let row = &rows[step as usize];
            self.pass(row);
            let (left, earlier) = queue[0];
            for i in 1..DELAY {
                queue[i - 1] = queue[i];
            }
            queue[DELAY - 1] = (self.left_of(row), step);
            self.try_split(left, &mut rows[earlier as usize]);
        }
        for (left, step) in queue {
            self.try_split(left, &mut rows[step as usize]);
        }
    }

    /// The same as `distinct` for a node that holds every row. Its count is then the position in the
    /// walk, so that `balances`, one for each valid split, serve for every feature.
    #[inline(always)]
    pub fn whole(&self, steps: &[u32], min_leaf: usize, balances: &[f32], rows: &mut [Row<S>]) {
        let (head, middle) = steps.split_at(min_leaf - 1);
        let mut sum = self.lefts[0].residual;
        for &step in head {
            sum += rows[step as usize].residual;
        }
        for (&step, &balance) in middle.iter().zip(balances) {
            let row = &mut rows[step as usize];
            sum += row.residual;
            let gain = self.tagged_gain(sum, S::f32s::splat(self.simd, balance));
            row.best = gain.max(row.best);
        }
    }

    /// Rows with equal values are all passed before any of them tries a split.
    #[inline(always)]
    pub fn with_ties(&mut self, steps: &[u32], rows: &mut [Row<S>]) {
        let mut first = 0;
        for (last, &step) in steps.iter().enumerate() {
            self.pass(&rows[(step & !TIED) as usize]);
            if step & TIED == 0 {
                for &equal in &steps[first..last + 1] {
                    let row = &mut rows[(equal & !TIED) as usize];
                    self.try_split(self.left_of(row), row);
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

    /// The left side of a row's node. Lanes in which the row is in no open node get another's,
    /// and so a gain that is never read.
    #[inline(always)]
    fn left_of(&self, row: &Row<S>) -> Left<S> {
        let mut left = self.lefts[0];
        for k in 1..K {
            left.residual = row.inside[k].select(self.lefts[k].residual, left.residual);
            left.count = row.inside[k].select(self.lefts[k].count, left.count);
        }
        left
    }

    #[inline(always)]
    fn try_split(&self, left: Left<S>, row: &mut Row<S>) {
        let (balance, valid) = self.criterion.balance(self.simd, left, row.weight);
        row.best = valid.select(
            self.tagged_gain(left.residual, balance).max(row.best),
            row.best,
        );
    }

    #[inline(always)]
    fn tagged_gain(&self, sum: S::i32s, balance: S::f32s) -> S::f32s {
        let sum: S::f32s = sum.to_float();
        ((sum * sum * balance).bitcast::<S::u32s>() & self.keep | self.tag).bitcast()
    }
}
