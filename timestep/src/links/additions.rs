//! Finds the points that a link lacks, once a solve has shown its paths.

use super::Point;
use super::admit::allowance;
use super::audit::Finding;
use super::pair::{Pair, Reach, Scratch};
use crate::contacts::MARGIN;
use maths::vector::{dot, greater, lesser, squared, sub};

/// A point is new to its link unless one is known whose normal has at least this cosine with its own,
const ALIKE: f64 = 0.9;
/// that lies within this many radii of it, if a side is not a sphere,
const NEARBY: f64 = 0.25;
/// and whose gap ends no wider than its own by this share of the overlap limit.
const NO_BETTER: f64 = 0.1;
/// Where stopping every point from closing is not enough, an overlap is pushed back to this share of the limit.
const LAST_RESORT: f64 = 0.5;

#[derive(Default)]
pub(super) struct Additions {
    limit: f64,
    scratch: Scratch,
    found: Vec<Point>,
    pub(super) added: Vec<Point>,
    /// Where the present link's start in `added`.
    first: usize,
}

impl Additions {
    /// None so far, under this overlap limit.
    pub(super) fn new(limit: f64) -> Self {
        Self { limit, ..Self::default() }
    }

    pub(super) fn look_at(&mut self, pair: &Pair<'_>, known: &[Point]) {
        self.first = self.added.len();
        if pair.is_round() { self.look_at_round(pair, known) } else { self.look_at_solid(pair, known) }
    }

    fn look_at_round(&mut self, pair: &Pair<'_>, known: &[Point]) {
        pair.find(Reach::Paths, &mut self.scratch, &mut self.found);
        if !self.keep_new(pair, known) && pair.wall.is_some() && self.is_missed(pair, known) {
            pair.find_at_end(&mut self.scratch, &mut self.found);
            self.keep_new(pair, known);
        }
    }

    /// Tries where the pair first comes close, then later moments, and last the deepest overlap.
    fn look_at_solid(&mut self, pair: &Pair<'_>, known: &[Point]) {
        let stirred: bool = known.is_empty() && pair.stir() > MARGIN * pair.radius;
        if !(stirred || self.is_missed(pair, known)) {
            return;
        }
        pair.find(Reach::Paths, &mut self.scratch, &mut self.found);
        if self.keep_new(pair, known) || stirred && !self.is_missed(pair, known) {
            return;
        }
        for time in pair.moments() {
            pair.find_solid_at(time, &mut self.scratch, &mut self.found);
            if self.keep_new(pair, known) {
                return;
            }
        }
        let depth: f64 = allowance(known).max(LAST_RESORT * self.limit * pair.radius);
        pair.find_solid_excess(depth, &mut self.scratch, &mut self.found);
        self.keep_new(pair, known);
    }

    fn is_missed(&mut self, pair: &Pair<'_>, known: &[Point]) -> bool {
        Finding::of(pair, known, self.limit, self.limit, &mut self.scratch).missed
    }

    /// Adds those of the points found that are new to the link. Returns whether it has gained any.
    fn keep_new(&mut self, pair: &Pair<'_>, known: &[Point]) -> bool {
        pair.keep_real(&mut self.found, 0);
        for mut point in self.found.drain(..) {
            let worth: f64 = pair.end_gap(&point) + NO_BETTER * self.limit * pair.radius;
            let covers = |other: &Point| -> bool {
                let apart: f64 = squared(sub(other.arms[0], point.arms[0]));
                dot(other.normal, point.normal) > ALIKE
                    && (pair.is_round() || apart < NEARBY * NEARBY * pair.radius * pair.radius)
                    && pair.end_gap(other) <= worth
            };
            if !known.iter().chain(&self.added[self.first..]).any(covers) {
                point.allowance = lesser(allowance(known), greater(-point.gap, 0.0));
                self.added.push(point);
            }
        }
        self.added.len() > self.first
    }
}
