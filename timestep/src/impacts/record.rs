//! Keeps the impulses of the impacts, as forces, for the loads on walls and for output.

use contact_graph::{ContactGraph, Point, Tile};
use contact_model::impact::Impulse;
use maths::vector::{Vector, add, scale};
use rayon::prelude::*;

use super::scan::WALLS;
use crate::motion::Motion;

/// A contact's place, and an impulse that it gave.
pub(super) type Blow = ([u64; 2], Impulse);

/// Adds the impulses of this rank's contacts, as forces, to those that are set aside.
pub(super) fn record(graph: &mut ContactGraph, motion: &mut Motion, step: f64, blows: &[Vec<Blow>]) {
    let first = graph.tiling().first;
    let (mut of_tiles, mut of_walls): (Vec<Vec<&Blow>>, Vec<&Blow>) = (vec![Vec::new(); graph.tiles.len()], Vec::new());
    for blow @ &([tile, _], _) in blows.iter().flatten() {
        if tile == WALLS {
            of_walls.push(blow);
        } else if let Some(own) = of_tiles.get_mut(tile.wrapping_sub(first) as usize) {
            own.push(blow);
        }
    }
    for (place, force, _) in loads(&mut of_walls, step) {
        motion.bearings[place].blow = add(motion.bearings[place].blow, force);
    }
    graph.tiles.par_iter_mut().zip(of_tiles).for_each(|(tile, mut blows)| {
        for (place, force, torque) in loads(&mut blows, step) {
            match tile.contacts.get(place) {
                Some(&contact) => tile.aside.0.push((contact.with_force(force), torque)),
                None => tile.aside.1.push(Point { force, torque, ..tile.points[place - tile.contacts.len()] }),
            }
        }
        merge_aside(tile);
    });
}

/// The place, the force and the torque of each contact that has any of one tile's `blows`.
fn loads(blows: &mut [&Blow], step: f64) -> impl Iterator<Item = (usize, Vector, Vector)> {
    blows.sort_by_cached_key(|([_, place], _)| *place);
    blows.chunk_by(|a, b| a.0 == b.0).map(move |same| {
        let sum = same.iter().fold(Impulse::default(), |sum, (_, impulse)| sum.plus(impulse, 1.0));
        (same[0].0[1] as usize, scale(sum.linear, 1.0 / step), scale(sum.angular, 1.0 / step))
    })
}

fn merge_aside(Tile { aside: (contacts, points), bodies, .. }: &mut Tile) {
    points.sort_by_key(|point| point.key.order(bodies.len()));
    contacts.sort_by_cached_key(|(contact, _)| contact.candidate);
    contacts.dedup_by(|(later, turn), (kept, torque)| {
        if later.candidate == kept.candidate {
            (kept.force, *torque) = (add(kept.force, later.force), add(*torque, *turn));
        }
        later.candidate == kept.candidate
    });
}
