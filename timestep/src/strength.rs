//! The forces at which contacts with walls yield, where the materials give no strength.
//!
//! Only a wall that moves whatever its load can pinch a grain, and then there is no rigid answer. So contacts yield
//! only while one does, and the forces follow from the scene's own weights and speeds.

use contact_graph::Partner;
use maths::vector::{greater, squared};

use crate::context::Context;
use crate::world::{Drive, Wall};

/// The greatest strength over the greatest load that one contact is taken to bear without a pinch.
const SAFETY: f64 = 3.0;
/// That load is at most the weight of this many columns through the bed.
const MOST_COLUMNS: f64 = 200.0;
/// A pinched grain bears the weight of this many,
const COLUMNS: f64 = 20.0;
/// and could be given the wall's speed this many times over in a step.
const BLOWS: f64 = 4.0;

/// A grain that is dented by this many radii has lost its grip, and is squeezed out of a wedge.
pub(crate) const SLIPPERY: f64 = 0.1;

/// A contact that yielded in a step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Yield {
    /// The lower id, if both sides are bodies.
    pub body: u64,
    /// The other side.
    pub other: Partner,
    /// Where it is, in the periodic cell.
    pub position: [f64; 3],
    /// Its normal force.
    pub force: f64,
    /// The depth of its dent after the step, over the smaller radius.
    pub depth: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Strength {
    /// That of a grain which is seen to be pinched.
    pub(crate) pinched: f64,
    /// That of any other, which only a jam of many grains reaches.
    pub(crate) greatest: f64,
}

impl Strength {
    /// Given the largest `acceleration` of a free body, and the `fastest` one's speed. `None` if no wall can pinch.
    pub(crate) fn of(
        Context { world, census, .. }: &Context,
        acceleration: f64,
        fastest: f64,
        step: f64,
    ) -> Option<Self> {
        let active = || world.walls.iter().filter(|wall| wall.active);
        if !active().any(Wall::is_driven) || census.least_inverse_mass == 0.0 {
            return None;
        }
        let (count, heaviest, mean) = (census.count as f64, 1.0 / census.least_inverse_mass, census.mean_mass);
        let speed = active().map(Wall::greatest_speed).fold(0.0, greater);
        let of_wall = |wall: &Wall| match &wall.drive {
            Drive::Prescribed => 0.0,
            Drive::Press(press) => squared(press.force).sqrt(),
            Drive::Free(free) => {
                let torque = squared(free.torque).sqrt() / wall.reach().max(census.smallest_radius);
                let pull = squared(world.gravity).sqrt() + wall.greatest_speed() / step;
                squared(free.force).sqrt() + torque + free.mass * pull
            }
        };
        let weight = |columns: f64| acceleration * (heaviest + mean * count.min(columns * libm::cbrt(count)));
        // A wall that starts may have to start a whole chain of bodies.
        let blow = (heaviest * fastest.max(speed) + mean * count.min(32.0 + count.sqrt()) * speed) / step;
        let greatest = SAFETY * (weight(MOST_COLUMNS) + blow + active().map(of_wall).sum::<f64>());
        Some(Self { pinched: greatest.min(weight(COLUMNS) + BLOWS * heaviest * speed / step), greatest })
    }
}
