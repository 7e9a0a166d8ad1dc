//! What a program changes about a wall between steps.

use std::mem::discriminant;

use granular_io::limits::LARGEST_NUMBER;
use serde::{Deserialize, Serialize};
use timestep::{Drive, Wall};

use super::NamedWall;
use crate::scene::{Schedule, unit};

/// A new value for one of a wall's keys. It takes effect at once and lasts, whatever the scene's times say.
// These names are part of a checkpoint.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WallChange {
    /// The velocity of its pivot. A vibration goes on top of it, and a free wall moves on from it.
    Velocity([f64; 3]),
    /// Its angular velocity.
    Spin([f64; 3]),
    /// The velocity with which its surface runs along it like a belt.
    SurfaceVelocity([f64; 3]),
    /// The force of a press, or that on a free wall. Like the scene's, it acts only while the wall is `moving`.
    Force([f64; 3]),
    /// Whether it exists for the bodies.
    Active(bool),
}

impl WallChange {
    pub(crate) fn apply(self, wall: &mut Wall) {
        match (self, &mut wall.drive) {
            (Self::Velocity(velocity), _) => wall.velocity = velocity,
            (Self::Spin(spin), _) => wall.spin = spin,
            (Self::SurfaceVelocity(velocity), _) => wall.surface_velocity = velocity,
            (Self::Force(force), Drive::Press(press)) => press.force = force,
            (Self::Force(force), Drive::Free(free)) => free.force = force,
            (Self::Force(_), _) => {}
            (Self::Active(active), _) => wall.active = active,
        }
    }
}

impl NamedWall {
    /// The rule that `change` would break.
    pub fn objection(&self, change: WallChange) -> Option<String> {
        use WallChange::{Force, Spin, SurfaceVelocity, Velocity};
        match (change, &self.wall.drive) {
            (Velocity(vector) | Spin(vector) | SurfaceVelocity(vector) | Force(vector), _)
                if !vector.iter().all(|part| part.abs() <= LARGEST_NUMBER) =>
            {
                Some(format!("each number must be finite, and at most {LARGEST_NUMBER:e} in size"))
            }
            (Force(_), Drive::Prescribed) => Some("only a `press` or a `free` wall takes a force".to_owned()),
            (Force(force), Drive::Press(_)) if unit(force).is_none() => Some("a press's force must not be zero".into()),
            _ => None,
        }
    }

    /// Makes the script keep to `change` from now on.
    pub fn adopt(&mut self, change: WallChange) {
        change.apply(&mut self.wall);
        if let WallChange::Active(active) = change {
            self.script.active = if active { Schedule::ALWAYS } else { 0.0..0.0 };
        }
        self.changes.retain(|earlier| discriminant(earlier) != discriminant(&change));
        self.changes.push(change);
    }
}
