//! Solves the normal equations, which have a dozen unknowns at most.

/// Fills in `row` of a lower factor, whose rows are `width` long, up to the diagonal. Returns what
/// is left of the matrix's own diagonal entry, whose root completes the row.
#[inline(always)]
pub fn eliminate(lower: &mut [f64], width: usize, row: usize, entry: impl Fn(usize) -> f64) -> f64 {
    let rest = |lower: &[f64], j: usize| {
        let known = (0..j).map(|k| lower[row * width + k] * lower[j * width + k]);
        entry(j) - known.sum::<f64>()
    };
    for j in 0..row {
        lower[row * width + j] = rest(lower, j) / lower[j * width + j];
    }
    rest(lower, row)
}

/// The lower factor of a symmetric, positive definite matrix.
#[derive(Debug, Clone)]
pub struct Cholesky {
    size: usize,
    lower: Vec<f64>,
}

impl Cholesky {
    /// Reads `entry(row, column)` on and below the diagonal. `None` if it is not positive definite.
    pub fn new(size: usize, entry: impl Fn(usize, usize) -> f64) -> Option<Self> {
        let mut lower = vec![0.0; size * size];
        for i in 0..size {
            let rest = eliminate(&mut lower, size, i, |j| entry(i, j));
            lower[i * size + i] = (rest > 0.0).then(|| rest.sqrt())?;
        }
        Some(Self { size, lower })
    }

    pub fn solve(&self, mut x: Vec<f64>) -> Vec<f64> {
        let (size, lower) = (self.size, &self.lower);
        for i in 0..size {
            x[i] = (x[i] - dot(&lower[i * size..][..i], &x[..i])) / lower[i * size + i];
        }
        for i in (0..size).rev() {
            let known: f64 = (i + 1..size).map(|j| lower[j * size + i] * x[j]).sum();
            x[i] = (x[i] - known) / lower[i * size + i];
        }
        x
    }

    /// One entry of the inverse's diagonal.
    pub fn variance(&self, i: usize) -> f64 {
        self.solve((0..self.size).map(|j| f64::from(j == i)).collect())[i]
    }
}

/// Keeps four sums, so that the compiler can vectorise it and every CPU adds in the same order.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..4 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    (sums[0] + sums[1]) + (sums[2] + sums[3]) + rest
}
