//! Contacts between two grains of any shape.

pub(crate) mod balls;
mod boxes;
mod clearance;
pub(crate) mod convex;
pub(crate) mod patch;
pub(crate) mod polytope;
pub(crate) mod separation;
mod simplex;
pub(crate) mod walk;

use boxes::{Brick, Meeting};
use convex::Convex;
use patch::{Patch, Spot, View};
use polytope::Polytope;
use separation::{Separation, separation};
use walk::{End, Trail};

use crate::pose::Frame;
use crate::{Ball, Pose, Shape, Touch, sphere_sphere};
use maths::Vec3;

/// Two points of a patch that lie within this share of the size of each other bear a load alike.
const NEAR: f64 = 0.2;

/// One point at which two bodies touch, or come near.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactPoint {
    /// The place midway between the two surfaces.
    pub point: [f64; 3],
    /// The unit normal, from the first body to the second.
    pub normal: [f64; 3],
    /// The distance between the surfaces along the normal; negative where they overlap.
    pub gap: f64,
    /// Tells apart the contacts of one pair, and stays with a contact from step to step if the pair keeps its order.
    pub feature: u32,
}

/// Appends the contacts between two grains whose gap is at most `margin`.
///
/// Two convex shapes give at most four points with one normal, which span the area where they meet; parallel capsules
/// give two. A clump gives one point for each of its spheres that is near, or for each near pair of spheres.
pub fn contacts(a: &Shape, pose_a: &Pose, b: &Shape, pose_b: &Pose, margin: f64, out: &mut Vec<ContactPoint>) {
    let pair = Pair::new(a, pose_a, b, pose_b);
    let view = View { origin: Vec3(pose_a.position), compass: pair.frames[0].compass(), margin };
    if pair.has_balls() {
        return pair.balls(margin, |spot, normal, feature| view.push(spot, normal, feature, out));
    }
    let mut patch = Patch::new(pair.size());
    if let Some(found) = pair.whole_patch(margin, &mut patch) {
        patch.emit(found.normal, 0, &view, out);
    }
}

/// The distance between two grains, or minus the least shift that would part them. For a clump that is the least over
/// its spheres.
pub fn gap(a: &Shape, pose_a: &Pose, b: &Shape, pose_b: &Pose) -> f64 {
    let pair = Pair::new(a, pose_a, b, pose_b);
    if !pair.has_balls() {
        return pair.gap_within(f64::INFINITY);
    }
    // Widening the search until it finds something spares two large clumps most of their pairs.
    let apart = pair.frames[1].centre.length() - a.bounding_radius() - b.bounding_radius();
    let step = a.bounding_radius().min(b.bounding_radius());
    let mut least = f64::INFINITY;
    for margin in [0.125 * step, step, f64::INFINITY].map(|more| apart.max(0.0) + more) {
        pair.balls(margin, |spot, _, _| least = least.min(spot.gap));
        if least <= margin {
            break;
        }
        least = f64::INFINITY;
    }
    least
}

/// Two shapes, seen from the centre of the first.
pub(crate) struct Pair<'a> {
    shapes: [&'a Shape; 2],
    pub frames: [Frame; 2],
}

impl<'a> Pair<'a> {
    #[inline]
    pub fn new(a: &'a Shape, pose_a: &Pose, b: &'a Shape, pose_b: &Pose) -> Self {
        Self { shapes: [a, b], frames: [pose_a.frame(Vec3(pose_a.position)), pose_b.frame(Vec3(pose_a.position))] }
    }

    #[inline]
    pub fn size(&self) -> f64 {
        self.shapes[0].inner_radius().min(self.shapes[1].inner_radius())
    }

    #[inline]
    fn has_balls(&self) -> bool {
        self.shapes.iter().any(|shape| balls::count(shape) > 0)
    }

    /// Its gap, or `limit` if that is less.
    pub fn gap_within(&self, limit: f64) -> f64 {
        if !self.has_balls() {
            let found = self.convex(limit, None, &mut Trail::default(), &mut Patch::new(self.size()));
            return found.map_or(limit, |found| found.gap.min(limit));
        }
        let mut least = limit;
        self.balls(limit, |spot, _, _| least = least.min(spot.gap));
        least
    }

    /// The spheres of both sides, if they are spheres or clumps of a few.
    #[inline]
    pub fn few_balls(&self) -> Option<[balls::Few; 2]> {
        self.shapes.into_iter().all(balls::has_few).then(|| {
            let mut both: [balls::Few; 2] = Default::default();
            (0..2).for_each(|side| balls::place(self.shapes[side], &self.frames[side], &mut both[side]));
            both
        })
    }

