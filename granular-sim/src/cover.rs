//! Balls that hold a body, for fills and pours, which keep clear of balls alone.

use collide::{Ball, Pose};
use timestep::{Body, Shape};

/// A body within this many of a newcomer's radii is left as the one ball around it.
const SMALL: f64 = 3.0;
/// The smallest ball of a cover, as a share of the one around the body.
const FINEST: f64 = 1.0 / 128.0;

type Cover = std::iter::Chain<std::vec::IntoIter<Ball>, std::option::IntoIter<Ball>>;

/// Balls that hold the part of `body` which is `wanted`, closely enough for newcomers of this `radius`.
///
/// They are those around the cubes of an octree, so the space beside a large slab or a long rod stays free.
pub(crate) fn cover(body: &Body, radius: f64, wanted: impl Fn(&Ball) -> bool) -> Cover {
    let whole = Ball { centre: body.position, radius: body.shape.bounding_radius() };
    let is_simple = matches!(body.shape, Shape::Sphere { .. }) || whole.radius <= SMALL * radius;
    let (pose, finest) =
        (Pose { position: body.position, orientation: body.orientation }, (0.5 * radius).max(FINEST * whole.radius));
    let (mut balls, mut cubes): (Vec<Ball>, Vec<([f64; 3], f64)>) = Default::default();
    cubes.extend((!is_simple).then_some((whole.centre, whole.radius)));
    while let Some((centre, half)) = cubes.pop() {
        let ball = Ball { centre, radius: half * 3.0_f64.sqrt() };
        let gap = if wanted(&ball) {
            collide::gap(&body.shape, &pose, &Shape::sphere(ball.radius), &Pose::at(centre))
        } else {
            f64::INFINITY
        };
        if gap > 0.0 {
            continue;
        }
        if ball.radius <= finest || gap <= -2.0 * ball.radius {
            balls.push(ball);
            continue;
        }
        let corner = |code: usize| std::array::from_fn(|axis| centre[axis] + half * ((code >> axis & 1) as f64 - 0.5));
        cubes.extend((0..8).map(|code| (corner(code), 0.5 * half)));
    }
    balls.into_iter().chain(is_simple.then_some(whole))
}
