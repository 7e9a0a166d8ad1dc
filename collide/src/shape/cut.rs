//! The volume that a shape shares with a box along the axes.
//!
//! A polyhedron is cut exactly: its volume is the flux through its faces of a field that rises along z within the box
//! alone. A capsule is a prism between two half spheres, and a clump is its spheres, cut where they overlap. Such parts
//! of spheres are measured on chords.

use std::array::from_fn;
use std::f64::consts::{PI, TAU};
use std::sync::LazyLock;

use super::clump::{Chord, Cut, SLANT, chords, cuts_of};
use super::{BOX, Shape, Topology, box_corners};
use crate::Pose;
use crate::polygon::{Polygon, clip, fan};
use crate::pose::Frame;
use crate::tree::Extent;
use maths::Vec3;

/// The sides of the prism that stands for a capsule's straight part.
const SIDES: usize = 32;

/// They are slanted in the world's frame, so they cross every face of the box and their lengths change smoothly.
static CHORDS: LazyLock<Vec<Chord>> = LazyLock::new(|| chords(*SLANT, 256));

/// The corners of a polygon with the area of the unit circle.
static RING: LazyLock<[[f64; 2]; SIDES]> = LazyLock::new(|| {
    let angle = TAU / SIDES as f64;
    let radius = (angle / libm::sin(angle)).sqrt();
    from_fn(|side| [libm::cos, libm::sin].map(|part| radius * part(angle * side as f64)))
});

impl Shape {
    /// The volume of the shape at `pose` that lies in the box from `min` to `max`.
    ///
    /// It is exact for boxes and hulls, and for any shape that no face of the box cuts. Otherwise it is right to
    /// about a thousandth of the spheres that are cut.
    pub fn volume_within(&self, pose: &Pose, min: [f64; 3], max: [f64; 3]) -> f64 {
        let origin = Vec3(pose.position);
        let (frame, within) = (pose.frame(origin), Extent { min: Vec3(min) - origin, max: Vec3(max) - origin });
        if let Some(share) = uncut_share(Vec3::ZERO, self.bounding_radius(), &within) {
            return share * self.volume();
        }
        let volume = match self {
            Self::Sphere { radius } => self.volume() * ball_share(Vec3::ZERO, *radius, Vec::new, &within),
            Self::Cuboid { size } => polyhedron(&BOX, &box_corners(*size), 1.0, &frame, &within),
            Self::Hull { hull, scale } => polyhedron(&hull.0.topology, &hull.0.corners, *scale, &frame, &within),
            Self::Capsule { radius, length } => capsule(*radius, *length, &frame, &within),
            Self::Clump { clump, scale } => {
                let union = &clump.0;
                let of_ball = |(index, ball): (usize, &crate::Ball)| {
                    let turned = |(offset, limit): Cut| (frame.turn(offset), limit);
                    let cuts = || cuts_of(index, &union.balls, &union.tree).into_iter().flatten().map(turned).collect();
                    let centre = frame.turn(Vec3(ball.centre)) * *scale;
                    union.parts[index] * ball_share(centre, ball.radius * scale, cuts, &within)
                };
                union.balls.iter().enumerate().map(of_ball).sum::<f64>() * scale * scale * scale
            }
        };
        volume.max(0.0)
    }
}

/// 1 for a ball that is wholly `within` the box, and 0 for one that is wholly beyond a face.
fn uncut_share(centre: Vec3, radius: f64, within: &Extent) -> Option<f64> {
    let depth = (centre - within.min).min(within.max - centre).0.into_iter().fold(f64::INFINITY, f64::min);
    (depth.abs() >= radius).then_some(f64::from(depth > 0.0))
}

/// The share that lies `within` the box, of what the `cuts` leave of a ball.
fn ball_share(centre: Vec3, radius: f64, cuts: impl FnOnce() -> Vec<Cut>, within: &Extent) -> f64 {
    uncut_share(centre, radius, within).unwrap_or_else(|| {
        let [min, max] = [within.min, within.max].map(|corner| (corner - centre) * (1.0 / radius));
        let faces = (0..3).flat_map(|axis| [(Vec3::AXES[axis], max[axis]), (-Vec3::AXES[axis], -min[axis])]);
        let (faces, cuts) = (faces.filter(|&(_, limit)| limit < 1.0).collect::<Vec<_>>(), cuts());
        let (along, mut whole, mut inside) = (*SLANT, 0.0, 0.0);
        for chord in CHORDS.iter() {
            let Some([low, high]) = chord.within(&cuts, along) else { continue };
            whole += chord.weight * (high - low);
            if let Some([enters, leaves]) = chord.within(&faces, along) {
                inside += chord.weight * (high.min(leaves) - low.max(enters)).max(0.0);
            }
        }
        // A part that every chord misses is too small to matter.
        if whole > 0.0 { inside / whole } else { 0.5 }
    })
}

fn capsule(radius: f64, length: f64, frame: &Frame, within: &Extent) -> f64 {
    let corner = |side: usize, end: f64| {
        let [x, y] = RING[side % SIDES];
        frame.turn(Vec3([radius * x, radius * y, 0.5 * length * end]))
    };
    let side = |k: usize| [(k, -1.0), (k + 1, -1.0), (k + 1, 1.0), (k, 1.0)].map(|(k, end)| corner(k, end));
    let end = |end: f64| {
        let lid = (0..SIDES).map(|k| corner(if end > 0.0 { k } else { SIDES - k }, end));
        let outwards = frame.axes[2] * end;
        let share = ball_share(outwards * (0.5 * length), radius, || vec![(-outwards, 0.0)], within);
        flux(lid.collect(), within) + share * 2.0 / 3.0 * PI * radius * radius * radius
    };
    (0..SIDES).map(|k| flux(side(k).into_iter().collect(), within)).sum::<f64>() + end(-1.0) + end(1.0)
}

fn polyhedron(topology: &Topology, corners: &[Vec3], scale: f64, frame: &Frame, within: &Extent) -> f64 {
    let face = |face: &Vec<usize>| face.iter().map(|&corner| frame.turn(corners[corner] * scale)).collect();
    topology.faces.iter().map(|corners| flux(face(corners), within)).sum()
}

/// The flux through a `face` of the field (0, 0, z), with z held to the box's range, above and below the box only.
fn flux(mut face: Polygon, within: &Extent) -> f64 {
    for axis in 0..2 {
        clip(&mut face, |corner| within.min[axis] - corner[axis]);
        clip(&mut face, |corner| corner[axis] - within.max[axis]);
    }
    // Holding z to a range takes off what it rises above the top, and adds what it sinks below the bottom.
    let beyond = |level: f64, side: f64| {
        let mut part = face.clone();
        clip(&mut part, |corner| side * (level - corner[2]));
        height_above(level, &part)
    };
    height_above(0.0, &face) - beyond(within.max[2], 1.0) - beyond(within.min[2], -1.0)
}

/// The integral of z − `level` over the signed shadow of `face` along z.
fn height_above(level: f64, face: &[Vec3]) -> f64 {
    fan(face).map(|[a, b, c]| 0.5 * (b - a).cross(c - a)[2] * ((a[2] + b[2] + c[2]) / 3.0 - level)).sum()
}
