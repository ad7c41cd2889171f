//! Each numeric column as at most 256 buckets of about equal count, packed into panels of bytes.

use crate::data::{Rank, RankedColumn, with_ranks};
use crate::parallel::Threads;

const BUCKETS: usize = 256;
/// The most bytes of a row that one panel holds.
pub(super) const PANEL_BYTES: usize = 8;

/// One column's buckets. A missing value has the first to itself.
#[derive(Debug)]
pub(super) struct Field {
    pub(super) feature: u32,
    /// The last rank of each bucket.
    pub(super) last_ranks: Vec<u32>,
    /// The position of its lowest bit within its byte.
    pub(super) shift: u32,
    /// The number of buckets in the panel's earlier fields.
    pub(super) offset: usize,
    /// Present if some bucket holds several values.
    pub(super) members: Option<Members>,
}

/// The rows of each bucket.
#[derive(Debug)]
pub(super) struct Members {
    rows: Vec<u32>,
    starts: Vec<u32>,
}

impl Members {
    pub(super) fn of(&self, bucket: usize) -> &[u32] {
        &self.rows[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }
}

/// A few bytes of every row. Columns with few values share a byte, so one addition serves them all.
#[derive(Debug)]
pub(super) struct Panel {
    pub(super) codes: Vec<[u8; PANEL_BYTES]>,
    /// The fields of each byte in use, from the low bits up.
    pub(super) bytes: Vec<Vec<Field>>,
    pub(super) buckets: usize,
}

/// Every numeric column that is not constant.
#[derive(Debug)]
pub(crate) struct Buckets {
    pub(super) panels: Vec<Panel>,
}

impl Buckets {
    pub(crate) fn new(
        columns: &[RankedColumn],
        features: impl Iterator<Item = u32>,
        rows: usize,
    ) -> Self {
        // Each byte as its fields' features and shifts.
        let mut bytes: Vec<Vec<(u32, u32)>> = Vec::new();
        let (mut shared, mut used) = (0, u8::BITS);
        for feature in features {
            let bits = columns[feature as usize]
                .values
                .len()
                .next_power_of_two()
                .ilog2();
            if bits > u8::BITS / 2 {
                bytes.push(vec![(feature, 0)]);
            } else if bits > 0 {
                if used + bits > u8::BITS {
                    (shared, used) = (bytes.len(), 0);
                    bytes.push(Vec::new());
                }
                bytes[shared].push((feature, used));
                used += bits;
            }
        }
        // Panels are the unit of parallel work, so deal the bytes evenly among an even number.
        let count = bytes
            .len()
            .div_ceil(PANEL_BYTES)
            .next_multiple_of(2)
            .min(bytes.len());
        let panels = Threads::for_nanoseconds(rows * bytes.len() * 5).map(0..count, |first| {
            Panel::new(columns, bytes.iter().skip(first).step_by(count), rows)
        });
        Self { panels }
    }

    /// The most buckets that these columns can have in all.
    pub(crate) fn most_in(columns: &[RankedColumn]) -> usize {
        columns
            .iter()
            .map(|column| column.values.len().min(BUCKETS))
            .sum()
    }
}

impl Panel {
    fn new<'a>(
        columns: &[RankedColumn],
        bytes: impl Iterator<Item = &'a Vec<(u32, u32)>>,
        rows: usize,
    ) -> Self {
        let mut panel = Self {
            codes: vec![[0; PANEL_BYTES]; rows],
            bytes: Vec::new(),
            buckets: 0,
        };
        for (byte, places) in bytes.enumerate() {
            let field = |&(feature, shift): &(u32, u32)| {
                let column = &columns[feature as usize];
                let (last_ranks, members) = with_ranks!(column, ranks => {
                    let codes = panel.codes.iter_mut().map(|codes| &mut codes[byte]);
                    encode(column, &ranks[..rows], codes, shift)
                });
                let offset = panel.buckets;
                panel.buckets += last_ranks.len();
                Field {
                    feature,
                    last_ranks,
                    shift,
                    offset,
                    members,
                }
            };
            let fields = places.iter().map(field).collect();
            panel.bytes.push(fields);
        }
        panel
    }

    pub(super) fn fields(&self) -> impl Iterator<Item = &Field> {
        self.bytes.iter().flatten()
    }
}

/// Writes each row's bucket into its code, and gives the buckets' last ranks and members.
fn encode<'a>(
    column: &RankedColumn,
    ranks: &[impl Rank],
    codes: impl Iterator<Item = &'a mut u8>,
    shift: u32,
) -> (Vec<u32>, Option<Members>) {
    let distinct = column.values.len();
    if distinct <= BUCKETS {
        codes
            .zip(ranks)
            .for_each(|(code, rank)| *code |= (rank.widen() as u8) << shift);
        return ((0..distinct as u32).collect(), None);
    }
    let mut counts = vec![0u32; distinct];
    ranks
        .iter()
        .for_each(|rank| counts[rank.widen() as usize] += 1);

    let mut bucket_of = vec![0u8; distinct];
    let (mut last_ranks, mut starts) = (Vec::new(), vec![0]);
    let (mut placed, mut held) = (0, 0);
    for (rank, &count) in counts.iter().enumerate() {
        bucket_of[rank] = last_ranks.len() as u8;
        held += count as usize;
        let spare = BUCKETS - last_ranks.len();
        let fills = |count: usize| count * spare >= ranks.len() - placed;
        // A very common value gets a bucket to itself, which never needs opening.
        let next_fills = counts
            .get(rank + 1)
            .is_some_and(|&next| fills(next as usize));
        if fills(held) || (spare > 1 && next_fills) || (rank == 0 && column.has_missing()) {
            (placed, held) = (placed + held, 0);
            last_ranks.push(rank as u32);
            starts.push(placed as u32);
        }
    }

    let (mut rows, mut next) = (vec![0; ranks.len()], starts.clone());
    for (row, (code, rank)) in codes.zip(ranks).enumerate() {
        *code = bucket_of[rank.widen() as usize];
        let next = &mut next[usize::from(*code)];
        rows[*next as usize] = row as u32;
        *next += 1;
    }
    (last_ranks, Some(Members { rows, starts }))
}
