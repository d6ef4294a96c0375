//! Figures that judge the whole ranking.

use super::Ranking;

/// A block of tied pairs, and what lies above it.
struct Block {
    pairs: f64,
    hits: f64,
    pairs_above: f64,
    hits_above: f64,
}

impl Ranking {
    /// The mean over true edges of the precision at the end of their block. (A trapezoid over the
    /// curve would give a constant score one half.)
    pub fn average_precision(&self) -> f64 {
        self.mean_over_hits(|b| (b.hits_above + b.hits) / (b.pairs_above + b.pairs))
    }

    /// The DREAM challenges' AUPR: precision integrated over ranks, with the true edges of a block
    /// spread evenly through it. A lone true edge at rank k > 1 adds `1 - FP * ln(k / (k - 1))`.
    pub fn interpolated_precision(&self) -> f64 {
        self.mean_over_hits(|b| {
            let density = b.hits / b.pairs;
            if b.pairs_above == 0.0 {
                return density;
            }
            let surplus = b.hits_above - density * b.pairs_above;
            density + surplus * (b.pairs / b.pairs_above).ln_1p() / b.pairs
        })
    }

    /// The chance that a true edge outranks a false one, a tie counting as half.
    pub fn auroc(&self) -> f64 {
        let misses = (self.total().pairs - self.total().hits) as f64;
        self.mean_over_hits(|b| {
            1.0 - (b.pairs_above - b.hits_above + (b.pairs - b.hits) / 2.0) / misses
        })
    }

    /// The share of true edges among the pairs judged: the precision of a random list.
    pub fn chance(&self) -> f64 {
        self.total().hits as f64 / self.total().pairs as f64
    }

    /// The precision among as many top pairs as there are true edges.
    pub fn early_precision(&self) -> f64 {
        self.expected_hits(self.total().hits) / self.total().hits as f64
    }

    fn mean_over_hits(&self, value: impl Fn(&Block) -> f64) -> f64 {
        let blocks = self.marks().windows(2).map(|ends| Block {
            pairs: (ends[1].pairs - ends[0].pairs) as f64,
            hits: (ends[1].hits - ends[0].hits) as f64,
            pairs_above: ends[0].pairs as f64,
            hits_above: ends[0].hits as f64,
        });
        blocks.map(|b| b.hits * value(&b)).sum::<f64>() / self.total().hits as f64
    }
}
