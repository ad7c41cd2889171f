//! Each numeric column as at most 256 buckets of about equal count, packed into panels of bytes.

use std::ops::Range;

use crate::data::{Rank, RankedColumn, with_ranks};
use crate::memory::zeros;
use crate::parallel::Threads;

/// The values of a byte.
pub(super) const CODES: usize = 256;
/// The codes that a very common value takes turns among. On one, each row's addition would wait for
/// the last row's.
const ALIASES: usize = 16;
/// A bucket costs about as much to scan as this many rows do to add.
const BUCKET_ROWS: usize = 32;
const FEWEST_BUCKETS: usize = 32;
/// The most parts that a bucket is cut into when it is opened.
pub(super) const PARTS: usize = 16;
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
    /// The bucket that [`Field::ALIASES`] stand for, if any.
    pub(super) common: Option<usize>,
    /// The rows of each bucket of several values, one bucket after another.
    members: Vec<Member>,
    /// Where each bucket's members start, and where the last one's end.
    starts: Vec<u32>,
}

/// A row of a bucket.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, packed(2))]
pub(super) struct Member {
    pub(super) row: u32,
    /// Its place in a table that has the bucket's [`PARTS`] for each class.
    pub(super) cell: u16,
}

impl Member {
    #[inline(always)]
    pub(super) fn class(self) -> u32 {
        u32::from(self.cell) / PARTS as u32
    }

    #[inline(always)]
    pub(super) fn part(self) -> usize {
        usize::from(self.cell) % PARTS
    }
}

/// A bucket's ranks, cut into runs of equal length.
#[derive(Clone, Copy)]
pub(super) struct Parts {
    first: u32,
    last: u32,
    /// The logarithm of a run's length.
    shift: u32,
}

impl Parts {
    #[inline(always)]
    pub(super) fn count(self) -> usize {
        self.of(self.last) + 1
    }

    /// Whether a part may hold several values.
    #[inline(always)]
    pub(super) fn hide_cuts(self) -> bool {
        self.shift > 0
    }

    pub(super) fn last_rank(self, part: usize) -> u32 {
        self.last
            .min(self.first + ((part as u32 + 1) << self.shift) - 1)
    }

    #[inline(always)]
    fn of(self, rank: u32) -> usize {
        ((rank - self.first) >> self.shift) as usize
    }
}

/// A few bytes of every row. Columns with few values share a byte, so one addition serves them all.
#[derive(Debug)]
pub(super) struct Panel {
    pub(super) codes: Vec<[u8; PANEL_BYTES]>,
    pub(super) fields: Vec<Field>,
    /// The fields of each byte in use, from the low bits up.
    pub(super) bytes: Vec<Range<usize>>,
    pub(super) buckets: usize,
}

/// Every numeric column that is not constant.
#[derive(Debug)]
pub(crate) struct Buckets {
    pub(super) panels: Vec<Panel>,
}

impl Buckets {
    /// The most sums in a histogram, of which a few dozen may be alive at once.
    const MOST_SUMS: usize = 1 << 22;
    const MOST_CLASSES: usize = (1 << u16::BITS) / PARTS;

    /// Whether histograms of these columns and classes are small enough.
    pub(crate) fn can_hold(columns: &[RankedColumn], classes: usize) -> bool {
        let buckets = columns.iter().map(|column| column.values.len().min(CODES));
        classes <= Self::MOST_CLASSES && buckets.sum::<usize>() * classes <= Self::MOST_SUMS
    }

    pub(crate) fn new(
        columns: &[RankedColumn],
        features: impl Iterator<Item = u32>,
        class_of_row: &[u32],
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
        // Panels are the unit of parallel work, so each thread should get as many.
        let threads = Threads::for_nanoseconds(class_of_row.len() * bytes.len() * 5);
        let count = bytes
            .len()
            .div_ceil(PANEL_BYTES)
            .next_multiple_of(threads.count())
            .min(bytes.len());
        let panels = threads.map(0..count, |first| {
            Panel::new(
                columns,
                bytes.iter().skip(first).step_by(count),
                class_of_row,
            )
        });
        Self { panels }
    }
}

impl Panel {
    fn new<'a>(
        columns: &[RankedColumn],
        bytes: impl Iterator<Item = &'a Vec<(u32, u32)>>,
        class_of_row: &[u32],
    ) -> Self {
        let rows = class_of_row.len();
        let mut panel = Self {
            codes: zeros(rows),
            fields: Vec::new(),
            bytes: Vec::new(),
            buckets: 0,
        };
        let mut codes = vec![0; rows];
        for (byte, places) in bytes.enumerate() {
            codes.fill(0);
            let field = |&(feature, shift): &(u32, u32)| {
                let column = &columns[feature as usize];
                let mut field = Field {
                    feature,
                    last_ranks: Vec::new(),
                    shift,
                    offset: panel.buckets,
                    common: None,
                    members: Vec::new(),
                    starts: vec![0],
                };
                with_ranks!(column, ranks => match places.len() {
                    1 => field.fill_byte(column, &ranks[..rows], class_of_row, &mut codes),
                    _ => field.share_byte(column, ranks, &mut codes),
                });
                panel.buckets += field.last_ranks.len();
                field
            };
            let first = panel.fields.len();
            panel.fields.extend(places.iter().map(field));
            panel.bytes.push(first..panel.fields.len());
            for (bytes, &code) in panel.codes.iter_mut().zip(&codes) {
                bytes[byte] = code;
            }
        }
        panel
    }
}

