//! Seeds and the one random generator.

use rand::{RngCore, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

/// The seed of every estimator that is given none.
pub(crate) const DEFAULT_SEED: u64 = 42;

pub(crate) type Random = Xoshiro256PlusPlus;

pub(crate) fn seeded(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

/// The seed of a job's `index`-th task, so that tasks may run in any order on any thread.
pub(crate) fn child_seed(seed: u64, index: usize) -> u64 {
    let mix = |value| SplitMix64::seed_from_u64(value).next_u64();
    mix(mix(seed).wrapping_add(index as u64))
}

/// Maps 64 random bits to `0..bound`, with no loop and a bias of `bound / 2^64`.
#[inline]
pub(crate) fn random_below(bits: u64, bound: usize) -> usize {
    ((u128::from(bits) * bound as u128) >> 64) as usize
}
