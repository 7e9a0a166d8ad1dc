//! Finds the points that a manifold lacks, once a solve has shown its paths.

use collide::paths::{Reach, SOLID_MARGIN, Scratch, SweptPoint};
use maths::vector::{dot, greater, lesser, squared, sub};

use super::overlaps::Finding;
use super::{Manifold, allowance, dent};
use crate::contact::{ManifoldKey, Point};
use crate::paths::Paths;
use crate::tile::{Side, Tile};

/// A point is new to its manifold unless one is known whose normal has at least this cosine with its own,
const ALIKE: f64 = 0.9;
/// that lies within this many radii of it, if a side is not a sphere,
const NEARBY: f64 = 0.25;
/// and whose gap ends no wider than its own by this share of the overlap limit.
const NO_BETTER: f64 = 0.1;
/// Where stopping every point from closing is not enough, an overlap is pushed back to this share of the limit.
const LAST_RESORT: f64 = 0.5;

/// What is known of the paths along which points are looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope<'a> {
    /// Nothing.
    Fresh,
    /// Only those of the bodies, and then the walls, with these flags have changed since the last search.
    Struck(&'a [bool]),
    /// They have just been [verified](crate::ContactGraph::verify), so no overlap need be measured again.
    Verified,
}

impl Scope<'_> {
    /// Whether a manifold may have anything new.
    #[inline]
    pub(super) fn holds(self, tile: &Tile, key: ManifoldKey, walls: usize) -> bool {
        let Self::Struck(flags) = self else { return true };
        key.members.into_iter().any(|member| match tile.side(member) {
            Side::Body(body) => flags[body],
            Side::Wall(wall) => flags[flags.len() - walls + wall],
        })
    }
}

pub(super) struct Additions<'a> {
    paths: &'a Paths<'a>,
    limit: f64,
    scratch: Scratch,
    found: Vec<SweptPoint>,
    pub(super) added: Vec<Point>,
    /// Those of manifolds that would overlap notably without them.
    pub(super) needed: Vec<Point>,
    /// Where the present manifold's start in `added`.
    first: usize,
    /// Whether its points miss an overlap, once that has been measured.
    missed: Option<bool>,
}

impl<'a> Additions<'a> {
    /// None so far.
    pub(super) fn new(paths: &'a Paths<'a>) -> Self {
        Self {
            paths,
            limit: paths.max_overlap,
            scratch: Scratch::default(),
            found: Vec::new(),
            added: Vec::new(),
            needed: Vec::new(),
            first: 0,
            missed: None,
        }
    }

    /// `missed` tells whether its points miss an overlap, if that is known.
    pub(super) fn look_at(&mut self, manifold: &Manifold<'_>, known: &[Point], missed: Option<bool>) {
        self.missed = missed;
        self.first = self.added.len();
        if manifold.pair.is_round() {
            self.look_at_round(manifold, known)
        } else {
            self.look_at_solid(manifold, known)
        }
        let on_ground = manifold.pair.wall.is_some() || self.paths.has_blocks;
        if on_ground && self.added.len() > self.first && self.is_missed(manifold, known) {
            self.needed.extend(self.added.drain(self.first..));
        }
    }

    fn look_at_round(&mut self, manifold: &Manifold<'_>, known: &[Point]) {
        manifold.find(known, Reach::Paths, &mut self.scratch, &mut self.found);
        if !self.keep_new(manifold, known) && manifold.pair.wall.is_some() && self.is_missed(manifold, known) {
            manifold.pair.find_at_end(&mut self.scratch, &mut self.found);
            self.keep_new(manifold, known);
        }
    }

    /// Tries where the pair first comes close and where it ends, then the moments between, and last the deepest overlap.
    fn look_at_solid(&mut self, manifold: &Manifold<'_>, known: &[Point]) {
        let (pair, margin) = (&manifold.pair, SOLID_MARGIN * manifold.pair.radius);
        let stirred = known.is_empty() && pair.stir() > margin && (pair.wall.is_some() || pair.ends_within(margin));
        if !(stirred || self.is_missed(manifold, known)) {
            return;
        }
        manifold.find(known, Reach::Paths, &mut self.scratch, &mut self.found);
        if pair.is_slow() && self.is_missed(manifold, known) {
            // Points from where an overlap begins often let it through later, which would take another solve.
            pair.find_solid_at(1.0, &mut self.scratch, &mut self.found);
        }
        if self.keep_new(manifold, known) || stirred && !self.is_missed(manifold, known) {
            return;
        }
        for time in manifold.pair.moments() {
            manifold.pair.find_solid_at(time, &mut self.scratch, &mut self.found);
            if self.keep_new(manifold, known) {
                return;
            }
        }
        let depth = allowance(known).max(LAST_RESORT * self.limit * manifold.pair.radius);
        manifold.pair.find_solid_excess(depth, &mut self.scratch, &mut self.found);
        self.keep_new(manifold, known);
    }

    fn is_missed(&mut self, manifold: &Manifold<'_>, known: &[Point]) -> bool {
        let measure = || Finding::of(manifold, known, self.paths, self.limit, self.limit, &mut self.scratch).missed;
        *self.missed.get_or_insert_with(measure)
    }

    /// Adds those of the points found that are new to the manifold. Returns whether it has gained any.
    fn keep_new(&mut self, manifold: &Manifold<'_>, known: &[Point]) -> bool {
        manifold.drop_rigid(&mut self.found);
        for mut point in self.found.drain(..).map(|point| Point::new(manifold.key, &point)) {
            let worth = manifold.end_gap(&point) + NO_BETTER * self.limit * manifold.pair.radius;
            let covers = |other: &Point| -> bool {
                let apart = squared(sub(other.arms[0], point.arms[0]));
                dot(other.normal, point.normal) > ALIKE
                    && (manifold.pair.is_round()
                        || apart < NEARBY * NEARBY * manifold.pair.radius * manifold.pair.radius)
                    && manifold.end_gap(other) <= worth
            };
            if !known.iter().chain(&self.added[self.first..]).any(covers) {
                point.allowance = lesser(allowance(known), greater(-point.gap, 0.0));
                point.dent = lesser(dent(known), point.allowance);
                self.added.push(point);
            }
        }
        self.added.len() > self.first
    }
}
