//! All that a stepper knows of a body, so that another can go on from it bit for bit, on any ranks.

use contact_graph::{ContactGraph, Tile};
use rayon::prelude::*;

use crate::bodies::{Bodies, BodySnapshot, Envelope};

/// The snapshots of one rank's bodies, made as they are asked for.
#[derive(Debug)]
pub struct Snapshots<'a> {
    bodies: &'a Bodies,
    graph: &'a ContactGraph,
    /// For each tile, the (own member, place) of its remembered contacts and then points, in order.
    remembered: Vec<Vec<(u32, u32)>>,
}

impl<'a> Snapshots<'a> {
    pub(super) fn new(bodies: &'a Bodies, graph: &'a ContactGraph) -> Self {
        Self { bodies, graph, remembered: graph.tiles.par_iter().map(Tile::remembered).collect() }
    }

    /// The snapshot of the body at `index` in [`Stepper::bodies`](crate::Stepper::bodies).
    ///
    /// # Panics
    /// If there is no such body.
    pub fn get(&self, index: usize) -> BodySnapshot {
        let Self { bodies, graph, .. } = self;
        let envelope = bodies.envelopes[index];
        let mut snapshot = BodySnapshot::new(bodies.unwrapped(index));
        snapshot.envelope = (envelope.radius >= 0.0).then(|| Envelope::new(envelope.centre, envelope.radius));

        let size = graph.tiling().size;
        let (tile, member) = (index / size, (index % size) as u32);
        let (Some(held), Some(tile)) = (self.remembered.get(tile), graph.tiles.get(tile)) else { return snapshot };
        let first = held.partition_point(|&(own, _)| own < member);
        let held = held[first..].iter().take_while(|&&(own, _)| own == member);
        snapshot.contacts.extend(held.map(|&(_, place)| tile.memory(place as usize, &bodies.ids)));
        snapshot
    }

    /// All the snapshots, by index.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = BodySnapshot> {
        (0..self.bodies.len()).map(|index| self.get(index))
    }
}
