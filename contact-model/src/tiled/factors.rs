//! The tiled problem as the factors D and M⁻¹, for the second-order methods.
//!
//! Each contact has rows along its normal and two tangents. A product with A takes one exchange of the tiles' impulses
//! on the bodies that they share, so no rank ever holds more than its own contacts.
//!
//! Cohesion c moves the apex of a cone to −c along the normal, so the unknown is the impulse plus c.

use ccp_solvers::{Cones, Share};
use rayon::prelude::*;

use super::rows::{Rows, Six};
use super::{Layout, Member, Ranks, Source, Totals};
use crate::turning::SPIN_MOBILITY;
use maths::matrix::{Matrix, times, transposed};

/// One rank's share of a tiled problem without rolling friction, for [`ccp_solvers::solve_shared`].
///
/// Its vectors have three numbers for each contact, tile after tile.
pub struct Factors<'a> {
    layout: &'a Layout,
    ranks: &'a dyn Ranks,
    pub(super) tiles: Vec<Piece>,
    messages: Vec<Six>,
}

/// One tile.
pub(super) struct Piece {
    pub(super) members: Vec<Member>,
    pub(super) rows: Rows,
    pub(super) terms: Vec<Terms>,
    /// For each member, first the impulses on it and then the change of its velocities.
    work: Vec<Six>,
}

/// What a contact has besides its rows, in its own frame.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    /// Its velocity while its members are at rest, with the slack.
    pub(super) offset: [f64; 3],
    pub(super) friction: f64,
    pub(super) cohesion: f64,
    start: [f64; 3],
}

pub(super) fn velocities(member: &Member) -> Six {
    bytemuck::cast([member.velocity, member.rim_velocity])
}

/// The diagonal of M⁻¹.
#[inline]
pub(super) fn mobilities(member: &Member) -> Six {
    bytemuck::cast([[member.inverse_mass; 3], [SPIN_MOBILITY * member.inverse_mass; 3]])
}

impl Piece {
    fn load(source: &impl Source, tile: usize) -> Self {
        let members: Vec<Member> = (0..source.members(tile)).map(|member| source.body(tile, member)).collect();
        let (mut rows, mut terms): (Rows, Vec<Terms>) = Default::default();
        let mut all_jacobians = source.jacobians(tile);
        for contact in source.contacts(tile) {
            let jacobians = all_jacobians.as_mut().and_then(Iterator::next);
            let frame = rows.push(&contact, jacobians.as_ref());
            let cohesion = jacobians.map_or(0.0, |jacobians| jacobians.cohesion);
            let [mut offset, mut start] = [contact.drift, contact.impulse].map(|x| times(&frame, x));
            offset[0] += contact.slack;
            start[0] += cohesion;
            terms.push(Terms { offset, friction: contact.friction, cohesion, start });
        }
        Self { work: vec![Six::default(); members.len()], members, rows, terms }
    }
}

impl<'a> Factors<'a> {
    /// Loads the problem that `source` describes, apart from any rolling friction.
    pub fn new(layout: &'a Layout, source: &impl Source, ranks: &'a dyn Ranks) -> Self {
        let tiles = (0..layout.tiling().count()).into_par_iter().map(|tile| Piece::load(source, tile));
        Self { layout, ranks, tiles: tiles.collect(), messages: vec![Six::default(); layout.slots()] }
    }

    fn terms(&self) -> impl Iterator<Item = &Terms> {
        self.tiles.iter().flat_map(|tile| &tile.terms)
    }

    /// The friction cones.
    ///
    /// # Panics
    /// If a friction coefficient is negative or not finite.
    pub fn cones(&self) -> Cones {
        Cones::friction(self.terms().map(|terms| terms.friction)).expect("a source's frictions are valid")
    }

    /// The warm start.
    pub fn start(&self) -> Vec<f64> {
        self.terms().flat_map(|terms| terms.start).collect()
    }

