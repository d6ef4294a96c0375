//! The matrix of features that all targets share, sorted once.

use crate::Result;
use crate::error::require;

/// Counts of rows are held in `f32`, which is exact up to here.
const MOST_ROWS: usize = 1 << 24;

#[derive(Debug)]
pub struct Design {
    pub rows: usize,
    pub features: usize,
    /// Features x rows.
    pub(super) values: Vec<f32>,
    /// For each feature, the rows by increasing value.
    order: Vec<u32>,
    /// For each feature, whether two rows have the same value.
    pub(super) has_ties: Vec<bool>,
}

impl Design {
    /// `values` holds one feature after another, each with `rows` finite values.
    pub fn new(values: Vec<f32>, rows: usize) -> Result<Self> {
        let size = values.len();
        require((1..MOST_ROWS).contains(&rows), "rows", "1 to 2^24", rows)?;
        let whole = size.is_multiple_of(rows) && (1..i32::MAX as usize).contains(&size);
        require(whole, "features", "whole columns, under 2^31 values", size)?;
        let finite = values.iter().all(|value| value.is_finite());
        require(finite, "features", "finite", "NaN or infinite")?;

        let mut order = Vec::with_capacity(size);
        let mut has_ties = Vec::new();
        for column in values.chunks(rows) {
            let value = |row: &u32| column[*row as usize];
            let mut sorted: Vec<u32> = (0..rows as u32).collect();
            sorted.sort_by(|a, b| value(a).total_cmp(&value(b)));
            has_ties.push(sorted.windows(2).any(|w| value(&w[0]) == value(&w[1])));
            order.extend(sorted);
        }
        Ok(Self {
            rows,
            features: size / rows,
            values,
            order,
            has_ties,
        })
    }

    pub(super) fn column(&self, feature: usize) -> &[f32] {
        &self.values[feature * self.rows..][..self.rows]
    }

    pub(super) fn order(&self, feature: usize) -> &[u32] {
        &self.order[feature * self.rows..][..self.rows]
    }
}
