//! The answer of a solve: each contact's impulse, and their sum on each body.
//!
//! The sums are taken in `f64` from the impulses, whatever the solve's precision. Both bodies get the same impulse,
//! so momentum is conserved to rounding.

use rayon::prelude::*;

use super::arrays::Passes;
use super::tile::Tile;
use super::wide::{LANES, Real};
use super::{Kick, Layout};

impl<T: Real> Tile<T> {
    #[inline]
    pub(super) fn impulse(&self, contact: usize, mass_unit: f64) -> [f64; 3] {
        let lane: usize = self.lane_of[contact] as usize;
        // Adding 0 turns −0 into 0, the one value on which instruction sets' `max` may differ.
        self.current.impulses[lane / LANES].each_ref().map(|axis| axis.0[lane % LANES].widen() * mass_unit + 0.0)
    }

    /// This tile's impulses on each row.
    fn kicks(&self, mass_unit: f64) -> Vec<Kick> {
        let mut kicks: Vec<Kick> = vec![Kick::default(); self.free.len()];
        for (batch, impulses) in self.batches.iter().zip(&self.current.impulses) {
            for lane in 0..LANES {
                let [x, y, z]: [f64; 3] = impulses.each_ref().map(|axis| axis.0[lane].widen() * mass_unit);
                let [nx, ny, nz]: [f64; 3] = batch.normal.each_ref().map(|axis| axis.0[lane].widen());
                let angular: [f64; 3] = [y * nz - z * ny, z * nx - x * nz, x * ny - y * nx];
                add(&mut kicks[batch.rows[0][lane] as usize], &Kick { linear: [-x, -y, -z], angular });
                add(&mut kicks[batch.rows[1][lane] as usize], &Kick { linear: [x, y, z], angular });
            }
        }
        kicks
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