    /// Visits at least the contacts within `margin` of a pair that has spheres, each with its normal and feature.
    fn balls(&self, margin: f64, mut visit: impl FnMut(Spot, Vec3, u32)) {
        if let Some([first, second]) = &self.few_balls() {
            for (&ball, index) in second.iter().zip(0..) {
                let around = Ball { radius: (ball.radius + margin).max(0.0), ..ball };
                for (&other, part) in first.iter().zip(0..).filter(|(other, _)| other.meets(&around)) {
                    let Touch { normal, gap, .. } = sphere_sphere(other, ball);
                    let point = Vec3(ball.centre) - Vec3(normal) * (ball.radius + 0.5 * gap);
                    visit(Spot::new(point, gap), Vec3(normal), part * second.len() as u32 + index);
                }
            }
            return;
        }
        let (own, other, sign): (usize, usize, f64) =
            if balls::count(self.shapes[1]) > 0 { (1, 0, 1.0) } else { (0, 1, -1.0) };
        let (shape, frame) = (self.shapes[other], &self.frames[other]);
        let (reach, count) = (shape.bounding_radius() + margin, balls::count(self.shapes[own]));
        balls::near(self.shapes[own], &self.frames[own], frame.centre, reach, |ball, index| {
            balls::against(shape, frame, ball, margin, |found, part| {
                let point = Vec3(ball.centre) - found.normal * (ball.radius + 0.5 * found.gap);
                visit(Spot::new(point, found.gap), found.normal * sign, part * count + index);
            });
        });
    }

    #[inline(always)]
    fn polytopes(&self) -> [Polytope<'_>; 2] {
        [Polytope::new(self.shapes[0], &self.frames[0]), Polytope::new(self.shapes[1], &self.frames[1])]
    }

    #[inline]
    pub fn line_of_centres(&self) -> Vec3 {
        let offset = self.frames[1].centre;
        if offset.squared() >= f64::MIN_POSITIVE { offset * (1.0 / offset.length()) } else { Vec3::AXES[0] }
    }

    /// The width of the empty slab that is square to a unit `normal`, for a pair without spheres.
    #[inline]
    pub fn slab(&self, normal: Vec3) -> f64 {
        let [a, b] = &self.polytopes();
        normal.dot(b.corner(b.foremost(-normal)) - a.corner(a.foremost(normal))) - a.radius - b.radius
    }

    /// A [walk](Trail::walk) between a pair without spheres.
    #[inline]
    pub fn bound(&self, trail: &mut Trail, guess: Option<Vec3>, is_enough: impl Fn(Separation, f64) -> bool) -> End {
        trail.walk(&self.polytopes(), || guess.unwrap_or_else(|| self.line_of_centres()), is_enough)
    }

    /// The separation of a pair without spheres, if it is within `margin`.
    ///
    /// With a `slope`, the patch gets the spots whose gaps rise from the deepest by no more than that.
    #[inline]
    pub fn convex(&self, margin: f64, slope: Option<f64>, trail: &mut Trail, patch: &mut Patch) -> Option<Separation> {
        // Spots that overlap may bear a load, so those stay unless they are very near to the deepest.
        let steepest = |slope: f64, found: Separation| slope + (-found.gap).max(0.0) / (NEAR * self.size());
        match self.boxes(margin, patch) {
            Meeting::Apart => return None,
            Meeting::AtFace(found) => {
                patch.drop_steep(steepest(slope.unwrap_or(f64::INFINITY), found));
                return Some(found);
            }
            Meeting::Otherwise => {}
        }
        let bodies @ [a, b] = &self.polytopes();
        let end = trail.walk(bodies, || self.line_of_centres(), |found, _| found.gap > margin);
        let found = match end {
            _ if end.separation().gap > margin => return None,
            End::Exact(found) => found,
            End::AtLeast(_) => self.by_axes(margin)?,
        };
        let Some(slope) = slope.map(|slope| steepest(slope, found)) else { return Some(found) };
        if matches!(end, End::Exact(_))
            && slope < 1.0
            && let Some(spot) = trail.lone_spot(bodies, found, slope)
        {
            patch.spots.push(spot);
        } else {
            patch.add(&a.front(found.normal), &b.front(-found.normal), found);
            patch.drop_steep(slope);
        }
        Some(found)
    }

    /// How two boxes meet. Any other pair meets otherwise.
    #[inline]
    fn boxes(&self, margin: f64, patch: &mut Patch) -> Meeting {
        let [Shape::Cuboid { size: size_a }, Shape::Cuboid { size: size_b }] = self.shapes else {
            return Meeting::Otherwise;
        };
        let a = Brick { frame: &self.frames[0], half: Vec3(*size_a) * 0.5 };
        let b = Brick { frame: &self.frames[1], half: Vec3(*size_b) * 0.5 };
        boxes::meet(&a, &b, margin, self.size(), patch)
    }

    /// The separation and all spots of a pair without spheres, at any depth and with no trail to start from.
    fn whole_patch(&self, margin: f64, patch: &mut Patch) -> Option<Separation> {
        match self.boxes(margin, patch) {
            Meeting::Apart => return None,
            Meeting::AtFace(found) => return Some(found),
            Meeting::Otherwise => {}
        }
        let (mut a, mut b): (Convex, Convex) = (Convex::new(), Convex::new());
        let found = separation(a.set(self.shapes[0], &self.frames[0]), b.set(self.shapes[1], &self.frames[1]), margin)?;
        patch.add(&a.front(found.normal), &b.front(-found.normal), found);
        Some(found)
    }

    #[inline(never)]
    fn by_axes(&self, margin: f64) -> Option<Separation> {
        let (mut a, mut b): (Convex, Convex) = (Convex::new(), Convex::new());
        separation(a.set(self.shapes[0], &self.frames[0]), b.set(self.shapes[1], &self.frames[1]), margin)
    }
}
