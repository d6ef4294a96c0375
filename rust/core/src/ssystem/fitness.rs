//! The squared relative error (Eq. 2) and its regularised form (Eq. 3 and 4).
//!
//! Candidates run in stages. After each, those whose error has passed their limit are dropped and
//! the rest are packed into fewer vectors.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::Integrator;
use super::gene::{Gene, OWN_G};

/// Where the stages end, in tenths of the steps. Most losers are known early.
const STAGES: [usize; 6] = [1, 2, 3, 5, 7, 10];

/// The range of in-degrees that Eq. 4 does not punish: the paper's J and I.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cardinality {
    pub least: usize,
    pub most: usize,
}

impl Cardinality {
    /// Eq. 4: the factor C for a gene with this many regulations.
    #[inline]
    pub fn scaling_factor(self, regulations: usize) -> f64 {
        let (r, j, i) = (regulations as f64, self.least as f64, self.most as f64);
        match regulations {
            0 => 1.0,
            _ if r < j => j / r * (j - r).exp2(),
            _ if r > i => r / i * (r - i).exp2(),
            _ => 1.0,
        }
    }

    /// Eq. 3: `error` plus the charge for `regulations` in a network of `genes`.
    #[inline]
    pub fn regularised_error(self, error: f32, regulations: usize, genes: usize) -> f64 {
        let zeros = (2 * genes).saturating_sub(regulations).max(1);
        f64::from(error) + self.scaling_factor(regulations) * (2 * genes) as f64 / zeros as f64
    }
}

/// The number of regulations: orders of at least `threshold`, and always the gene's own `h`.
#[inline]
pub fn regulations(parameters: &[f32], threshold: f32) -> usize {
    let counts = |order: &f32| u32::from(order.abs() >= threshold);
    1 + parameters[OWN_G..].iter().map(counts).sum::<u32>() as usize
}

impl Gene {
    /// Eq. 2, summed over the series, for each row of `candidates`. Orders below `threshold` count
    /// as zero. A candidate that blows up, or passes its entry in `limits`, gets infinity.
    pub fn squared_relative_errors(
        &self,
        level: Level,
        candidates: &[f32],
        threshold: f32,
        limits: &[f32],
    ) -> Vec<f32> {
        assert_eq!(candidates.len(), limits.len() * self.parameters());
        dispatch!(level, simd => race(simd, self, candidates, threshold, limits))
    }
}

/// The candidates still running, with one row for each parameter, then each series' value, the
/// error so far and the limit.
struct Field {
    cells: Vec<f32>,
    stride: usize,
    /// For each column, the candidate's number.
    running: Vec<usize>,
}

impl Field {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, row: usize, first: usize) -> S::f32s {
        S::f32s::from_slice(
            simd,
            &self.cells[row * self.stride + first..][..S::f32s::LEN],
        )
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, row: usize, first: usize, lanes: S::f32s) {
        lanes.store_slice(&mut self.cells[row * self.stride + first..][..S::f32s::LEN]);
    }

    /// Keeps the columns whose error is within their limit. NaN never is.
    #[inline(always)]
    fn drop_losers<S: Simd>(&mut self, simd: S, error: usize, limit: usize) {
        let (count, mut kept) = (self.running.len(), 0);
        for first in (0..count).step_by(S::f32s::LEN) {
            let within = self
                .load(simd, error, first)
                .simd_le(self.load(simd, limit, first));
            let mut bits = within.to_bitmask() & ((1 << S::f32s::LEN.min(count - first)) - 1);
            let mask = S::mask32s::from_bitmask(simd, bits);
            for row in 0..=limit {
                self.store::<S>(row, kept, self.load(simd, row, first).compress(mask));
            }
            while bits != 0 {
                self.running[kept] = self.running[first + bits.trailing_zeros() as usize];
                (kept, bits) = (kept + 1, bits & (bits - 1));
            }
        }
        self.running.truncate(kept);
    }
}

#[simd]
fn race<S: Simd>(
    simd: S,
    gene: &Gene,
    candidates: &[f32],
    threshold: f32,
    limits: &[f32],
) -> Vec<f32> {
    let (grid, width) = (&gene.grid, gene.parameters());
    let (error_row, limit_row) = (width + grid.series(), width + grid.series() + 1);
    let running: Vec<usize> = (0..limits.len()).filter(|&i| limits[i] >= 0.0).collect();
    let stride = running.len().next_multiple_of(S::f32s::LEN);
    let mut cells = vec![0.0; (limit_row + 1) * stride];
    for (column, &i) in running.iter().enumerate() {
        for (row, &value) in candidates[i * width..][..width].iter().enumerate() {
            cells[row * stride + column] = value;
        }
        cells[limit_row * stride + column] = limits[i];
    }
    for order in &mut cells[OWN_G * stride..width * stride] {
        *order = if order.abs() < threshold { 0.0 } else { *order };
    }
    for series in 0..grid.series() {
        cells[(width + series) * stride..][..stride].fill(gene.start(series));
    }
    let mut field = Field {
        cells,
        stride,
        running,
    };

    let mut integrator = Integrator::new(simd, grid);
    let blown_up = S::f32s::splat(simd, f32::NAN);
    let mut state = vec![blown_up; grid.series()];
    let mut done = 0;
    for end in STAGES.map(|tenths| (grid.steps() * tenths).div_ceil(10)) {
        for first in (0..field.running.len()).step_by(S::f32s::LEN) {
            let equation = gene.equation(
                simd,
                #[inline(always)]
                |row| field.load(simd, row, first),
            );
            for (series, value) in state.iter_mut().enumerate() {
                *value = field.load(simd, width + series, first);
            }
            let mut error = field.load(simd, error_row, first);
            integrator.advance(
                &equation,
                done..end,
                &mut state,
                #[inline(always)]
                |point, value| {
                    let observed = gene.observed[point];
                    if !observed.is_nan() {
                        let miss = (value - observed) * observed.recip();
                        error += value.simd_gt(0.0).select(miss * miss, blown_up);
                    }
                },
            );
            for (series, &value) in state.iter().enumerate() {
                field.store::<S>(width + series, first, value);
            }
            field.store::<S>(error_row, first, error);
        }
        field.drop_losers(simd, error_row, limit_row);
        done = end;
    }

    let mut errors = vec![f32::INFINITY; limits.len()];
    for (&i, &error) in field.running.iter().zip(&field.cells[error_row * stride..]) {
        errors[i] = error;
    }
    errors
}

#[cfg(test)]
mod tests;
