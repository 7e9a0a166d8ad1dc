//! One tile's candidates and contacts.

use std::ops::Range;
use std::sync::OnceLock;

use bytemuck::Zeroable;
use collide::paths::Clearance;
use collide::{Ball, Pose, Shape};
use maths::vector::{Vector, add, scale};

use crate::contact::{Contact, ManifoldKey, Point, Survey};
use crate::incidence::Incidence;
use crate::memory::{ContactMemory, Partner};

/// A tile's *members* are its own bodies, then the foreign ones that they are paired with, then the walls.
#[derive(Clone, Debug, Default)]
pub struct Tile {
    /// The index of each member that is a body.
    pub bodies: Vec<u32>,
    pub(crate) own: usize,
    /// The candidates for a plain contact, as (own member, other sphere): in order those within the cell, and in order
    /// those across a periodic face. The *spheres* are the members that are bodies, and then the `copies`.
    pub(crate) pairs: Vec<[u32; 2]>,
    /// Periodic images of members.
    pub(crate) copies: Vec<(u32, [i32; 3])>,
    /// Where each own body's candidates within the cell start, and where the last one's end.
    pub(crate) starts: Vec<u32>,
    /// The other candidates of each member, once they have been needed.
    pub(crate) incidence: OnceLock<Incidence>,
    /// For each candidate, one more than its place in `contacts`, or 0.
    pub(crate) places: Vec<u32>,
    /// The plain contacts that are in the problem.
    pub contacts: Vec<Contact>,
    /// Their torques of rolling and twisting friction, on the other side. Those beyond its end have none.
    pub torques: Vec<Vector>,
    /// Of those, as they were found for the step.
    pub survey: Survey,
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
    /// Contacts with their torques, and points, that follow their bodies but are not in the problem: the last step's
    /// while initial overlaps are pushed apart, and after that this step's with the forces of their impacts.
    pub aside: (Vec<(Contact, Vector)>, Vec<Point>),
    /// How far apart the manifolds' bodies began the step.
    pub(crate) clearances: Clearances,
}

/// What is known of each manifold between two bodies at the start of the step.
#[derive(Clone, Debug, Default)]
pub(crate) struct Clearances {
    pub(crate) all: Vec<Clearance>,
    /// The manifolds and members that they are of. The tile's lists may since have been made anew.
    pub(crate) keys: Vec<ManifoldKey>,
    pub(crate) members: Vec<(u64, Pose)>,
    pub(crate) shapes: Vec<Option<Shape>>,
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
    /// The indices of its own bodies.
    pub(crate) fn own_bodies(&self) -> Range<usize> {
        self.bodies.first().map_or(0..0, |&first| first as usize..first as usize + self.own)
    }

    pub(crate) fn foreign(&self) -> &[u32] {
        &self.bodies[self.own..]
    }

    /// The members of a plain candidate, and the periodic image of the second.
    #[inline(always)]
    pub(crate) fn key(&self, candidate: u32) -> ManifoldKey {
        let [own, other] = self.pairs[candidate as usize];
        let copy = (other as usize).checked_sub(self.bodies.len());
        let (other, image) = copy.map_or((other, [0; 3]), |copy| self.copies[copy]);
        ManifoldKey { members: [own, other], image }
    }

    /// The members of a plain contact.
    #[inline(always)]
    pub fn pair(&self, contact: &Contact) -> [u32; 2] {
        self.key(contact.candidate).members
    }

    /// The bodies of a plain candidate.
    #[inline(always)]
    pub fn pair_bodies(&self, candidate: u32) -> (usize, usize) {
        let [own, other] = self.key(candidate).members;
        (self.bodies[own as usize] as usize, self.bodies[other as usize] as usize)
    }

    /// The torque of the plain contact at `place`.
    #[inline(always)]
    pub fn torque(&self, place: usize) -> Vector {
        self.torques.get(place).copied().unwrap_or_default()
    }

