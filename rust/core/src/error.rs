//! The one error type of the crate.

use std::fmt::Display;

/// Why a kernel stopped without a result.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{name} must be {expected}, but is {found}")]
    Parameter {
        name: &'static str,
        expected: String,
        found: String,
    },
    #[error("could not start worker threads: {0}")]
    Threads(String),
    #[error("cancelled")]
    Cancelled,
}

pub type Result<T> = std::result::Result<T, Error>;

/// Fails with the parameter's name, what was expected and what came, unless `holds`.
pub fn require(
    holds: bool,
    name: &'static str,
    expected: impl Display,
    found: impl Display,
) -> Result<()> {
    if holds {
        return Ok(());
    }
    Err(Error::Parameter {
        name,
        expected: expected.to_string(),
        found: found.to_string(),
    })
}
