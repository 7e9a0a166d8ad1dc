//! How fast things are going, and what follows for a step: its substeps, its tolerance and its slop.

use bytemuck::{Pod, Zeroable};
use ccp_solvers::Stopping;
use contact_graph::Slop;
use maths::vector::{add, greater, largest_of, lesser, scale, squared, sub};
use rayon::prelude::*;

use crate::bodies::{Bodies, Census};
use crate::context::Context;
use crate::motion::GRAIN;
use crate::settings::Settings;
use crate::task::{Goal, Task};
use crate::world::Drive;

/// The share of the overlap limit that a residual may use up in one step.
const OVERLAP_SHARE: f64 = 0.25;
/// The share of a residual's travel in one step that is taken for slop.
const SLOP: f64 = 0.5;
/// The widest slop, over the travel of a residual that uses up [`OVERLAP_SHARE`].
const MOST_SLOP: f64 = 2.0;
/// The share of the scene's speed that a residual may be.
const SPEED_SHARE: f64 = 0.015;
/// Where all is calm, the tolerance falls with the mean speed: to this share of it, and this share of its usual value.
const CALM_SPHERES: (f64, f64) = (0.25, 0.2);
/// In a stack of shapes errors add up as a lean, so they need more.
const CALM_SHAPES: (f64, f64) = (0.05, 1.0 / 32.0);
/// Among spheres it need not fall below this share of the speed that a step of free fall gives.
const WEIGHT_SHARE: f64 = 0.1;
/// One body counts towards the mean speed for at most this many of the overlap limit's tolerances,
const COUNTED_STIR: f64 = 160.0;
/// in this many parts of one.
const STIR_PARTS: f64 = 65_536.0;
/// With fewer bodies than this, even all their pairs are cheap.
const FEW: u64 = 500;
/// The mean travel in a substep, in radii. Neighbour lists grow as its cube.
const MEAN_TRAVEL: f64 = 2.0;
/// The most radii that one body's travel counts for, so that a stray does not set everyone's pace.
const COUNTED_TRAVEL: f64 = 2000.0;
/// Travel is counted in this many parts of a radius: sums of integers do not depend on their order.
const TRAVEL_PARTS: f64 = 64.0;
/// How a step is to be taken.
pub(crate) struct Plan {
    pub(crate) substeps: u64,
    /// That of each substep.
    pub(crate) task: Task,
}

impl Plan {
    /// Plans a step that has `spent` some of its iterations already.
    pub(crate) fn new(context: &Context, bodies: &Bodies, step: f64, spent: u64) -> Self {
        let (Context { census, settings, .. }, pace) = (context, Pace::measure(context, bodies, step));
        let substeps = pace.substeps(census, settings).min(settings.max_iterations - spent);
        let step = step / substeps as f64;
        let [usual, tolerance] =
            settings.tolerance.map_or_else(|| pace.tolerances(census, settings, step), |given| [given; 2]);
        let slop = slop(census, settings, step, [usual, tolerance]);
        let rebound_threshold = pace.rebound_threshold(census, step, tolerance);
        let solver = settings.solver(tolerance);
        Self { substeps, task: Task { goal: Goal::Motion, step, speed: pace.speed(), rebound_threshold, slop, solver } }
    }
}

/// The state at the start of a step.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Pace {
    /// The largest squared speed of a centre, that of a rim, and the largest squared acceleration.
    largest: [f64; 3],
    travel_parts: u64,
    /// The sum of the speeds.
    stir_parts: i64,
}

impl Pace {
    fn measure(context: &Context, bodies: &Bodies, step: f64) -> Self {
        let per_tolerance = 1.0 / overlap_tolerance(&context.census, &context.settings, step);
        let of_chunk = |chunk: usize| -> Self {
            let mut pace = Self::zeroed();
            for index in chunk * GRAIN..bodies.len().min((chunk + 1) * GRAIN) {
                let (twist, radius, inverse_mass) =
                    (&bodies.twists[index], bodies.balls[index].radius, bodies.matter[index].inverse_mass);
                let speed = squared(twist.velocity);
                let acceleration = squared(add(context.world.gravity, scale(bodies.load(index)[0], inverse_mass)));
                let own = [speed, squared(twist.spin) * radius * radius, acceleration];
                pace.largest = std::array::from_fn(|k| greater(own[k], pace.largest[k]));
                // A sphere may spin on the spot for ever.
                let stir = if bodies.matter[index].shaped == 0 { own[0] } else { greater(own[0], own[1]) };
                pace.stir_parts += (lesser(stir.sqrt() * per_tolerance, COUNTED_STIR) * STIR_PARTS) as i64;
                if speed * step * step > radius * radius {
                    pace.travel_parts += (lesser(speed.sqrt() * step / radius, COUNTED_TRAVEL) * TRAVEL_PARTS) as u64;
                }
            }
            pace
        };
        let own = (0..bodies.len().div_ceil(GRAIN)).into_par_iter().map(of_chunk).reduce(Self::zeroed, Self::merge);
        context.group.all_reduce(own, Self::merge).merge(Self::of_world(context))
    }

