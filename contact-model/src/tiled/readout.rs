//! The answer of a solve: each contact's impulse, and their sum on each body.
//!
//! The sums are taken in `f64` from the impulses, whatever the solve's precision. Both bodies get the same impulse,
//! so momentum is conserved to rounding.

use fearless_simd::Simd;
use rayon::prelude::*;

use super::BodyImpulse;
use super::arrays::Passes;
use super::round::Impulses;
use super::tile::Tile;
use super::wide::{Eight, LANES, Real, Vectors, get_lane, splat};
use crate::simd::dispatch;

impl<T: Real> Tile<T> {
    #[inline(always)]
    pub(super) fn impulse(&self, contact: usize, mass_unit: f64) -> [f64; 3] {
        self.read(&self.current.impulses, contact, mass_unit)
    }

    #[inline(always)]
    pub(super) fn rolling_impulse(&self, contact: usize, mass_unit: f64) -> [f64; 3] {
        if self.current.rolls.is_empty() { [0.0; 3] } else { self.read(&self.current.rolls, contact, mass_unit) }
    }

    #[inline(always)]
    fn read(&self, impulses: &[[Eight<T>; 3]], contact: usize, mass_unit: f64) -> [f64; 3] {
        let lane = self.lane_of[contact] as usize;
        // Adding 0 turns −0 into 0, the one value on which instruction sets' `max` may differ.
        get_lane(&impulses[lane / LANES], lane % LANES).map(|part| part * mass_unit + 0.0)
    }

    /// This tile's impulses on each row, linear and then angular, in its unit of mass.
    #[inline(always)]
    fn body_impulses<S: Simd>(&self, simd: S) -> Vec<Eight<f64>> {
        let mut body_impulses = vec![Eight::default(); self.free.len()];
        let (zero, none) = (splat::<T, S>(simd, 0.0), Impulses::default());
        for (index, (batch, impulse)) in self.contacts.batches.iter().zip(&self.current.impulses).enumerate() {
            let impulse = Vectors::load(simd, impulse);
            let [first, second] = if index < self.contacts.round() {
                [impulse.cross(Vectors::load(simd, &batch.normal)); 2]
            } else {
                let roll = Vectors::load(simd, self.current.rolls.get(index).unwrap_or(&none));
                self.contacts.twists(simd, index, [impulse, roll])
            };
            let ends = [(0, impulse * splat::<T, S>(simd, -1.0), first), (1, impulse, second)];
            for (end, Vectors([px, py, pz]), Vectors([lx, ly, lz])) in ends {
                let lanes = T::transpose(simd, [px, py, pz, lx, ly, lz, zero, zero]);
                for (&row, &lane) in batch.rows[end].iter().zip(&lanes) {
                    let sum = &mut body_impulses[row as usize];
                    sum.store::<S>(sum.load(simd) + T::widen_all(simd, lane));
                }
            }
        }
        body_impulses
    }
}

impl<T: Real> Passes<'_, T> {
    pub(super) fn body_impulses(&mut self, bodies: &mut [BodyImpulse]) {
        self.visit(|_| {});
        let (layout, level, mass_unit) = (self.layout, self.level, self.arrays.mass_unit);
        let size: usize = layout.tiling().size.max(1);
        let messages = self.arrays.messages.as_body_impulses();
        let tiles = self.arrays.tiles.iter().zip(bodies.chunks_mut(size));
        layout.post(self.ranks, tiles, messages, |index, (tile, own), outbox| {
            let body_impulses = dispatch!(level, simd => tile.body_impulses(simd));
            let of_row = |row: u32| -> BodyImpulse {
                let [px, py, pz, lx, ly, lz, ..] = body_impulses[row as usize].0.map(|part| part * mass_unit);
                BodyImpulse::new([px, py, pz], [lx, ly, lz])
            };
            for (total, &row) in own.iter_mut().zip(&tile.row_of) {
                *total = of_row(row);
            }
            for (message, &member) in outbox.iter_mut().zip(&layout.tile(index).shared) {
                *message = of_row(tile.row_of[member as usize]);
            }
        });
        bodies.par_chunks_mut(size).enumerate().for_each(|(index, own)| {
            for (&member, slot) in layout.tile(index).shared.iter().zip(layout.tile(index).first_slot..) {
                let Some(total) = own.get_mut(member as usize) else { break };
                *total = BodyImpulse::default();
                layout.siblings(slot).iter().for_each(|&sibling| add(total, &messages[sibling as usize]));
            }
        });
    }
}

#[inline(always)]
fn add(sum: &mut BodyImpulse, total: &BodyImpulse) {
    for axis in 0..3 {
        sum.linear[axis] += total.linear[axis];
        sum.angular[axis] += total.angular[axis];
    }
}
