//! Walls as triangles and outlines.
//!
//! A plane seen from its open side is a backdrop, and one seen from behind is only an outline. Other walls are glass.

use collide::{Plane, Pose};
use granular_io::Bounds;
use granular_io::mesh::Triangle;
use maths::vector::dot;

use super::camera::Camera;
use super::canvas::Canvas;
use super::colour::Colour;
use super::look::WallStyle;
use super::shading::shade_wall;
use super::{Vector, normal};

const BACKDROP: Colour = [240, 242, 245];
const METAL: Colour = [178, 190, 204];
const OUTLINE: Colour = [84, 96, 112];
/// The cosine of the angle between two faces beyond which their edge is drawn.
const CREASE: f64 = 0.9;

#[derive(Clone)]
pub(super) struct Surface {
    /// Each with its normal.
    faces: Vec<(Triangle, Vector)>,
    edges: Vec<[Vector; 2]>,
    /// Whether it is solid behind its normals.
    one_sided: bool,
    /// Its farthest corner in each of many directions, by which the view is framed.
    pub extremes: Vec<Vector>,
}

impl Surface {
    /// With the `planes` that the triangles lie in, if the wall is made of planes.
    pub fn new(triangles: &[Triangle], planes: &[Plane]) -> Self {
        let face = |&triangle: &Triangle| {
            let own = normal(triangle)?;
            // Of two parallel planes, the one that the triangle lies in.
            let gap = |plane: &&Plane| plane.distance(triangle[0]).abs();
            let parallel = planes.iter().filter(|plane| dot(plane.normal(), own).abs() > 0.999);
            Some((triangle, parallel.min_by(|a, b| gap(a).total_cmp(&gap(b))).map_or(own, |plane| plane.normal())))
        };
        let faces: Vec<(Triangle, Vector)> = triangles.iter().filter_map(face).collect();
        let bounds: Bounds = triangles.as_flattened().iter().copied().collect();
        Self { edges: creases(&faces, bounds), faces, one_sided: !planes.is_empty(), extremes: extremes(triangles) }
    }

    /// Each face on the canvas, with its normal there.
    fn projected(&self, camera: &Camera, pose: Pose) -> impl Iterator<Item = (Triangle, Vector)> {
        let project = move |point: Vector| camera.project(pose.place(point));
        let turned = Pose { position: [0.0; 3], ..pose };
        self.faces.iter().map(move |&(corners, normal)| (corners.map(project), camera.turn(turned.place(normal))))
    }

    pub fn draw_opaque(&self, canvas: &mut Canvas, camera: &Camera, pose: Pose, style: WallStyle) {
        let is_opaque = |normal: Vector| if self.one_sided { normal[2] < 0.0 } else { style == WallStyle::Solid };
        for (corners, normal) in self.projected(camera, pose).filter(|&(_, normal)| is_opaque(normal)) {
            let colour = shade_wall(if self.one_sided { BACKDROP } else { METAL }, normal);
            canvas.triangle(corners, |canvas, index, at| {
                if !camera.cuts_away(at, 0.0) {
                    canvas.cover(index, at[2] as f32, colour);
                }
            });
        }
    }

    pub fn draw_glass(&self, canvas: &mut Canvas, camera: &Camera, pose: Pose, style: WallStyle) {
        let paint = |colour: Colour, opacity: f64, lift: f64| {
            move |canvas: &mut Canvas, index: usize, at: Vector| {
                if !camera.cuts_away(at, 0.0) {
                    canvas.tint(index, (at[2] - lift) as f32, colour, opacity as f32);
                }
            }
        };
        if !self.one_sided && style == WallStyle::Glass {
            for (corners, normal) in self.projected(camera, pose) {
                // Glass is denser where it is seen at a glance, which draws the outline of a curved wall.
                let slant = 1.0 - normal[2].abs();
                canvas.triangle(corners, paint(shade_wall(METAL, normal), 0.13 + 0.3 * slant * slant, 0.0));
            }
        }
        let width = (canvas.size[1] as f64 / 700.0).max(1.5);
        for ends in &self.edges {
            canvas.line(ends.map(|end| camera.project(pose.place(end))), width, paint(OUTLINE, 0.6, 2.0 * width));
        }
    }
}

fn extremes(triangles: &[Triangle]) -> Vec<Vector> {
    let directions = (0..125).map(|index| [index % 5, index / 5 % 5, index / 25].map(|part| f64::from(part - 2)));
    let farthest = |direction: Vector| {
        triangles.as_flattened().iter().copied().max_by(|&a, &b| dot(a, direction).total_cmp(&dot(b, direction)))
    };
    directions.filter(|direction| direction.iter().any(|part| part.abs() == 2.0)).filter_map(farthest).collect()
}

/// The edges at which the surface ends, branches or bends sharply.
fn creases(faces: &[(Triangle, Vector)], bounds: Bounds) -> Vec<[Vector; 2]> {
    let grid = 1e6 / bounds.longest_side();
    let key = |at: Vector| [0, 1, 2].map(|axis| ((at[axis] - bounds.min[axis]) * grid).round() as u32);
    let mut sides: Vec<([[u32; 3]; 2], usize)> = Vec::with_capacity(3 * faces.len());
    for (face, (corners, _)) in faces.iter().enumerate() {
        let keys = corners.map(key);
        let ends = |side: usize| [keys[side].min(keys[(side + 1) % 3]), keys[side].max(keys[(side + 1) % 3])];
        sides.extend((0..3).map(|side| (ends(side), 3 * face + side)));
    }
    sides.sort_unstable();
    let is_sharp = |shared: &&[([[u32; 3]; 2], usize)]| {
        shared.len() == 1
            || shared.iter().any(|(_, side)| dot(faces[side / 3].1, faces[shared[0].1 / 3].1).abs() < CREASE)
    };
    let ends = |side: usize| [side % 3, (side + 1) % 3].map(|corner| faces[side / 3].0[corner]);
    sides.chunk_by(|a, b| a.0 == b.0).filter(is_sharp).map(|shared| ends(shared[0].1)).collect()
}
