//! The instruction sets that the kernels are compiled for. All of them give the same bits.

use std::fmt;
use std::str::FromStr;

use fearless_simd::Level;

/// What every CPU of this architecture has: SSE2 on x86-64, NEON on 64-bit Arm, and elsewhere scalar code.
const BASELINE: &str = if cfg!(target_arch = "aarch64") { "neon" } else { "portable" };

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

/// An instruction set that this CPU has.
#[derive(Clone, Copy)]
pub struct SimdLevel {
    name: &'static str,
    level: Level,
}

impl SimdLevel {
    /// Every level that this CPU has, from the one that all CPUs of its kind have to the widest.
    pub fn available() -> Vec<Self> {
        let levels = [
            (BASELINE, Some(Level::baseline())),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx2", Level::new().as_avx2().map(Level::Avx2)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx512", Level::new().as_avx512().map(Level::Avx512)),
        ];
        levels.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? })).collect()
    }

    /// The widest level that this CPU has.
    pub fn best() -> Self {
        Self::available().pop().expect("the baseline is always there")
    }

    pub(crate) fn level(self) -> Level {
        self.level
    }
}

impl PartialEq for SimdLevel {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Display for SimdLevel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}

impl fmt::Debug for SimdLevel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl FromStr for SimdLevel {
    type Err = SimdLevelError;

    fn from_str(name: &str) -> Result<Self, SimdLevelError> {
        let levels: Vec<Self> = Self::available();
        levels.iter().copied().find(|level| level.name.eq_ignore_ascii_case(name)).ok_or_else(|| SimdLevelError {
            name: name.to_owned(),
            available: levels.iter().map(|level| level.name).collect::<Vec<&str>>().join(", "),
        })
    }
}

/// A SIMD level that is unknown, or that this CPU lacks.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{name:?} is not a SIMD level of this CPU, which has {available}")]
pub struct SimdLevelError {
    name: String,
    available: String,
}
