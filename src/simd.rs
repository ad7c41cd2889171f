//! The choice of instruction set, made at run time.
//!
//! Kernels live beside their callers and are entered by
//! `dispatch!(simd::level(), simd => kernel(simd, ..))`.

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

/// As fearless_simd's macro, less SSE4.2. Every level is another copy of every kernel to compile,
/// and the few processors that have it but not AVX2 do nearly as well with SSE2.
#[cfg(target_arch = "x86_64")]
macro_rules! dispatch {
    ($level:expr, $simd:pat => $kernel:expr) => {
        match $level {
            fearless_simd::Level::Avx512(token) => $crate::simd::dispatch!(@ token, $simd => $kernel),
            fearless_simd::Level::Avx2(token) => $crate::simd::dispatch!(@ token, $simd => $kernel),
            #[cfg(test)]
            fearless_simd::Level::Fallback(token) => $crate::simd::dispatch!(@ token, $simd => $kernel),
            level => {
                let token = level.as_sse2().expect("x86-64 has SSE2");
                $crate::simd::dispatch!(@ token, $simd => $kernel)
            }
        }
    };
    (@ $token:ident, $simd:pat => $kernel:expr) => {{
        let $simd = $token;
        fearless_simd::Simd::vectorize($token, #[inline(always)] || $kernel)
    }};
}
#[cfg(target_arch = "x86_64")]
pub(crate) use dispatch;
#[cfg(not(target_arch = "x86_64"))]
pub(crate) use fearless_simd::dispatch;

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
