//! Cohen's kappa for every pair of members, from their votes as bit planes.

use ndarray::{Array2, ArrayView2};

use crate::data::checked_weights;
use crate::parallel::Threads;
use crate::simd::dispatch;
use crate::{Error, Result, simd};

const MOST_CLASSES: usize = 1 << 16;
const WORDS: usize = 32;
/// Row `bit * WORDS + word` of a tile is that bit of that word, so packing needs no shuffles.
const TILE_ROWS: usize = 64 * WORDS;
/// Members whose planes stay in the cache while all later members' pass by.
const BATCH: usize = 8;

/// One bit of the votes of `TILE_ROWS` rows.
type Plane = [u64; WORDS];

/// One member's votes, tile by tile and then plane by plane, and its share of each class.
struct Ballot {
    planes: Vec<Plane>,
    shares: Vec<f64>,
}

/// Cohen's kappa between every two rows of `votes`, each of which holds one member's class indices.
///
/// `weights` has one weight for each column, or none. Two members that always give one and the same
/// class have no defined kappa; they are as redundant as can be, and get 1.
///
/// ```
/// use linfa_classify::ensemble::pairwise_kappa;
///
/// let votes = ndarray::array![[0u8, 0, 1, 1], [0, 1, 0, 1], [1, 1, 0, 0]];
/// let kappa = pairwise_kappa(votes.view(), &[])?;
/// assert_eq!(kappa.row(0).to_vec(), [1.0, 0.0, -1.0]);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
pub fn pairwise_kappa<V: Copy + Into<u32> + Sync>(
    votes: ArrayView2<'_, V>,
    weights: &[f64],
) -> Result<Array2<f64>> {
    if votes.is_empty() {
        return Err(Error::Empty { what: "votes" });
    }
    let weights = checked_weights(weights.to_vec(), votes.ncols())?;
    let weights = weights
        .iter()
        .any(|&weight| weight != weights[0])
        .then_some(&weights[..]);
    let votes = votes.as_standard_layout();
    let members = || {
        votes
            .as_slice()
            .expect("the layout is standard")
            .chunks_exact(votes.ncols())
    };
    let threads = Threads::for_nanoseconds(votes.len() * (1 + votes.nrows() / 256));
    let tops = threads.map(members(), |votes| {
        dispatch!(simd::level(), _ => votes.iter().fold(0, |top, &vote| top.max(vote.into())))
    });
    let classes = tops.into_iter().max().unwrap_or(0) as usize + 1;
    if classes > MOST_CLASSES {
        return Err(Error::LimitExceeded {
            what: "classes",
            limit: MOST_CLASSES as u64,
        });
    }
    let depth = classes.next_power_of_two().ilog2().max(1) as usize;
    let ballots = threads.map(members(), |votes| Ballot {
        planes: pack(votes, depth),
        shares: shares(votes, weights, classes),
    });
    let total = weights.map_or(votes.ncols() as f64, |weights| weights.iter().sum());
    Ok(all_pairs(&ballots, threads, &|first, second| {
        disagreement(first, second, depth, weights) / total
    }))
}

fn pack<V: Copy + Into<u32>>(votes: &[V], depth: usize) -> Vec<Plane> {
    let mut planes = vec![[0; WORDS]; votes.len().div_ceil(TILE_ROWS) * depth];
    dispatch!(simd::level(), _ => {
        for (tile, planes) in votes.chunks(TILE_ROWS).zip(planes.chunks_exact_mut(depth)) {
            let (whole, rest) = tile.as_chunks::<WORDS>();
            for (level, plane) in planes.iter_mut().enumerate() {
                let mut words = [0; WORDS];
                let mut add = |votes: &[V], bit: usize| {
                    for (word, &vote) in words.iter_mut().zip(votes) {
                        *word |= (u64::from(vote.into()) >> level & 1) << bit;
                    }
                };
                whole.iter().enumerate().for_each(|(bit, votes)| add(votes, bit));
                add(rest, whole.len());
                *plane = words;
            }
        }
    });
    planes
}

fn shares<V: Copy + Into<u32>>(votes: &[V], weights: Option<&[f64]>, classes: usize) -> Vec<f64> {
    let mut totals = vec![0.0; classes];
    match weights {
        Some(weights) => votes
            .iter()
            .zip(weights)
            .for_each(|(&vote, weight)| totals[vote.into() as usize] += weight),
        None => {
            // Four counters for each class, so that a run of one class does not wait on one.
            let mut counts = vec![[0u64; 4]; classes];
            votes
                .iter()
                .enumerate()
                .for_each(|(row, &vote)| counts[vote.into() as usize][row % 4] += 1);
            totals
                .iter_mut()
                .zip(counts)
                .for_each(|(total, counts)| *total = counts.iter().sum::<u64>() as f64);
        }
    }
    crate::tree::shares_of(totals)
}

