//! Figures at a cut-off.

use super::Ranking;

/// The outcome of calling the top of a ranking edges, and the rest not.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Confusion {
    pub sensitivity: f64,
    pub specificity: f64,
    /// Zero when nothing is called.
    pub precision: f64,
    pub f_score: f64,
}

impl Ranking {
    /// Calls the first `top` pairs. A block that the cut divides counts in proportion.
    pub fn confusion(&self, top: u64) -> Confusion {
        let total = self.total();
        let (called, found) = (top.min(total.pairs) as f64, self.expected_hits(top));
        Confusion {
            sensitivity: found / total.hits as f64,
            specificity: 1.0 - (called - found) / (total.pairs - total.hits) as f64,
            precision: found / called.max(1.0),
            f_score: 2.0 * found / (called + total.hits as f64),
        }
    }
}
