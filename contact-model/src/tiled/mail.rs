//! The memory for a letter from each copy of a shared body.

use super::Kick;
use super::room::resize;
use super::wide::{Eight, Real};

/// The letters of the last pass, and those of this one.
#[derive(Clone, Debug, Default)]
pub(super) struct Mail<T> {
    letters: Vec<Eight<T>>,
    /// Whether the inbox is the second half.
    swapped: bool,
}

impl<T: Real> Mail<T> {
    pub(super) fn resize(&mut self, slots: usize) {
        resize(&mut self.letters, 2 * slots);
    }

    /// The inbox and the outbox.
    pub(super) fn boxes(&mut self) -> (&[Eight<T>], &mut [Eight<T>]) {
        let slots: usize = self.letters.len() / 2;
        let (first, second) = self.letters.split_at_mut(slots);
        if self.swapped { (second, first) } else { (first, second) }
    }

    /// Makes the outbox the inbox.
    pub(super) fn deliver(&mut self) {
        self.swapped = !self.swapped;
    }

    /// The memory of both, as one kick for each slot. The inbox must have been read.
    pub(super) fn as_kicks(&mut self) -> &mut [Kick] {
        let bytes: usize = self.letters.len() / 2 * size_of::<Kick>();
        bytemuck::cast_slice_mut(&mut bytemuck::cast_slice_mut::<_, u8>(&mut self.letters)[..bytes])
    }
}
