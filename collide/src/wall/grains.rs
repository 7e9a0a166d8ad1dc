//! Walls against grains of any shape.

use std::cell::RefCell;

use super::facets::Surroundings;
use super::{Kind, Obstacle};
use crate::pair::balls;
use crate::pair::convex::{Convex, Front};
use crate::pair::patch::{Patch, Spot, View};
use crate::pair::polytope::Polytope;
use crate::tree::Extent;
use crate::{ContactPoint, Pose, Shape, Touch};
use maths::Vec3;

thread_local! {
    // Room that queries reuse, so that they do not allocate. Nothing in it outlives a query.
    static TOUCHES: RefCell<Vec<Touch>> = const { RefCell::new(Vec::new()) };
    static CONTACTS: RefCell<Vec<ContactPoint>> = const { RefCell::new(Vec::new()) };
}

impl Obstacle {
    /// Appends the contacts of a grain whose gap is at most `margin`. Normals lead from the wall to the grain.
    ///
    /// A box, capsule or hull gets one patch of at most four points from each flat or convex stretch of wall, however
    /// that is cut into triangles. Each sphere of a clump gets its own [`touches`](Self::touches). Near a cylinder's
    /// rim, gaps are right to a thousandth of the grain's inner radius.
    pub fn contacts(&self, shape: &Shape, pose: &Pose, margin: f64, out: &mut Vec<ContactPoint>) {
        if balls::count(shape) == 0 {
            return self.convex_contacts(shape, pose, margin, usize::MAX, out);
        }
        let (first, count) = (out.len(), balls::count(shape));
        TOUCHES.with_borrow_mut(|touches| {
            let frame = pose.frame(Vec3::ZERO);
            balls::near(shape, &frame, frame.centre, f64::INFINITY, |ball, index| {
                touches.clear();
                self.touches(ball, [0.0; 3], margin, touches);
                for &Touch { normal, gap, feature } in touches.iter() {
                    let point = Vec3(ball.centre) - Vec3(normal) * (ball.radius + 0.5 * gap);
                    let mut feature = feature.wrapping_mul(count).wrapping_add(index);
                    // Only a huge clump on a huge mesh runs out of numbers.
                    let may_repeat = self.as_mesh().is_some_and(|mesh| mesh.facets.len() > (u32::MAX / count) as usize);
                    while may_repeat && out[first..].iter().any(|contact| contact.feature == feature) {
                        feature = feature.wrapping_add(1);
                    }
                    out.push(ContactPoint { point: point.0, normal, gap, feature });
                }
            });
        });
    }

    /// The gap between the wall and a grain, or `limit` if that is less. A small limit makes it quicker.
    pub fn gap(&self, shape: &Shape, pose: &Pose, limit: f64) -> f64 {
        if balls::count(shape) > 0 {
            let (frame, mut least) = (pose.frame(Vec3::ZERO), limit);
            balls::near(shape, &frame, frame.centre, f64::INFINITY, |ball, _| {
                let reach = (least + ball.radius).max(0.0);
                let distance = self.distance(ball.centre, reach);
                least = if distance < reach { least.min(distance - ball.radius) } else { least };
            });
            return least;
        }
        if let Kind::Planes(planes) = &self.0 {
            let frame = pose.frame(Vec3(pose.position));
            let grain = Polytope::new(shape, &frame);
            return planes.iter().fold(limit, |least, plane| {
                let (normal, height) = (Vec3(plane.normal()), plane.distance(pose.position));
                if height - shape.bounding_radius() >= least {
                    return least;
                }
                least.min(height + normal.dot(grain.corner(grain.foremost(-normal))) - grain.radius)
            });
        }
        // A convex grain holds its centre, so it is no farther than that.
        let margin = self.distance(pose.position, limit.max(0.0)).max(0.0);
        CONTACTS.with_borrow_mut(|contacts| {
            contacts.clear();
            self.convex_contacts(shape, pose, margin, 1, contacts);
            contacts.iter().map(|contact| contact.gap).fold(limit, f64::min)
        })
    }

    /// Of a wall's triangles, only the `most` urgent patches are wanted.
    fn convex_contacts(&self, shape: &Shape, pose: &Pose, margin: f64, most: usize, out: &mut Vec<ContactPoint>) {
        let origin = Vec3(pose.position);
        let reach = shape.bounding_radius() + margin.max(0.0);
        if self.as_mesh().is_none() && self.distance(origin.0, f64::INFINITY) > reach {
            return;
        }
        let frame = pose.frame(origin);
        let view = View { origin, compass: frame.compass(), margin };
        let mut grain: Convex = Convex::new();
        let grain = grain.set(shape, &frame);
        match &self.0 {
            Kind::Planes(planes) => {
                for (plane, index) in planes.iter().zip(0..).filter(|(plane, _)| plane.distance(origin.0) <= reach) {
                    let feature = |corner: u32| corner * planes.len() as u32 + index;
                    against_plane(grain, Vec3(plane.point()), Vec3(plane.normal()), &view, feature, out);
                }
            }
            Kind::Cylinder(cylinder) => {
                let reach = reach.min(1e9 * shape.bounding_radius());
                cylinder.contacts(grain, reach, view, most, out);
            }
            Kind::Mesh(mesh) => {
                let corners = grain.corners.iter().map(|&corner| origin + corner);
                let around = Extent::of(corners).grown(grain.radius + margin.max(0.0));
                let mut surroundings = Surroundings::new(grain, view);
                mesh.tree.search(
                    |extent| extent.meets(&around),
                    |index| surroundings.add(&mesh.facets[index as usize], index),
                );
                surroundings.contacts(most, out);
            }
        }
    }
}

/// Appends the patch on the plane through `point`. Its points are corners of the grain, and are named for them.
pub(super) fn against_plane(
    grain: &Convex,
    point: Vec3,
    normal: Vec3,
    view: &View,
    feature: impl Fn(u32) -> u32,
    out: &mut Vec<ContactPoint>,
) {
    let height = normal.dot(view.origin - point) - grain.radius;
    let mut patch = Patch::new(grain.size);
    for (&corner, index) in grain.corners.iter().zip(0..) {
        let gap = height + normal.dot(corner);
        if gap <= view.margin {
            patch.spots.push(Spot { corner: index, ..Spot::new(corner - normal * (grain.radius + 0.5 * gap), gap) });
        }
    }
    if patch.spots.len() > 4
        && let Front { face: Some(face), .. } = grain.front(-normal)
    {
        for spot in &mut patch.spots {
            spot.is_spare = !grain.topology.faces[face].contains(&(spot.corner as usize));
        }
    }
    for spot in patch.reduced(view.margin, view.compass) {
        view.push(spot, normal, feature(spot.corner), out);
    }
}
