//! The answer of a solve: each contact's impulse, and their sum on each body.
//!
//! The sums are taken in `f64` from the impulses, whatever the solve's precision. Both bodies get the same impulse,
//! so momentum is conserved to rounding.

use rayon::prelude::*;

use super::arrays::Passes;
use super::tile::Tile;
use super::wide::{Eight, LANES, Real, get_lane};
use super::{Kick, Layout};
use crate::matrix::{times, transposed};

impl<T: Real> Tile<T> {
    #[inline]
    pub(super) fn impulse(&self, contact: usize, mass_unit: f64) -> [f64; 3] {
        self.read(&self.current.impulses, contact, mass_unit)
    }

    #[inline]
    pub(super) fn rolling_impulse(&self, contact: usize, mass_unit: f64) -> [f64; 3] {
        if self.current.rolls.is_empty() { [0.0; 3] } else { self.read(&self.current.rolls, contact, mass_unit) }
    }

    #[inline(always)]
    fn read(&self, impulses: &[[Eight<T>; 3]], contact: usize, mass_unit: f64) -> [f64; 3] {
        let lane: usize = self.lane_of[contact] as usize;
        // Adding 0 turns −0 into 0, the one value on which instruction sets' `max` may differ.
        get_lane(&impulses[lane / LANES], lane % LANES).map(|part| part * mass_unit + 0.0)
    }

    /// This tile's impulses on each row.
    fn kicks(&self, mass_unit: f64) -> Vec<Kick> {
        let mut kicks: Vec<Kick> = vec![Kick::default(); self.free.len()];
        for (index, (batch, impulses)) in self.contacts.batches.iter().zip(&self.current.impulses).enumerate() {
            for lane in 0..LANES {
                let [x, y, z]: [f64; 3] = get_lane(impulses, lane).map(|part| part * mass_unit);
                let [first, second]: [[f64; 3]; 2] = if self.is_round() {
                    let [nx, ny, nz]: [f64; 3] = get_lane(&batch.normal, lane);
                    [[y * nz - z * ny, z * nx - x * nz, x * ny - y * nx]; 2]
                } else {
                    [(0, -mass_unit), (1, mass_unit)].map(|(end, unit)| self.twist(index, lane, end).map(|x| x * unit))
                };
                add(&mut kicks[batch.rows[0][lane] as usize], &Kick { linear: [-x, -y, -z], angular: first });
                add(&mut kicks[batch.rows[1][lane] as usize], &Kick { linear: [x, y, z], angular: second });
            }
        }
        kicks
    }

    /// Gᵀ γ + Hᵀ λ at one end of a contact.
    #[inline(always)]
    fn twist(&self, index: usize, lane: usize, end: usize) -> [f64; 3] {
        let impulse: [f64; 3] = get_lane(&self.current.impulses[index], lane);
        let sliding: [f64; 3] = times(&transposed(&self.contacts.arms[index].maps[end].get(lane)), impulse);
        let Some(rollers) = self.contacts.rollers.get(index) else { return sliding };
        let rolling: [f64; 3] =
            times(&transposed(&rollers.maps[end].get(lane)), get_lane(&self.current.rolls[index], lane));
        std::array::from_fn(|axis| sliding[axis] + rolling[axis])
    }
}

impl<T: Real> Passes<'_, T> {
    pub(super) fn kicks(&self, mail: &mut Vec<Kick>, bodies: &mut [Kick]) {
        let (layout, mass_unit): (&Layout, f64) = (self.layout, self.arrays.mass_unit);
        let size: usize = layout.tiling().size.max(1);
        mail.resize(layout.slots(), Kick::default());
        let tiles = self.arrays.tiles.iter().zip(bodies.chunks_mut(size));
        layout.post(self.ranks, tiles, mail, |index, (tile, own), outbox| {
            let kicks: Vec<Kick> = tile.kicks(mass_unit);
            for (kick, &row) in own.iter_mut().zip(&tile.row_of) {
                *kick = kicks[row as usize];
            }
            for (letter, &member) in outbox.iter_mut().zip(&layout.tile(index).shared) {
                *letter = kicks[tile.row_of[member as usize] as usize];
            }
        });
        bodies.par_chunks_mut(size).enumerate().for_each(|(index, own)| {
            for (&member, slot) in layout.tile(index).shared.iter().zip(layout.tile(index).first_slot..) {
                let Some(kick) = own.get_mut(member as usize) else { break };
                *kick = Kick::default();
                layout.siblings(slot).iter().for_each(|&sibling| add(kick, &mail[sibling as usize]));
            }
        });
    }
}

#[inline(always)]
fn add(sum: &mut Kick, kick: &Kick) {
    for axis in 0..3 {
        sum.linear[axis] += kick.linear[axis];
        sum.angular[axis] += kick.angular[axis];
    }
}
