//! The instruction sets that the kernels are compiled for. All of them give the same bits.

use std::fmt;
use std::str::FromStr;

use fearless_simd::Level;

/// What every CPU of this architecture has: SSE2 on x86-64, NEON on 64-bit Arm, and elsewhere scalar code.
const BASELINE: &str = if cfg!(target_arch = "aarch64") { "neon" } else { "portable" };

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

    /// The token with which `fearless_simd` compiles a kernel for this level.
    pub fn level(self) -> Level {
        self.level
    }
}

impl Default for SimdLevel {
    fn default() -> Self {
        Self::best()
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
        let levels = Self::available();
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
