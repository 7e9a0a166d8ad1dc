//! Warns of bodies that a file or a position puts where they can hardly be meant to start.

use granular_io::Bounds;
use partition::Group;
use timestep::Bodies;

use crate::scene::{Region, Scene};
use crate::wording::counted;

/// They are wrapped into it, which is right for unwrapped positions and wrong for a cell of another size.
pub(super) fn warn_of_bodies_outside_the_cell(
    scene: &Scene,
    bodies: &Bodies,
    group: &Group,
    warnings: &mut Vec<String>,
) {
    if !scene.domain.is_periodic() {
        return;
    }
    let Region { min, max, .. } = Region::cell(&scene.domain);
    let cell = Bounds { min, max };
    let outside = bodies.iter().filter(|body| !cell.grown(body.shape.bounding_radius()).contains(body.position));
    if let count @ 1.. = group.sum(outside.count() as u64) {
        let subject = counted(count, "body starts", "bodies start");
        warnings.push(format!("{subject} outside the periodic cell, and will be wrapped into it"));
    }
}

/// The usual sign of a normal that points the wrong way, or of a file in other units.
pub(super) fn warn_of_bodies_behind_walls(scene: &Scene, bodies: &Bodies, group: &Group, warnings: &mut Vec<String>) {
    let mut behind: Vec<[u64; 2]> = vec![[0, u64::MAX]; scene.walls.len()];
    for body in bodies.iter() {
        for (wall, [count, first]) in scene.walls.iter().zip(&mut behind) {
            if !body.fixed
                && wall.at_start().is_some()
                && wall.sides().iter().any(|side| side.distance(body.position) < 0.0)
            {
                (*count, *first) = (*count + 1, body.id.min(*first));
            }
        }
    }
    group.all_reduce_each(&mut behind, |a, b| [a[0] + b[0], a[1].min(b[1])]);
    for (wall, [count, first]) in scene.walls.iter().zip(behind).filter(|(_, [count, _])| *count > 0) {
        warnings.push(format!(
            "{} in the solid behind the wall \"{}\", the first with id {first}; check its normal and the units",
            counted(count, "body starts", "bodies start"),
            wall.name
        ));
    }
}
