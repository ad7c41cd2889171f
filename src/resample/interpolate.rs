//! The choice of seeds, neighbours and steps under every kind of SMOTE.

use rand::Rng;
use rand::seq::SliceRandom;

use super::plan::Blend;
use super::pool::Pool;
use crate::data::Random;
use crate::neighbors::Index;

/// Splits `total` in proportion to `shares`, or evenly if all are zero.
///
/// Each part is its exact due rounded up or down, at random and without bias, and they sum to
/// `total`: evenly spaced marks fall on the shares laid end to end in a random order.
pub(super) fn apportion(shares: &[u32], total: usize, random: &mut Random) -> Vec<usize> {
    let whole: u64 = shares.iter().map(|&share| u64::from(share)).sum();
    if whole == 0 {
        return apportion(&vec![1; shares.len().max(1)], total, random);
    }
    let mut order: Vec<u32> = (0..shares.len() as u32).collect();
    order.shuffle(random);
    let mut parts = vec![0; shares.len()];
    let mut carried = random.gen_range(0..whole);
    for at in order {
        // Shares are under 2^32, and there are under 2^31 of them and of rows: no overflow.
        carried += u64::from(shares[at as usize]) * total as u64;
        parts[at as usize] = (carried / whole) as usize;
        carried %= whole;
    }
    parts
}

/// The members that new rows may lie toward, and a search over them.
pub(super) struct Neighborhood<'a> {
    pub(super) members: &'a [u32],
    pub(super) index: &'a Index,
    pub(super) k: usize,
}

impl Neighborhood<'_> {
    /// Adds `counts[i]` rows for each position `i` of the members, each on the way to one of its
    /// `k` nearest. A row that heads for another class goes at most half way.
    ///
    /// `seeded` is told each seed's neighbours, nearest first, and its number of new rows.
    pub(super) fn grow(
        &self,
        pool: &Pool<'_>,
        counts: impl IntoIterator<Item = (u32, usize)>,
        random: &mut Random,
        new: &mut Vec<Blend>,
        mut seeded: impl FnMut(&[u32], usize),
    ) {
        let (seeds, counts): (Vec<u32>, Vec<usize>) =
            counts.into_iter().filter(|&(_, count)| count > 0).unzip();
        new.reserve(counts.iter().sum());
        let found = self.index.nearest_others_of(&seeds, self.k);
        let mut neighbors = Vec::with_capacity(self.k);
        for (at, (&seed, count)) in seeds.iter().zip(counts).enumerate() {
            let seed = self.members[seed as usize];
            let nearest = found[at * self.k..][..self.k].iter();
            neighbors.clear();
            neighbors.extend(nearest.map(|neighbor| self.members[neighbor.row as usize]));
            if neighbors.is_empty() {
                neighbors.push(seed);
            }
            seeded(&neighbors, count);
            for _ in 0..count {
                let neighbor = *neighbors.choose(random).expect("there is at least one");
                let alike = pool.class_of(neighbor) == pool.class_of(seed);
                new.push(Blend {
                    seed: pool.rows[seed as usize],
                    neighbor: pool.rows[neighbor as usize],
                    step: random.r#gen::<f64>() * if alike { 1.0 } else { 0.5 },
                });
            }
        }
    }
}

/// Adds `total` rows among `members` and their `k` nearest, seeded in proportion to `shares`.
pub(super) fn grow_among(
    pool: &Pool<'_>,
    members: &[u32],
    k: usize,
    shares: &[u32],
    total: usize,
    random: &mut Random,
    new: &mut Vec<Blend>,
) {
    let counts = (0..).zip(apportion(shares, total, random));
    let index = &pool.index_of(members);
    Neighborhood { members, index, k }.grow(pool, counts, random, new, |_, _| ());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::seeded;

    #[test]
    fn parts_are_their_due_rounded_without_bias() {
        let (shares, mut sums) = ([0, 1, 2, 7], [0.0; 4]);
        for seed in 0..2000 {
            let parts = apportion(&shares, 13, &mut seeded(seed));
            assert_eq!(parts.iter().sum::<usize>(), 13);
            for ((sum, part), share) in sums.iter_mut().zip(parts).zip(shares) {
                let excess = part as f64 - f64::from(share) * 1.3;
                assert!(excess.abs() < 1.0);
                *sum += excess / 2000.0;
            }
        }
        assert!(sums.iter().all(|bias| bias.abs() < 0.05), "{sums:?}");
    }
}
