//! All that a stepper knows of a body, so that another can go on from it bit for bit, on any ranks.

use rayon::prelude::*;

use crate::Body;
use crate::contacts::Contact;
use crate::links::Point;
use crate::neighbours::Tile;
use crate::state::State;

/// The ball that a body may move in before its neighbours are searched for again. Envelopes also fix the tiles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Envelope {
    /// Its centre.
    pub centre: [f64; 3],
    /// Its radius.
    pub radius: f64,
}

impl Envelope {
    /// An envelope with these fields.
    pub fn new(centre: [f64; 3], radius: f64) -> Self {
        Self { centre, radius }
    }
}

/// The other side of a contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Partner {
    /// The body with this id.
    Body(u64),
    /// The wall at this place in the world's walls.
    Wall(usize),
}

/// What a contact passes on to the next step. Only one of its bodies holds it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactMemory {
    /// The other side.
    pub other: Partner,
    /// Which of the pair's contacts it is.
    pub feature: u32,
    /// The periodic image of the other body.
    pub image: [i32; 3],
    /// To the contact from each side's centre or pivot. Zero for a plain pair of spheres, which has only one contact.
    pub arms: [[f64; 3]; 2],
    /// The force on the other side, which is the next warm start.
    pub force: [f64; 3],
    /// The torque of rolling friction on the other side.
    pub torque: [f64; 3],
    /// The depth of overlap that the pair began with and still has. It gives the bodies no speed.
    pub allowance: f64,
}

impl ContactMemory {
    /// A contact with no force and no allowance.
    pub fn new(other: Partner, feature: u32) -> Self {
        Self { other, feature, image: [0; 3], arms: [[0.0; 3]; 2], force: [0.0; 3], torque: [0.0; 3], allowance: 0.0 }
    }
}

/// A body with what a stepper remembers of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodySnapshot {
    /// The body. In a periodic cell, its position may lie outside by as much as its envelope allows.
    pub body: Body,
    /// Its envelope. A body without one is new, and its overlaps count as initial ones.
    pub envelope: Option<Envelope>,
    /// The contacts that it holds.
    pub contacts: Vec<ContactMemory>,
}

impl BodySnapshot {
    /// A body with no past.
    pub fn new(body: Body) -> Self {
        Self { body, envelope: None, contacts: Vec::new() }
    }
}

/// The snapshots of one rank's bodies, made as they are asked for.
#[derive(Debug)]
pub struct Snapshots<'a> {
    state: &'a State,
    /// For each tile, the (own member, place) of its remembered contacts and then points, in order.
    remembered: Vec<Vec<(u32, u32)>>,
}

impl<'a> Snapshots<'a> {
    pub(crate) fn new(state: &'a State) -> Self {
        let index = |tile: &Tile| -> Vec<(u32, u32)> {
            let places = tile.places.iter().filter_map(|place| place.checked_sub(1));
            let remembered = places.filter(|&place| tile.contacts[place as usize].is_remembered());
            let mut index: Vec<(u32, u32)> =
                remembered.map(|place| (tile.pair(&tile.contacts[place as usize])[0], place)).collect();
            let points =
                tile.points.iter().zip(tile.contacts.len() as u32..).filter(|(point, _)| point.is_remembered());
            index.extend(points.map(|(point, place)| (point.link.members[0], place)));
            index.sort_by_key(|&(member, _)| member);
            index
        };
        Self { state, remembered: state.neighbours.tiles.par_iter().map(index).collect() }
    }

    /// The snapshot of the body at `index` in [`Stepper::bodies`](crate::Stepper::bodies).
    ///
    /// # Panics
    /// If there is no such body.
    pub fn get(&self, index: usize) -> BodySnapshot {
        let State { bodies, neighbours, .. } = self.state;
        let envelope: collide::Ball = bodies.envelopes[index];
        let mut snapshot = BodySnapshot::new(bodies.unwrapped(index));
        snapshot.envelope = (envelope.radius >= 0.0).then(|| Envelope::new(envelope.centre, envelope.radius));

        let size: usize = neighbours.tiling().size;
        let (tile, member): (usize, u32) = (index / size, (index % size) as u32);
        let (Some(held), Some(tile)) = (self.remembered.get(tile), neighbours.tiles.get(tile)) else { return snapshot };
        let first: usize = held.partition_point(|&(own, _)| own < member);
        for &(_, place) in held[first..].iter().take_while(|&&(own, _)| own == member) {
            snapshot.contacts.push(match tile.contacts.get(place as usize) {
                Some(contact @ &Contact { force, allowance, .. }) => ContactMemory {
                    force,
                    allowance,
                    ..ContactMemory::new(tile.partner(tile.pair(contact)[1], &bodies.ids), 0)
                },
                None => {
                    let Point { link, feature, arms, force, torque, allowance, .. } =
                        tile.points[place as usize - tile.contacts.len()];
                    ContactMemory {
                        other: tile.partner(link.members[1], &bodies.ids),
                        feature,
                        image: link.image,
                        arms,
                        force,
                        torque,
                        allowance,
                    }
                }
            });
        }
        snapshot
    }

    /// All the snapshots, by index.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = BodySnapshot> {
        (0..self.state.bodies.len()).map(|index| self.get(index))
    }
}
