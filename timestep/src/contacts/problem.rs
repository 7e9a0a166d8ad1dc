//! The step's contacts as the tiled system reads them.

use contact_model::tiled::{RoundBody, RoundContact, Source};

use super::{Contact, smaller_radius};
use crate::motion::Motion;
use crate::neighbours::{Side, Tile};
use crate::vector::{greater, lesser, scale};
use crate::world::Face;
use crate::{Bodies, World};

/// The most overlap that a step undoes, in radii. It bounds the speed that follows an unconverged step.
const RECOVERY: f64 = 0.1;
/// The most initial overlap that a step pushes apart, in radii.
const PUSH: f64 = 0.2;

/// What a solve is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Goal {
    /// The velocities at the end of the step.
    Motion,
    /// Frictionless displacements that shrink overlaps towards this many radii.
    Separation { residue: f64 },
}

pub(crate) struct Problem<'a> {
    pub(crate) tiles: &'a [Tile],
    pub(crate) bodies: &'a Bodies,
    pub(crate) motion: &'a Motion,
    pub(crate) world: &'a World,
    pub(crate) faces: &'a [Face],
    pub(crate) goal: Goal,
    pub(crate) step: f64,
}

impl Goal {
    /// The distance by which a contact may close, or if negative must open.
    #[inline(always)]
    pub(crate) fn room(self, contact: &Contact, radius: f64) -> f64 {
        match self {
            Self::Motion => greater(contact.gap + contact.allowance, -RECOVERY * radius),
            Self::Separation { .. } if contact.gap >= 0.0 => contact.gap,
            Self::Separation { residue } => lesser(greater(contact.gap + residue * radius, -PUSH * radius), 0.0),
        }
    }
}

impl Source for Problem<'_> {
    fn members(&self, tile: usize) -> usize {
        self.tiles[tile].bodies.len() + self.faces.len()
    }

    #[inline(always)]
    fn moves(&self, tile: usize, member: usize) -> bool {
        self.tiles[tile].bodies.get(member).is_some_and(|&body| self.bodies.matter[body as usize].inverse_mass > 0.0)
    }

    #[inline(always)]
    fn body(&self, tile: usize, member: usize) -> RoundBody {
        let Side::Body(body) = self.tiles[tile].side(member as u32) else { return RoundBody::default() };
        let free = &self.motion.free[body];
        RoundBody::new(
            free.velocity,
            scale(free.spin, self.bodies.balls[body].radius),
            self.bodies.matter[body].inverse_mass,
        )
    }

    #[inline(always)]
    fn pairs(&self, tile: usize) -> impl Iterator<Item = [u32; 2]> {
        let tile: &Tile = &self.tiles[tile];
        tile.contacts.iter().map(|contact| tile.pair(contact))
    }

    #[inline(always)]
    fn contacts(&self, tile: usize) -> impl Iterator<Item = RoundContact> {
        let (tile, rate): (&Tile, f64) = (&self.tiles[tile], 1.0 / self.step);
        let material = |body: usize| -> usize { self.bodies.matter[body].material as usize };
        tile.contacts.iter().map(
            #[inline(always)]
            move |contact| {
                let (own, side): (usize, Side) = tile.sides(contact.candidate);
                let other: usize = match side {
                    Side::Body(other) => material(other),
                    Side::Face(face) => self.world.walls[self.faces[face].wall as usize].material,
                };
                let friction: f64 = if self.goal == Goal::Motion {
                    self.world.materials.surface(material(own), other).friction
                } else {
                    0.0
                };
                let room: f64 = self.goal.room(contact, smaller_radius(&self.bodies.balls, (own, side)));
                let mut round = RoundContact::new(tile.pair(contact), contact.normal, room * rate, friction);
                round.impulse = scale(contact.force, self.step);
                round
            },
        )
    }
}
