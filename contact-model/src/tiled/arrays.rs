//! All tiles of one rank in one number type, and the passes over them that make a solver's back end.

use ccp_solvers::Law;
use ccp_solvers::backend::{Backend, Optimality, Order, Progress, Sweep};
use fearless_simd::Level;
use rayon::prelude::*;

use super::measures;
use super::messages::Messages;
use super::round::{TANGENT_MOBILITY, TRUE_MASS};
use super::stride::Stride;
use super::tile::{Splitting, Tile};
use super::wide::{Eight, Real};
use super::{Layout, Ranks, Totals};
use crate::simd::dispatch;

/// In sweeps, the cost of measuring all batches again and stepping those that need it,
const REMEASURE_COST: f64 = 0.7;
/// and that of a round of messages.
const ROUND_COST: f64 = 0.125;

#[derive(Clone, Debug, Default)]
pub(super) struct Arrays<T> {
    pub(super) tiles: Vec<Tile<T>>,
    pub(super) messages: Messages<T>,
    /// Masses and impulses are stored in this unit, which keeps their squares in the range of `f32`.
    pub(super) mass_unit: f64,
    splitting: Option<Splitting>,
    sweeps_since_restated: u32,
    /// Whether the previous point holds x − x⁻.
    reflected: bool,
    /// The contacts on all ranks, once they have been counted.
    contacts: Option<f64>,
}

/// A system with everything that its passes need.
pub(super) struct Passes<'a, T> {
    pub(super) arrays: &'a mut Arrays<T>,
    pub(super) layout: &'a Layout,
    pub(super) ranks: &'a dyn Ranks,
    pub(super) level: Level,
}

impl<T: Real> Passes<'_, T> {
    /// Velocities are updated and extrapolated beside the impulses, and momentum amplifies their rounding errors about
    /// as the 1.5th power of the sweeps. So they are computed afresh this often.
    const RESTATE_EVERY: u32 = if size_of::<T>() == 4 { 64 } else { 1024 };

    /// Fills each tile by `load`, and applies the warm start.
    pub(super) fn assemble(&mut self, mass_unit: f64, load: &(dyn Fn(usize, &mut Tile<T>) + Sync)) {
        let (layout, level) = (self.layout, self.level);
        let arrays: &mut Arrays<T> = self.arrays;
        arrays.tiles.resize_with(layout.tiling().count(), Tile::default);
        arrays.messages.resize(layout.slots());
        (arrays.mass_unit, arrays.splitting, arrays.sweeps_since_restated) = (mass_unit, None, 0);
        (arrays.reflected, arrays.contacts) = (false, None);
        self.post(|index, tile, _, outbox| {
            load(index, tile);
            tile.announce(level, &layout.tile(index).shared, outbox);
        });
        let (tiles, inbox): (&mut [Tile<T>], &[Eight<T>]) = (&mut self.arrays.tiles, self.arrays.messages.boxes().0);
        tiles.par_iter_mut().with_max_len(1).enumerate().for_each(|(index, tile)| {
            tile.meet_siblings(level, layout, index, inbox);
        });
    }

    /// Runs `work` on each tile with the inbox and its outbox, and delivers the messages.
    fn post(&mut self, work: impl Fn(usize, &mut Tile<T>, &[Eight<T>], &mut [Eight<T>]) + Sync) {
        let (tiles, (inbox, outbox)) = (&mut self.arrays.tiles, self.arrays.messages.boxes());
        self.layout.post(self.ranks, tiles.iter_mut(), outbox, |index, tile, slots| work(index, tile, inbox, slots));
        self.arrays.messages.deliver();
    }

    /// Runs `work` on each tile once it is merged.
    pub(super) fn visit(&mut self, work: impl Fn(&mut Tile<T>) + Sync) {
        let (level, tiles, inbox) = (self.level, &mut self.arrays.tiles, self.arrays.messages.boxes().0);
        tiles.par_iter_mut().with_max_len(1).for_each(|tile| {
            tile.merge(level, inbox);
            work(tile);
        });
    }

    fn totals(&self) -> Totals {
        self.ranks.combine(&mut self.arrays.tiles.iter().map(|tile| tile.totals))
    }

    fn contacts(&mut self) -> f64 {
        let Arrays { tiles, contacts, .. } = self.arrays;
        let count = |tile: &Tile<T>| Totals { sums: [tile.lane_of.len() as f64, 0.0, 0.0], ..Totals::default() };
        *contacts.get_or_insert_with(|| self.ranks.combine(&mut tiles.iter().map(count)).sums[0])
    }

    /// Makes both points ready for a sweep. Returns whether their rows were computed afresh.
    pub(super) fn prepare_sweep(&mut self) -> bool {
        let (level, is_due) = (self.level, self.arrays.sweeps_since_restated >= Self::RESTATE_EVERY);
        if std::mem::take(&mut self.arrays.reflected) {
            self.visit(|tile| tile.reflect_previous(level));
        }
        if is_due {
            self.restate();
        }
        is_due
    }

    fn restate(&mut self) {
        let level = self.level;
        for _previous_then_current in 0..2 {
            self.visit(|tile| std::mem::swap(&mut tile.current, &mut tile.previous));
            self.post(|_, tile, _, outbox| tile.restate(level, outbox));
        }
        self.arrays.sweeps_since_restated = 0;
    }
}

