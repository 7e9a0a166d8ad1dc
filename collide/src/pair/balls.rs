//! Spheres, alone or in clumps, against any shape.

use arrayvec::ArrayVec;

use super::convex::{highest, on_segment};
use super::separation::Separation;
use crate::polygon::sides;
use crate::pose::Frame;
use crate::{Ball, Hull, Shape, sphere_sphere};
use maths::Vec3;

/// Up to this many spheres, trying all is faster than a search.
pub(crate) const FEW: usize = 8;
pub(crate) type Few = ArrayVec<Ball, FEW>;

/// Whether a shape is a sphere, or a clump with [`FEW`].
#[inline]
pub(crate) fn has_few(shape: &Shape) -> bool {
    (1..=FEW as u32).contains(&count(shape))
}

/// Appends those of such a shape. They are too large to return cheaply.
#[inline(always)]
pub(crate) fn place(shape: &Shape, frame: &Frame, out: &mut Few) {
    match shape {
        Shape::Clump { clump, scale } => clump.0.balls.iter().for_each(|ball| {
            out.push(Ball { centre: frame.place(Vec3(ball.centre) * *scale).0, radius: ball.radius * scale });
        }),
        _ => out.push(Ball { centre: frame.centre.0, radius: shape.bounding_radius() }),
    }
}

/// The number of spheres that a shape is made of; 0 for a box, capsule or hull.
#[inline]
pub(crate) fn count(shape: &Shape) -> u32 {
    match shape {
        Shape::Sphere { .. } => 1,
        Shape::Clump { clump, .. } => clump.0.balls.len() as u32,
        _ => 0,
    }
}

/// Visits at least those spheres of a shape that come within `reach` of `point`, each with its index.
#[inline]
pub(crate) fn near(shape: &Shape, frame: &Frame, point: Vec3, reach: f64, mut visit: impl FnMut(Ball, u32)) {
    match shape {
        Shape::Sphere { radius } => visit(Ball { centre: frame.centre.0, radius: *radius }, 0),
        Shape::Clump { clump, scale } => {
            let around = Ball { centre: (frame.unplace(point) * (1.0 / scale)).0, radius: reach.max(0.0) / scale };
            clump.0.tree.along(Vec3(around.centre), Vec3::ZERO, around.radius, |index| {
                let ball = clump.0.balls[index as usize];
                if ball.meets(&around) {
                    visit(
                        Ball { centre: frame.place(Vec3(ball.centre) * *scale).0, radius: ball.radius * scale },
                        index,
                    );
                }
            });
        }
        _ => {}
    }
}

/// Visits the separation of `ball` from each part of a shape that may be within `margin`, with that part's index.
#[inline]
pub(super) fn against(shape: &Shape, frame: &Frame, ball: Ball, margin: f64, mut visit: impl FnMut(Separation, u32)) {
    let centre = || frame.unplace(Vec3(ball.centre));
    let local = match shape {
        Shape::Sphere { .. } | Shape::Clump { .. } => {
            return near(shape, frame, Vec3(ball.centre), ball.radius + margin, |part, index| {
                let touch = sphere_sphere(part, ball);
                visit(Separation { normal: Vec3(touch.normal), gap: touch.gap }, index);
            });
        }
        Shape::Cuboid { size } => from_box(Vec3(*size) * 0.5, centre()),
        Shape::Capsule { radius, length } => {
            let Vec3([x, y, z]) = centre();
            let offset = Vec3([x, y, z - z.max(-0.5 * length).min(0.5 * length)]);
            Separation { normal: offset.direction().unwrap_or(Vec3::AXES[0]), gap: offset.length() - radius }
        }
        Shape::Hull { hull, scale } => {
            let unscaled = from_hull(hull, centre() * (1.0 / scale), (ball.radius + margin) / scale);
            Separation { gap: unscaled.gap * scale, ..unscaled }
        }
    };
    visit(Separation { normal: frame.turn(local.normal), gap: local.gap - ball.radius }, 0);
}

fn from_box(half: Vec3, point: Vec3) -> Separation {
    let outside = point - point.max(-half).min(half);
    if let Some(normal) = outside.direction() {
        return Separation { normal, gap: outside.length() };
    }
    let (axis, gap): (usize, f64) = highest((0..3).map(|axis| point[axis].abs() - half[axis]));
    Separation { normal: Vec3::AXES[axis] * point[axis].signum(), gap }
}

/// Beyond `reach` the gap is only a lower bound.
fn from_hull(Hull(hull): &Hull, point: Vec3, reach: f64) -> Separation {
    let height = |face: usize| hull.normals[face].dot(point - hull.corners[hull.topology.faces[face][0]]);
    let (face, gap) = highest((0..hull.normals.len()).map(height));
    let normal = hull.normals[face];
    let is_inside = |[from, to]: [usize; 2]| {
        (hull.corners[to] - hull.corners[from]).cross(normal).dot(point - hull.corners[from]) <= 0.0
    };
    if gap <= 1e-9 * hull.inner_radius || gap > reach || sides(&hull.topology.faces[face]).all(is_inside) {
        return Separation { normal, gap };
    }
    let seen = hull.topology.edges.iter().filter(|edge| edge.faces.iter().any(|&face| height(face) > 0.0));
    let offsets = seen.map(|edge| point - on_segment(edge.ends.map(|end| hull.corners[end]), point));
    let offset = offsets.min_by(|a, b| a.squared().total_cmp(&b.squared())).unwrap_or(normal * gap);
    Separation { normal: offset.direction().unwrap_or(normal), gap: offset.length() }
}
