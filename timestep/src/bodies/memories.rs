//! The contacts of snapshots, while they wait for a stepper to take them.

use rayon::prelude::*;

use crate::{ContactMemory, Partner};
use maths::vector::Vector;

/// Each with the index of its body. Nearly all are plain, and in full those would set a resumed run's peak memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Memories {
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
    pub(super) fn push(&mut self, body: u32, memory: ContactMemory) {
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
    pub(super) fn shifted(mut self, offset: u32) -> Self {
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
