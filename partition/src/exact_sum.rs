//! Sums of `f64` with no rounding until the end.
//!
//! Every finite `f64` is an integer multiple of 2⁻¹⁰⁷⁴ below 2²⁰⁹⁸, so a sum is one long integer. It is kept as
//! Σ limb_k · 2^(52 k), and each limb has room for a thousand terms before carries must move, as in Neal, "Fast Exact
//! Summation Using Small and Large Superaccumulators". Invariant: |limb_k| ≤ (load + 1) · 2⁵², with load < `MAX_LOAD`.

use std::fmt;

use bytemuck::{Pod, Zeroable};

const LIMB_BITS: u32 = 52;
const LIMB_MASK: i64 = (1 << LIMB_BITS) - 1;
/// Enough for 2⁶⁴ terms of the largest size.
const LIMBS: usize = 42;
/// Low enough that two sums' limbs can be added.
const MAX_LOAD: u64 = 1000;
const INFINITE_EXPONENT: u64 = 0x7ff;

/// A sum whose value depends on no order or grouping of its terms, and so on no number of threads or ranks.
///
/// ```
/// let mut sum = partition::ExactSum::default();
/// for term in [1e300, 0.5, -1e300] {
///     sum.add(term);
/// }
/// assert_eq!(sum.value(), 0.5);
/// ```
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ExactSum {
    limbs: [i64; LIMBS],
    /// Additions since carries last moved.
    load: u64,
    /// The floating sum of the terms that are infinite or NaN.
    non_finite: f64,
}

impl ExactSum {
    /// Adds one term.
    #[inline]
    pub fn add(&mut self, term: f64) {
        let bits = term.to_bits();
        let exponent = (bits >> LIMB_BITS) & INFINITE_EXPONENT;
        if exponent == INFINITE_EXPONENT {
            self.non_finite += term;
            return;
        }
        let significand = (bits & LIMB_MASK as u64) | (u64::from(exponent > 0) << LIMB_BITS);
        let position: u32 = exponent.saturating_sub(1) as u32;
        let (limb, shift) = ((position / LIMB_BITS) as usize, position % LIMB_BITS);
        let sign = (bits as i64 >> 63) | 1;
        self.limbs[limb] += sign * ((significand << shift) as i64 & LIMB_MASK);
        self.limbs[limb + 1] += sign * (significand >> (LIMB_BITS - shift)) as i64;
        self.add_load(1);
    }

    /// The sum of the terms of both.
    #[must_use]
    pub fn merge(mut self, other: Self) -> Self {
        for (ours, theirs) in self.limbs.iter_mut().zip(&other.limbs) {
            *ours += theirs;
        }
        self.non_finite += other.non_finite;
        self.add_load(other.load + 1);
        self
    }

    /// The `f64` nearest to the sum, ties to even. Zero is +0. A NaN, or infinities of both signs, give NaN.
    pub fn value(&self) -> f64 {
        if self.non_finite != 0.0 {
            // Which NaN an addition gives depends on its order and on the CPU.
            return if self.non_finite.is_nan() { f64::NAN } else { self.non_finite };
        }
        let mut sum = *self;
        sum.carry();
        if sum.limbs[LIMBS - 1] >= 0 {
            return round(&sum.limbs);
        }
        sum.limbs = sum.limbs.map(|limb| -limb);
        sum.carry();
        -round(&sum.limbs)
    }

    #[inline]
    fn add_load(&mut self, load: u64) {
        self.load += load;
        if self.load >= MAX_LOAD {
            self.carry();
        }
    }

    /// Brings every limb but the last, which keeps the sign, into [0, 2⁵²).
    fn carry(&mut self) {
        for limb in 0..LIMBS - 1 {
            self.limbs[limb + 1] += self.limbs[limb] >> LIMB_BITS;
            self.limbs[limb] &= LIMB_MASK;
        }
        self.load = 0;
    }
}

/// Rounds limbs that all lie in [0, 2⁵²).
fn round(limbs: &[i64; LIMBS]) -> f64 {
    let top: usize = limbs.iter().rposition(|&limb| limb != 0).unwrap_or(0);
    if top == 0 {
        return f64::from_bits(limbs[0] as u64);
    }
    // At least 55 leading bits: 53 to keep, one to round by, and a last that stands for all the rest.
    let third: i64 = if top >= 2 { limbs[top - 2] } else { 0 };
    let inexact = third & (LIMB_MASK >> 2) != 0 || limbs[..top.saturating_sub(2)].iter().any(|&limb| limb != 0);
    let leading = (limbs[top] as u128) << (LIMB_BITS + 2)
        | (limbs[top - 1] as u128) << 2
        | (third >> (LIMB_BITS - 2)) as u128
        | u128::from(inexact);
    let rounded = (leading as f64).to_bits();
    let exponent = (rounded >> LIMB_BITS) + u64::from(LIMB_BITS) * (top as u64 - 1) - 2 - 1074;
    if exponent >= INFINITE_EXPONENT {
        return f64::INFINITY;
    }
    f64::from_bits(exponent << LIMB_BITS | (rounded & LIMB_MASK as u64))
}

impl Default for ExactSum {
    fn default() -> Self {
        Self::zeroed()
    }
}

impl FromIterator<f64> for ExactSum {
    fn from_iter<Terms: IntoIterator<Item = f64>>(terms: Terms) -> Self {
        let mut sum = Self::default();
        terms.into_iter().for_each(|term| sum.add(term));
        sum
    }
}

impl fmt::Debug for ExactSum {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("ExactSum").field(&self.value()).finish()
    }
}
