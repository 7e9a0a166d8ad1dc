//! One tile's candidates and contacts.

use std::ops::Range;

use bytemuck::Zeroable;
use collide::Ball;
use maths::vector::{add, scale};

use crate::contact::{Contact, ManifoldKey, Point};
use crate::memory::{ContactMemory, Partner};

/// A tile's *members* are its own bodies, then the foreign ones that they are paired with, then the walls.
#[derive(Clone, Debug, Default)]
pub struct Tile {
    /// The index of each member that is a body.
    pub bodies: Vec<u32>,
    pub(crate) own: usize,
    /// The candidates for a plain contact, as (own member, other member), in order.
    pub pairs: Vec<[u32; 2]>,
    /// Where each own body's candidates start, and where the last one's end.
    pub(crate) starts: Vec<u32>,
    /// For each candidate, one more than its place in `contacts`, or 0.
    pub(crate) places: Vec<u32>,
    /// The plain contacts that are in the problem.
    pub contacts: Vec<Contact>,
    /// The other candidates between two bodies, in order.
    pub(crate) manifolds: Vec<ManifoldKey>,
    /// For each wall, the own members that could reach it, each with a periodic copy of the wall, in order.
    pub(crate) near: Vec<Vec<(u32, [i32; 3])>>,
    /// The contacts of the manifolds and with the walls, in their [order](ManifoldKey::order).
    pub points: Vec<Point>,
    /// The own members that have a dent, and its depth.
    pub(crate) dents: Vec<(u32, f64)>,
    /// The manifolds whose points missed an overlap when the paths were last verified, in order.
    pub(crate) missed: Vec<ManifoldKey>,
    /// Memory for the next step's points.
    pub(crate) spare_points: Vec<Point>,
    /// Contacts and points that follow their bodies, but are not in the problem: the last step's while initial overlaps
    /// are pushed apart, and after that this step's with the forces of their impacts.
    pub aside: (Vec<Contact>, Vec<Point>),
    /// How far apart the manifolds' bodies began the step.
    pub(crate) clearances: crate::manifolds::Clearances,
}

/// What a member is.
#[derive(Clone, Copy, Debug)]
pub enum Side {
    /// The own body or the ghost at this index.
    Body(usize),
    /// The wall at this index.
    Wall(usize),
}

impl Tile {
    pub(crate) fn foreign(&self) -> &[u32] {
        &self.bodies[self.own..]
    }

    /// The members of a plain contact.
    #[inline]
    pub fn pair(&self, contact: &Contact) -> [u32; 2] {
        self.pairs[contact.candidate as usize]
    }

    /// The bodies of a plain candidate.
    #[inline]
    pub fn pair_bodies(&self, candidate: u32) -> (usize, usize) {
        let [own, other] = self.pairs[candidate as usize];
        (self.bodies[own as usize] as usize, self.bodies[other as usize] as usize)
    }

    /// What a member is.
    #[inline]
    pub fn side(&self, member: u32) -> Side {
        match self.bodies.get(member as usize) {
            Some(&body) => Side::Body(body as usize),
            None => Side::Wall(member as usize - self.bodies.len()),
        }
    }

    /// The own body of two members, and the other side.
    #[inline]
    pub fn sides(&self, [own, other]: [u32; 2]) -> (usize, Side) {
        (self.bodies[own as usize] as usize, self.side(other))
    }

    /// A member's name outside this tile.
    pub fn partner(&self, member: u32, ids: &[u64]) -> Partner {
        match self.side(member) {
            Side::Body(body) => Partner::Body(ids[body]),
            Side::Wall(wall) => Partner::Wall(wall),
        }
    }

    /// The plain candidates of an own member.
    #[inline]
    pub(crate) fn candidates(&self, member: u32) -> Range<usize> {
        self.starts[member as usize] as usize..self.starts[member as usize + 1] as usize
    }

    /// The manifold between an own member and this image of the body that `is_other` picks.
    #[inline]
    pub(crate) fn find_link(
        &self,
        member: u32,
        image: [i32; 3],
        is_other: impl Fn(usize) -> bool,
    ) -> Option<ManifoldKey> {
        let later = &self.manifolds[self.manifolds.partition_point(|key| key.members[0] < member)..];
        let mut own = later.iter().copied().take_while(|key| key.members[0] == member);
        own.find(|key| key.image == image && is_other(self.bodies[key.members[1] as usize] as usize))
    }

    /// The deepest dent that an own member began the step with, among the tile's points.
    #[inline]
    pub fn dent_of(&self, member: u32) -> f64 {
        let later = &self.dents[self.dents.partition_point(|dent| dent.0 < member)..];
        later.iter().take_while(|dent| dent.0 == member).map(|dent| dent.1).fold(0.0, f64::max)
    }