impl<T: Real> Backend for Passes<'_, T> {
    fn sweep(&mut self, sweep: &Sweep) -> Progress {
        let splitting = Splitting::of(sweep);
        let (level, unit) = (self.level, self.arrays.mass_unit);
        self.prepare_sweep();
        self.arrays.sweeps_since_restated += 1;
        let resplit = self.arrays.splitting.replace(splitting) != Some(splitting);
        let stride = Stride::new(sweep, unit);
        assert!(!sweep.trial || sweep.order == Order::Simultaneous, "only a simultaneous sweep can be a trial");

        self.post(|_, tile, inbox, outbox| {
            tile.merge(level, inbox);
            if resplit {
                tile.split_masses(level, splitting);
            }
            if sweep.trial {
                tile.save_previous();
            }
            tile.sweep(level, &stride, outbox);
        });
        if sweep.trial {
            self.visit(|tile| tile.totals.sums[2] = tile.curvature());
        }
        let mut progress = Progress::default();
        if sweep.observed {
            let Totals { sums, largest } = self.totals();
            (progress.travel, progress.alignment, progress.change) =
                (sums[0] * unit, sums[1] * unit, largest[0].sqrt());
            if sweep.trial {
                progress.curvature = sums[2] * unit;
            } else if sums[2] > 0.0 {
                progress.unsettled = sums[2] / self.contacts();
            }
        }
        progress
    }

    fn settle(&mut self, sweep: &Sweep) -> Option<f64> {
        if self.arrays.splitting != Some(Splitting::Boldly) || Splitting::of(sweep) != Splitting::Boldly {
            return None;
        }
        let (level, stride) =
            (self.level, Stride { in_place: true, observed: false, ..Stride::new(sweep, self.arrays.mass_unit) });
        let mut cost: f64 = 0.0;
        loop {
            let first = !std::mem::replace(&mut self.arrays.reflected, true);
            self.post(|_, tile, inbox, outbox| {
                if first {
                    tile.merge(level, inbox);
                    tile.reflect_previous(level);
                }
                tile.settle(level, sweep.law, &stride, inbox, outbox)
            });
            let Totals { sums: [measured, batches, finite], largest: [worst, ..] } = self.totals();
            if !finite.is_finite() {
                return Some(f64::NAN);
            }
            if worst <= stride.settled {
                self.visit(|tile| tile.totals.largest[0] = tile.active.worst());
                return Some(self.totals().largest[0].sqrt());
            }
            cost += REMEASURE_COST * measured / batches + ROUND_COST;
            if cost >= 1.0 {
                return Some(worst.sqrt().max(sweep.settled.next_up()));
            }
        }
    }

    fn undo(&mut self) {
        self.arrays.tiles.iter_mut().for_each(Tile::undo);
    }

    fn velocity_residual(&mut self, law: Law) -> f64 {
        let level = self.level;
        self.visit(|tile| tile.totals = tile.measure(level, law, f64::INFINITY, false));
        let Totals { sums, largest } = self.totals();
        if sums[0].is_finite() { largest[0].sqrt() } else { f64::NAN }
    }

    fn optimality(&mut self, law: Law) -> Optimality {
        let (level, unit) = (self.level, self.arrays.mass_unit);
        self.visit(|Tile { contacts, current, totals, lane_of, .. }| {
            *totals = dispatch!(level, simd => measures::optimality(simd, law, contacts, current));
            totals.sums[1] = lane_of.len() as f64;
        });
        let Totals { sums: [gaps, contacts, _], largest: [primal, dual, gap] } = self.totals();
        let mut optimality = Optimality::default();
        (optimality.primal, optimality.dual, optimality.largest_gap) = (primal * unit, dual, gap * unit);
        optimality.mean_gap = gaps.abs() * unit / contacts.max(1.0);
        optimality
    }

    fn largest_diagonal(&mut self) -> f64 {
        self.visit(|tile| {
            let lightest = tile.free[1..].iter().fold(0.0, |most, row| row.0[TRUE_MASS].widen().max(most));
            tile.totals = Totals { largest: [lightest, 0.0, 0.0], ..Totals::default() };
        });
        2.0 * TANGENT_MOBILITY * self.totals().largest[0] / self.arrays.mass_unit
    }
}
