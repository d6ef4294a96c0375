//! One target's dynamics as a linear filter over the rows of a study.
//!
//! The target follows `dx/dt = (drive - x) / lifetime`, with process noise, and is measured with
//! error. The Kalman filter of that model turns both the measurements and each candidate drive into
//! innovations of unit variance, on which ordinary regression has the exact likelihood.

use super::{Target, Timeline, Variant};

/// How a column enters the dynamics.
#[derive(Clone, Copy)]
pub enum Kind {
    /// A drive that changes linearly between rows: a regulator.
    Smooth,
    /// A drive that holds its value over the gap before each row: a stimulus, or the intercept.
    Held,
    /// The target's own measurements.
    Observed,
}

/// A row's innovation is `carry * parent's innovation + before * parent's value + now * value`.
struct Row {
    parent: usize,
    carry: f32,
    /// `(before, now)` for each [`Kind`].
    taps: [(f32, f32); 3],
}

pub struct Filter {
    rows: Vec<Row>,
    /// One over each innovation's standard deviation, or zero for a row that is left out.
    pub scales: Vec<f32>,
    /// The log determinant of the noise covariance, replicates included.
    pub log_determinant: f64,
    /// The scatter among replicates, in units of the total noise variance.
    pub scatter: f64,
}

impl Filter {
    pub fn new(timeline: &Timeline, variant: &Variant, target: &Target) -> Self {
        let (process, lifetime) = (
            f64::from(variant.process_share),
            f64::from(variant.lifetime),
        );
        let mut rows = Vec::with_capacity(timeline.parents.len());
        let mut scales = Vec::with_capacity(timeline.parents.len());
        // Of each row: the variance of the state once measured, and one minus the Kalman gain.
        let mut filtered: Vec<(f64, f64)> = Vec::with_capacity(timeline.parents.len());
        let (mut determinant, mut log_determinant, mut spare) = (1.0, 0.0, 0.0);
        // Gaps mostly repeat, so the last exponential is kept.
        let (mut gap, mut decay, mut ramp) = (f32::NAN, 0.0, 1.0);
        for (index, &parent) in timeline.parents.iter().enumerate() {
            let (parent, keep, now, variance, carry) = if let Ok(parent) = usize::try_from(parent) {
                if timeline.gaps[index] != gap {
                    gap = timeline.gaps[index];
                    let span = (f64::from(gap) / lifetime).max(1e-6);
                    decay = (-span).exp();
                    ramp = 1.0 - (1.0 - decay) / span;
                }
                let (variance, left) = filtered[parent];
                (
                    parent,
                    decay,
                    ramp,
                    process + decay * decay * (variance - process),
                    decay * left,
                )
            } else {
                let start = if timeline.starts[index] {
                    variant.start_variance
                } else {
                    0.0
                };
                (0, 0.0, 1.0, process + f64::from(start), 0.0)
            };
            let count = f64::from(target.counts[index]);
            let (mut left, mut scale) = (1.0, 0.0);
            if count > 0.0 {
                let total = variance + (1.0 - process) / count;
                (left, scale) = (1.0 - variance / total, total.sqrt().recip());
                determinant *= total;
                spare += count - 1.0;
            }
            if index % 16 == 15 {
                log_determinant += std::mem::replace(&mut determinant, 1.0).ln();
            }
            filtered.push((variance * left, left));
            let (keep, now) = (keep as f32, now as f32);
            let taps = [(1.0 - keep - now, now), (0.0, 1.0 - keep), (-keep, 1.0)];
            rows.push(Row {
                parent,
                carry: carry as f32,
                taps,
            });
            scales.push(scale as f32);
        }
        Self {
            rows,
            scales,
            log_determinant: log_determinant + determinant.ln() + spare * (1.0 - process).ln(),
            scatter: f64::from(target.scatter) / (1.0 - process),
        }
    }

    /// Writes the innovations of `W` columns at once, not yet divided by their standard deviation.
    /// `taps` picks each column's pair from a row's three.
    #[inline(always)]
    pub fn innovate<const W: usize>(
        &self,
        columns: &[[f32; W]],
        taps: impl Fn(&[(f32, f32); 3], usize) -> (f32, f32),
        out: &mut Vec<[f32; W]>,
    ) {
        out.resize(self.rows.len(), [0.0; W]);
        for (index, row) in self.rows.iter().enumerate() {
            let values = &columns[index];
            let (earlier, carried) = (&columns[row.parent], out[row.parent]);
            let mut innovations = [0.0; W];
            for (lane, innovation) in innovations.iter_mut().enumerate() {
                let (before, now) = taps(&row.taps, lane);
                *innovation =
                    row.carry * carried[lane] + (before * earlier[lane] + now * values[lane]);
            }
            out[index] = innovations;
        }
    }

    /// One column's innovations, at unit variance.
    #[inline(always)]
    pub fn whiten(&self, column: &[f32], kind: Kind) -> Vec<f32> {
        let mut out = Vec::new();
        self.innovate::<1>(
            column.as_chunks().0,
            |taps, _| taps[kind as usize],
            &mut out,
        );
        out.iter()
            .zip(&self.scales)
            .map(|([x], scale)| x * scale)
            .collect()
    }

    /// The transpose of [`Self::whiten`], for smooth and for held columns: the inner product of a raw
    /// column with the result is that of the whitened column with `vector`. This lets every variant
    /// and every target read the same unfiltered terms.
    #[inline(always)]
    pub fn transpose(&self, vector: &[f32]) -> [Vec<f32>; 2] {
        let mut sums: Vec<f32> = vector
            .iter()
            .zip(&self.scales)
            .map(|(x, scale)| x * scale)
            .collect();
        let (mut smooth, mut held) = (vec![0.0; sums.len()], vec![0.0; sums.len()]);
        for (index, row) in self.rows.iter().enumerate().rev() {
            let (sum, (before, now)) = (sums[index], row.taps[Kind::Smooth as usize]);
            sums[row.parent] += row.carry * sum;
            smooth[row.parent] += before * sum;
            smooth[index] += now * sum;
            held[index] = row.taps[Kind::Held as usize].1 * sum;
        }
        [smooth, held]
    }
}
