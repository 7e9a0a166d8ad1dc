//! The impulses that came back from the device, and their check in `f64` if they were found in `f32`.

use ccp_solvers::Law;
use contact_model::SimdLevel;
use contact_model::tiled::{self, Constraint, Kick, Layout, Levers, Member, OneRank, Source, System};
use rayon::prelude::*;

use super::Engine;
use crate::Precision;

/// The host's own copy of a problem.
pub(super) struct Recheck {
    system: System,
    kicks: Vec<Kick>,
}

impl Engine {
    /// The vector in a quad of the answer.
    #[inline(always)]
    fn vector(&self, quad: usize) -> [f64; 3] {
        let double: bool = self.device.adapter.precision == Precision::Double;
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

    pub(crate) fn kicks(&self, bodies: &mut [Kick]) {
        assert_eq!(bodies.len(), self.plan.bodies, "each body needs one kick");
        if let Some(recheck) = &self.recheck {
            return bodies.copy_from_slice(&recheck.kicks);
        }
        let first: usize = (self.map.rows - self.map.impulses) as usize;
        bodies.par_iter_mut().with_min_len(4096).enumerate().for_each(|(body, kick)| {
            *kick = Kick::new(self.vector(first + 2 * body), self.vector(first + 2 * body + 1));
        });
    }

    /// Gives the answer to the CPU's back end in `f64`, which adds up the kicks and returns the velocity residual.
    pub(super) fn recheck(&mut self, layout: &Layout, source: &impl Source, law: Law) -> f64 {
        let fresh = || Recheck { system: System::new(SimdLevel::best()), kicks: Vec::new() };
        let Recheck { mut system, mut kicks } = self.recheck.take().unwrap_or_else(fresh);
        system.assemble(layout, &Solved { source, engine: self }, tiled::Precision::Double, &OneRank);
        let residual: f64 = system.backend(layout, &OneRank).velocity_residual(law);
        kicks.resize(self.plan.bodies, Kick::default());
        system.kicks(layout, &OneRank, &mut kicks);
        self.recheck = Some(Recheck { system, kicks });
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

    fn levers(&self, tile: usize) -> Option<impl Iterator<Item = Levers>> {
        Some(self.source.levers(tile)?.enumerate().map(move |(place, mut levers)| {
            levers.rolling.iter_mut().for_each(|rolling| rolling.impulse = self.engine.rolling_impulse(tile, place));
            levers
        }))
    }
}
