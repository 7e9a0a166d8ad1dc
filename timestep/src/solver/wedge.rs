//! Tells a problem with no solution from one that is only slow to converge.
//!
//! At a solution, Σ γ × (the opening that gaps and walls ask for) is of the order of the bodies' kinetic energy. Where
//! there is no room, the impulses grow without bound and cancel on each body, so that sum outgrows the energy.

use contact_graph::{Point, Side, Tile};
use maths::vector::{add, dot, greater, squared};

use crate::error::StepError;
use crate::motion::Course;
use crate::motion::bearings::Bearing;
use crate::problem::Problem;
use crate::ranks::{least_ids, sum_tiles};

/// The work that the impulses claim over the energy in play, past which there is taken to be no solution.
const FUTILE: f64 = 100.0;

/// Fails if the impulses of an unconverged solve show that it has no solution.
pub(crate) fn check(problem: &Problem<'_>) -> Result<(), StepError> {
    let Problem { group, bodies, graph, motion, .. } = problem;
    let of_tile = |(index, tile): (usize, &Tile)| -> [f64; 2] {
        let claim = |point: Point| -> f64 {
            let sides = tile.sides(point.key.members);
            let asked = -(problem.slack(&point, sides) + dot(problem.wall_velocity(&point, sides.1), point.normal));
            dot(point.force, point.normal) * problem.step * asked
        };
        let energy = |body: usize| -> f64 {
            let (inverse_mass, total) = (bodies.matter[body].inverse_mass, &motion.body_impulses[body]);
            if inverse_mass > 0.0 {
                total.product(total, inverse_mass) + squared(motion.free[body].velocity) / inverse_mass
            } else {
                0.0
            }
        };
        [tile.all_points(&bodies.balls).map(claim).sum(), graph.tiling().range(index).map(energy).sum()]
    };
    let [claimed, in_bodies] = sum_tiles(group, graph.tiles.iter().enumerate().map(of_tile));
    let yielding = motion.walls.iter().filter(|course| course.inverse_mass > 0.0);
    let in_walls: f64 = yielding.map(|course| squared(course.free.velocity) / course.inverse_mass).sum();
    if claimed <= FUTILE * (in_bodies + in_walls) {
        Ok(())
    } else {
        let (wall, position) = culprit(problem);
        Err(StepError::Wedged { bodies: most_loaded(problem), wall, position })
    }
}

/// The wall that presses hardest and where, or else the place of the greatest force. Collective.
fn culprit(Problem { group, bodies, graph, world, .. }: &Problem<'_>) -> (Option<usize>, [f64; 3]) {
    let points = || graph.tiles.iter().flat_map(|tile| tile.all_points(&bodies.balls).map(move |point| (tile, point)));
    let heaviest = group.max(points().map(|(_, point)| squared(point.force)).fold(0.0, greater));
    // Each is its precedence, its force, its wall or −1, and its place.
    let entry = |(tile, point): (&Tile, Point)| -> [f64; 6] {
        let ((own, side), force) = (tile.sides(point.key.members), squared(point.force));
        let [x, y, z] = world.domain.wrap(add(bodies.balls[own].centre, point.arms[0])).0;
        match side {
            Side::Wall(wall) if force >= 0.01 * heaviest => {
                [1.0 + f64::from(world.walls[wall].is_driven()), force, wall as f64, x, y, z]
            }
            _ => [0.0, force, -1.0, x, y, z],
        }
    };
    let later = |a: [f64; 6], b: [f64; 6]| if b > a { b } else { a };
    let [_, _, wall, position @ ..] = group.all_reduce(points().map(entry).fold([-1.0; 6], later), later);
    ((wall >= 0.0).then_some(wall as usize), position)
}

/// The same for the contacts between walls. The sum is kept apart, so that the bodies' energy cannot hide it.
pub(crate) fn check_walls(Problem { motion, step, .. }: &Problem<'_>) -> Result<(), StepError> {
    let pressure = |bearing: &Bearing| dot(bearing.contact.force, bearing.contact.normal) * step;
    let asked = |bearing: &Bearing| -(bearing.slack + dot(bearing.drift(&motion.walls), bearing.contact.normal));
    let claimed: f64 = motion.bearings.iter().map(|bearing| pressure(bearing) * asked(bearing)).sum();
    let yielding = || motion.walls.iter().filter(|course| course.inverse_mass > 0.0);
    let energy =
        |course: &Course| (squared(course.free.velocity) + squared(course.twist.velocity)) / course.inverse_mass;
    // Only a contact that is still closing can be at fault.
    let closing = |bearing: &&Bearing| bearing.opening(&motion.walls) < -bearing.recovery;
    let worst = motion.bearings.iter().filter(closing).max_by(|a, b| pressure(a).total_cmp(&pressure(b)));
    match worst.filter(|_| claimed > FUTILE * yielding().map(energy).sum::<f64>()) {
        Some(Bearing { contact, .. }) => Err(StepError::WedgedWall {
            wall: contact.walls[usize::from(motion.walls[contact.walls[1]].inverse_mass > 0.0)],
        }),
        None => Ok(()),
    }
}

/// The least ids of the bodies whose contacts bear the most, or a force that is not finite.
pub(crate) fn most_loaded(Problem { group, bodies, graph, .. }: &Problem<'_>) -> Vec<u64> {
    let load =
        |point: &Point| -> f64 { if squared(point.force).is_nan() { f64::INFINITY } else { squared(point.force) } };
    let points = || graph.tiles.iter().flat_map(|tile| tile.all_points(&bodies.balls).map(move |point| (tile, point)));
    let heaviest = group.max(points().map(|(_, point)| load(&point)).fold(0.0, greater));
    let involved = points().filter(|(_, point)| load(point) >= 0.1 * heaviest).flat_map(|(tile, point)| {
        match tile.sides(point.key.members) {
            (own, Side::Body(other)) => [own, other],
            (own, Side::Wall(_)) => [own, own],
        }
    });
    least_ids(group, involved.map(|body| bodies.ids[body]))
}
