//! A body with all that a stepper knows of it.

use contact_graph::ContactMemory;

use super::Body;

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
