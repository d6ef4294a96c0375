//! Chooses the SIMD level at run time.
//!
//! Each kernel is written once, generic over `fearless_simd::Simd`, and takes a [`Level`] to
//! dispatch on, so that tests can run every level that the CPU has.

pub use fearless_simd::Level;

use crate::{Error, Result};

/// The environment variable that forces a level, by its name in [`levels`].
pub const FORCE_VARIABLE: &str = "REGULODE_SIMD";

/// Every level that this CPU runs, by name, the widest first.
pub fn levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let known = [
        ("avx512", best.as_avx512().map(Level::Avx512)),
        ("avx2", best.as_avx2().map(Level::Avx2)),
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ("baseline", Some(Level::baseline())),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let known = [("baseline", Some(best))];
    let present = |(name, level): (_, Option<Level>)| Some((name, level?));
    known.into_iter().filter_map(present).collect()
}

/// The widest level, or the one that [`FORCE_VARIABLE`] names.
pub fn level() -> Result<Level> {
    let Ok(forced) = std::env::var(FORCE_VARIABLE) else {
        return Ok(Level::new());
    };
    let (names, levels): (Vec<_>, Vec<_>) = levels().into_iter().unzip();
    let position = names.iter().position(|name| *name == forced);
    position.map(|i| levels[i]).ok_or(Error::Parameter {
        name: FORCE_VARIABLE,
        expected: format!("one of {} on this CPU", names.join(", ")),
        found: forced,
    })
}
