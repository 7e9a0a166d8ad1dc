//! How fast things are going, and what follows for a step: its substeps, its tolerance and its give.

use bytemuck::{Pod, Zeroable};
use ccp_solvers::Stopping;
use contact_graph::Slop;
use maths::vector::{add, greater, largest_of, lesser, scale, squared, sub};
use rayon::prelude::*;

use crate::bodies::{Bodies, Census};
use crate::cell;
use crate::context::Context;
use crate::error::StepError;
use crate::give::Give;
use crate::motion::GRAIN;
use crate::settings::Settings;
use crate::strength::Strength;
use crate::task::{Goal, Task};
use crate::world::Drive;

/// The share of the overlap limit that a residual may use up in one step.
const OVERLAP_SHARE: f64 = 0.25;
/// Rigid contacts take this share of a residual's travel in one step for slop.
const SLOP: f64 = 0.5;
/// The share of the scene's speed that a residual may be.
const SPEED_SHARE: f64 = 0.015;
/// Among calm shapes it may be this share of the mean speed, down to this share of its usual value.
const CALM: (f64, f64) = (0.05, 0.03);
/// A sample is confined below this inertial number, and above the weight of this many columns through it.
const SLOW: f64 = 0.03;
const COLUMNS: f64 = 50.0;
/// The widest angle by which a wall turns in a substep, whose paths are straight.
const MOST_TURN: f64 = 0.1;
/// With fewer bodies than this, even all their pairs are cheap.
const FEW: u64 = 500;
/// The mean travel in a substep, in radii. Neighbour lists grow as its cube.
const MEAN_TRAVEL: f64 = 2.0;
/// The most radii that one body's travel counts for, so that a stray does not set everyone's pace.
const COUNTED_TRAVEL: f64 = 2000.0;
/// Travel is counted in this many parts of a radius: sums of integers do not depend on their order.
const TRAVEL_PARTS: f64 = 64.0;
/// The same for slow travel.
const STIR_PARTS: f64 = 65_536.0;
/// A shape's turn counts this many times, since its points go on arcs.
const RIM: f64 = 4.0;

/// The state at the start of a step.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Pace {
    /// The largest squared speed of a centre, that of a rim, and the largest squared acceleration.
    largest: [f64; 3],
    travel_parts: u64,
    stir_parts: u64,
    /// That which the travels are for.
    step: f64,
}

impl Pace {
    pub(crate) fn measure(context: &Context, bodies: &Bodies, step: f64) -> Self {
        let of_chunk = |chunk: usize| -> Self {
            let mut pace = Self::zeroed();
            for index in chunk * GRAIN..bodies.len().min((chunk + 1) * GRAIN) {
                let (twist, radius, inverse_mass) =
                    (&bodies.twists[index], bodies.balls[index].radius, bodies.matter[index].inverse_mass);
                let speed = squared(twist.velocity);
                let acceleration = squared(add(context.world.gravity, scale(bodies.load(index)[0], inverse_mass)));
                let own = [speed, squared(twist.spin) * radius * radius, acceleration];
                pace.largest = std::array::from_fn(|k| greater(own[k], pace.largest[k]));
                let stir = if bodies.matter[index].shaped == 0 { speed } else { greater(speed, RIM * RIM * own[1]) };
                pace.stir_parts += (lesser(stir.sqrt() * step / radius, COUNTED_TRAVEL) * STIR_PARTS) as i32 as u64;
                if speed * step * step > radius * radius {
                    pace.travel_parts += (lesser(speed.sqrt() * step / radius, COUNTED_TRAVEL) * TRAVEL_PARTS) as u64;
                }
            }
            pace
        };
        let own = (0..bodies.len().div_ceil(GRAIN)).into_par_iter().map(of_chunk).reduce(Self::zeroed, Self::merge);
        Self { step, ..context.group.all_reduce(own, Self::merge).merge(Self::of_world(context)) }
    }

    /// The speeds of the walls and the cell, and the accelerations that their forces could give the bodies.
    fn of_world(context @ Context { world, census, .. }: &Context) -> Self {
        let [speed, acceleration] = [cell::face_speed(&world.domain), cell::acceleration(context)];
        let mut largest = [speed * speed, 0.0, acceleration * acceleration];
        for wall in world.walls.iter().filter(|wall| wall.active) {
            let force = match &wall.drive {
                Drive::Prescribed => [0.0; 3],
                Drive::Press(press) => press.force,
                Drive::Free(free) => free.force,
            };
            let reach = wall.obstacle.bounds().map_or(0.0, |(min, max)| 0.25 * squared(sub(max, min)));
            largest = largest_of(
                largest,
                [
                    greater(squared(wall.velocity), squared(wall.surface_velocity)),
                    squared(wall.spin) * reach,
                    squared(scale(force, census.least_inverse_mass / census.count.max(1) as f64)),
                ],
            );
        }
        Self { largest, ..Self::zeroed() }
    }

    fn merge(self, other: Self) -> Self {
        Self {
            largest: largest_of(self.largest, other.largest),
            travel_parts: self.travel_parts + other.travel_parts,
            stir_parts: self.stir_parts + other.stir_parts,
            ..self
        }
    }

