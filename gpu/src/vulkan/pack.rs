//! Writes a problem into the upload buffers, each tile by one thread.

use contact_model::tiled::{Member, Source, Tiling};
use rayon::prelude::*;

use super::heap::Stream;
use super::plan::Plan;
use super::records::{JACOBIAN_QUADS, Quad, narrow};
use super::survey::{Survey, Units, quad};
use crate::Precision;

/// Records are gathered this many at a time, since memory that a card can see is fast only for long writes.
const BURST: usize = 128;

/// A problem, and how it is to be written.
pub(super) struct Packer<'a, S, N> {
    pub(super) tiling: Tiling,
    pub(super) source: &'a S,
    pub(super) name: &'a N,
    pub(super) units: Units,
    pub(super) precision: Precision,
}

/// What the bodies leave to be known only once all is written.
pub(super) struct Packed {
    /// The rows after those of the bodies.
    pub(super) other_rows: Vec<[Quad; 2]>,
    pub(super) largest_inverse_mass: f64,
}

/// One tile's part of each array, in the order of the [`Map`](super::records::Map).
struct Parts<'a> {
    normals: Stream<'a>,
    springs: Stream<'a>,
    jacobians: Stream<'a>,
    rollers: Stream<'a>,
    impulses: Stream<'a>,
    rolls: Stream<'a>,
    ends: Stream<'a>,
}

impl<S: Source, N: Fn(usize, usize) -> usize + Sync> Packer<'_, S, N> {
    pub(super) fn pack(&self, plan: &Plan, surveys: &mut [Survey], mut quads: Stream, mut words: Stream) -> Packed {
        let others: Vec<(usize, Member)> = surveys.iter().flat_map(|tile| tile.others.iter().copied()).collect();
        let named = others.iter().map(|&(name, _)| name + 1).fold(self.tiling.bodies, usize::max);

        let size = if self.precision == Precision::Double { size_of::<Quad>() } else { size_of::<Quad>() / 2 };
        let [rolling, shaped, all] = plan.contacts();
        let mut arrays = Parts {
            normals: quads.take(size * all),
            springs: quads.take(2 * size * all),
            jacobians: quads.take(size * JACOBIAN_QUADS * shaped),
            rollers: quads.take(size * JACOBIAN_QUADS * rolling),
            impulses: quads.take(size * all),
            rolls: quads.take(size * rolling),
            ends: words.take(8 * all),
        };
        words.write(bytemuck::cast_slice(&plan.group_starts));
        let mut jobs: Vec<(usize, &mut Survey, Stream)> = (surveys.iter_mut().enumerate())
            .map(|(tile, survey)| (tile, survey, quads.take(2 * size * self.tiling.range(tile).len())))
            .collect();
        jobs.sort_by_key(|&(tile, ..)| plan.tiles[tile].start);
        let parts: Vec<Parts> = jobs.iter().map(|(_, survey, _)| arrays.take(survey, size)).collect();

        let work = |((tile, survey, bodies), parts): ((usize, &mut Survey, Stream), Parts)| {
            self.contacts(tile, survey, parts);
            self.bodies(tile, bodies)
        };
        let inverse_masses: Vec<f64> = jobs.into_par_iter().zip(parts).with_max_len(1).map(work).collect();

        let mut other_rows: Vec<[Quad; 2]> = vec![Default::default(); named - self.tiling.bodies];
        others.iter().for_each(|(name, member)| other_rows[name - self.tiling.bodies] = self.units.row(member));
        let of_others = others.iter().map(|(_, member)| member.inverse_mass);
        Packed { other_rows, largest_inverse_mass: of_others.chain(inverse_masses).fold(0.0, f64::max) }
    }

    fn write(&self, stream: &mut Stream, quads: &[Quad]) {
        narrow(quads.as_flattened(), self.precision, |bytes| stream.write(bytes));
    }

    /// Returns their largest inverse mass.
    fn bodies(&self, tile: usize, mut stream: Stream) -> f64 {
        let (count, mut largest): (usize, f64) = (self.tiling.range(tile).len(), 0.0);
        let mut rows: [[Quad; 2]; BURST] = [Default::default(); BURST];
        for first in (0..count).step_by(BURST) {
            let rows = &mut rows[..BURST.min(count - first)];
            for (row, member) in rows.iter_mut().zip(first..) {
                let body = self.source.body(tile, member);
                (*row, largest) = (self.units.row(&body), largest.max(body.inverse_mass));
            }
            self.write(&mut stream, rows.as_flattened());
        }
        largest
    }

    fn contacts(&self, tile: usize, survey: &Survey, mut parts: Parts) {
        let (per_speed, per_impulse) = (1.0 / self.units.speed, 1.0 / self.units.impulse());
        let [mut normals, mut impulses] = [[Quad::default(); BURST]; 2];
        let (mut springs, mut ends): ([[Quad; 2]; BURST], [[u32; 2]; BURST]) =
            ([Default::default(); BURST], [[0; 2]; BURST]);
        let mut flush = |[normals, springs, impulses]: [&[Quad]; 3], ends: &[[u32; 2]]| {
            self.write(&mut parts.normals, &normals[..ends.len()]);
            self.write(&mut parts.springs, &springs[..2 * ends.len()]);
            self.write(&mut parts.impulses, &impulses[..ends.len()]);
            parts.ends.write(bytemuck::cast_slice(ends));
        };
        let mut count: usize = 0;
        self.source.contacts(tile).for_each(
            #[inline(always)]
            |contact| {
                let at = count % BURST;
                normals[at] = quad(contact.normal, 1.0, contact.slack * per_speed);
                impulses[at] = quad(contact.impulse, per_impulse, contact.friction);
                ends[at] = contact.members.map(|member| (self.name)(tile, member as usize) as u32);
                // Shaders need not keep an infinity.
                let strength = if contact.strength.is_finite() { contact.strength * per_impulse } else { -1.0 };
                springs[at] = [
                    quad(contact.drift, per_speed, contact.compliance * self.units.mass),
                    [contact.reach * per_speed, strength, 0.0, 0.0],
                ];
                count += 1;
                if at == BURST - 1 {
                    flush([&normals, springs.as_flattened(), &impulses], &ends);
                }
            },
        );
        flush([&normals, springs.as_flattened(), &impulses], &ends[..count % BURST]);
        self.write(&mut parts.jacobians, survey.jacobians.as_flattened());
        self.write(&mut parts.rollers, survey.rollers.as_flattened());
        self.write(&mut parts.rolls, &survey.rolls);
    }
}

impl Parts<'_> {
    /// Splits off the next tile's, with quads of `size` bytes.
    fn take(&mut self, survey: &Survey, size: usize) -> Self {
        Self {
            normals: self.normals.take(size * survey.contacts),
            springs: self.springs.take(2 * size * survey.contacts),
            jacobians: self.jacobians.take(size * JACOBIAN_QUADS * survey.jacobians.len()),
            rollers: self.rollers.take(size * JACOBIAN_QUADS * survey.rollers.len()),
            impulses: self.impulses.take(size * survey.contacts),
            rolls: self.rolls.take(size * survey.rolls.len()),
            ends: self.ends.take(8 * survey.contacts),
        }
    }
}
