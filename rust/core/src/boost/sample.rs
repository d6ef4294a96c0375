//! The rows and features that one tree may use.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::{Design, Params};
use crate::random::stream;

/// Marks a step of a walk whose row has the same value as the next one.
pub const TIED: u32 = 1 << 31;

#[derive(Debug, Default)]
pub struct Sample {
    pub rows: Vec<u32>,
    /// In random order, which decides between equally good splits.
    pub features: Vec<u32>,
    /// For each of `features`, `rows` by increasing value.
    walks: Vec<u32>,
    chosen: Vec<bool>,
}

impl Sample {
    /// Draws as XGBoost does: each row by its own coin, and a fixed number of features.
    pub fn draw(&mut self, design: &Design, params: &Params, tree: usize) {
        let mut random = stream(params.seed, tree as u64);
        self.chosen.clear();
        self.chosen
            .resize_with(design.rows, || random.random::<f32>() < params.subsample);
        self.rows.clear();
        self.rows
            .extend((0..design.rows as u32).filter(|&row| self.chosen[row as usize]));

        self.features.clear();
        self.features.extend(0..design.features as u32);
        self.features.shuffle(&mut random);
        let kept = (params.colsample_bytree * design.features as f32) as usize;
        self.features.truncate(kept.max(1));

        let length = self.rows.len();
        self.walks.resize(self.features.len() * length + 1, 0);
        for (position, &feature) in self.features.iter().enumerate() {
            // Without a branch: every row is written, and the next overwrites an unchosen one.
            let walk = &mut self.walks[position * length..][..length + 1];
            let mut end = 0;
            for &row in design.order(feature as usize) {
                walk[end] = row;
                end += usize::from(self.chosen[row as usize]);
            }
            if design.has_ties[feature as usize] {
                let column = design.column(feature as usize);
                for step in 1..length {
                    let tied = column[walk[step - 1] as usize] == column[walk[step] as usize];
                    walk[step - 1] |= u32::from(tied) * TIED;
                }
            }
        }
    }

    /// The sampled rows by increasing value of the feature at `position` in `features`.
    #[inline(always)]
    pub fn walk(&self, position: usize) -> &[u32] {
        &self.walks[position * self.rows.len()..][..self.rows.len()]
    }
}