    pub(crate) fn list_dents(&mut self) {
        self.dents.clear();
        self.dents.extend(
            self.points.iter().filter(|point| point.dent > 0.0).map(|point| (point.key.members[0], point.dent)),
        );
        self.dents.sort_by_key(|dent| dent.0);
    }

    /// A plain contact as a point.
    #[inline]
    pub fn as_point(&self, contact: &Contact, balls: &[Ball]) -> Point {
        let Contact { normal, gap, force, allowance, candidate, .. } = *contact;
        let (key, (own, other)) =
            (ManifoldKey { members: self.pair(contact), image: [0; 3] }, self.pair_bodies(candidate));
        let arms = [scale(normal, balls[own].radius), scale(normal, -balls[other].radius)];
        Point { key, normal, gap, force, allowance, arms, ..Point::zeroed() }
    }

    /// The plain contacts and then the points, in the order that the solver has them.
    #[inline]
    pub fn all_points(&self, balls: &[Ball]) -> impl Iterator<Item = Point> {
        let plain = self.contacts.iter().map(move |contact| self.as_point(contact, balls));
        plain.chain(self.points.iter().copied())
    }

    /// As [`all_points`](Self::all_points), with the forces of the step's impacts added.
    pub fn whole_points(&self, balls: &[Ball]) -> impl Iterator<Item = Point> {
        let (struck, blows) = &self.aside;
        let plain = self.contacts.iter().map(move |contact| {
            let blow = struck
                .binary_search_by_key(&contact.candidate, |blow| blow.candidate)
                .map_or([0.0; 3], |at| struck[at].force);
            self.as_point(&Contact { force: add(contact.force, blow), ..*contact }, balls)
        });
        plain.chain(self.points.iter().map(move |point| {
            let order = |point: &Point| point.key.order(self.bodies.len());
            let later = &blows[blows.partition_point(|blow| order(blow) < order(point))..];
            let own = later.iter().take_while(|blow| blow.key == point.key);
            own.filter(|blow| (blow.feature, blow.normal, blow.arms) == (point.feature, point.normal, point.arms)).fold(
                *point,
                |sum, blow| Point { force: add(sum.force, blow.force), torque: add(sum.torque, blow.torque), ..sum },
            )
        }))
    }

    /// The number of its plain contacts and points.
    #[inline]
    pub fn contact_count(&self) -> usize {
        self.contacts.len() + self.points.len()
    }

    /// The (own member, place) of the contacts and then points that the next step needs, by member.
    pub fn remembered(&self) -> Vec<(u32, u32)> {
        let plain = self
            .places
            .iter()
            .filter_map(|place| place.checked_sub(1))
            .map(|place| (&self.contacts[place as usize], place));
        let plain =
            plain.filter(|(contact, _)| contact.is_remembered()).map(|(contact, place)| (self.pair(contact)[0], place));
        let points = self.points.iter().zip(self.contacts.len() as u32..).filter(|(point, _)| point.is_remembered());
        let mut all: Vec<(u32, u32)> =
            plain.chain(points.map(|(point, place)| (point.key.members[0], place))).collect();
        all.sort_by_key(|&(member, _)| member);
        all
    }

    /// What the next step needs of the contact or the point at `place`.
    pub fn memory(&self, place: usize, ids: &[u64]) -> ContactMemory {
        if let Some(contact @ &Contact { force, allowance, .. }) = self.contacts.get(place) {
            return ContactMemory {
                force,
                allowance,
                ..ContactMemory::new(self.partner(self.pair(contact)[1], ids), 0)
            };
        }
        let Point { key, feature, arms, force, torque, allowance, dent, .. } = self.points[place - self.contacts.len()];
        ContactMemory {
            other: self.partner(key.members[1], ids),
            feature,
            image: key.image,
            arms,
            force,
            torque,
            allowance,
            dent,
        }
    }

    /// Sets copies of the last step's contacts [aside](Self::aside).
    pub fn set_aside(&mut self) {
        self.aside.0 = self.contacts.iter().copied().filter(Contact::is_remembered).collect();
        self.aside.1 = self.points.iter().copied().filter(Point::is_remembered).collect();
    }

    /// Replaces the contacts by those that were set aside.
    pub fn take_back(&mut self) {
        (self.contacts, self.points) = std::mem::take(&mut self.aside);
        self.places.clear();
        self.places.resize(self.pairs.len(), 0);
        for (contact, place) in self.contacts.iter().zip(1..) {
            self.places[contact.candidate as usize] = place;
        }
    }
}
