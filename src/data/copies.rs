//! Finding identical rows.

use std::hint::black_box;

use crate::parallel::Threads;

/// Rows that one task hashes.
const TASK_ROWS: usize = 1024;

/// One form of zero and one of NaN, so that rows which mean the same have the same bits.
#[inline]
pub(crate) fn canonical(cell: f64) -> f64 {
    if cell.is_nan() { f64::NAN } else { cell + 0.0 }
}

/// For each of `count` rows, the first one with the same bits.
pub(crate) fn first_copies<'a>(
    count: usize,
    row_at: impl Fn(u32) -> &'a [f64] + Sync,
    threads: Threads,
) -> Vec<u32> {
    let hashes = threads.map((0..count).step_by(TASK_ROWS), |start| {
        (start..count.min(start + TASK_ROWS))
            .map(|row| hash(row_at(row as u32)))
            .collect::<Vec<_>>()
    });
    // A slot holds half a hash and its row plus one, so that zero means empty.
    let mut slots = vec![0u64; (count + count / 2 + 1).next_power_of_two()];
    let mask = slots.len() - 1;
    let mut first_copies = Vec::with_capacity(count);
    for hashes in hashes.iter().flat_map(|hashes| hashes.chunks(64)) {
        // Reading a batch of slots ahead lets their cache misses overlap.
        black_box(
            hashes
                .iter()
                .fold(0, |all, &hash| all | slots[hash as usize & mask]),
        );
        for &hash in hashes {
            let row = first_copies.len() as u32;
            let mut slot = hash as usize & mask;
            first_copies.push(loop {
                if slots[slot] == 0 {
                    slots[slot] = hash >> 32 << 32 | u64::from(row + 1);
                    break row;
                }
                let earlier = slots[slot] as u32 - 1;
                if slots[slot] >> 32 == hash >> 32 && same_bits(row_at(earlier), row_at(row)) {
                    break earlier;
                }
                slot = (slot + 1) & mask;
            });
        }
    }
    first_copies
}

fn same_bits(a: &[f64], b: &[f64]) -> bool {
    let differences = a.iter().zip(b).map(|(a, b)| a.to_bits() ^ b.to_bits());
    differences.fold(0, |all, bits| all | bits) == 0
}

fn hash(row: &[f64]) -> u64 {
    let mix = |a: u64, b: u64| {
        let product = u128::from(a ^ 0x9E37_79B9_7F4A_7C15) * u128::from(b ^ 0xD1B5_4A32_D192_ED03);
        product as u64 ^ (product >> 64) as u64
    };
    let (pairs, rest) = row.as_chunks();
    let state = rest.first().map_or(0, |cell| mix(cell.to_bits(), 0));
    let absorb = |state, [a, b]: &[f64; 2]| mix(a.to_bits(), b.to_bits() ^ state);
    mix(pairs.iter().fold(state, absorb), 0)
}
