//! Clumps: rigid unions of spheres.

use std::f64::consts::PI;
use std::fmt;
use std::sync::{Arc, LazyLock};

use crate::error::{check_position, check_size};
use crate::moments::{Integrals, Moments};
use crate::tree::{Extent, Tree};
use crate::{Ball, Shape, ShapeError};
use maths::Vec3;

/// With no more spheres than this, every pair between two clumps has its own feature.
const MOST_BALLS: usize = 1 << 16;
/// The pairs of opposite chords on which the part of a sphere is measured.
const CHORDS: u32 = 6000;
/// The chords' direction: slanted, so that the cuts of a regular clump do not run along them.
pub(super) static SLANT: LazyLock<Vec3> =
    LazyLock::new(|| Vec3([0.5377, 0.3188, 0.7805]).direction().unwrap_or_default());

/// An offset and a limit. In radii from its centre, a sphere keeps the points x with offset · x ≤ limit.
pub(super) type Cut = (Vec3, f64);

/// The data that copies of a clump share.
#[derive(Clone)]
pub struct Clump(pub(crate) Arc<Union>);

pub(crate) struct Union {
    given: Vec<Ball>,
    /// The spheres, measured from the centre of mass.
    pub balls: Vec<Ball>,
    /// The volume that each adds to the union.
    pub parts: Vec<f64>,
    pub tree: Tree,
    pub moments: Moments,
    pub bounding_radius: f64,
    pub inner_radius: f64,
}

impl Clump {
    pub(super) fn new(given: Vec<Ball>) -> Result<Self, ShapeError> {
        if given.is_empty() {
            return Err(ShapeError::Empty { what: "clump", needs: "a sphere" });
        }
        if given.len() > MOST_BALLS {
            return Err(ShapeError::TooManySpheres { count: given.len(), most: MOST_BALLS });
        }
        for (index, ball) in given.iter().enumerate() {
            check_position(ball.centre, || format!("clump's sphere {}", index + 1))?;
            check_size("radius of a clump's sphere", ball.radius)?;
        }
        let (moments, parts) = union_moments(&given);
        let centred = |ball: &Ball| Ball { centre: (Vec3(ball.centre) - Vec3(moments.centre)).0, ..*ball };
        let balls: Vec<Ball> = given.iter().map(centred).collect();
        let most = |side: f64| balls.iter().map(|b| b.radius + side * Vec3(b.centre).length()).fold(0.0, f64::max);
        let (bounding_radius, inner_radius) = (most(1.0), most(-1.0));
        let tree = Tree::new(balls.iter().map(extent));
        Ok(Self(Arc::new(Union { given, balls, parts, tree, moments, bounding_radius, inner_radius })))
    }

    /// The spheres, where they were given.
    pub fn balls(&self) -> impl ExactSizeIterator<Item = Ball> {
        self.0.given.iter().copied()
    }

    /// The centre of mass among those spheres, which is the shape's origin.
    pub fn centre(&self) -> [f64; 3] {
        self.0.moments.centre
    }
}

impl PartialEq for Clump {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.given == other.0.given
    }
}

impl fmt::Debug for Clump {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Clump").field("balls", &self.0.given).finish_non_exhaustive()
    }
}

fn extent(ball: &Ball) -> Extent {
    Extent::of([Vec3(ball.centre)]).grown(ball.radius)
}

/// Two spheres share their overlap at the plane through the circle where they meet. Cut by all such planes, the spheres
/// fill their union exactly once (Edelsbrunner, "The Union of Balls and Its Dual Shape").
///
/// Also returns the volume of each sphere's part.
fn union_moments(balls: &[Ball]) -> (Moments, Vec<f64>) {
    let tree = Tree::new(balls.iter().map(extent));
    let origin = tree.extent().middle();
    let (along, mut parts) = (*SLANT, vec![0.0; balls.len()]);
    let chords = chords(along, CHORDS);
    let mut integrals = Integrals::default();
    for (index, ball) in balls.iter().enumerate() {
        let Some(cuts) = cuts_of(index, balls, &tree) else { continue };
        let (centre, radius) = (Vec3(ball.centre) - origin, ball.radius);
        let volume = Shape::sphere(radius).volume();
        if cuts.is_empty() {
            parts[index] = volume;
            integrals.add_point(volume, centre);
            Vec3::AXES.into_iter().for_each(|axis| integrals.add_product(0.2 * volume * radius * radius, axis, axis));
            continue;
        }
        for chord in &chords {
            if let Some([low, high]) = chord.within(&cuts, along) {
                let (part, length) = (volume * chord.weight * (high - low), radius * (high - low));
                parts[index] += part;
                integrals.add_point(part, centre + (chord.middle + along * (0.5 * (low + high))) * radius);
                integrals.add_product(part * length * length / 12.0, along, along);
            }
        }
    }
    (integrals.moments(origin), parts)
}

/// What the other `balls` cut from the one at `index`. `None` if it repeats an earlier one, and so has no part.
pub(super) fn cuts_of(index: usize, balls: &[Ball], tree: &Tree) -> Option<Vec<Cut>> {
    let (ball, mut others) = (balls[index], Vec::new());
    tree.along(Vec3(ball.centre), Vec3::ZERO, ball.radius, |other| others.push(other as usize));
    others.retain(|&other| other != index && ball.meets(&balls[other]));
    let cut = |&other: &usize| {
        let other = balls[other];
        let offset = (Vec3(other.centre) - Vec3(ball.centre)) * (1.0 / ball.radius);
        (offset, 0.5 * (offset.squared() + 1.0 - (other.radius / ball.radius) * (other.radius / ball.radius)))
    };
    let repeats = others.iter().any(|&other| other < index && balls[other] == ball);
    (!repeats).then(|| others.iter().map(cut).collect())
}

/// A chord of the unit sphere.
pub(super) struct Chord {
    middle: Vec3,
    half_length: f64,
    /// The share of the sphere's volume that a unit of its length stands for.
    pub weight: f64,
}

impl Chord {
    /// The stretch that no cut takes away.
    pub fn within(&self, cuts: &[Cut], along: Vec3) -> Option<[f64; 2]> {
        cuts.iter().try_fold([-self.half_length, self.half_length], |[low, high], &(offset, limit)| {
            let (room, rate) = (limit - offset.dot(self.middle), offset.dot(along));
            let [low, high] = match rate {
                0.0 if room < 0.0 => return None,
                0.0 => [low, high],
                ..0.0 => [low.max(room / rate), high],
                _ => [low, high.min(room / rate)],
            };
            (low < high).then_some([low, high])
        })
    }
}

/// Parallel chords through points spread evenly over a hemisphere by the golden angle. That crowds them towards the
/// outline, where their length changes fastest.
pub(super) fn chords(along: Vec3, pairs: u32) -> Vec<Chord> {
    let u = along.perpendicular();
    let pair = |k: u32| {
        let half_length = (f64::from(k) + 0.5) / f64::from(pairs);
        let (sine, cosine) = libm::sincos(f64::from(k) * PI * 0.5 * (3.0 - 5.0_f64.sqrt()));
        let middle = (u * cosine + along.cross(u) * sine) * (1.0 - half_length * half_length).sqrt();
        [middle, -middle].map(|middle| Chord { middle, half_length, weight: 0.75 * half_length / f64::from(pairs) })
    };
    (0..pairs).flat_map(pair).collect()
}
