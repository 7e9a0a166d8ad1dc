//! Buffers kept for the next message. The allocator returns long ones to the system, and faulting their pages back in
//! costs more than the transfer.

use std::ops::RangeInclusive;

/// Shorter buffers are cheap to allocate, and longer ones are rare and would hoard memory.
const WORTH_KEEPING: RangeInclusive<usize> = 1 << 12..=1 << 21;
const MOST_KEPT: usize = 16;

#[derive(Default)]
pub(super) struct Spares(Vec<Vec<u8>>);

impl Spares {
    /// A buffer of `len` bytes, with whatever they last held.
    pub fn take(&mut self, len: usize) -> Vec<u8> {
        if !WORTH_KEEPING.contains(&len) {
            return vec![0; len];
        }
        let mut buffer = self.0.pop().unwrap_or_default();
        buffer.reserve_exact(len.saturating_sub(buffer.len()));
        buffer.resize(len, 0);
        buffer
    }

    pub fn put(&mut self, buffer: Vec<u8>) {
        if WORTH_KEEPING.contains(&buffer.capacity()) && self.0.len() < MOST_KEPT {
            self.0.push(buffer);
        }
    }
}
