//! The memory for a message from each copy of a shared body.

use super::BodyImpulse;
use super::room::resize;
use super::wide::{Eight, Real};

/// The messages of the last pass, and those of this one.
#[derive(Clone, Debug, Default)]
pub(super) struct Messages<T> {
    items: Vec<Eight<T>>,
    /// Whether the inbox is the second half.
    swapped: bool,
}

impl<T: Real> Messages<T> {
    pub(super) fn resize(&mut self, slots: usize) {
        resize(&mut self.items, 2 * slots);
    }

    /// The inbox and the outbox.
    pub(super) fn boxes(&mut self) -> (&[Eight<T>], &mut [Eight<T>]) {
        let slots = self.items.len() / 2;
        let (first, second) = self.items.split_at_mut(slots);
        if self.swapped { (second, first) } else { (first, second) }
    }

    /// Makes the outbox the inbox.
    pub(super) fn deliver(&mut self) {
        self.swapped = !self.swapped;
    }

    /// The memory of both, as one total for each slot. The inbox must have been read.
    pub(super) fn as_body_impulses(&mut self) -> &mut [BodyImpulse] {
        let bytes = self.items.len() / 2 * size_of::<BodyImpulse>();
        bytemuck::cast_slice_mut(&mut bytemuck::cast_slice_mut::<_, u8>(&mut self.items)[..bytes])
    }
}
