//! One tile's candidates and contacts.

use crate::Partner;
use crate::contacts::Contact;
use crate::world::Face;

/// A tile's *members* are its own bodies, then the foreign ones that they are paired with, then the walls' faces.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tile {
    /// The index of each member that is a body.
    pub(crate) bodies: Vec<u32>,
    pub(crate) own: usize,
    /// The candidates, as (own member, other member): those with bodies, then those with faces, each in order.
    pub(crate) pairs: Vec<[u32; 2]>,
    /// Where each own body's candidates with bodies start, and where those with faces do.
    pub(super) starts: Vec<u32>,
    /// For each candidate, one more than its place in `contacts`, or 0.
    pub(crate) places: Vec<u32>,
    pub(crate) contacts: Vec<Contact>,
    /// The last step's contacts, while initial overlaps are being pushed apart.
    pub(crate) parked: Vec<Contact>,
}

/// What a member is.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Side {
    Body(usize),
    Face(usize),
}

impl Tile {
    pub(super) fn foreign(&self) -> &[u32] {
        &self.bodies[self.own..]
    }

    /// The number of candidates between two bodies.
    pub(crate) fn body_pairs(&self) -> usize {
        self.starts.last().map_or(0, |&end| end as usize)
    }

    #[inline]
    pub(crate) fn pair(&self, contact: &Contact) -> [u32; 2] {
        self.pairs[contact.candidate as usize]
    }

    #[inline]
    pub(crate) fn side(&self, member: u32) -> Side {
        match self.bodies.get(member as usize) {
            Some(&body) => Side::Body(body as usize),
            None => Side::Face(member as usize - self.bodies.len()),
        }
    }

    /// The own body of a candidate, and its other side.
    #[inline]
    pub(crate) fn sides(&self, candidate: u32) -> (usize, Side) {
        let [own, other] = self.pairs[candidate as usize];
        (self.bodies[own as usize] as usize, self.side(other))
    }

    /// A member's name outside this tile, and its feature.
    pub(crate) fn partner(&self, member: u32, ids: &[u64], faces: &[Face]) -> (Partner, u32) {
        match self.side(member) {
            Side::Body(body) => (Partner::Body(ids[body]), 0),
            Side::Face(face) => (Partner::Wall(faces[face].wall), faces[face].feature),
        }
    }

    /// Brings `places` up to date with `contacts`.
    pub(crate) fn index_contacts(&mut self) {
        self.places.clear();
        self.places.resize(self.pairs.len(), 0);
        for (contact, place) in self.contacts.iter().zip(1..) {
            self.places[contact.candidate as usize] = place;
        }
    }
}