impl Field {
    pub(super) const ALIASES: Range<usize> = CODES - ALIASES..CODES;

    /// Whether some bucket holds several values.
    pub(super) fn hides_cuts(&self) -> bool {
        !self.members.is_empty()
    }

    /// The rows of a bucket, or none if it holds one value. Only for a field that hides cuts.
    #[inline(always)]
    pub(super) fn members(&self, bucket: usize) -> &[Member] {
        &self.members[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }

    #[inline(always)]
    pub(super) fn parts(&self, bucket: usize) -> Parts {
        let first = (bucket.checked_sub(1)).map_or(0, |lower| self.last_ranks[lower] + 1);
        let last = self.last_ranks[bucket];
        let shift = u32::BITS - ((last - first) / PARTS as u32).leading_zeros();
        Parts { first, last, shift }
    }

    /// Gives each value a bucket.
    fn share_byte(&mut self, column: &RankedColumn, ranks: &[impl Rank], codes: &mut [u8]) {
        self.last_ranks.extend(0..column.values.len() as u32);
        let shift = self.shift;
        for (code, rank) in codes.iter_mut().zip(ranks) {
            *code |= (rank.widen() as u8) << shift;
        }
    }

    fn fill_byte(
        &mut self,
        column: &RankedColumn,
        ranks: &[impl Rank],
        class_of_row: &[u32],
        codes: &mut [u8],
    ) {
        let mut counts = vec![0u32; column.values.len()];
        for rank in ranks {
            counts[rank.widen() as usize] += 1;
        }
        let common = counts
            .iter()
            .position(|&count| count as usize * 4 > ranks.len());
        let others = ranks.len() - common.map_or(0, |rank| counts[rank] as usize);
        let most = common.map_or(CODES, |_| Self::ALIASES.start);
        let buckets = (others / BUCKET_ROWS).clamp(FEWEST_BUCKETS, most);
        let bucket_of = self.cut(&counts, buckets, column.has_missing());
        self.common = common.map(|rank| bucket_of[rank].into());

        self.members = zeros(self.starts[self.last_ranks.len()] as usize);
        let parts: Vec<_> = (0..self.last_ranks.len())
            .map(|it| self.parts(it))
            .collect();
        let mut next = self.starts.clone();
        for (row, ((code, rank), &class)) in
            codes.iter_mut().zip(ranks).zip(class_of_row).enumerate()
        {
            let bucket = usize::from(bucket_of[rank.widen() as usize]);
            let alias = Self::ALIASES.start + row % ALIASES;
            *code = if Some(bucket) == self.common {
                alias
            } else {
                bucket
            } as u8;
            if parts[bucket].count() > 1 {
                self.members[next[bucket] as usize] = Member {
                    row: row as u32,
                    cell: (class as usize * PARTS + parts[bucket].of(rank.widen())) as u16,
                };
                next[bucket] += 1;
            }
        }
    }

    /// Cuts ranks with these counts into at most so many `buckets`, and gives each rank's.
    fn cut(&mut self, counts: &[u32], buckets: usize, has_missing: bool) -> Vec<u8> {
        // A very common value gets a bucket to itself, which never needs opening.
        let rows: usize = counts.iter().map(|&count| count as usize).sum();
        let heaviest = counts.iter().max().map_or(0, |&count| count as usize);
        let heavy = if heaviest * 4 > rows { heaviest } else { 0 };
        let mut bucket_of = vec![0; counts.len()];
        let (mut unplaced, mut ahead) = (rows, heavy);
        let (mut first, mut held, mut members) = (0, 0, 0);
        for (rank, &count) in counts.iter().enumerate() {
            bucket_of[rank] = self.last_ranks.len() as u8;
            held += count as usize;
            let spare = buckets - self.last_ranks.len();
            let fills = |count: u32| count as usize * spare >= unplaced - ahead;
            let is_full = fills(held as u32)
                || counts.get(rank + 1).is_some_and(|&next| fills(next))
                || counts.len() - rank <= spare
                || (rank == 0 && has_missing);
            if (is_full && spare > 1) || rank + 1 == counts.len() {
                members += if rank > first { held } else { 0 };
                self.last_ranks.push(rank as u32);
                self.starts.push(members as u32);
                ahead = if held >= ahead { 0 } else { ahead };
                (first, unplaced, held) = (rank + 1, unplaced - held, 0);
            }
        }
        bucket_of
    }
}