    /// The plain contacts with their torques.
    #[inline]
    pub fn plain(&self) -> impl Iterator<Item = (Contact, Vector)> {
        self.contacts.iter().enumerate().map(|(place, &contact)| (contact, self.torque(place)))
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

    /// The plain candidates of an own member within the cell.
    #[inline]
    pub(crate) fn candidates(&self, member: u32) -> Range<usize> {
        self.starts[member as usize] as usize..self.starts[member as usize + 1] as usize
    }

    /// The plain candidate of an own member and this image, across a face, of the body that `is_other` picks.
    #[inline]
    pub(crate) fn find_crossing(
        &self,
        member: u32,
        image: [i32; 3],
        is_other: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let within = self.starts[self.own] as usize;
        let first = within + self.pairs[within..].partition_point(|pair| pair[0] < member);
        (first..self.pairs.len()).take_while(|&candidate| self.pairs[candidate][0] == member).find(|&candidate| {
            let key = self.key(candidate as u32);
            key.image == image && is_other(self.bodies[key.members[1] as usize] as usize)
        })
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

    /// A plain contact with this `torque`, as a point.
    #[inline]
    pub fn as_point(&self, contact: &Contact, torque: Vector, balls: &[Ball]) -> Point {
        let (own, other) = self.pair_bodies(contact.candidate);
        let arms = [scale(contact.normal, balls[own].radius), scale(contact.normal, -balls[other].radius)];
        Point { arms, ..self.without_arms(contact, torque) }
    }

    #[inline(always)]
    pub(crate) fn without_arms(&self, contact: &Contact, torque: Vector) -> Point {
        let Contact { normal, gap, force, allowance, candidate, .. } = *contact;
        Point { key: self.key(candidate), normal, gap, force, torque, allowance, ..Point::zeroed() }
    }

    /// The plain contacts and then the points, in the order that the solver has them.
    #[inline]
    pub fn all_points(&self, balls: &[Ball]) -> impl Iterator<Item = Point> {
        let plain = self.plain().map(move |(contact, torque)| self.as_point(&contact, torque, balls));
        plain.chain(self.points.iter().copied())
    }

    /// As [`all_points`](Self::all_points), with the forces of the step's impacts added.
    pub fn whole_points(&self, balls: &[Ball]) -> impl Iterator<Item = Point> {
        let (struck, blows) = &self.aside;
        let plain = self.plain().map(move |(contact, torque)| {
            let [push, turn] = struck
                .binary_search_by_key(&contact.candidate, |(blow, _)| blow.candidate)
                .map_or([[0.0; 3]; 2], |at| [struck[at].0.force, struck[at].1]);
            self.as_point(&contact.with_force(add(contact.force, push)), add(torque, turn), balls)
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
            let ManifoldKey { members: [_, other], image } = self.key(contact.candidate);
            let bare = ContactMemory::new(self.partner(other, ids), 0);
            return ContactMemory { image, force, torque: self.torque(place), allowance, ..bare };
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
        self.aside.0 = self.plain().filter(|(contact, _)| contact.is_remembered()).collect();
        self.aside.1 = self.points.iter().copied().filter(Point::is_remembered).collect();
    }

    /// Replaces the contacts by those that were set aside.
    pub fn take_back(&mut self) {
        let plain: Vec<(Contact, Vector)>;
        (plain, self.points) = std::mem::take(&mut self.aside);
        self.contacts = plain.iter().map(|&(contact, _)| contact).collect();
        let turning = plain.iter().rposition(|(_, torque)| *torque != [0.0; 3]).map_or(0, |last| last + 1);
        self.torques = plain[..turning].iter().map(|&(_, torque)| torque).collect();
        self.places.clear();
        self.places.resize(self.pairs.len(), 0);
        for (contact, place) in self.contacts.iter().zip(1..) {
            self.places[contact.candidate as usize] = place;
        }
    }
}
