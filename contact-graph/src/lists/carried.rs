//! Contacts and points on their way from the old lists to the new.
//!
//! A plain contact that has a torque travels as a point. On arrival each takes the form that its pair has there.

use bytemuck::{Pod, Zeroable};

use super::parcels::Addressed;
use crate::contact::{Contact, Point};

/// A plain contact on its way. Its flags are those below, and its image is [folded](fold) in place of its candidate.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CarriedContact {
    /// The new global index of the earlier body.
    pub(super) owner: u64,
    /// The id of the later body.
    pub(super) other: u64,
    pub(super) contact: Contact,
}

/// A point on its way, with its flags in place of its first member.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CarriedPoint {
    pub(super) owner: u64,
    /// The id of the later body, or the wall.
    pub(super) other: u64,
    pub(super) point: Point,
}

impl Addressed for CarriedContact {
    fn owner(&self) -> u64 {
        self.owner
    }
}

impl Addressed for CarriedPoint {
    fn owner(&self) -> u64 {
        self.owner
    }
}

pub(super) const ASIDE: u32 = 1;
pub(super) const WITH_WALL: u32 = 2;
/// A point that was a plain contact, and so has no arms.
pub(super) const WAS_PLAIN: u32 = 4;

/// An image in one word, if it is near enough. The cell itself is 0.
#[inline(always)]
pub(super) fn fold([x, y, z]: [i32; 3]) -> Option<u32> {
    let word = u32::from_le_bytes([x as u8, y as u8, z as u8, 0]);
    (unfold(word) == [x, y, z]).then_some(word)
}

#[inline(always)]
pub(super) fn unfold(word: u32) -> [i32; 3] {
    let [x, y, z, _] = word.to_le_bytes();
    [x, y, z].map(|byte| i32::from(byte as i8))
}

/// The contacts for each of this rank's new tiles.
pub struct Parcels {
    pub(super) contacts: Vec<Vec<Vec<CarriedContact>>>,
    pub(super) points: Vec<Vec<Vec<CarriedPoint>>>,
    /// Whether a plain pair may have become a manifold.
    pub(super) relinks: bool,
}
