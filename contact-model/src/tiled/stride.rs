//! A sweep as the kernels' constants.

use std::ops::Range;

use ccp_solvers::Law;
use ccp_solvers::backend::{Length, Order, Sweep};
use fearless_simd::{Select, Simd, SimdBase, SimdMask};

use super::round::{Impulses, MEAN_MOBILITY, TANGENT_MOBILITY};
use super::wide::{Real, Vectors, splat};

/// Between spheres, the inverse step lengths are (w′ `by_mass` + `constant`) times 1 along the normal and `anisotropy`
/// across it.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    /// Whether each contact takes the longest steps that its own block allows.
    pub(super) safe: bool,
    pub(super) by_mass: f64,
    pub(super) constant: f64,
    pub(super) anisotropy: f64,
    /// The anisotropy, or 0 under Coulomb's law.
    pub(super) weight: f64,
    pub(super) momentum: f64,
    pub(super) blend: f64,
    pub(super) order: Order,
    /// Whether its totals and its unsettled lanes are wanted.
    pub(super) observed: bool,
    /// The squared change above which a contact is unsettled.
    pub(super) settled: f64,
    /// Whether the step starts from the impulses that it overwrites, with no momentum.
    pub(super) in_place: bool,
}

impl Stride {
    pub(super) fn new(sweep: &Sweep, mass_unit: f64) -> Self {
        let (by_mass, constant, anisotropy) = match sweep.length {
            Length::Safe => (1.0, 0.0, TANGENT_MOBILITY),
            Length::Trace(omega) => (MEAN_MOBILITY / omega, 0.0, 1.0),
            Length::Uniform(length) => (0.0, mass_unit / length, 1.0),
        };
        Self {
            safe: sweep.length == Length::Safe,
            by_mass,
            constant,
            anisotropy,
            weight: if sweep.law == Law::Coulomb { 0.0 } else { anisotropy },
            momentum: sweep.momentum,
            blend: sweep.blend,
            order: sweep.order,
            observed: sweep.observed,
            settled: sweep.settled * sweep.settled,
            in_place: false,
        }
    }

    /// The `visit`th of `runs` in the order of the sweep.
    #[inline(always)]
    pub(super) fn run(&self, runs: &[Range<u32>], visit: usize) -> Range<usize> {
        let run = &runs[if self.order == Order::Backward { runs.len() - 1 - visit } else { visit }];
        run.start as usize..run.end as usize
    }

    /// The share of its step that each lane takes, unless that is all. In place, only the `unsettled` take any.
    #[inline(always)]
    pub(super) fn blend<T: Real, S: Simd>(&self, simd: S, unsettled: u8) -> Option<T::Wide<S>> {
        let blend = splat::<T, S>(simd, self.blend);
        if self.in_place {
            let lanes = <T::Wide<S> as SimdBase<S>>::Mask::from_bitmask(simd, unsettled.into());
            return Some(lanes.select(blend, splat::<T, S>(simd, 0.0)));
        }
        (self.blend != 1.0).then_some(blend)
    }

    /// The impulses that the step starts from, given the current ones and those that it overwrites.
    #[inline(always)]
    pub(super) fn start<T: Real, S: Simd>(
        &self,
        simd: S,
        current: Vectors<T::Wide<S>>,
        overwritten: &Impulses<T>,
    ) -> Vectors<T::Wide<S>> {
        let other = Vectors::load(simd, overwritten);
        if self.in_place { other } else { current + (current - other) * splat::<T, S>(simd, self.momentum) }
    }
}
