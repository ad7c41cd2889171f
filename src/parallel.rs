//! The only door to rayon, so that every loop is written once, with or without threads.

use std::sync::Mutex;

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
        #[cfg(feature = "parallel")]
        if self.count() > 1 {
            let items: Vec<T> = items.into_iter().collect();
            return items.into_par_iter().map(task).collect();
        }
        items.into_iter().map(task).collect()
    }

    /// Maps `items`, keeping their order, with scratch space that some of the tasks share in turn.
    pub(crate) fn map_with<T: Send, S: Send, R: Send>(
        self,
        items: impl IntoIterator<Item = T>,
        new_scratch: impl Fn() -> S + Send + Sync,
        task: impl Fn(&mut S, T) -> R + Send + Sync,
    ) -> Vec<R> {
        if self.count() > 1 {
            // rayon's own way makes scratch space anew each time that it splits the items.
            let spares = Pool::<Option<S>>::default();
            return self.map(items, |item| {
                spares.lend(|spare| task(spare.get_or_insert_with(&new_scratch), item))
            });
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
///
/// A thread gets back those that it gave. Moving one to another core's cache can take longer than
/// the task that uses it.
#[derive(Debug, Default)]
pub(crate) struct Pool<T>([Shelf<T>; SHELVES]);

const SHELVES: usize = 32;

#[derive(Debug, Default)]
#[repr(align(128))]
struct Shelf<T>(Mutex<Vec<T>>);

impl<T> Shelf<T> {
    fn pop(&self) -> Option<T> {
        self.0.lock().ok()?.pop()
    }
}

impl<T: Default> Pool<T> {
    fn own(&self) -> &Shelf<T> {
        #[cfg(feature = "parallel")]
        if let Some(thread) = rayon::current_thread_index() {
            return &self.0[thread % SHELVES];
        }
        &self.0[0]
    }

    /// A buffer that any thread may give back.
    pub(crate) fn take(&self) -> T {
        let mut shelves = std::iter::once(self.own()).chain(&self.0);
        shelves.find_map(Shelf::pop).unwrap_or_default()
    }

    pub(crate) fn give(&self, buffer: T) {
        if let Ok(mut spare) = self.own().0.lock() {
            spare.push(buffer);
        }
    }

    pub(crate) fn lend<R>(&self, task: impl FnOnce(&mut T) -> R) -> R {
        let mut buffer = self.own().pop().unwrap_or_default();
        let result = task(&mut buffer);
        self.give(buffer);
        result
    }
}
