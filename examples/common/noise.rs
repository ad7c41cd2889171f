//! Random numbers for the generated stand-ins.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

pub struct Noise(Xoshiro256PlusPlus);

impl Noise {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn normal(&mut self) -> f64 {
        self.0.sample(rand_distr::StandardNormal)
    }

    /// From 0 to 1.
    pub fn uniform(&mut self) -> f64 {
        self.0.r#gen()
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.gen_range(0..bound)
    }
}
