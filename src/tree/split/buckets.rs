//! Each numeric column as buckets of about equal count, packed into panels of codes.

use std::ops::{Range, RangeInclusive};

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
/// In tall data, a column with this many values gets codes of two bytes, and so finer buckets.
const FINE_VALUES: usize = 1 << 14;
const FINE_BUCKETS: RangeInclusive<usize> = 4 * CODES..=16 * CODES;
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
    /// The fields of each byte in use, from the low bits up. If there are none, each field has two
    /// bytes, which hold its bucket's place in the panel.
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
        (class_of_row, classes): (&[u32], usize),
    ) -> Self {
        let rows = class_of_row.len();
        let fine_buckets = (rows / 128).min(Self::MOST_SUMS / columns.len()) / classes;
        let fine_buckets = fine_buckets.min(*FINE_BUCKETS.end());
        let (fine, features): (Vec<_>, Vec<_>) = features.partition(|&feature| {
            FINE_BUCKETS.contains(&fine_buckets)
                && columns[feature as usize].values.len() >= FINE_VALUES.max(rows / 16)
        });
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
        let threads = Threads::for_nanoseconds(rows * (bytes.len() + fine.len()) * 5);
        let count = |items: usize, most: usize| {
            items
                .div_ceil(most)
                .next_multiple_of(threads.count())
                .min(items)
        };
        let (narrow, wide) = (
            count(bytes.len(), PANEL_BYTES),
            count(fine.len(), PANEL_BYTES / 2),
        );
        let mut panels = threads.map(0..narrow, |first| {
            Panel::of_bytes(
                columns,
                bytes.iter().skip(first).step_by(narrow),
                class_of_row,
            )
        });
        panels.extend(threads.map(0..wide, |first| {
            let features = fine.iter().copied().skip(first).step_by(wide);
            Panel::of_fine(columns, features, fine_buckets, class_of_row)
        }));
        Self { panels }
    }
}

impl Panel {
    fn empty(rows: usize) -> Self {
        Self {
            codes: zeros(rows),
            fields: Vec::new(),
            bytes: Vec::new(),
            buckets: 0,
        }
    }

    /// Adds a field, whose buckets `fill` finds.
    fn push(&mut self, feature: u32, shift: u32, fill: impl FnOnce(&mut Field)) {
        let mut field = Field {
            feature,
            last_ranks: Vec::new(),
            shift,
            offset: self.buckets,
            common: None,
            members: Vec::new(),
            starts: vec![0],
        };
        fill(&mut field);
        self.buckets += field.last_ranks.len();
        self.fields.push(field);
    }

    fn of_bytes<'a>(
        columns: &[RankedColumn],
        bytes: impl Iterator<Item = &'a Vec<(u32, u32)>>,
        class_of_row: &[u32],
    ) -> Self {
        let rows = class_of_row.len();
        let (mut panel, mut codes) = (Self::empty(rows), vec![0; rows]);
        for (byte, places) in bytes.enumerate() {
            codes.fill(0);
            let first = panel.fields.len();
            for &(feature, shift) in places {
                let column = &columns[feature as usize];
                panel.push(feature, shift, |field| match places.len() {
                    1 => field.fill(column, None, class_of_row, &mut codes),
                    _ => field.share_byte(column, &mut codes),
                });
            }
            panel.bytes.push(first..panel.fields.len());
            for (bytes, &code) in panel.codes.iter_mut().zip(&codes) {
                bytes[byte] = code as u8;
            }
        }
        panel
    }

    fn of_fine(
        columns: &[RankedColumn],
        features: impl Iterator<Item = u32>,
        buckets: usize,
        class_of_row: &[u32],
    ) -> Self {
        let rows = class_of_row.len();
        let (mut panel, mut codes) = (Self::empty(rows), vec![0; rows]);
        for (place, feature) in features.enumerate() {
            let (column, offset) = (&columns[feature as usize], panel.buckets as u16);
            panel.push(feature, 0, |field| {
                field.fill(column, Some(buckets), class_of_row, &mut codes)
            });
            for (bytes, &code) in panel.codes.iter_mut().zip(&codes) {
                bytes.as_chunks_mut().0[place] = (offset + code).to_ne_bytes();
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
    fn share_byte(&mut self, column: &RankedColumn, codes: &mut [u16]) {
        self.last_ranks.extend(0..column.values.len() as u32);
        let shift = self.shift;
        with_ranks!(column, ranks => for (code, rank) in codes.iter_mut().zip(ranks) {
            *code |= (rank.widen() as u16) << shift;
        });
    }

    /// Makes so many `fine` buckets, or else those of a byte, and writes each row's code.
    fn fill(
        &mut self,
        column: &RankedColumn,
        fine: Option<usize>,
        class_of_row: &[u32],
        codes: &mut [u16],
    ) {
        let (rows, mut counts) = (codes.len(), vec![0u32; column.values.len()]);
        with_ranks!(column, ranks => for rank in &ranks[..rows] {
            counts[rank.widen() as usize] += 1;
        });
        let common = counts.iter().position(|&count| count as usize * 4 > rows);
        let heavy = common.map_or(0, |rank| counts[rank] as usize);
        let most = common.map_or(CODES, |_| Self::ALIASES.start);
        let buckets = fine.unwrap_or(((rows - heavy) / BUCKET_ROWS).clamp(FEWEST_BUCKETS, most));
        let bucket_of = self.cut(&counts, (rows, heavy), buckets, column.has_missing());
        self.common = common
            .filter(|_| fine.is_none())
            .map(|rank| bucket_of[rank].into());
        with_ranks!(column, ranks => self.place_rows(ranks, &bucket_of, class_of_row, codes));
    }

    /// Writes each row's code, and lists the rows of the buckets that may be opened.
    fn place_rows(
        &mut self,
        ranks: &[impl Rank],
        bucket_of: &[u16],
        class_of_row: &[u32],
        codes: &mut [u16],
    ) {
        self.members = vec![Member::default(); self.starts[self.last_ranks.len()] as usize];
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
            } as u16;
            if parts[bucket].count() > 1 {
                self.members[next[bucket] as usize] = Member {
                    row: row as u32,
                    cell: (class as usize * PARTS + parts[bucket].of(rank.widen())) as u16,
                };
                next[bucket] += 1;
            }
        }
    }

    /// Cuts ranks with these counts into at most so many `buckets`, and gives each rank's. A common
    /// value gets a bucket to itself, which never needs opening, and the `heavy` rows of a very common
    /// one do not make the other buckets larger.
    fn cut(
        &mut self,
        counts: &[u32],
        (rows, heavy): (usize, usize),
        buckets: usize,
        has_missing: bool,
    ) -> Vec<u16> {
        let mut bucket_of = vec![0; counts.len()];
        let (mut unplaced, mut ahead) = (rows, heavy);
        let (mut first, mut held, mut members) = (0, 0, 0);
        for (rank, &count) in counts.iter().enumerate() {
            bucket_of[rank] = self.last_ranks.len() as u16;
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
