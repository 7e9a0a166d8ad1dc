//! `active`, `moving` and `vibration`: what changes about a wall as time passes.
//!
//! All of it is a function of the step's number, counted from 0, so a resumed run needs only the wall's state.

use std::array::from_fn;
use std::f64::consts::TAU;
use std::ops::Range;

use serde_json::json;
use timestep::{Drive, Wall};

use super::NamedWall;
use crate::error::Result;
use crate::scene::field::{Field, Table};
use crate::scene::keys::Kind::{Number, Positive};
use crate::scene::keys::{Keys, VECTOR, key};
use crate::scene::schedule::Schedule;
use crate::scene::unit;
use crate::wording::rough;

/// With fewer steps than this in a period, a vibration's peaks are off by over 5%.
const FEW_STEPS: f64 = 10.0;

pub(super) const VIBRATION: Keys = &[
    key("amplitude", VECTOR, "The direction and half the stroke.").required(),
    key("frequency", Positive, "Periods in a unit of time.").required(),
    key("phase", Number, "The angle at the start, in radians.").or(|| json!(0)),
];

#[derive(Clone, Debug)]
pub(super) struct Script {
    pub active: Range<u64>,
    moving: Range<u64>,
    pub vibration: Option<Vibration>,
}

#[derive(Clone, Debug)]
pub(super) struct Vibration {
    /// The amplitude over the length of a step.
    speed: [f64; 3],
    /// The angle gained in a step.
    advance: f64,
    phase: f64,
}

impl Script {
    pub fn read(table: &Table<'_>, wall: &Wall, schedule: &Schedule, warnings: &mut Vec<String>) -> Result<Self> {
        let vibration = table.optional("vibration", |field| Vibration::read(field, wall, schedule.step, warnings))?;
        if !["velocity", "spin", "surface_velocity", "vibration", "press", "free"]
            .iter()
            .any(|key| table.get(key).is_some())
        {
            table.forbid(&["moving"], "has no effect on a wall that is given no motion")?;
        }
        Ok(Self {
            active: schedule.read_span(table, "active")?,
            moving: schedule.read_span(table, "moving")?,
            vibration,
        })
    }
}

impl Vibration {
    fn read(field: &Field<'_>, wall: &Wall, step: f64, warnings: &mut Vec<String>) -> Result<Self> {
        let table = field.table()?;
        let (size, frequency) = (table.require("amplitude")?, table.require("frequency")?);
        let (amplitude, steps) = (size.numbers()?, 1.0 / (frequency.positive()? * step));
        if unit(amplitude)
            .is_some_and(|direction| free_part(&wall.drive, direction).iter().any(|part| part.abs() > 1e-9))
        {
            return Err(size.must_be("at right angles to the directions in which the bodies can move the wall"));
        }
        if steps <= 2.0 {
            return Err(frequency.must_be(format!("below {}, for more than two steps in a period", rough(0.5 / step))));
        }
        if steps < FEW_STEPS {
            let predicate = format!("leaves only {} steps in a period; shorten `time.step`", rough(steps));
            warnings.push(frequency.place.describe(predicate));
        }
        let phase = table.or_default("phase", Field::number)?;
        Ok(Self { speed: amplitude.map(|part| part / step), advance: TAU / steps, phase })
    }

    /// The velocity that takes the wall along the chord of its path, so that no error builds up.
    fn velocity(&self, step: u64) -> [f64; 3] {
        let [from, to] = [step, step + 1].map(|steps| libm::sin(self.advance * steps as f64 + self.phase));
        self.speed.map(|part| part * (to - from))
    }
}

/// The part of a `velocity` that the load decides.
fn free_part(drive: &Drive, velocity: [f64; 3]) -> [f64; 3] {
    match drive {
        Drive::Free(free) => from_fn(|axis| if free.slides[axis] { velocity[axis] } else { 0.0 }),
        Drive::Press(press) => {
            let direction = unit(press.force).unwrap_or_default();
            let along: f64 = (0..3).map(|axis| direction[axis] * velocity[axis]).sum();
            direction.map(|part| part * along)
        }
        _ => [0.0; 3],
    }
}

impl NamedWall {
    /// Whether [`direct`](Self::direct) would change anything between the step before and this one.
    pub fn changes_at(&self, step: u64) -> bool {
        let Script { active, moving, vibration } = &self.script;
        let switches = [active.start, active.end, moving.start, moving.end].contains(&step);
        step > 0 && (switches || (vibration.is_some() && moving.contains(&step)))
    }

    /// Makes `wall`, which is this one as the step before left it, ready for `step`.
    pub fn direct(&self, step: u64, wall: &mut Wall) {
        let Script { active, moving, vibration } = &self.script;
        wall.active = active.contains(&step);
        if !moving.contains(&step) {
            [wall.velocity, wall.spin, wall.surface_velocity] = [[0.0; 3]; 3];
            wall.drive = Drive::Prescribed;
            self.changes.iter().for_each(|change| change.apply(wall));
            return;
        }
        let given = &self.wall;
        (wall.drive, wall.surface_velocity) = (given.drive.clone(), given.surface_velocity);
        if step == moving.start {
            (wall.velocity, wall.spin) = (given.velocity, given.spin);
        }
        if let Some(vibration) = vibration {
            let shake = vibration.velocity(step - moving.start);
            let [free, unprescribed] = [wall.velocity, given.velocity].map(|v| free_part(&given.drive, v));
            wall.velocity = from_fn(|axis| given.velocity[axis] - unprescribed[axis] + shake[axis] + free[axis]);
        }
    }
}
