//! What the kernels need of a CPU: a copy of each for its instruction set, and prefetching.

/// Evaluates `$body` compiled for `$level`, with `$simd` as its token.
///
/// Each copy of the kernels takes long to compile, and this makes fewer than `fearless_simd::dispatch!`.
macro_rules! dispatch {
    ($level:expr, $simd:ident => $body:expr) => {{
        #[cfg(target_arch = "x86_64")]
        let result = match $level {
            fearless_simd::Level::Avx512($simd) => fearless_simd::Simd::vectorize($simd, #[inline(always)] || $body),
            fearless_simd::Level::Avx2($simd) => fearless_simd::Simd::vectorize($simd, #[inline(always)] || $body),
            level => {
                let $simd = level.as_sse2().expect("every x86-64 CPU has SSE2");
                fearless_simd::Simd::vectorize($simd, #[inline(always)] || $body)
            }
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!($level, $simd => $body);
        result
    }};
}
pub(crate) use dispatch;

/// Starts loading the item that lies so many `ahead` of this one in its array, if any does.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
pub(crate) fn prefetch<Item>(item: &Item, ahead: usize) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..size_of::<Item>().div_ceil(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        let address: *const i8 = std::ptr::from_ref(item).wrapping_add(ahead).cast::<i8>().wrapping_add(64 * line);
        // SAFETY: every x86-64 CPU has the instruction, and it is only a hint, which no address makes fault.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address) };
    }
}
