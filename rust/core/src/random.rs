//! Random streams that depend on a seed and a key, never on a thread or a block.

use rand::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

/// The crate's generator. Unlike `StdRng`, its output is the same in every version of `rand`.
pub type Stream = Xoshiro256PlusPlus;

/// The stream for one task: `key` is a tree's number, say, or the hash of a gene's name.
pub fn stream(seed: u64, key: u64) -> Stream {
    Stream::seed_from_u64(SplitMix64::seed_from_u64(seed).next_u64() ^ key)
}