    /// b, the contacts' velocities while each pulls with all its cohesion. Collective.
    pub fn bias(&mut self) -> Vec<f64> {
        let pulls: Vec<f64> = self.terms().flat_map(|terms| [-terms.cohesion, 0.0, 0.0]).collect();
        let mut bias: Vec<f64> = vec![0.0; pulls.len()];
        self.apply(&pulls, &mut bias);
        let mut rest: &mut [[f64; 3]] = bias.as_chunks_mut().0;
        for tile in &self.tiles {
            let mut free = vec![[0.0; 3]; tile.terms.len()];
            tile.rows.gather(&tile.members.iter().map(velocities).collect::<Vec<Six>>(), &mut free);
            let own = rest.split_off_mut(..free.len()).expect("each contact has three rows");
            for ((bias, free), terms) in own.iter_mut().zip(free).zip(&tile.terms) {
                *bias = std::array::from_fn(|row| bias[row] + free[row] + terms.offset[row]);
            }
        }
        bias
    }

    /// Turns a solution into the impulse on each contact's second body, in the world frame.
    pub fn impulses(&self, solution: &[f64]) -> Vec<[f64; 3]> {
        let contacts = self.tiles.iter().flat_map(|tile| tile.rows.frames().zip(&tile.terms));
        let turn = |((frame, terms), &[normal, first, second]): ((Matrix, &Terms), &[f64; 3])| -> [f64; 3] {
            times(&transposed(&frame), [normal - terms.cohesion, first, second])
        };
        contacts.zip(solution.as_chunks().0).map(turn).collect()
    }

    /// Combines `values` with those of all other ranks, three at a time, in one `part` of the totals.
    fn combine(&self, values: &mut [f64], part: fn(&mut Totals) -> &mut [f64; 3]) {
        for values in values.chunks_mut(3) {
            let mut own = Totals::default();
            part(&mut own)[..values.len()].copy_from_slice(values);
            values.copy_from_slice(&part(&mut self.ranks.combine(&mut [own].into_iter()))[..values.len()]);
        }
    }
}

impl Share for Factors<'_> {
    fn apply(&mut self, x: &[f64], y: &mut [f64]) {
        let (layout, mut x, mut y) = (self.layout, x.as_chunks::<3>().0, y.as_chunks_mut::<3>().0);
        let fits = "each contact needs three numbers";
        let given = self.tiles.iter_mut().map(|tile| (x.split_off(..tile.terms.len()).expect(fits), tile));
        layout.post(self.ranks, given, &mut self.messages, |index, (x, tile), outbox| {
            tile.rows.scatter(x, &mut tile.work);
            let shared = layout.tile(index).shared.iter();
            outbox.iter_mut().zip(shared).for_each(|(message, &member)| *message = tile.work[member as usize]);
        });
        let wanted: Vec<&mut [[f64; 3]]> =
            self.tiles.iter().map(|tile| y.split_off_mut(..tile.terms.len()).expect(fits)).collect();
        let messages: &[Six] = &self.messages;
        self.tiles.par_iter_mut().zip(wanted).enumerate().for_each(|(index, (tile, y))| {
            for (&member, slot) in layout.tile(index).shared.iter().zip(layout.tile(index).first_slot..) {
                let add = |sum: Six, &sibling: &u32| std::array::from_fn(|k| sum[k] + messages[sibling as usize][k]);
                tile.work[member as usize] = layout.siblings(slot).iter().fold(Six::default(), add);
            }
            for (work, member) in tile.work.iter_mut().zip(&tile.members) {
                work.iter_mut().zip(mobilities(member)).for_each(|(work, mobility)| *work *= mobility);
            }
            tile.rows.gather(&tile.work, y);
        });
    }

    fn diagonal_blocks(&mut self) -> Vec<f64> {
        let block = |tile: &Piece, contact: usize| -> [f64; 9] {
            let mut block = [0.0; 9];
            for (member, rows) in tile.rows.of(contact) {
                let mobilities = mobilities(&tile.members[member]);
                for (place, entry) in block.iter_mut().enumerate() {
                    *entry += (0..6).map(|k| rows[place / 3][k] * rows[place % 3][k] * mobilities[k]).sum::<f64>();
                }
            }
            block
        };
        self.tiles.iter().flat_map(|tile| (0..tile.terms.len()).flat_map(move |contact| block(tile, contact))).collect()
    }

    fn sum(&mut self, values: &mut [f64]) {
        self.combine(values, |totals| &mut totals.sums);
    }

    fn max(&mut self, values: &mut [f64]) {
        self.combine(values, |totals| &mut totals.largest);
    }
}
