//! Lists the bodies that could reach each wall.

use collide::{Ball, Domain};
use rayon::prelude::*;

use super::images::images;
use crate::Wall;
use crate::state::State;
use crate::vector::{Vector, add, squared, sub};
use crate::walls::Course;

/// Renews the lists of the walls that move or have changed, or with `all` of every wall.
pub(crate) fn find_near_walls(state: &mut State, all: bool) {
    let State { world, bodies, motion, neighbours, settings, .. } = state;
    neighbours.stale_walls.resize(world.walls.len(), true);
    let mut due: Vec<usize> = Vec::new();
    for ((index, stale), course) in neighbours.stale_walls.iter_mut().enumerate().zip(&motion.walls) {
        if std::mem::replace(stale, course.moves) | course.moves | all {
            due.push(index);
        }
    }
    if due.is_empty() {
        return;
    }
    let padding: f64 = settings.margin.unwrap_or(0.0);
    neighbours.tiles.par_iter_mut().with_max_len(1).for_each(|tile| {
        tile.near.resize_with(world.walls.len(), Vec::new);
        for &index in &due {
            let (wall, near): (&Wall, &mut Vec<u32>) = (&world.walls[index], &mut tile.near[index]);
            near.clear();
            for (&body, member) in tile.bodies[..if wall.active { tile.own } else { 0 }].iter().zip(0..) {
                let Ball { centre, radius } = bodies.envelopes[body as usize];
                let reach = Ball { centre, radius: radius + padding };
                if bodies.matter[body as usize].inverse_mass > 0.0
                    && reaches(wall, &motion.walls[index], &world.domain, reach)
                {
                    near.push(member);
                }
            }
        }
    });
}

#[inline]
fn reaches(wall: &Wall, course: &Course, domain: &Domain, envelope: Ball) -> bool {
    let from = |centre: Vector| -> bool {
        let (start, mut reach): (Vector, f64) = (course.start.to_local(centre), envelope.radius);
        if course.moves {
            reach += squared(sub(course.end.to_local(centre), start)).sqrt();
        }
        wall.obstacle.distance(start, reach) < reach
    };
    // A body that is about to cross a periodic face meets the wall from the other side of the cell.
    from(envelope.centre)
        || domain.is_periodic()
            && images(domain, envelope.centre, envelope.radius)
                .any(|image| from(add(envelope.centre, domain.shift(image))))
}
