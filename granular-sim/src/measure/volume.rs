//! The exact volume that a ball shares with a box.
//!
//! The box is a signed sum of eight octants. By the divergence theorem, the part of the unit ball in an octant is a third
//! of its curved area, less a third of each flat face times that face's distance from the centre. The curved area
//! follows from the corners' angles and the arcs' curvature, by Gauss and Bonnet.

use std::array::from_fn;
use std::f64::consts::{FRAC_PI_2, PI};

use collide::Ball;
use libm::atan2;

use crate::scene::Region;

pub(super) fn shared_volume(Ball { centre, radius }: Ball, region: &Region) -> f64 {
    let face =
        |corner: [f64; 3]| -> [f64; 3] { from_fn(|axis| ((corner[axis] - centre[axis]) / radius).clamp(-1.0, 1.0)) };
    let faces = [face(region.min), face(region.max)];
    let signed_octant = |corner: u32| {
        let volume: f64 = beyond(from_fn(|axis| faces[(corner >> axis & 1) as usize][axis]));
        if corner.count_ones() & 1 == 0 { volume } else { -volume }
    };
    let is_inside = faces == [[-1.0; 3], [1.0; 3]];
    let unit = if is_inside { 4.0 / 3.0 * PI } else { (0..8).map(signed_octant).sum::<f64>().max(0.0) };
    unit * radius * radius * radius
}

/// The volume of the unit ball that lies above `corner` along every axis.
fn beyond(corner: [f64; 3]) -> f64 {
    if corner.iter().map(|&part| part.max(0.0) * part).sum::<f64>() >= 1.0 {
        return 0.0;
    }
    if let Some(axis) = corner.iter().position(|&part| part < 0.0) {
        let with = |value: f64| beyond(from_fn(|other| if other == axis { value } else { corner[other] }));
        return 2.0 * with(0.0) - with(-corner[axis]);
    }
    // Where the edge through two of the faces leaves the ball.
    let exit = |a: f64, b: f64| (1.0 - a * a - b * b).max(0.0).sqrt();
    let term = |axis: usize| {
        let [a, b, c]: [f64; 3] = from_fn(|next| corner[(axis + next) % 3]);
        let arc = FRAC_PI_2 - atan2(b, exit(a, b)) - atan2(c, exit(a, c));
        let face = 0.5 * ((1.0 - a * a) * arc - b * (exit(a, b) - c) - c * (exit(a, c) - b));
        atan2(exit(a, b), a * b) - a * arc - a * face
    };
    ((0..3).map(term).sum::<f64>() - PI) / 3.0
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::quick;

    proptest! {
        #![proptest_config(quick(100))]

        #[test]
        fn it_is_the_integral_of_the_chords(min in prop::array::uniform3(-2.4..1.0f64), size in prop::array::uniform3(0.1..4.0f64)) {
            let region = Region { min, max: from_fn(|axis| min[axis] + size[axis]), wraps: [false; 3] };
            let at = |axis: usize, cell: u32| min[axis] + size[axis] * (f64::from(cell) + 0.5) / 300.0;
            let chord = |cell: u32| {
                let half = (4.0 - at(0, cell / 300).powi(2) - at(1, cell % 300).powi(2)).max(0.0).sqrt();
                (half.min(region.max[2]) - (-half).max(min[2])).max(0.0)
            };
            let expected = (0..90_000).map(chord).sum::<f64>() * size[0] * size[1] / 9e4;
            let found = shared_volume(Ball { centre: [0.0; 3], radius: 2.0 }, &region);
            prop_assert!((found - expected).abs() < 2e-3, "{found} is not {expected}");
        }
    }
}