/// The weight of the rows on which two members differ.
fn disagreement(first: &[Plane], second: &[Plane], depth: usize, weights: Option<&[f64]>) -> f64 {
    dispatch!(simd::level(), _ => {
        let (mut count, mut weight) = (0, 0.0);
        for (tile, (first, second)) in first.chunks_exact(depth).zip(second.chunks_exact(depth)).enumerate() {
            let mut differing = [0u64; WORDS];
            for (first, second) in first.iter().zip(second) {
                (0..WORDS).for_each(|word| differing[word] |= first[word] ^ second[word]);
            }
            let Some(weights) = weights else {
                count += differing.iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
                continue;
            };
            for (word, mut bits) in differing.into_iter().enumerate() {
                while bits != 0 {
                    weight += weights[tile * TILE_ROWS + bits.trailing_zeros() as usize * WORDS + word];
                    bits &= bits - 1;
                }
            }
        }
        count as f64 + weight
    })
}

fn all_pairs(
    ballots: &[Ballot],
    threads: Threads,
    differ: &(dyn Fn(&[Plane], &[Plane]) -> f64 + Sync),
) -> Array2<f64> {
    let members = ballots.len();
    let mut kappas = vec![1.0; members * members];
    threads.map(
        kappas.chunks_mut(BATCH * members).enumerate(),
        |(batch, rows)| {
            let start = batch * BATCH;
            for (later, second) in ballots.iter().enumerate().skip(start) {
                for (first, row) in ballots[start..later]
                    .iter()
                    .zip(rows.chunks_exact_mut(members))
                {
                    let by_chance: f64 = first
                        .shares
                        .iter()
                        .zip(&second.shares)
                        .map(|(a, b)| a * (1.0 - b))
                        .sum();
                    if by_chance > 0.0 {
                        row[later] = 1.0 - differ(&first.planes, &second.planes) / by_chance;
                    }
                }
            }
        },
    );
    Array2::from_shape_fn((members, members), |(row, column)| {
        kappas[row.min(column) * members + row.max(column)]
    })
}

/// The first `count` members met when pairs are taken in order of rising kappa, the earlier member
/// of a pair first. Ties go to the earlier pair.
pub(super) fn most_diverse(kappas: &Array2<f64>, count: usize) -> Vec<usize> {
    let by_kappa =
        |a: &(f64, [usize; 3]), b: &(f64, [usize; 3])| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
    let first_meeting = |member: usize| {
        let others = (0..kappas.nrows()).filter(|&other| other != member);
        others
            .map(|other| {
                (
                    kappas[(member, other)],
                    [member.min(other), member.max(other), member],
                )
            })
            .min_by(by_kappa)
    };
    let mut meetings: Vec<_> = (0..kappas.nrows()).filter_map(first_meeting).collect();
    meetings.sort_by(by_kappa);
    meetings
        .into_iter()
        .take(count)
        .map(|(_, [.., member])| member)
        .collect()
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::data::seeded;

    fn naive_kappa(first: &[u32], second: &[u32], weights: &[f64], classes: usize) -> f64 {
        let mut table = Array2::<f64>::zeros((classes, classes));
        for ((&a, &b), weight) in first.iter().zip(second).zip(weights) {
            table[(a as usize, b as usize)] += weight / weights.iter().sum::<f64>();
        }
        let by_chance: f64 = (0..classes)
            .map(|class| table.row(class).sum() * table.column(class).sum())
            .sum();
        (table.diag().sum() - by_chance) / (1.0 - by_chance)
    }

    #[test]
    fn bit_planes_agree_with_contingency_tables() {
        simd::on_every_level(|| {
            let mut random = seeded(3);
            for (members, rows, classes, weighted) in
                [(11, 70, 2, false), (3, 2100, 7, true), (3, 2048, 26, false)]
            {
                let votes =
                    Array2::from_shape_fn((members, rows), |_| random.gen_range(0..classes as u32));
                let weights: Vec<f64> = (0..rows)
                    .map(|_| if weighted { random.r#gen() } else { 1.0 })
                    .collect();
                for ((first, second), kappa) in pairwise_kappa(votes.view(), &weights)
                    .unwrap()
                    .indexed_iter()
                {
                    let naive = naive_kappa(
                        &votes.row(first).to_vec(),
                        &votes.row(second).to_vec(),
                        &weights,
                        classes,
                    );
                    assert!((kappa - naive).abs() < 1e-12);
                }
            }
        });
    }
}
