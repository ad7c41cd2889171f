//! The choice of instruction set, made at run time.
//!
//! Kernels live beside their callers and are entered by
//! `fearless_simd::dispatch!(simd::level(), simd => kernel(simd, ..))`.

use fearless_simd::Level;

/// The best instruction set of this processor.
#[inline]
pub(crate) fn level() -> Level {
    #[cfg(test)]
    if let Some(level) = forced::LEVEL.get() {
        return level;
    }
    Level::new()
}

#[cfg(test)]
pub(crate) use forced::on_every_level;

#[cfg(test)]
mod forced {
    use std::cell::Cell;

    use fearless_simd::Level;

    thread_local! {
        pub(super) static LEVEL: Cell<Option<Level>> = const { Cell::new(None) };
    }

    /// Runs `test` once for each instruction set that this processor has, the scalar one included.
    pub(crate) fn on_every_level(test: impl Fn() + Sync) {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let vector = [
            best.as_sse2().map(Level::Sse2),
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_avx2().map(Level::Avx2),
            best.as_avx512().map(Level::Avx512),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let vector = [Some(best)];
        for level in vector.into_iter().flatten().chain([Level::fallback()]) {
            rayon::ThreadPoolBuilder::new()
                .num_threads(2)
                .start_handler(move |_| LEVEL.set(Some(level)))
                .build()
                .unwrap()
                .install(&test);
        }
    }
}
