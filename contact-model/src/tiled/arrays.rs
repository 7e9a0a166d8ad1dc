//! All tiles of one rank in one number type, and the passes over them that make a solver's back end.

use ccp_solvers::Law;
use ccp_solvers::backend::{Backend, Length, Optimality, Order, Progress, Sweep};
use fearless_simd::Level;
use rayon::prelude::*;

use super::measures;
use super::round::{TANGENT_MOBILITY, TRUE_MASS};
use super::stride::Stride;
use super::tile::{Splitting, Tile};
use super::wide::{Eight, Real};
use super::{Layout, Ranks, Totals};
use crate::simd::dispatch;

#[derive(Clone, Debug, Default)]
pub(super) struct Arrays<T> {
    pub(super) tiles: Vec<Tile<T>>,
    inbox: Vec<Eight<T>>,
    outbox: Vec<Eight<T>>,
    /// Masses and impulses are stored in this unit, which keeps their squares in the range of `f32`.
    pub(super) mass_unit: f64,
    splitting: Option<Splitting>,
    sweeps_since_restated: u32,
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
        let (layout, level): (&Layout, Level) = (self.layout, self.level);
        let arrays: &mut Arrays<T> = self.arrays;
        arrays.tiles.resize_with(layout.tiling().count(), Tile::default);
        arrays.inbox.resize(layout.slots(), Eight::default());
        arrays.outbox.resize(layout.slots(), Eight::default());
        (arrays.mass_unit, arrays.splitting, arrays.sweeps_since_restated) = (mass_unit, None, 0);
        self.post(|index, tile, _, outbox| {
            load(index, tile);
            tile.announce(level, &layout.tile(index).shared, outbox);
        });
        let Arrays { tiles, inbox, .. } = self.arrays;
        tiles.par_iter_mut().with_max_len(1).enumerate().for_each(|(index, tile)| {
            tile.meet_siblings(layout, index, inbox);
        });
    }

    /// Runs `work` on each tile with the inbox and its outbox, and delivers the mail.
    fn post(&mut self, work: impl Fn(usize, &mut Tile<T>, &[Eight<T>], &mut [Eight<T>]) + Sync) {
        let Arrays { tiles, inbox, outbox, .. } = self.arrays;
        self.layout.post(self.ranks, tiles.iter_mut(), outbox, |index, tile, slots| work(index, tile, inbox, slots));
        std::mem::swap(inbox, outbox);
    }

    /// Runs `work` on each tile once it is merged.
    fn visit(&mut self, work: impl Fn(&mut Tile<T>) + Sync) {
        let Arrays { tiles, inbox, .. } = self.arrays;
        tiles.par_iter_mut().with_max_len(1).for_each(|tile| {
            tile.merge(inbox);
            work(tile);
        });
    }

    fn totals(&self) -> Totals {
        self.ranks.combine(&mut self.arrays.tiles.iter().map(|tile| tile.totals))
    }

    fn restate(&mut self) {
        let level: Level = self.level;
        for _previous_then_current in 0..2 {
            self.visit(|tile| std::mem::swap(&mut tile.current, &mut tile.previous));
            self.post(|_, tile, _, outbox| tile.restate(level, outbox));
        }
        self.arrays.sweeps_since_restated = 0;
    }
}

impl<T: Real> Backend for Passes<'_, T> {
    fn sweep(&mut self, sweep: &Sweep) -> Progress {
        let splitting: Splitting = match (sweep.order, sweep.length) {
            (Order::Simultaneous, Length::Safe) => Splitting::ByContact,
            (Order::Simultaneous, _) => Splitting::None,
            _ => Splitting::ByTile,
        };
        if self.arrays.sweeps_since_restated >= Self::RESTATE_EVERY {
            self.restate();
        }
        self.arrays.sweeps_since_restated += 1;
        let resplit: bool = self.arrays.splitting.replace(splitting) != Some(splitting);
        let (level, unit): (Level, f64) = (self.level, self.arrays.mass_unit);
        let stride = Stride::new(sweep, unit);
        assert!(!sweep.trial || sweep.order == Order::Simultaneous, "only a simultaneous sweep can be a trial");

        self.post(|_, tile, inbox, outbox| {
            tile.merge(inbox);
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
            [progress.travel, progress.alignment, progress.curvature] = sums.map(|sum| sum * unit);
            progress.change = largest[0].sqrt();
        }
        progress
    }

    fn undo(&mut self) {
        self.arrays.tiles.iter_mut().for_each(Tile::undo);
    }

    fn velocity_residual(&mut self, law: Law) -> f64 {
        let level: Level = self.level;
        self.visit(|Tile { contacts, current, totals, .. }| {
            *totals = dispatch!(level, simd => measures::velocity_residual(simd, law, contacts, current));
        });
        let Totals { sums, largest } = self.totals();
        if sums[0].is_finite() { largest[0].sqrt() } else { f64::NAN }
    }

    fn optimality(&mut self, law: Law) -> Optimality {
        let (level, unit): (Level, f64) = (self.level, self.arrays.mass_unit);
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
            let lightest: f64 = tile.free[1..].iter().fold(0.0, |most, row| row.0[TRUE_MASS].widen().max(most));
            tile.totals = Totals { largest: [lightest, 0.0, 0.0], ..Totals::default() };
        });
        2.0 * TANGENT_MOBILITY * self.totals().largest[0] / self.arrays.mass_unit
    }
}
