//! Finds the few shapes that a file's clumps are turned and scaled copies of.
//!
//! A clump's own spheres fix a frame for it, in which congruent clumps have the same numbers but for rounding.

use std::collections::BTreeMap;

use collide::{Ball, Pose};
use nalgebra::{UnitQuaternion, Vector3};
use timestep::Shape;

use crate::limits::MOST_CLUMP_SHAPES;

/// How far a copy's sphere may be from the template's, in the largest radius. Files often keep only six digits.
const ROUNDING: f64 = 1e-3;

struct Template {
    /// Its spheres lie about their mean centre as they did in the file.
    shape: Shape,
    size: f64,
    frame: UnitQuaternion<f64>,
    /// The spheres in that frame, for a size of 1.
    pattern: Vec<[f64; 4]>,
}

/// By their number of spheres and their spread, in steps of the rounding.
#[derive(Default)]
pub(crate) struct Templates {
    known: BTreeMap<(usize, u64), Vec<Template>>,
    count: usize,
}

impl Templates {
    /// The clump of `balls`, and where it lies. Copies must list their spheres in the same order.
    pub fn fit(&mut self, balls: &[Ball]) -> Result<(Shape, Pose), String> {
        let mean = balls.iter().map(|ball| Vector3::from(ball.centre)).sum::<Vector3<f64>>() / balls.len() as f64;
        let size = balls.iter().map(|ball| ball.radius).fold(0.0, f64::max);
        let offsets: Vec<Vector3<f64>> = balls.iter().map(|ball| (Vector3::from(ball.centre) - mean) / size).collect();
        let frame = frame(&offsets);
        let in_frame = |(offset, ball): (&Vector3<f64>, &Ball)| {
            frame.inverse_transform_vector(offset).push(ball.radius / size).into()
        };
        let pattern: Vec<[f64; 4]> = offsets.iter().zip(balls).map(in_frame).collect();
        let spread = pattern.as_flattened().iter().map(|part| part.abs()).sum::<f64>() / (4 * balls.len()) as f64;
        let (count, step) = (balls.len(), (spread / ROUNDING) as u64);

        let is_alike = |template: &&Template| {
            template.pattern.as_flattened().iter().zip(pattern.as_flattened()).all(|(a, b)| (a - b).abs() <= ROUNDING)
        };
        let near = self.known.range((count, step.saturating_sub(1))..=(count, step.saturating_add(1)));
        if let Some(template) = near.flat_map(|(_, templates)| templates).find(is_alike) {
            return Ok(placed(template.shape.scaled(size / template.size), frame * template.frame.inverse(), mean));
        }
        if self.count == MOST_CLUMP_SHAPES {
            return Err(format!("the file passes the limit of {MOST_CLUMP_SHAPES} clumps that differ in shape"));
        }
        let centred = |ball: &Ball| Ball { centre: (Vector3::from(ball.centre) - mean).into(), ..*ball };
        let shape = Shape::clump(balls.iter().map(centred)).map_err(|cause| cause.to_string())?;
        self.known.entry((count, step)).or_default().push(Template { shape: shape.clone(), size, frame, pattern });
        self.count += 1;
        Ok(placed(shape, UnitQuaternion::identity(), mean))
    }
}

fn placed(shape: Shape, turn: UnitQuaternion<f64>, mean: Vector3<f64>) -> (Shape, Pose) {
    let Shape::Clump { clump, scale, .. } = &shape else { unreachable!("a template is a clump") };
    let position = (mean + turn * (Vector3::from(clump.centre()) * *scale)).into();
    (shape, Pose { position, orientation: [turn.w, turn.i, turn.j, turn.k] })
}

/// Its x axis points to the first sphere that is well off the centre, and y to the first that is well off that axis.
fn frame(offsets: &[Vector3<f64>]) -> UnitQuaternion<f64> {
    let pick = |across: Vector3<f64>| {
        let parts = || offsets.iter().map(|offset| offset - across * offset.dot(&across));
        let farthest = parts().map(|part| part.norm()).fold(0.0, f64::max);
        // Not a half, which regular clumps would meet exactly, and rounding would then decide.
        parts().find(|part| part.norm() > 0.57 * farthest && farthest > ROUNDING).map(|part| part.normalize())
    };
    let x = pick(Vector3::zeros()).unwrap_or_else(Vector3::x);
    let y = pick(x).unwrap_or_else(|| x.cross(&Vector3::ith(x.iamin(), 1.0)).normalize());
    UnitQuaternion::from_basis_unchecked(&[x, y, x.cross(&y)])
}
