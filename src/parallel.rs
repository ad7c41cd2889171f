//! The only door to rayon, so that every loop is written once, with or without threads.

#[cfg(feature = "parallel")]
use rayon::prelude::*;

/// Rows for one task of a pass that takes about a nanosecond a row. It is fixed, so that sums over
/// the tasks do not depend on the threads.
pub(crate) const PASS_ROWS: usize = 1 << 15;

/// Whether a loop may wake other threads. Its result never depends on the choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Threads {
    One,
    Many,
}

impl Threads {
    /// Waking a sleeping thread takes tens of microseconds, so shorter jobs stay on the caller's.
    pub(crate) fn for_nanoseconds(estimate: usize) -> Self {
        if estimate > 60_000 {
            Self::Many
        } else {
            Self::One
        }
    }

    /// How many tasks can run at once.
    pub(crate) fn count(self) -> usize {
        #[cfg(feature = "parallel")]
        if self == Self::Many {
            return rayon::current_num_threads();
        }
        1
    }

    /// Maps `items`, keeping their order.
    pub(crate) fn map<T: Send, R: Send>(
        self,
        items: impl IntoIterator<Item = T>,
        task: impl Fn(T) -> R + Send + Sync,
    ) -> Vec<R> {
        self.map_with(items, || (), |(), item| task(item))
    }

    /// Maps `items`, keeping their order, with scratch space that some of the tasks share in turn.
    pub(crate) fn map_with<T: Send, S, R: Send>(
        self,
        items: impl IntoIterator<Item = T>,
        new_scratch: impl Fn() -> S + Send + Sync,
        task: impl Fn(&mut S, T) -> R + Send + Sync,
    ) -> Vec<R> {
        #[cfg(feature = "parallel")]
        if self.count() > 1 {
            let items: Vec<T> = items.into_iter().collect();
            return items.into_par_iter().map_init(new_scratch, task).collect();
        }
        let mut scratch = new_scratch();
        items
            .into_iter()
            .map(|item| task(&mut scratch, item))
            .collect()
    }

    /// Runs a job of many short parallel loops on a pool thread, where starting each is cheap.
    pub(crate) fn enter<R: Send>(self, job: impl FnOnce() -> R + Send) -> R {
        #[cfg(feature = "parallel")]
        if self.count() > 1 {
            return rayon::scope(|_| job());
        }
        job()
    }
}

/// Buffers that tasks borrow and give back, so that few are ever allocated.
#[derive(Debug, Default)]
pub(crate) struct Pool<T>(std::sync::Mutex<Vec<T>>);

impl<T: Default> Pool<T> {
    pub(crate) fn take(&self) -> T {
        self.0
            .lock()
            .ok()
            .and_then(|mut spare| spare.pop())
            .unwrap_or_default()
    }

    pub(crate) fn give(&self, buffer: T) {
        if let Ok(mut spare) = self.0.lock() {
            spare.push(buffer);
        }
    }

    pub(crate) fn lend<R>(&self, task: impl FnOnce(&mut T) -> R) -> R {
        let mut buffer = self.take();
        let result = task(&mut buffer);
        self.give(buffer);
        result
    }
}
