//! One tile's candidates and contacts.

use std::ops::Range;

use bytemuck::Zeroable;
use collide::Ball;

use crate::Partner;
use crate::contacts::Contact;
use crate::links::{Link, Point};
use maths::vector::{add, scale};

/// A tile's *members* are its own bodies, then the foreign ones that they are paired with, then the walls.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tile {
    /// The index of each member that is a body.
    pub(crate) bodies: Vec<u32>,
    pub(crate) own: usize,
    /// The candidates for a plain contact, as (own member, other member), in order.
    pub(crate) pairs: Vec<[u32; 2]>,
    /// Where each own body's candidates start, and where the last one's end.
    pub(super) starts: Vec<u32>,
    /// For each candidate, one more than its place in `contacts`, or 0.
    pub(crate) places: Vec<u32>,
    pub(crate) contacts: Vec<Contact>,
    /// The other candidates between two bodies, in order.
    pub(crate) links: Vec<Link>,
    /// For each wall, the own members that could reach it, each with a periodic copy of the wall, in order.
    pub(crate) near: Vec<Vec<(u32, [i32; 3])>>,
    /// The contacts of the links and with the walls, in their [order](Link::order).
    pub(crate) points: Vec<Point>,
    /// Memory for the next step's points.
    pub(crate) spare_points: Vec<Point>,
    /// Contacts and points that follow their bodies, but are not in the problem: the last step's while initial overlaps
    /// are pushed apart, and after that this step's with the forces of their impacts.
    pub(crate) aside: (Vec<Contact>, Vec<Point>),
}

/// What a member is.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Side {
    Body(usize),
    Wall(usize),
}

impl Tile {
    pub(super) fn foreign(&self) -> &[u32] {
        &self.bodies[self.own..]
    }

    #[inline]
    pub(crate) fn pair(&self, contact: &Contact) -> [u32; 2] {
        self.pairs[contact.candidate as usize]
    }

    /// The bodies of a plain candidate.
    #[inline]
    pub(crate) fn pair_bodies(&self, candidate: u32) -> (usize, usize) {
        let [own, other] = self.pairs[candidate as usize];
        (self.bodies[own as usize] as usize, self.bodies[other as usize] as usize)
    }

    #[inline]
    pub(crate) fn side(&self, member: u32) -> Side {
        match self.bodies.get(member as usize) {
            Some(&body) => Side::Body(body as usize),
            None => Side::Wall(member as usize - self.bodies.len()),
        }
    }

    /// The own body of two members, and the other side.
    #[inline]
    pub(crate) fn sides(&self, [own, other]: [u32; 2]) -> (usize, Side) {
        (self.bodies[own as usize] as usize, self.side(other))
    }

    /// A member's name outside this tile.
    pub(crate) fn partner(&self, member: u32, ids: &[u64]) -> Partner {
        match self.side(member) {
            Side::Body(body) => Partner::Body(ids[body]),
            Side::Wall(wall) => Partner::Wall(wall),
        }
    }

    /// The plain candidates of an own member.
    #[inline]
    pub(super) fn candidates(&self, member: u32) -> Range<usize> {
        self.starts[member as usize] as usize..self.starts[member as usize + 1] as usize
    }

    /// The link between an own member and this image of the body that `is_other` picks.
    #[inline]
    pub(super) fn find_link(&self, member: u32, image: [i32; 3], is_other: impl Fn(usize) -> bool) -> Option<Link> {
        let later: &[Link] = &self.links[self.links.partition_point(|link| link.members[0] < member)..];
        let mut own = later.iter().copied().take_while(|link| link.members[0] == member);
        own.find(|link| link.image == image && is_other(self.bodies[link.members[1] as usize] as usize))
    }

    /// A plain contact as a point.
    #[inline]
    pub(crate) fn as_point(&self, contact: &Contact, balls: &[Ball]) -> Point {
        let Contact { normal, gap, force, allowance, candidate, .. } = *contact;
        let (link, (own, other)) = (Link { members: self.pair(contact), image: [0; 3] }, self.pair_bodies(candidate));
        let arms: [[f64; 3]; 2] = [scale(normal, balls[own].radius), scale(normal, -balls[other].radius)];
        Point { link, normal, gap, force, allowance, arms, ..Point::zeroed() }
    }

    /// The plain contacts and then the points, in the order that the solver has them.
    #[inline]
    pub(crate) fn all_points(&self, balls: &[Ball]) -> impl Iterator<Item = Point> {
        let plain = self.contacts.iter().map(move |contact| self.as_point(contact, balls));
        plain.chain(self.points.iter().copied())
    }

    /// As [`all_points`](Self::all_points), with the forces of the step's impacts added.
    pub(crate) fn whole_points(&self, balls: &[Ball]) -> impl Iterator<Item = Point> {
        let (struck, blows) = &self.aside;
        let plain = self.contacts.iter().map(move |contact| {
            let blow = struck
                .binary_search_by_key(&contact.candidate, |blow| blow.candidate)
                .map_or([0.0; 3], |at| struck[at].force);
            self.as_point(&Contact { force: add(contact.force, blow), ..*contact }, balls)
        });
        plain.chain(self.points.iter().map(move |point| {
            let order = |point: &Point| point.link.order(self.bodies.len());
            let later = &blows[blows.partition_point(|blow| order(blow) < order(point))..];
            let own = later.iter().take_while(|blow| blow.link == point.link);
            own.filter(|blow| (blow.feature, blow.normal, blow.arms) == (point.feature, point.normal, point.arms)).fold(
                *point,
                |sum, blow| Point { force: add(sum.force, blow.force), torque: add(sum.torque, blow.torque), ..sum },
            )
        }))
    }

    pub(crate) fn contact_count(&self) -> usize {
        self.contacts.len() + self.points.len()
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
