//! The narrow phase of spheres, four pairs at a time.

use fearless_simd::{Simd, SimdBase, SimdFloat, dispatch};
use maths::SimdLevel;
use maths::lanes::{Four, LANES, SET_LANES, among, columns, four, less, records};
use maths::vector::{Number, Vector, add, dot, greater, lesser, squared, sub};

use super::margin::{BRISK, FAST, at_touch, comes_close, nearness, sphere_touch};
use crate::{Ball, Touch};

/// Spheres with their paths. Pairs of them are given by their places here.
#[derive(Clone, Debug)]
pub struct Spheres {
    /// For each, its centre and radius, then its travel and a fourth number: the length of that, or its tag.
    records: Vec<[[f64; 4]; 2]>,
    simd: SimdLevel,
}

/// Four pairs of spheres, in registers.
pub struct FourPairs<'a, S: Simd> {
    movers: &'a Spheres,
    members: [[u32; 2]; LANES],
    /// From the first centre to the second.
    offset: [Four<S>; 3],
    radii: [Four<S>; 2],
    travels: [[Four<S>; 3]; 2],
    fourths: [Four<S>; 2],
}

impl Spheres {
    /// Each sphere with its travel over the step.
    #[inline]
    pub fn new(paths: impl Iterator<Item = (Ball, Vector)>, simd: SimdLevel) -> Self {
        let record = |(ball, [x, y, z]): (Ball, Vector)| [bytemuck::cast(ball), [x, y, z, squared([x, y, z]).sqrt()]];
        Self { records: paths.map(record).collect(), simd }
    }

    /// Whether each of `pairs` comes close enough to be a contact: within a `margin`, or else one that suits its speed.
    pub fn close(&self, pairs: &[[u32; 2]], margin: Option<f64>) -> Vec<bool> {
        let mut close = vec![[false; LANES]; pairs.len().div_ceil(LANES)];
        dispatch!(self.simd.level(), simd => for (index, close) in close.iter_mut().enumerate() {
            *close = SET_LANES[self.pairs(simd, four(pairs, index * LANES)).close(margin) as usize % SET_LANES.len()];
        });
        let mut close = close.into_flattened();
        close.truncate(pairs.len());
        close
    }

    /// The normal and the gap of each of `pairs`, as [`sphere_touch`] gives them.
    pub fn touches(&self, pairs: &[[u32; 2]]) -> Vec<Touch> {
        let mut touches = Vec::with_capacity(pairs.len() + LANES);
        dispatch!(self.simd.level(), simd => for first in (0..pairs.len()).step_by(LANES) {
            let found = records(simd, self.pairs(simd, four(pairs, first)).touches(simd));
            touches.extend(found.map(|[x, y, z, gap]| Touch { normal: [x, y, z], gap, feature: 0 }));
        });
        touches.truncate(pairs.len());
        touches
    }

    /// Gives each sphere a number that [`FourPairs::tags`] adds up. After this, [`close`](Self::close) means nothing.
    #[inline]
    pub fn tag(&mut self, tags: impl Iterator<Item = f64>) {
        self.records.iter_mut().zip(tags).for_each(|([_, [.., fourth]], tag)| *fourth = tag);
    }

    /// Shows `judge` the place, the depth and the smaller radius of each pair that overlaps at the end of its `paths`
    /// by more radii than `judge` last returned. Returns whether any pair may be fast enough to have passed through.
    #[inline]
    pub fn overlaps(
        paths: impl Iterator<Item = (Ball, Vector)>,
        simd: SimdLevel,
        pairs: &[[u32; 2]],
        judge: &mut dyn FnMut(usize, f64, f64) -> f64,
    ) -> bool {
        let (mut farthest, mut smallest) = (0.0, f64::MAX);
        let end = |(Ball { centre, radius }, travel): (Ball, Vector)| -> [f64; 4] {
            (farthest, smallest) = (greater(squared(travel), farthest), lesser(radius, smallest));
            bytemuck::cast(Ball { centre: add(centre, travel), radius })
        };
        find_overlaps(&paths.map(end).collect::<Vec<_>>(), simd, pairs, judge);
        Self::may_pass([farthest.sqrt(), 0.0, 0.0], smallest)
    }

    /// Whether a sphere with this `travel` could be the faster of a pair that passes through, with this least `radius`.
    #[inline]
    pub fn may_pass(travel: Vector, radius: f64) -> bool {
        4.0 * squared(travel) >= FAST * FAST * radius * radius
    }

    /// The depth to which two spheres overlap on the way, if they are fast enough to be clear again at the end.
    #[inline]
    pub fn passing_depth(own: Ball, other: Ball, travel: Vector) -> Option<f64> {
        let radius = lesser(own.radius, other.radius);
        (squared(travel) > FAST * FAST * radius * radius).then(|| -crate::swept_gap(own, other, travel))
    }

