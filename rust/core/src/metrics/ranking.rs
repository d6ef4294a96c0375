//! Pairs in the order of their scores, with equal scores as one block.

use crate::Result;
use crate::error::require;

/// A number of pairs, and how many of them are true edges.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Count {
    pub pairs: u64,
    pub hits: u64,
}

impl From<bool> for Count {
    fn from(hit: bool) -> Self {
        let hits = hit.into();
        Self { pairs: 1, hits }
    }
}

/// The running count at the ends of blocks of tied pairs, from zero to the total. Neighbouring
/// blocks without a true edge are joined, which changes no figure.
#[derive(Debug, Clone)]
pub struct Ranking {
    marks: Vec<Count>,
}

impl Ranking {
    /// Ranks scored groups of pairs, the highest first. The rest of `total` ties for last.
    pub fn new(groups: impl Iterator<Item = (f64, Count)> + Clone, total: Count) -> Result<Self> {
        let mixed = 0 < total.hits && total.hits < total.pairs;
        let found = format_args!("{} true among {}", total.hits, total.pairs);
        require(mixed, "the pairs judged", "both true and false", found)?;
        let scores = groups.clone().map(|(score, _)| score);
        let defined = !scores.clone().any(f64::is_nan);
        require(defined, "each score", "a number", "NaN")?;
        if scores.is_sorted_by(|a, b| a >= b) {
            return Self::from_sorted(groups, total);
        }
        let mut groups: Vec<_> = groups.collect();
        groups.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        Self::from_sorted(groups.into_iter(), total)
    }

    fn from_sorted(groups: impl Iterator<Item = (f64, Count)>, total: Count) -> Result<Self> {
        let (mut seen, mut previous) = (Count::default(), f64::INFINITY);
        let mut ranking = Self { marks: vec![seen] };
        let mut start = seen;
        for (score, group) in groups {
            if score != previous {
                ranking.add_block(start, seen);
                (start, previous) = (seen, score);
            }
            seen.pairs += group.pairs;
            seen.hits += group.hits;
        }
        let fits = seen.hits <= total.hits.min(seen.pairs)
            && seen.pairs - seen.hits <= total.pairs - total.hits;
        require(fits, "the list", "within the pairs judged", "larger")?;
        ranking.add_block(start, seen);
        ranking.add_block(seen, total);
        ranking.mark(total);
        Ok(ranking)
    }

    fn add_block(&mut self, start: Count, end: Count) {
        if end.hits > start.hits {
            self.mark(start);
            self.mark(end);
        }
    }

    fn mark(&mut self, count: Count) {
        if self.marks.last() != Some(&count) {
            self.marks.push(count);
        }
    }

    /// The corners of the precision-recall and ROC curves.
    pub fn marks(&self) -> &[Count] {
        &self.marks
    }

    pub fn total(&self) -> Count {
        self.marks[self.marks.len() - 1]
    }

    /// The number of true edges among the first `top` pairs, when ties fall at random.
    pub fn expected_hits(&self, top: u64) -> f64 {
        let next = self.marks.partition_point(|mark| mark.pairs <= top);
        let (start, Some(end)) = (self.marks[next - 1], self.marks.get(next)) else {
            return self.total().hits as f64;
        };
        let share = (top - start.pairs) as f64 / (end.pairs - start.pairs) as f64;
        start.hits as f64 + share * (end.hits - start.hits) as f64
    }
}
