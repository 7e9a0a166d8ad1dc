//! A body in its true shape, as spheres or triangles.

use collide::{Pose, Shape};
use maths::vector::{length, scale, sub};

use super::camera::Camera;
use super::canvas::Canvas;
use super::colour::Colour;
use super::shading::shade_body;
use super::{Vector, normal};

/// In samples. A smaller body is drawn as a sphere, since its triangles could slip between the samples.
const SMALLEST_SHAPE: f64 = 2.0;

/// What a picture needs of a body.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Grain {
    /// Distinct among the bodies of a picture.
    pub id: u64,
    /// In its own frame.
    pub shape: Shape,
    /// Where it is, and how it is turned.
    pub pose: Pose,
    /// That of its centre.
    pub speed: f64,
    /// An index into the scenery's materials.
    pub material: usize,
    /// The process that holds it.
    pub rank: usize,
}

impl Grain {
    /// A round one.
    pub fn sphere(id: u64, position: Vector, radius: f64, velocity: Vector, material: usize, rank: usize) -> Self {
        let pose = Pose::at(position);
        Self { id, shape: Shape::sphere(radius), pose, speed: length(velocity), material, rank }
    }

    /// The same grain with this shape, turned by `orientation`.
    pub fn shaped(self, shape: Shape, orientation: [f64; 4]) -> Self {
        Self { shape, pose: Pose { orientation, ..self.pose }, ..self }
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, camera: &Camera, colour: Colour) {
        let (centre, radius) = (camera.project(self.pose.position), self.shape.equivalent_radius() * camera.scale);
        if camera.cuts_away(centre, radius) {
            return;
        }
        let project = |point: Vector| camera.project(self.pose.place(point));
        match &self.shape {
            Shape::Sphere { .. } => canvas.sphere(centre, radius, colour),
            _ if radius < SMALLEST_SHAPE => canvas.sphere(centre, radius, colour),
            Shape::Clump { clump, scale: factor, .. } => {
                for ball in clump.balls() {
                    canvas.sphere(
                        project(scale(sub(ball.centre, clump.centre()), *factor)),
                        ball.radius * factor * camera.scale,
                        colour,
                    );
                }
            }
            shape => {
                for corners in shape.triangles().into_iter().map(|triangle| triangle.map(project)) {
                    if let Some(facing) = normal(corners).filter(|facing| facing[2] < 0.0) {
                        let lit = shade_body(colour, facing.map(|part| part as f32));
                        canvas.triangle(corners, |canvas, index, at| canvas.cover(index, at[2] as f32, lit));
                    }
                }
            }
        }
    }
}
