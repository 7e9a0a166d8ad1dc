//! A view without perspective. On the canvas x runs right, y down and depth away, all in samples.

use granular_io::Bounds;
use maths::vector::{advance, cross, dot, scale, sub};

use super::Vector;
use super::canvas::SAMPLES;
use super::look::{Cut, Look};

/// The share of the picture that its content fills.
const FILL: f64 = 0.94;

pub(super) struct Camera {
    /// Right, down and away, in the world.
    axes: [Vector; 3],
    /// The point of the world that lands on `middle`.
    target: Vector,
    middle: Vector,
    /// Samples in a unit of length.
    pub scale: f64,
    /// On the canvas, a point of the cutting plane and its normal towards what is left out.
    cut: Option<(Vector, Vector)>,
}

impl Camera {
    /// Fits `points` into the picture above a `footer` of so many pixels. Zooming closes in on `focus`.
    pub fn fit(
        look: &Look,
        gravity: Vector,
        points: &[Vector],
        bodies: Bounds,
        focus: Option<Vector>,
        footer: usize,
    ) -> Self {
        let (axes, focus) = (axes(look, gravity), focus.unwrap_or(bodies.centre()));
        let seen: Bounds = points.iter().map(|&at| axes.map(|axis| dot(axis, sub(at, focus)))).collect();
        let room = [look.size[0] as usize, look.size[1] as usize - footer].map(|side| (side * SAMPLES) as f64);
        let fitted = FILL * (room[0] / seen.size()[0]).min(room[1] / seen.size()[1]);
        let [right, down, _] = seen.centre().map(|offset| offset / (look.zoom * look.zoom).max(1.0));
        let mut camera = Self {
            axes,
            target: advance(advance(focus, axes[0], right), axes[1], down),
            middle: [room[0] / 2.0, room[1] / 2.0, 0.0],
            scale: fitted * look.zoom,
            cut: None,
        };
        camera.cut = look.cut.map(|Cut { axis, at }| {
            let mut point = bodies.centre();
            point[axis] = at.unwrap_or(point[axis]);
            let along = axes.map(|direction| direction[axis]);
            (camera.project(point), if along[2] > 1e-9 { along.map(|part| -part) } else { along })
        });
        camera
    }

    pub fn project(&self, point: Vector) -> Vector {
        advance(self.middle, self.turn(sub(point, self.target)), self.scale)
    }

    pub fn turn(&self, direction: Vector) -> Vector {
        self.axes.map(|axis| dot(axis, direction))
    }

    /// Whether the cutaway leaves out all of this ball on the canvas.
    pub fn cuts_away(&self, projected: Vector, radius: f64) -> bool {
        self.cut.is_some_and(|(point, normal)| dot(normal, sub(projected, point)) > radius + 1e-6)
    }
}

fn axes(look: &Look, gravity: Vector) -> [Vector; 3] {
    // The last of equals is z, which also serves without gravity.
    let vertical: usize = (0..3).max_by(|&a, &b| gravity[a].abs().total_cmp(&gravity[b].abs())).unwrap_or(2);
    let unit = |axis: usize, sign: f64| [0, 1, 2].map(|other| if other == axis { sign } else { 0.0 });
    let up = unit(vertical, if gravity[vertical] > 0.0 { -1.0 } else { 1.0 });
    let east = unit(usize::from(vertical == 0), 1.0);
    let north = cross(up, east);
    let [(sin_a, cos_a), (sin_e, cos_e)] =
        [look.view.azimuth, look.view.elevation].map(|degrees| libm::sincos(degrees.to_radians()));
    let right = advance(scale(east, cos_a), north, sin_a);
    let away = advance(scale(cross(up, right), cos_e), up, -sin_e);
    [right, cross(away, right), away]
}
