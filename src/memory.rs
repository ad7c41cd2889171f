//! Large buffers.

use std::convert::Infallible;
use std::mem::MaybeUninit;

use crate::parallel::Threads;

/// Below this many bytes a buffer may hold no whole huge page.
#[cfg(all(target_os = "linux", not(miri)))]
const LARGE: usize = 4 << 20;

/// Rows of this `width` that a quick pass takes at a time, so that their cells stay in the cache.
pub(crate) fn task_rows(width: usize) -> usize {
    (1 << 14) / width.max(1) + 1
}

/// `len` zeros, of a type whose default is that.
///
/// Touching fresh memory 4 kB at a time can cost more than the work that fills it, and Linux often
/// gives huge pages only to those who ask.
pub(crate) fn zeros<T: Clone + Default>(len: usize) -> Vec<T> {
    let mut buffer = vec![T::default(); len];
    ask_for_huge_pages(&mut buffer);
    buffer
}

/// `len` items, of which `task` writes `step` at a time, given the position of that part.
///
/// Each part is cleared just before its task, which spares a pass over all the memory on one thread.
pub(crate) fn try_fill<T: Copy + Default + Send, S: Default + Send, E: Send>(
    (len, step): (usize, usize),
    threads: Threads,
    task: impl Fn(&mut S, usize, &mut [T]) -> Result<(), E> + Sync,
) -> Result<Vec<T>, E> {
    let mut buffer = Vec::with_capacity(len);
    let room = &mut buffer.spare_capacity_mut()[..len];
    ask_for_huge_pages(room);
    let run = |scratch: &mut S, (index, part): (usize, &mut [MaybeUninit<T>])| {
        part.fill(MaybeUninit::new(T::default()));
        // SAFETY: the line above wrote every item, and `MaybeUninit<T>` is laid out as `T` is.
        let part = unsafe { &mut *(std::ptr::from_mut(part) as *mut [T]) };
        task(scratch, index, part)
    };
    let parts = room.chunks_mut(step.max(1)).enumerate();
    threads
        .map_with(parts, S::default, run)
        .into_iter()
        .collect::<Result<(), E>>()?;
    // SAFETY: the parts cover `len` items, and `run` has been through all of them.
    unsafe { buffer.set_len(len) };
    Ok(buffer)
}

/// The cells of a matrix, of which `task` writes a few rows at a time, given the first of them.
pub(crate) fn fill_rows<T: Copy + Default + Send>(
    (height, width): (usize, usize),
    threads: Threads,
    task: impl Fn(usize, &mut [T]) + Sync,
) -> Vec<T> {
    let step = task_rows(width);
    let Ok(buffer) = try_fill(
        (height * width, step * width),
        threads,
        |(), index, part| {
            task(index * step, part);
            Ok::<_, Infallible>(())
        },
    );
    buffer
}

/// A copy, which the threads share if it is large.
pub(crate) fn copy_of<T: Copy + Default + Send + Sync>(items: &[T]) -> Vec<T> {
    let threads = Threads::for_nanoseconds(items.len() / 4);
    fill_rows((items.len(), 1), threads, |first, part| {
        part.copy_from_slice(&items[first..][..part.len()])
    })
}

#[cfg(all(target_os = "linux", not(miri)))]
fn ask_for_huge_pages<T>(buffer: &mut [T]) {
    /// A multiple of every usual page size.
    const ALIGNMENT: usize = 1 << 16;
    if size_of_val(buffer) < LARGE {
        return;
    }
    let start = buffer.as_mut_ptr().cast::<u8>();
    let skipped = start.addr().wrapping_neg() % ALIGNMENT;
    let length = (size_of_val(buffer) - skipped) / ALIGNMENT * ALIGNMENT;
    // SAFETY: the range lies within the buffer, and this advice leaves its contents as they are.
    // A refusal costs only speed.
    unsafe { libc::madvise(start.add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
}

#[cfg(not(all(target_os = "linux", not(miri))))]
fn ask_for_huge_pages<T>(_: &mut [T]) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filled_buffer_has_what_its_tasks_wrote_and_zeros_elsewhere() {
        for len in [0, 1, 1000, 3 << 20] {
            let buffer = try_fill((len, 999), Threads::Many, |(), index, part| {
                part[0] = index as u32 + 1;
                Ok::<_, Infallible>(())
            });
            let Ok(buffer) = buffer;
            let expected = (0..len as u32).map(|at| if at % 999 == 0 { at / 999 + 1 } else { 0 });
            assert!(copy_of(&buffer).into_iter().eq(expected));
        }
        let fail = |(): &mut (), index, _: &mut [u8]| if index < 3 { Ok(()) } else { Err(index) };
        assert_eq!(try_fill((100, 10), Threads::Many, fail), Err(3));
    }
}
