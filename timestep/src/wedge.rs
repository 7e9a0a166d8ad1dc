//! Tells a problem with no solution from one that is only slow to converge.
//!
//! At a solution, Σ γ × (the opening that gaps and walls ask for) is of the order of the bodies' kinetic energy. Where
//! there is no room, the impulses grow without bound and cancel on each body, so that sum outgrows the energy.

use crate::StepError;
use crate::contacts::Problem;
use crate::links::Point;
use crate::neighbours::{Side, Tile};
use crate::ranks::{least_ids, sum_tiles};
use crate::resolve::Task;
use crate::state::State;
use maths::vector::{dot, greater, squared};

/// The work that the impulses claim over the energy in play, past which there is taken to be no solution.
const FUTILE: f64 = 100.0;

/// Fails if the impulses of an unconverged solve show that it has no solution.
pub(crate) fn check(state: &State, task: &Task) -> Result<(), StepError> {
    let State { group, bodies, neighbours, motion, .. } = state;
    let problem = Problem::of(state, task.goal, task.step);
    let of_tile = |(index, tile): (usize, &Tile)| -> [f64; 2] {
        let claim = |point: Point| -> f64 {
            let sides: (usize, Side) = tile.sides(point.link.members);
            let asked: f64 =
                -(problem.slack(&point, sides) + dot(problem.wall_velocity(&point, sides.1), point.normal));
            dot(point.force, point.normal) * task.step * asked
        };
        let energy = |body: usize| -> f64 {
            let (inverse_mass, kick) = (bodies.matter[body].inverse_mass, &motion.kicks[body]);
            if inverse_mass > 0.0 {
                kick.product(kick, inverse_mass) + squared(motion.free[body].velocity) / inverse_mass
            } else {
                0.0
            }
        };
        [tile.all_points(&bodies.balls).map(claim).sum(), neighbours.tiling().range(index).map(energy).sum()]
    };
    let [claimed, in_bodies]: [f64; 2] = sum_tiles(group, neighbours.tiles.iter().enumerate().map(of_tile));
    let yielding = motion.walls.iter().filter(|course| course.inverse_mass > 0.0);
    let in_walls: f64 = yielding.map(|course| squared(course.free.velocity) / course.inverse_mass).sum();
    if claimed <= FUTILE * (in_bodies + in_walls) {
        Ok(())
    } else {
        Err(StepError::Wedged { bodies: most_loaded(state) })
    }
}

/// The least ids of the bodies whose contacts bear the most, or a force that is not finite.
pub(crate) fn most_loaded(State { group, bodies, neighbours, .. }: &State) -> Vec<u64> {
    let load =
        |point: &Point| -> f64 { if squared(point.force).is_nan() { f64::INFINITY } else { squared(point.force) } };
    let points =
        || neighbours.tiles.iter().flat_map(|tile| tile.all_points(&bodies.balls).map(move |point| (tile, point)));
    let heaviest: f64 = group.max(points().map(|(_, point)| load(&point)).fold(0.0, greater));
    let involved = points().filter(|(_, point)| load(point) >= 0.1 * heaviest).flat_map(|(tile, point)| {
        match tile.sides(point.link.members) {
            (own, Side::Body(other)) => [own, other],
            (own, Side::Wall(_)) => [own, own],
        }
    });
    least_ids(group, involved.map(|body| bodies.ids[body]))
}
