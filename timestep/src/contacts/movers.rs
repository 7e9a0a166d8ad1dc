//! A tile's bodies with their paths, gathered for passes that take four pairs at a time.

use collide::Ball;
use fearless_simd::{Simd, SimdFloat};

use super::margin::nearness;
use super::{BRISK, FAST, Paths, comes_close, sphere_touch};
use crate::lanes::{Four, LANES, SET_LANES, among, columns, four, less, records};
use crate::neighbours::Tile;
use maths::vector::{Number, Vector, greater, lesser, squared, sub};

/// For each member, its centre and radius, then its travel and a fourth number: the length of that, or once they are
/// [weighed](Movers::weigh) its inverse mass.
pub(super) struct Movers(Vec<[[f64; 4]; 2]>);

/// Four pairs of spheres.
pub(super) struct Pairs<'a, S: Simd> {
    movers: &'a Movers,
    members: [[u32; 2]; LANES],
    /// From the first centre to the second.
    offset: [Four<S>; 3],
    radii: [Four<S>; 2],
    travels: [[Four<S>; 3]; 2],
    fourths: [Four<S>; 2],
}

impl Movers {
    pub(super) fn of(tile: &Tile, paths: Paths<'_>) -> Self {
        let mover = |&body: &u32| -> [[f64; 4]; 2] {
            let [x, y, z]: Vector = paths.travel(body as usize);
            [bytemuck::cast(paths.balls[body as usize]), [x, y, z, squared([x, y, z]).sqrt()]]
        };
        Self(tile.bodies[..if tile.pairs.is_empty() { 0 } else { tile.bodies.len() }].iter().map(mover).collect())
    }

    pub(super) fn weigh(&mut self, tile: &Tile, paths: Paths<'_>) {
        for ([_, [.., fourth]], &body) in self.0.iter_mut().zip(&tile.bodies) {
            *fourth = paths.bodies.matter[body as usize].inverse_mass;
        }
    }

    /// Whether each of `pairs` [comes close](comes_close). The movers must not have been weighed.
    #[inline(always)]
    pub(super) fn close<S: Simd>(&self, simd: S, pairs: &[[u32; 2]], fixed: Option<f64>) -> Vec<[bool; LANES]> {
        let mut close: Vec<[bool; LANES]> = vec![[false; LANES]; pairs.len().div_ceil(LANES)];
        for (index, close) in close.iter_mut().enumerate() {
            *close = SET_LANES[self.pairs(simd, four(pairs, index * LANES)).close(fixed) as usize % SET_LANES.len()];
        }
        close
    }

    #[inline(always)]
    pub(super) fn pairs<S: Simd>(&self, simd: S, members: [[u32; 2]; LANES]) -> Pairs<'_, S> {
        let ([ax, ay, az, a_radius], [au, av, aw, a_fourth]) = self.side(simd, members, 0);
        let ([bx, by, bz, b_radius], [bu, bv, bw, b_fourth]) = self.side(simd, members, 1);
        Pairs {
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
        let of = |lane: usize| -> &[[f64; 4]; 2] { &self.0[members[lane][end] as usize] };
        let (a, b, c, d) = (of(0), of(1), of(2), of(3));
        (columns(simd, [&a[0], &b[0], &c[0], &d[0]]), columns(simd, [&a[1], &b[1], &c[1], &d[1]]))
    }

    /// One pair's balls, and the travel of the second relative to the first.
    fn pair(&self, members: [u32; 2]) -> (Ball, Ball, Vector) {
        let [[a, [au, av, aw, _]], [b, [bu, bv, bw, _]]] = members.map(|member| self.0[member as usize]);
        (bytemuck::cast(a), bytemuck::cast(b), sub([bu, bv, bw], [au, av, aw]))
    }

    #[cold]
    fn close_on_the_way(&self, members: [[u32; 2]; LANES], lanes: u32) -> u32 {
        let is_close = |&lane: &usize| -> bool {
            let (own, other, travel): (Ball, Ball, Vector) = self.pair(members[lane]);
            comes_close(own, other, travel, 0.0, None)
        };
        among(lanes).filter(is_close).map(|lane| 1 << lane).sum()
    }

    #[cold]
    fn touch_singly(&self, members: [[u32; 2]; LANES], lanes: u32, touches: &mut [[f64; 4]; LANES]) {
        for lane in among(lanes) {
            let (own, other, travel): (Ball, Ball, Vector) = self.pair(members[lane]);
            let collide::Touch { normal: [x, y, z], gap, .. } = sphere_touch(own, other, travel);
            touches[lane] = [x, y, z, gap];
        }
    }
}

impl<S: Simd> Pairs<'_, S> {
    /// A bit for each pair whose relative travel is more than this many radii.
    #[inline(always)]
    fn faster_than(&self, radii: f64) -> u32 {
        let radius: Four<S> = lesser(self.radii[0], self.radii[1]);
        less(radius * (radii * radii) * radius, squared(sub(self.travels[1], self.travels[0])))
    }

    /// A bit for each pair that [comes close](comes_close).
    #[inline(always)]
    fn close(&self, fixed: Option<f64>) -> u32 {
        let farthest: Four<S> = greater(self.fourths[0], self.fourths[1]);
        let (distance, reach) =
            nearness(self.offset, self.radii, sub(self.travels[1], self.travels[0]), farthest, fixed);
        let (mut close, fast): (u32, u32) = (less(reach, distance) ^ 0b1111, self.faster_than(FAST));
        if fast != 0 {
            close = self.movers.close_on_the_way(self.members, fast) | close & !fast;
        }
        close
    }

    /// The sum of both inverse masses, if the movers have been weighed.
    #[inline(always)]
    pub(super) fn mobility(&self) -> Four<S> {
        self.fourths[0] + self.fourths[1]
    }

    /// Each pair's normal and gap, as [`sphere_touch`] gives them.
    #[inline(always)]
    pub(super) fn touches(&self, simd: S) -> [Four<S>; 4] {
        let ([x, y, z], squared): ([Four<S>; 3], Four<S>) = (self.offset, squared(self.offset));
        let distance: Four<S> = squared.sqrt();
        let touches = [x / distance, y / distance, z / distance, distance - (self.radii[0] + self.radii[1])];
        let unusual: u32 = self.faster_than(BRISK) | less(squared, squared.constant(f64::MIN_POSITIVE));
        if unusual == 0 {
            return touches;
        }
        let mut touches: [[f64; 4]; LANES] = records(simd, touches);
        self.movers.touch_singly(self.members, unusual, &mut touches);
        columns(simd, [&touches[0], &touches[1], &touches[2], &touches[3]])
    }
}