    /// The speeds of the walls, and the accelerations that their forces and cohesion could give the bodies.
    fn of_world(Context { world, census, .. }: &Context) -> Self {
        let cohesion = world.materials.surfaces().map(|surface| surface.cohesion).fold(0.0, greater);
        let mut largest = [0.0, 0.0, squared([cohesion * census.least_inverse_mass, 0.0, 0.0])];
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
        }
    }

    /// One, unless many bodies travel several radii. Each substep needs an iteration.
    fn substeps(&self, census: &Census, settings: &Settings) -> u64 {
        if census.count < FEW || settings.margin.is_some() {
            return 1;
        }
        let mean = self.travel_parts as f64 / TRAVEL_PARTS / census.count as f64;
        ((mean / MEAN_TRAVEL).ceil() as u64).clamp(1, settings.max_iterations)
    }

    /// The usual tolerance, and the one for now. The usual one is small enough for the overlap limit, and small beside the speeds that matter.
    ///
    /// Those are the speed of falling by a radius or, with little gravity, a tenth of the fastest body's.
    fn tolerances(&self, census: &Census, settings: &Settings, step: f64) -> [f64; 2] {
        let for_overlap = overlap_tolerance(census, settings, step);
        let falling = (self.largest[2].sqrt() * census.smallest_radius).sqrt();
        let speed = falling.max(0.1 * self.speed());
        let tolerance = (SPEED_SHARE * speed).clamp(1e-6 * for_overlap, for_overlap);

        // At rest the solver's error is the only motion, and it would show in the forces.
        let mean_speed = self.stir_parts as f64 / STIR_PARTS / census.count.max(1) as f64 * for_overlap;
        let (of_mean, of_usual) = if census.has_shapes { CALM_SHAPES } else { CALM_SPHERES };
        let enough = if census.has_shapes { 0.0 } else { WEIGHT_SHARE * self.largest[2].sqrt() * step };
        [tolerance, (of_mean * mean_speed).max(enough).clamp(of_usual * tolerance, tolerance)]
    }

    /// The speed of approach below which nothing rebounds.
    ///
    /// It is above what a resting contact gains in a step or owes to the tolerance, and a slower impact could not lift a
    /// body by the default overlap limit.
    fn rebound_threshold(&self, census: &Census, step: f64, tolerance: f64) -> f64 {
        let acceleration = self.largest[2].sqrt();
        (0.02 * acceleration * census.smallest_radius).sqrt().max(2.0 * acceleration * step).max(4.0 * tolerance)
    }

    /// The largest speed of a centre, a rim or a wall.
    fn speed(&self) -> f64 {
        self.largest[0].max(self.largest[1]).sqrt()
    }
}

/// The velocity error that uses up a safe share of the overlap limit.
pub(crate) fn overlap_tolerance(census: &Census, settings: &Settings, step: f64) -> f64 {
    OVERLAP_SHARE * settings.max_overlap * census.smallest_radius / step
}

/// The papers' margin and stopping rules have none.
///
/// Livelier steps leave many gaps at the edge of their slop, where closing them would make a bed ring for ever. So the
/// slop of a point widens as the tolerance falls.
fn slop(census: &Census, settings: &Settings, step: f64, [usual, tolerance]: [f64; 2]) -> Slop {
    let as_published = settings.margin.is_some() || settings.stopping != Stopping::Velocity;
    let most = overlap_tolerance(census, settings, step);
    let widening = if tolerance < usual { usual / tolerance } else { 1.0 };
    let (point, patch) = ((SLOP * usual.min(most) * widening).min(MOST_SLOP * most), SLOP * tolerance.min(most));
    if as_published { Slop::default() } else { Slop { point: point * step, patch: patch * step } }
}
