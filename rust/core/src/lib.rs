//! The numerical kernels of regulode. Nothing here knows of Python, files or the terminal.

pub mod boost;
mod cholesky;
pub mod columns;
pub mod control;
pub mod coupled;
pub mod error;
pub mod evolve;
pub mod lag;
mod math;
pub mod metrics;
pub mod random;
pub mod rows;
pub mod simd;
pub mod sparse;
pub mod ssystem;
pub mod stepwise;

pub use control::Control;
pub use error::{Error, Result};
