//! The few points that stand for the area in which two convex bodies meet.

use arrayvec::ArrayVec;
use smallvec::SmallVec;

use super::ContactPoint;
use super::convex::{Front, between_segments, highest, on_segment};
use super::separation::Separation;
use crate::polygon::{clip, sides};
use crate::sweep::SLACK;
use maths::Vec3;

/// A face gives a patch if the cosine of its angle to the normal is above this.
pub(crate) const ALIGNED: f64 = 0.95;
/// Points nearer to each other than this share of the size are one point.
const CLOSE: f64 = 0.02;

/// A point that may be kept.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    /// Midway between the surfaces.
    pub point: Vec3,
    pub gap: f64,
    /// Whether it is kept only if there is room: it is off the area of contact, but a turn may bring it down.
    pub is_spare: bool,
    /// The corner that it came from, where there is one.
    pub corner: u32,
}

impl Spot {
    #[inline]
    pub fn new(point: Vec3, gap: f64) -> Self {
        Self { point, gap, is_spare: false, corner: 0 }
    }
}

pub(crate) struct Patch {
    pub spots: SmallVec<[Spot; 16]>,
    /// The length that tolerances are shares of.
    size: f64,
}

impl Patch {
    #[inline]
    pub fn new(size: f64) -> Self {
        Self { spots: SmallVec::new(), size }
    }

    #[inline]
    pub fn least_gap(&self) -> f64 {
        self.spots.iter().map(|spot| spot.gap).fold(f64::INFINITY, f64::min)
    }

    /// Adds where two fronts face each other across a separation.
    pub fn add(&mut self, a: &Front, b: &Front, separation: Separation) {
        self.add_faces(a, b, separation.normal, 0.0);
        let enough = separation.gap + SLACK * self.size;
        if self.least_gap() > enough {
            self.add_edges(a, b, separation.normal);
        }
        // Of a face that is square to the normal, any side may be the nearest.
        if self.least_gap() > enough {
            let pairs = sides(&a.outline).flat_map(|first| sides(&b.outline).map(move |second| [first, second]));
            let spots =
                pairs.map(|[first, second]| self.spot(between_segments(first, second), [a, b], separation.normal));
            self.spots.extend(spots.min_by(|p, q| p.gap.total_cmp(&q.gap)));
        }
    }

    /// The spot between a point of each core. Whatever they lie apart sideways counts towards their gap.
    fn spot(&self, [from, to]: [Vec3; 2], [a, b]: [&Front; 2], normal: Vec3) -> Spot {
        let (ahead, aside) = (normal.dot(to - from), (to - from).across(normal).length());
        let apart = if ahead > 0.0 { (to - from).length() } else { ahead + aside };
        let point = (from + to + normal * (a.radius - b.radius)) * 0.5;
        Spot { is_spare: aside > CLOSE * self.size, ..Spot::new(point, apart - a.radius - b.radius) }
    }

    /// Adds the corners of one outline where it lies over the other's face, or no more than `spread` beside it.
    /// Returns whether either has a face that is square enough to the normal.
    pub fn add_faces(&mut self, a: &Front, b: &Front, normal: Vec3, spread: f64) -> bool {
        let prefers_a = a.normal.dot(normal) >= -b.normal.dot(normal) - 1e-9;
        let (face, other, up) = if prefers_a { (a, b, normal) } else { (b, a, -normal) };
        let cosine = face.normal.dot(up);
        if cosine < ALIGNED {
            return false;
        }
        let mut outline = other.outline.clone();
        for [from, to] in sides(&face.outline) {
            let outward = (to - from).cross(up);
            let limit = outward.dot(from) + (spread + 0.1 * SLACK * self.size) * outward.length();
            clip(&mut outline, |corner| outward.dot(corner) - limit);
        }
        for corner in outline {
            let height = face.normal.dot(corner - face.outline[0]) / cosine;
            self.spots.push(Spot::new(corner - up * (0.5 * (height + other.radius)), height - other.radius));
        }
        true
    }

    /// Adds the nearest points of two edges, or the ends of the stretch along which they run side by side.
    pub fn add_edges(&mut self, a: &Front, b: &Front, normal: Vec3) {
        let nearest = self.spot(between_segments(a.edge, b.edge), [a, b], normal);
        let (along_a, along_b) = (a.edge[1] - a.edge[0], b.edge[1] - b.edge[0]);
        let mut least = f64::INFINITY;
        if along_a.dot(along_b).abs() > ALIGNED * along_a.length() * along_b.length() {
            for end in b.edge {
                let on_a = on_segment(a.edge, end);
                let end = self.spot([on_a, on_segment(b.edge, on_a)], [a, b], normal);
                least = least.min(end.gap);
                self.spots.push(end);
            }
        }
        if nearest.gap < least - SLACK * self.size {
            self.spots.push(nearest);
        }
    }

    /// Drops the spots that rise from the deepest by more than `slope`, which only a turn by as much brings down first.
    pub fn drop_steep(&mut self, slope: f64) {
        let Some(&deepest) = self.spots.get(highest(self.spots.iter().map(|spot| -spot.gap)).0) else { return };
        let level = deepest.gap + SLACK * self.size;
        self.spots
            .retain(|spot| spot.gap <= level || spot.gap - level <= slope * (spot.point - deepest.point).length());
    }

