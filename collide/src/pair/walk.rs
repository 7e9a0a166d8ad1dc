//! The separation of two polytopes that are apart or overlap a little, by a walk over the offsets between them.
//!
//! Those offsets fill a convex body, and the gap is the signed distance from the origin to its surface. A [`Simplex`]
//! finds the point nearest to a target outside. That is the origin once a gap has been seen, and until then a point just
//! beyond the best plane so far. A walk that starts where the last step's ended mostly takes one look. The few that prove
//! nothing are left to the [separating axes](super::separation).

use super::patch::Spot;
use super::polytope::Polytope;
use super::separation::{Separation, TIE, of_segments};
use super::simplex::{Simplex, Vertex};
use maths::Vec3;
use maths::vector::{greater, lesser};

const MOST_STEPS: usize = 24;
/// In shares of the size, the gap from which the origin is far enough outside to give a precise normal,
const OUTSIDE: f64 = 1e-4;
/// and how far beyond a plane the target is put instead.
const LIFT: f64 = 0.02;
/// The bits of a corner's index in a [`Trail`].
const BITS: usize = 5;

/// How a walk ended.
#[derive(Clone, Copy, Debug)]
pub(crate) enum End {
    /// At the separation.
    Exact(Separation),
    /// At the widest gap that it had seen, because that was enough or it got no farther.
    AtLeast(Separation),
}

impl End {
    #[inline]
    pub fn separation(self) -> Separation {
        let (Self::Exact(found) | Self::AtLeast(found)) = self;
        found
    }
}

/// Where the last walk between two bodies ended. Any will do as a start.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Trail(Simplex);

impl Trail {
    /// Its corners, as a contact's feature whose two low bits are free. Large hulls lose theirs, so it is never all ones.
    #[inline]
    pub fn feature(&self) -> u32 {
        let corners = self.0.vertices.iter().flat_map(|vertex| vertex.corners);
        corners.fold(0, |bits, corner| bits << BITS | corner.min((1 << BITS) - 2)) << 2
    }

    #[inline]
    pub fn of_feature(feature: u32) -> Self {
        let corner = |place: usize| feature >> (2 + BITS * (5 - place)) & ((1 << BITS) - 1);
        let vertex = |place: usize| Vertex { corners: [corner(2 * place), corner(2 * place + 1)], offset: Vec3::ZERO };
        Self(Simplex { vertices: [vertex(0), vertex(1), vertex(2)], weights: [0.0; 3] })
    }

    /// Walks from here, or else from the unit normal `guess`, until it has the separation or one that `is_enough`.
    /// That is also told the most that the gap can be.
    #[inline]
    pub fn walk(
        &mut self,
        [a, b]: &[Polytope; 2],
        guess: impl FnOnce() -> Vec3,
        is_enough: impl Fn(Separation, f64) -> bool,
    ) -> End {
        let (simplex, centres) = (&mut self.0, b.centre() - a.centre());
        let (size, radii) = (lesser(a.inner + a.radius, b.inner + b.radius), a.radius + b.radius);
        let rounded = |cores: Separation| Separation { gap: cores.gap - radii, ..cores };
        if a.is_segment() && b.is_segment() {
            return End::Exact(rounded(of_segments(
                [a.corner(0), a.corner(1)],
                [b.corner(0), b.corner(1)],
                TIE * size,
            )));
        }
        let vertex = |i: usize, j: usize| Vertex { offset: b.corner(j) - a.corner(i), corners: [i as u32, j as u32] };
        let again = |[i, j]: [u32; 2]| vertex(a.last_corner().min(i as usize), b.last_corner().min(j as usize));
        let [p, q, r] = simplex.vertices.each_ref().map(|known| known.corners);
        simplex.vertices = if p == q && q == r { [again(p); 3] } else { [again(p), again(q), again(r)] };

        let area = simplex.area();
        let mut normal =
            if area.squared() > 0.0 { area * (1.0 / area.length()).copysign(area.dot(centres)) } else { guess() };
        let (mut best, mut most) = (Separation { normal, gap: f64::NEG_INFINITY }, f64::INFINITY);
        for _ in 0..MOST_STEPS {
            let new = vertex(a.foremost(normal), b.foremost(-normal));
            let found = Separation { normal, gap: new.offset.dot(normal) };
            let top = simplex.vertices.iter().map(|vertex| vertex.offset.dot(normal)).fold(f64::MIN, greater);
            if top - found.gap <= TIE * size {
                if most.is_finite() || simplex.is_pierced(normal, room(found.gap, a.inner + b.inner, centres)) {
                    return End::Exact(rounded(found));
                }
                if found.gap <= best.gap {
                    break;
                }
            }
            if found.gap > best.gap {
                best = found;
            }
            if is_enough(rounded(best), most - radii) {
                break;
            }
            let is_outside = best.gap > OUTSIDE * size;
            let way = simplex.advance(new, best.normal * if is_outside { 0.0 } else { best.gap - LIFT * size });
            let distance = way.length();
            (normal, most) = (way * (1.0 / distance), if is_outside { distance } else { most });
        }
        End::AtLeast(rounded(best))
    }

