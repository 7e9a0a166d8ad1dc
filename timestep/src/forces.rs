//! The contacts that bore a load, as callers see them.

use contact_graph::{Partner, Point, Tile};
use maths::vector::add;

use crate::bodies::Bodies;

/// A contact that bore a load in the last step. Vectors are in the world frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactForce {
    /// The lower id, if both sides are bodies.
    pub body: u64,
    /// The other side.
    pub other: Partner,
    /// Which of the pair's contacts it is.
    pub feature: u32,
    /// The centre of `body` now, in the periodic cell.
    pub centre: [f64; 3],
    /// To the contact from that centre, and from the other body's centre or the wall's pivot.
    pub arms: [[f64; 3]; 2],
    /// The unit normal, from `body` to the other side.
    pub normal: [f64; 3],
    /// The gap at the start of the step, to within the solver's tolerance; negative for an overlap.
    pub gap: f64,
    /// The force on the other side.
    pub force: [f64; 3],
    /// The torque of rolling and twisting friction on the other side.
    pub torque: [f64; 3],
}

impl ContactForce {
    /// Where the contact is.
    pub fn position(&self) -> [f64; 3] {
        add(self.centre, self.arms[0])
    }
}

pub(crate) fn contact_forces(tiles: &[Tile], bodies: &Bodies) -> impl Iterator<Item = ContactForce> {
    let describe = move |tile: &Tile, point: Point| -> ContactForce {
        let [own, other] = point.key.members;
        let id = |member: u32| tile.bodies.get(member as usize).map(|&body| bodies.ids[body as usize]);
        let (first, second, point) = if id(other).is_some_and(|other| Some(other) < id(own)) {
            (other, own, point.reversed())
        } else {
            (own, other, point)
        };
        let body = tile.bodies[first as usize] as usize;
        let Point { feature, arms, normal, gap, force, torque, .. } = point;
        let (centre, other) = (bodies.domain.wrap(bodies.balls[body].centre).0, tile.partner(second, &bodies.ids));
        ContactForce { body: bodies.ids[body], other, feature, centre, arms, normal, gap, force, torque }
    };
    // A contact from a snapshot has no normal until a step has found it again.
    let bears = |point: &Point| point.is_loaded() && point.normal != [0.0; 3];
    tiles
        .iter()
        .flat_map(move |tile| tile.whole_points(&bodies.balls).filter(bears).map(move |point| describe(tile, point)))
}
