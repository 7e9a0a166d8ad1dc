//! One light over the viewer's left shoulder, and the soft shadows that make a heap read as a solid.

use rayon::prelude::*;

use super::Vector;
use super::canvas::Canvas;
use super::colour::Colour;

/// Towards the light, and halfway from there to the viewer.
const LIGHT: [f32; 3] = [-0.38, -0.62, -0.686];
const HALFWAY: [f32; 3] = [-0.207, -0.338, -0.918];
/// Pairs of opposite samples that each sample is compared with.
const TAPS: usize = 6;
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
const DEEPEST_SHADOW: f32 = 0.75;

fn towards(direction: [f32; 3], normal: [f32; 3]) -> f32 {
    direction[0] * normal[0] + direction[1] * normal[1] + direction[2] * normal[2]
}

pub(super) fn shade_body(colour: Colour, normal: [f32; 3]) -> Colour {
    let brightness: f32 = 0.42 + 0.66 * towards(LIGHT, normal).max(0.0);
    let gleam: f32 = (0..5).fold(towards(HALFWAY, normal).max(0.0), |power, _| power * power);
    colour.map(|channel| (f32::from(channel) * brightness + 50.0 * gleam) as u8)
}

/// A wall is lit alike from both sides, and more evenly than a body.
pub(super) fn shade_wall(colour: Colour, normal: Vector) -> Colour {
    let facing = normal.map(|part| (if normal[2] > 0.0 { -part } else { part }) as f32);
    let brightness: f32 = 0.87 + 0.15 * towards(LIGHT, facing);
    colour.map(|channel| (f32::from(channel) * brightness) as u8)
}

/// Darkens each sample that lies deeper than those around it, out to a few times a body's `radius`.
pub(super) fn darken_hollows(canvas: &mut Canvas, radius: f64) {
    let [width, height] = canvas.size;
    let reach = (3.0 * radius).clamp(height as f64 / 70.0, height as f64 / 25.0);
    // The four samples of a pixel look in different directions, and their mean hides the pattern.
    let patterns: [[(isize, isize, f32); TAPS]; 4] = [0, 1, 2, 3].map(|sample| {
        std::array::from_fn(|tap| {
            let turn = (4 * tap + sample) as f64;
            let (distance, (sin, cos)) = (reach * (turn + 2.0) / (4 * TAPS) as f64, libm::sincos(turn * GOLDEN_ANGLE));
            ((distance * cos).round() as isize, (distance * sin).round() as isize, 1.0 / distance as f32)
        })
    });
    let depths: &[f32] = &canvas.depths;
    canvas.colours.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
        for (x, colour) in row.iter_mut().enumerate() {
            let own = depths[y * width + x];
            if own == f32::INFINITY {
                continue;
            }
            let at = |dx: isize, dy: isize| {
                let (x, y) = (x.wrapping_add_signed(dx), y.wrapping_add_signed(dy));
                if x < width && y < height { depths[y * width + x] } else { f32::INFINITY }
            };
            // Opposite samples cancel on a flat slope. What is far in front casts no shadow here.
            let shadow = |&(dx, dy, nearness): &(isize, isize, f32)| {
                let steepness = (own - 0.5 * (at(dx, dy) + at(-dx, -dy))) * nearness;
                steepness.min(1.5 - 0.1 * steepness).clamp(0.0, 1.0)
            };
            let shade = patterns[y % 2 * 2 + x % 2].iter().map(shadow).sum::<f32>() / TAPS as f32;
            // Pale walls would look sooty in a shadow as deep as suits the bodies.
            let paleness = f32::from(colour[0].min(colour[2])) / 255.0;
            let light: f32 = 1.0 - DEEPEST_SHADOW * shade * (1.0 - 0.9 * paleness * paleness);
            *colour = colour.map(|channel| (f32::from(channel) * light + 0.5) as u8);
        }
    });
}
