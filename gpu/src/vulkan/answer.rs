//! The impulses that came back from the device, and their check in `f64` if they were found in `f32`.

use ccp_solvers::Law;
use contact_model::SimdLevel;
use contact_model::tiled::{
    self, BodyImpulse, Constraint, ContactSolver, Jacobian, Layout, Member, OneRank, Source, System,
};
use rayon::prelude::*;

use super::Engine;
use crate::Precision;

/// The host's own copy of a problem.
pub(super) struct Recheck {
    system: System,
    body_impulses: Vec<BodyImpulse>,
}

impl Engine {
    /// The vector in a quad of the answer.
    #[inline(always)]
    fn vector(&self, quad: usize) -> [f64; 3] {
        let double = self.device.adapter.precision == Precision::Double;
        let mut at: usize = quad * if double { 32 } else { 16 };
        for page in &self.answer {
            match page.get(at..).filter(|bytes| !bytes.is_empty()) {
                Some(bytes) if double => return bytemuck::pod_read_unaligned(&bytes[..24]),
                Some(bytes) => {
                    let singles: [f32; 3] = bytemuck::pod_read_unaligned(&bytes[..12]);
                    return singles.map(|part| f64::from(part) * self.units.impulse());
                }
                None => at -= page.len(),
            }
        }
        panic!("the problem has not been solved");
    }

    #[inline]
    pub(crate) fn impulse(&self, tile: usize, contact: usize) -> [f64; 3] {
        self.vector(self.plan.tiles[tile].start + contact)
    }

    #[inline]
    pub(crate) fn rolling_impulse(&self, tile: usize, contact: usize) -> [f64; 3] {
        let ([rolling, _, all], index) = (self.plan.contacts(), self.plan.tiles[tile].start + contact);
        if index < rolling { self.vector(all + index) } else { [0.0; 3] }
    }

    pub(crate) fn body_impulses(&self, bodies: &mut [BodyImpulse]) {
        assert_eq!(bodies.len(), self.plan.bodies, "each body needs one total");
        if let Some(recheck) = &self.recheck {
            return bodies.copy_from_slice(&recheck.body_impulses);
        }
        let first = (self.map.rows - self.map.impulses) as usize;
        bodies.par_iter_mut().with_min_len(4096).enumerate().for_each(|(body, total)| {
            *total = BodyImpulse::new(self.vector(first + 2 * body), self.vector(first + 2 * body + 1));
        });
    }

    /// Gives the answer to the CPU's back end in `f64`, which adds up the bodies' impulses and returns the velocity residual.
    pub(super) fn recheck(&mut self, layout: &Layout, source: &impl Source, law: Law) -> f64 {
        let fresh = || Recheck { system: System::new(SimdLevel::best()), body_impulses: Vec::new() };
        let Recheck { mut system, mut body_impulses } = self.recheck.take().unwrap_or_else(fresh);
        system.assemble(layout, &Solved { source, engine: self }, tiled::Precision::Double, &OneRank);
        let residual = system.backend(layout, &OneRank).velocity_residual(law);
        body_impulses.resize(self.plan.bodies, BodyImpulse::default());
        system.body_impulses(layout, &OneRank, &mut body_impulses);
        self.recheck = Some(Recheck { system, body_impulses });
        residual
    }
}

/// A problem with the device's answer for its warm start.
struct Solved<'a, S> {
    source: &'a S,
    engine: &'a Engine,
}

impl<S: Source> Source for Solved<'_, S> {
    fn members(&self, tile: usize) -> usize {
        self.source.members(tile)
    }

    fn name(&self, tile: usize, member: usize) -> usize {
        self.source.name(tile, member)
    }

    fn moves(&self, tile: usize, member: usize) -> bool {
        self.source.moves(tile, member)
    }

    fn body(&self, tile: usize, member: usize) -> Member {
        self.source.body(tile, member)
    }

    fn pairs(&self, tile: usize) -> impl Iterator<Item = [u32; 2]> {
        self.source.pairs(tile)
    }

    fn contacts(&self, tile: usize) -> impl Iterator<Item = Constraint> {
        self.source.contacts(tile).enumerate().map(move |(place, mut contact)| {
            contact.impulse = self.engine.impulse(tile, place);
            contact
        })
    }

    fn jacobians(&self, tile: usize) -> Option<impl Iterator<Item = Jacobian>> {
        Some(self.source.jacobians(tile)?.enumerate().map(move |(place, mut jacobians)| {
            jacobians.rolling.iter_mut().for_each(|rolling| rolling.impulse = self.engine.rolling_impulse(tile, place));
            jacobians
        }))
    }
}
