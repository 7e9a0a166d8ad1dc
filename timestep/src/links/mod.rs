//! The pairs that need more than a [`Contact`](crate::contacts::Contact), and their contacts.
//!
//! A *link* is a body and a wall, or two bodies that meet across a periodic face, have rolling friction or cohesion, or
//! are not both spheres. It may have any number of contacts, its *points*, which are found afresh in each step.
//! Keeping them apart leaves the plain pairs of spheres their small records and their tight loops.

mod additions;
mod admit;
mod audit;
mod pair;
mod seams;
mod solids;
mod spheres;
mod tangle;

use bytemuck::{Pod, Zeroable};

pub(crate) use admit::{admit, admit_more, inherit_overlaps};
pub(crate) use audit::{audit, lift};

use maths::vector::{Vector, scale, sub};

/// Two sides that may touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Link {
    /// The tile's own body, and the other side.
    pub(crate) members: [u32; 2],
    /// The periodic image of the other body; or of the wall, counted from the cell that the own body is in.
    pub(crate) image: [i32; 3],
}

impl Link {
    /// Its place in a tile of this many bodies: links between bodies come first, then those of each wall.
    #[inline]
    pub(crate) fn order(self, bodies: usize) -> (u32, Self) {
        ((self.members[1] + 1).saturating_sub(bodies as u32), self)
    }
}

/// One contact of a link.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Point {
    pub(crate) link: Link,
    pub(crate) feature: u32,
    /// Its share of the pair's cohesion.
    pub(crate) grip: f64,
    /// From the tile's own body to the other side.
    pub(crate) normal: Vector,
    /// Along the normal, at the start of the step.
    pub(crate) gap: f64,
    /// What the gap gains over the step besides the relative velocity, since turning things move along arcs.
    pub(crate) bend: f64,
    /// To the contact from each side's centre or pivot.
    pub(crate) arms: [Vector; 2],
    /// On the other side.
    pub(crate) force: Vector,
    /// That of rolling and twisting friction, on the other side.
    pub(crate) torque: Vector,
    /// As for a [`Contact`](crate::contacts::Contact::allowance).
    pub(crate) allowance: f64,
}

impl Point {
    #[inline]
    pub(crate) fn is_loaded(&self) -> bool {
        self.force != [0.0; 3] || self.torque != [0.0; 3]
    }

    /// Whether the next step needs to know of it.
    #[inline]
    pub(crate) fn is_remembered(&self) -> bool {
        self.is_loaded() || self.allowance > 0.0
    }

    /// The same contact, seen from its other side. The members are left to the caller.
    pub(crate) fn reversed(&self) -> Self {
        let (force, torque): (Vector, Vector) = (sub([0.0; 3], self.force), sub([0.0; 3], self.torque));
        let link = Link { image: self.link.image.map(i32::wrapping_neg), ..self.link };
        Self { link, normal: scale(self.normal, -1.0), arms: [self.arms[1], self.arms[0]], force, torque, ..*self }
    }
}

/// Walks through a tile's points in step with its links.
struct Cursor<'a> {
    rest: &'a [Point],
    bodies: usize,
}

impl<'a> Cursor<'a> {
    /// The points of a link, which comes after the last that was asked for.
    #[inline(always)]
    fn seek(&mut self, link: Link) -> &'a [Point] {
        let key: (u32, Link) = link.order(self.bodies);
        let earlier = |point: &&Point| -> bool { point.link != link && point.link.order(self.bodies) < key };
        self.rest = &self.rest[self.rest.iter().take_while(earlier).count()..];
        let count: usize = self.rest.iter().take_while(|point| point.link == link).count();
        self.rest.split_off(..count).unwrap_or_default()
    }
}