    /// One, unless many bodies travel several radii in the `step`, or a wall, a part or the cell turns far. Each needs an iteration.
    pub(crate) fn substeps(
        &self,
        context @ Context { census, settings, world, .. }: &Context,
        part_spin: f64,
        step: f64,
    ) -> Result<u64, StepError> {
        let turns = world.walls.iter().map(|wall| if wall.active { squared(wall.spin).sqrt() * step } else { 0.0 });
        let (wall, turn) = turns.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        if turn > MOST_TURN * Settings::default().max_iterations as f64 {
            return Err(StepError::Whirling { wall, angle: turn });
        }
        let turn = turn.max(step * part_spin.max(cell::fastest_rate(context)));
        let crowded = census.count >= FEW && settings.margin.is_none();
        let mean = if crowded { self.travel_parts as f64 / TRAVEL_PARTS / census.count as f64 } else { 0.0 };
        Ok(((mean / MEAN_TRAVEL).max(turn / MOST_TURN).ceil() as u64).clamp(1, settings.max_iterations))
    }

    /// What to ask of a substep of this length, among others that are `stretch` times as long.
    pub(crate) fn task(&self, context @ Context { census, settings, .. }: &Context, step: f64, stretch: f64) -> Task {
        let usual = stretch * step;
        let tolerance = settings.tolerance.unwrap_or_else(|| self.tolerance(context, usual));
        let as_published = settings.margin.is_some() || settings.stopping != Stopping::Velocity;
        let give = (!as_published && settings.tolerance.is_none() && !settings.method.is_second_order()).then(|| {
            Give::new(
                settings.max_overlap * census.smallest_radius,
                tolerance * usual,
                2.0 * cohesion(context),
                census.has_shapes,
                self.confined(context),
            )
            .cut_to(1.0 / stretch)
        });
        let slop = match give {
            Some(give) => give.slop(),
            None if as_published => Slop::default(),
            None => Slop(SLOP * tolerance.min(overlap_tolerance(census, settings, usual)) * usual),
        };
        Task {
            goal: Goal::Motion,
            step,
            speed: self.speed(),
            rebound_threshold: self.rebound_threshold(context, usual, tolerance),
            slop,
            give,
            strength: Strength::of(context, self.acceleration().max(cohesion(context)), self.largest[0].sqrt(), step),
            solver: settings.solver(if give.is_some() && census.has_shapes {
                self.calmed(census, tolerance)
            } else {
                tolerance
            }),
        }
    }

    /// Small enough for the overlap limit, and small beside the speeds that matter.
    ///
    /// Those are the speed of falling by a radius or, with little gravity, a tenth of the fastest body's.
    fn tolerance(&self, context @ Context { census, settings, .. }: &Context, step: f64) -> f64 {
        let for_overlap = overlap_tolerance(census, settings, step);
        let falling = (self.acceleration().max(cohesion(context)) * census.smallest_radius).sqrt();
        (SPEED_SHARE * falling.max(0.1 * self.speed())).clamp(1e-6 * for_overlap, for_overlap)
    }

    fn mean_speed(&self, census: &Census) -> f64 {
        self.mean_stir(census) * census.smallest_radius / self.step
    }

    /// The acceleration from a contact force that is far beyond what both the weight and the speeds account for.
    fn confined(&self, Context { census, world, .. }: &Context) -> f64 {
        let (column, speed) =
            (squared(world.gravity).sqrt() * libm::cbrt(census.count as f64), self.mean_speed(census) / SLOW);
        COLUMNS * column + speed * speed / census.smallest_radius
    }

    /// In a stack of shapes errors add up as a lean, so where all is calm the tolerance falls with the mean speed.
    fn calmed(&self, census: &Census, tolerance: f64) -> f64 {
        (CALM.0 * self.mean_speed(census)).clamp(CALM.1 * tolerance, tolerance)
    }

    /// The speed of approach below which nothing rebounds.
    ///
    /// It is above what a resting contact gains in a step or owes to the tolerance, and a slower impact could not lift a
    /// body by the default overlap limit.
    fn rebound_threshold(&self, context @ Context { census, .. }: &Context, step: f64, tolerance: f64) -> f64 {
        let acceleration = self.acceleration().max(cohesion(context));
        (0.02 * acceleration * census.smallest_radius).sqrt().max(2.0 * acceleration * step).max(4.0 * tolerance)
    }

    /// The largest that gravity, the bodies' loads or the walls' forces give.
    pub(crate) fn acceleration(&self) -> f64 {
        self.largest[2].sqrt()
    }

    /// The mean over the bodies of their travel in the step, or for shapes that of their [`RIM`] if it is more, in radii.
    pub(crate) fn mean_stir(&self, census: &Census) -> f64 {
        self.stir_parts as f64 / STIR_PARTS / census.count.max(1) as f64
    }

    /// The largest speed of a centre, a rim or a wall.
    pub(crate) fn speed(&self) -> f64 {
        self.largest[0].max(self.largest[1]).sqrt()
    }
}

/// The velocity error that uses up a safe share of the overlap limit.
pub(crate) fn overlap_tolerance(census: &Census, settings: &Settings, step: f64) -> f64 {
    OVERLAP_SHARE * settings.max_overlap * census.smallest_radius / step
}

/// The acceleration that the strongest cohesion gives the heaviest body.
fn cohesion(Context { world, census, .. }: &Context) -> f64 {
    world.materials.surfaces().map(|surface| surface.cohesion).fold(0.0, greater) * census.least_inverse_mass
}
