//! How well a ranked list of edges recovers a known network.
//!
//! A [`Ranking`] holds only counts, so the pairs that a list leaves out cost nothing, even when
//! they are most of a genome's 400 million.

mod areas;
mod confusion;
mod ranking;

pub use confusion::Confusion;
pub use ranking::{Count, Ranking};

#[cfg(test)]
mod tests;