    /// After an [exact](End::Exact) walk, the one spot where the bodies meet, if their gap grows by more than `slope` in
    /// every direction from there.
    #[inline]
    pub fn lone_spot(&self, bodies @ [a, b]: &[Polytope; 2], found: Separation, slope: f64) -> Option<Spot> {
        let Simplex { vertices, weights } = &self.0;
        let corners = |side: usize| [0, 1, 2].map(|vertex| vertices[vertex].corners[side] as usize);
        let ([i, j, k], [l, m, n], normal) = (corners(0), corners(1), found.normal);
        let ends = |[i, j, k]: [usize; 3]| (i == j || j == k || k == i).then_some([i, if i == j { k } else { j }]);
        let is_lone = match (ends([i, j, k]), ends([l, m, n])) {
            _ if bodies.iter().all(Polytope::is_segment) => false,
            (Some([from, to]), _) if from == to => a.is_peak(from, normal, slope),
            (_, Some([from, to])) if from == to => b.is_peak(from, -normal, slope),
            (first, second) => {
                let ((u, fall_a), (v, fall_b)) = (a.ridge(first?, normal)?, b.ridge(second?, -normal)?);
                u.cross(v).squared() * lesser(fall_a, fall_b) > slope * slope * u.squared() * v.squared()
            }
        };
        is_lone.then(|| {
            let on_a = a.corner(i) * weights[0] + a.corner(j) * weights[1] + a.corner(k) * weights[2];
            Spot::new(on_a + normal * (a.radius + 0.5 * found.gap), found.gap)
        })
    }
}

/// How far from its sides a facet must be pierced, for no other direction to give more than its `gap`.
///
/// A better normal must clear the `inner` sphere about `centres`, so it lies in a cone round that, as the facet's does.
/// A disc of radius depth × tan(half the cone's angle) in the facet rules out all of those.
#[inline]
fn room(gap: f64, inner: f64, centres: Vec3) -> f64 {
    let depth = greater(-gap, 0.0);
    if depth < inner { depth * centres.length() / (inner - depth) } else { f64::INFINITY }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::pair::Pair;
    use crate::pair::patch::Patch;
    use crate::{Pose, Shape};

    /// The last has too many corners for a feature to hold.
    fn shapes() -> [Shape; 5] {
        let point = |k: i32| Vec3([1.0, 2.3, 3.7].map(|rate| libm::sin(rate * f64::from(k * k + 1))));
        [
            Shape::cuboid([1.0, 2.0, 0.4]).unwrap(),
            Shape::capsule(0.3, 1.5).unwrap(),
            Shape::hull((0..4).map(|k| point(k).0)).unwrap(),
            Shape::hull((0..14).map(|k| point(k).0)).unwrap(),
            Shape::hull((0..70).map(|k| point(k).direction().unwrap().0)).unwrap(),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]
        #[test]
        fn a_walk_from_any_start_agrees_with_the_separating_axes(
            kinds in [0..5_usize, 0..5_usize],
            way in [-1.0..1.0, -1.0..1.0, -1.0..1.0_f64],
            orientation in [0.1..1.0, -1.0..1.0, -1.0..1.0, -1.0..1.0_f64],
            gap in prop::sample::select(vec![-0.5, -0.1, -3e-3, -1e-9, 0.0, 1e-9, 3e-3, 0.5]),
            feature in any::<u32>(),
            is_concentric in prop::bool::weighted(0.05),
        ) {
            let shapes = shapes();
            let at = |position: Vec3| {
                Pair::new(&shapes[kinds[0]], &Pose::default(), &shapes[kinds[1]], &Pose { position: position.0, orientation })
            };
            let far = Vec3(way).direction().unwrap() * 5.0;
            let start = at(far).by_axes(f64::INFINITY).unwrap();
            let position = if is_concentric { Vec3::ZERO } else { far + start.normal * (gap - start.gap) };
            let (pair, mut trail) = (at(position), Trail::of_feature(feature));
            let (want, end) = (pair.by_axes(f64::INFINITY).unwrap().gap, pair.bound(&mut trail, None, |_, _| false));

            let found = end.separation();
            prop_assert!(found.gap <= want + 1e-6 && pair.slab(found.normal) >= found.gap - 1e-6, "{end:?} for {want}");
            prop_assert!(want < 1e-3 || matches!(end, End::Exact(_)), "{end:?} for {want}");
            if let End::Exact(_) = end {
                prop_assert!(found.gap >= want - 1e-6, "{end:?} for {want}");
                if let Some(spot) = trail.lone_spot(&pair.polytopes(), found, 0.02).filter(|_| want > -0.01) {
                    let mut patch = Patch::new(pair.size());
                    pair.convex(1.0, Some(f64::INFINITY), &mut trail, &mut patch);
                    let is_same = |other: &Spot| (other.point - spot.point).length() < 0.02;
                    prop_assert!(patch.spots.iter().any(is_same), "{spot:?} is not among {:?}", patch.spots);
                }
            }
        }
    }
}