    /// Loads four pairs, for a kernel that goes on from their contacts.
    #[inline(always)]
    pub fn pairs<S: Simd>(&self, simd: S, members: [[u32; 2]; LANES]) -> FourPairs<'_, S> {
        let ([ax, ay, az, a_radius], [au, av, aw, a_fourth]) = self.side(simd, members, 0);
        let ([bx, by, bz, b_radius], [bu, bv, bw, b_fourth]) = self.side(simd, members, 1);
        FourPairs {
            movers: self,
            members,
            offset: sub([bx, by, bz], [ax, ay, az]),
            radii: [a_radius, b_radius],
            travels: [[au, av, aw], [bu, bv, bw]],
            fourths: [a_fourth, b_fourth],
        }
    }

    #[inline(always)]
    fn side<S: Simd>(&self, simd: S, members: [[u32; 2]; LANES], end: usize) -> ([Four<S>; 4], [Four<S>; 4]) {
        let of = |lane: usize| -> &[[f64; 4]; 2] { &self.records[members[lane][end] as usize] };
        let (a, b, c, d) = (of(0), of(1), of(2), of(3));
        (columns(simd, [&a[0], &b[0], &c[0], &d[0]]), columns(simd, [&a[1], &b[1], &c[1], &d[1]]))
    }

    /// One pair's balls, and the travel of the second relative to the first.
    fn pair(&self, members: [u32; 2]) -> (Ball, Ball, Vector) {
        let [[a, [au, av, aw, _]], [b, [bu, bv, bw, _]]] = members.map(|member| self.records[member as usize]);
        (bytemuck::cast(a), bytemuck::cast(b), sub([bu, bv, bw], [au, av, aw]))
    }

    #[cold]
    fn close_on_the_way(&self, members: [[u32; 2]; LANES], lanes: u32) -> u32 {
        let is_close = |&lane: &usize| -> bool {
            let (own, other, travel) = self.pair(members[lane]);
            comes_close(own, other, travel, 0.0, None)
        };
        among(lanes).filter(is_close).map(|lane| 1 << lane).sum()
    }

    #[cold]
    fn touch_singly(&self, members: [[u32; 2]; LANES], lanes: u32, touches: &mut [[f64; 4]; LANES]) {
        for lane in among(lanes) {
            let (own, other, travel) = self.pair(members[lane]);
            let Touch { normal: [x, y, z], gap, .. } = sphere_touch(own, other, travel);
            touches[lane] = [x, y, z, gap];
        }
    }
}

impl<S: Simd> FourPairs<'_, S> {
    /// A bit for each pair whose relative travel is more than this many radii.
    #[inline(always)]
    fn faster_than(&self, radii: f64) -> u32 {
        let radius = lesser(self.radii[0], self.radii[1]);
        less(radius * (radii * radii) * radius, squared(sub(self.travels[1], self.travels[0])))
    }

    /// A bit for each pair that [comes close](comes_close).
    #[inline(always)]
    fn close(&self, fixed: Option<f64>) -> u32 {
        let farthest = greater(self.fourths[0], self.fourths[1]);
        let (distance, reach) =
            nearness(self.offset, self.radii, sub(self.travels[1], self.travels[0]), farthest, fixed);
        let (mut close, fast) = (less(reach, distance) ^ 0b1111, self.faster_than(FAST));
        if fast != 0 {
            close = self.movers.close_on_the_way(self.members, fast) | close & !fast;
        }
        close
    }

    /// The travel of the second relative to the first, and the smaller radius.
    #[inline(always)]
    pub fn passing(&self) -> ([Four<S>; 3], Four<S>) {
        (sub(self.travels[1], self.travels[0]), lesser(self.radii[0], self.radii[1]))
    }

    /// Takes them as standing still from here on.
    #[inline(always)]
    pub fn stop(&mut self) {
        self.travels = [[self.radii[0].constant(0.0); 3]; 2];
    }

    /// The sum of both spheres' [tags](Spheres::tag).
    #[inline(always)]
    pub fn tags(&self) -> Four<S> {
        self.fourths[0] + self.fourths[1]
    }

    /// Each pair's normal and gap, as [`sphere_touch`] gives them.
    #[inline(always)]
    pub fn touches(&self, simd: S) -> [Four<S>; 4] {
        let (reach, radius) = (self.radii[0] + self.radii[1], lesser(self.radii[0], self.radii[1]));
        let travel = sub(self.travels[1], self.travels[0]);
        let brisk = self.faster_than(BRISK) != 0;
        let then @ [x, y, z] = if brisk { at_touch(self.offset, travel, reach, radius) } else { self.offset };
        let (distance, unusual) = (squared(then).sqrt(), less(squared(then), reach.constant(f64::MIN_POSITIVE)));
        let normal @ [x, y, z] = [x / distance, y / distance, z / distance];
        let along = (radius * (BRISK * BRISK) * radius).if_less(squared(travel), dot(normal, self.offset), distance);
        let touches = [x, y, z, along - reach];
        if unusual == 0 {
            return touches;
        }
        let mut touches = records(simd, touches);
        self.movers.touch_singly(self.members, unusual, &mut touches);
        columns(simd, [&touches[0], &touches[1], &touches[2], &touches[3]])
    }
}

/// Few pairs are deeper than any before them, or near a limit, so few need a square root.
fn find_overlaps(ends: &[[f64; 4]], level: SimdLevel, all: &[[u32; 2]], judge: &mut dyn FnMut(usize, f64, f64) -> f64) {
    let mut notable = 0.0;
    dispatch!(level.level(), simd => for first in (0..all.len()).step_by(LANES) {
        let [p, q, r, s] = four(all, first);
        let side = |end: usize| [&ends[p[end] as usize], &ends[q[end] as usize], &ends[r[end] as usize], &ends[s[end] as usize]];
        let ([a @ .., a_radius], [b @ .., b_radius]) = (columns(simd, side(0)), columns(simd, side(1)));
        let (radius, touching, distance) = (lesser(a_radius, b_radius), a_radius + b_radius, squared(sub(b, a)));
        let reach = touching - radius * notable;
        let deeper = less(distance, reach * reach);
        if deeper != 0 {
            let (depths, radii) = ((touching - distance.sqrt()).to_array(), radius.to_array());
            for lane in among(deeper).filter(|lane| first + lane < all.len()) {
                notable = judge(first + lane, depths[lane], radii[lane]);
            }
        }
    });
}
