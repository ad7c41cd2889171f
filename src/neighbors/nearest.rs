//! The best rows found so far for one query.

/// A row of an index, and how far it is from a query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Neighbor {
    /// Never negative or NaN.
    pub(crate) distance: f64,
    pub(crate) row: u32,
}

impl Neighbor {
    /// An empty place, which every row beats.
    pub(super) const NONE: Self = Self {
        distance: f64::INFINITY,
        row: u32::MAX,
    };

    /// Orders by distance, then row. Floats that are not negative order as their bits do.
    #[inline(always)]
    fn rank(self) -> u128 {
        u128::from(self.distance.to_bits()) << 64 | u128::from(self.row)
    }
}

/// A heap with the farthest neighbour on top. It starts full of [`Neighbor::NONE`].
pub(super) struct Nearest<'a>(pub(super) &'a mut [Neighbor]);

impl Nearest<'_> {
    /// The distance beyond which no row can enter.
    #[inline(always)]
    pub(super) fn worst(&self) -> f64 {
        self.0[0].distance
    }

    /// Offers rising `rows`, all at one distance.
    #[inline(always)]
    pub(super) fn offer(&mut self, distance: f64, rows: &[u32]) {
        for &row in rows {
            let offered = Neighbor { distance, row };
            if offered.rank() >= self.0[0].rank() {
                break;
            }
            self.replace_worst(offered);
        }
    }

    #[inline(always)]
    fn replace_worst(&mut self, offered: Neighbor) {
        let heap = &mut *self.0;
        let mut hole = 0;
        while 2 * hole + 1 < heap.len() {
            let (left, right) = (2 * hole + 1, (2 * hole + 2).min(heap.len() - 1));
            let child = left + usize::from(heap[right].rank() > heap[left].rank());
            if heap[child].rank() < offered.rank() {
                break;
            }
            heap[hole] = heap[child];
            hole = child;
        }
        heap[hole] = offered;
    }

    /// Leaves the neighbours in order, nearest first, with `finish` applied to each distance.
    pub(super) fn sort(self, finish: impl Fn(f64) -> f64) {
        self.0.sort_unstable_by_key(|neighbor| neighbor.rank());
        for neighbor in self.0 {
            neighbor.distance = finish(neighbor.distance);
        }
    }
}