    /// At most four spots that span the largest area, with the deepest or its equal among them. If there are more than
    /// four, those beyond `margin` are left out. `compass` breaks ties.
    pub fn reduced(&mut self, margin: f64, compass: Vec3) -> ArrayVec<Spot, 4> {
        let close = CLOSE * self.size;
        let is_close = |a: &Spot, b: &Spot| (a.point - b.point).squared() <= close * close;
        let mut kept: ArrayVec<Spot, 4> = ArrayVec::new();
        if self.spots.len() <= 4 {
            for spot in &self.spots {
                match kept.iter_mut().find(|other| is_close(other, spot)) {
                    Some(other) if spot.gap < other.gap => *other = *spot,
                    Some(_) => {}
                    None => kept.push(*spot),
                }
            }
            return kept;
        }

        self.spots.retain(|spot| spot.gap <= margin);
        span(&self.spots, compass, close, &mut kept);
        let least_kept = kept.iter().map(|spot| spot.gap).fold(f64::INFINITY, f64::min);
        let (deepest, depth) = highest(self.spots.iter().map(|spot| -spot.gap));
        if -depth < least_kept - 2.0 * SLACK * self.size {
            let deepest = self.spots[deepest];
            let nearest = highest(kept.iter().map(|spot| -(spot.point - deepest.point).squared())).0;
            if kept.is_full() || kept.get(nearest).is_some_and(|spot| is_close(spot, &deepest)) {
                kept.remove(nearest);
            }
            kept.push(deepest);
        }
        while !kept.is_full() {
            let spare =
                self.spots.iter().filter(|spot| spot.is_spare && !kept.iter().any(|other| is_close(other, spot)));
            let Some(&lowest) = spare.min_by(|a, b| a.gap.total_cmp(&b.gap)) else { break };
            kept.push(lowest);
        }
        kept
    }

    /// Appends the reduced patch, with features from `feature` to `feature + 3`.
    ///
    /// A point is named by its turn round the patch, counted from `compass`. Naming it by the corner or edges that made
    /// it would fail where it matters most: in a neat stack, rounding decides which those are.
    pub fn emit(&mut self, normal: Vec3, feature: u32, view: &View, out: &mut Vec<ContactPoint>) {
        if let [spot] = self.spots[..] {
            return view.push(spot, normal, feature, out);
        }
        let kept = self.reduced(view.margin, view.compass);
        let middle = kept.iter().fold(Vec3::ZERO, |sum, spot| sum + spot.point) * (1.0 / kept.len() as f64);
        let east = normal.cross(view.compass);
        let north = normal.cross(east);
        // This rises with the angle, from -2 to 2.
        let bearing = |spot: Spot| {
            let (x, y) = (east.dot(spot.point - middle), north.dot(spot.point - middle));
            ((1.0 - x / (x.abs() + y.abs() + f64::MIN_POSITIVE)).copysign(y), spot)
        };
        let mut round: ArrayVec<(f64, Spot), 4> = kept.into_iter().map(bearing).collect();
        round.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for (&(_, spot), turn) in round.iter().zip(0..) {
            view.push(spot, normal, feature + turn, out);
        }
    }
}

/// What turns spots into contacts.
#[derive(Clone, Copy)]
pub(crate) struct View {
    /// The place in the world from which spots are measured.
    pub origin: Vec3,
    pub compass: Vec3,
    pub margin: f64,
}

impl View {
    /// Appends a spot if it is within the margin.
    #[inline]
    pub fn push(&self, spot: Spot, normal: Vec3, feature: u32, out: &mut Vec<ContactPoint>) {
        if spot.gap <= self.margin {
            out.push(ContactPoint { point: (self.origin + spot.point).0, normal: normal.0, gap: spot.gap, feature });
        }
    }
}

/// Keeps an outermost spot, the farthest from it, and the two that then add most area, while they add any.
fn span(spots: &[Spot], compass: Vec3, close: f64, kept: &mut ArrayVec<Spot, 4>) -> Option<()> {
    let mut keep = |least: f64, score: &dyn Fn(Vec3) -> f64| {
        let scores = spots.iter().map(|spot| if spot.is_spare { f64::NEG_INFINITY } else { score(spot.point) });
        let (best, score) = highest(scores);
        (score > least).then(|| {
            kept.push(spots[best]);
            spots[best].point
        })
    };
    let a = keep(f64::NEG_INFINITY, &|point| compass.dot(point))?;
    // Leaning towards the compass settles the ties of a symmetric patch.
    let lean = |point: Vec3| 0.01 * compass.dot(point - a);
    let b = keep(close, &|point| (point - a).length() + lean(point))?;
    let along = (b - a).direction()?;
    let c = keep(close, &|point| (point - a).across(along).length() + lean(point))?;
    let up = along.cross(c - a).direction()?;
    let outward = [[a, b], [b, c], [c, a]].map(|[from, to]| (from, (to - from).cross(up)));
    let length = (b - a).length();
    let added = |point: Vec3| outward.iter().map(|&(from, side)| side.dot(point - from)).fold(0.0, f64::max) / length;
    keep(close, &|point| added(point) * (1.0 + lean(point) / length)).map(drop)
}
