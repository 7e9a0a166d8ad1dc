//! What a contact passes on to the next step, outside the graph.

use maths::vector::Vector;
use rayon::prelude::*;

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
    /// The part of that which came from yielding.
    pub dent: f64,
}

impl ContactMemory {
    /// A contact with no force and no allowance.
    pub fn new(other: Partner, feature: u32) -> Self {
        Self {
            other,
            feature,
            image: [0; 3],
            arms: [[0.0; 3]; 2],
            force: [0.0; 3],
            torque: [0.0; 3],
            allowance: 0.0,
            dent: 0.0,
        }
    }
}

/// Contacts that wait for a graph to take them, each with the index of its body. Nearly all are plain, and in full those would set a resumed run's peak memory.
#[derive(Clone, Debug, Default)]
pub struct Memories {
    plain: Vec<Plain>,
    others: Vec<(u32, ContactMemory)>,
}

/// A contact with a body that has no arms, image or torque, in a third of the bytes.
#[derive(Clone, Copy, Debug)]
struct Plain {
    body: u32,
    feature: u32,
    other: u64,
    force: Vector,
    allowance: f64,
}

impl Plain {
    fn unfolded(self) -> (u32, ContactMemory) {
        let Self { body, feature, other, force, allowance } = self;
        (body, ContactMemory { force, allowance, ..ContactMemory::new(Partner::Body(other), feature) })
    }
}

impl Memories {
    /// Adds one that the body at this index holds.
    pub fn push(&mut self, body: u32, memory: ContactMemory) {
        if let ContactMemory { other: Partner::Body(other), feature, force, allowance, .. } = memory
            && let plain = (Plain { body, feature, other, force, allowance })
            && plain.unfolded().1 == memory
        {
            self.plain.push(plain);
        } else {
            self.others.push((body, memory));
        }
    }

    /// The same, for bodies whose indices have risen by `offset`.
    #[must_use]
    pub fn shifted(mut self, offset: u32) -> Self {
        self.plain.iter_mut().for_each(|plain| plain.body += offset);
        self.others.iter_mut().for_each(|(body, _)| *body += offset);
        self
    }

    /// In the order of each body's `place`. A body's plain contacts come first, and otherwise keep their order.
    pub(crate) fn into_sorted(self, place: impl Fn(u32) -> u64 + Sync) -> impl Iterator<Item = (u32, ContactMemory)> {
        let Self { mut plain, mut others } = self;
        plain.par_sort_by_key(|plain| place(plain.body));
        others.par_sort_by_key(|&(body, _)| place(body));
        let (mut plain, mut others) = (plain.into_iter().peekable(), others.into_iter().peekable());
        std::iter::from_fn(move || {
            let is_next = |plain: &Plain| others.peek().is_none_or(|&(body, _)| place(plain.body) <= place(body));
            plain.next_if(is_next).map(Plain::unfolded).or_else(|| others.next())
        })
    }
}
