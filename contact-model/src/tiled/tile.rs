//! One tile's part of the problem, and its part in each pass.
//!
//! A pass that changes velocities leaves each split copy's change in the messages. The next pass begins by [merging](Tile::merge)
//! them, so a sweep needs one fork and join and not two.

use std::ops::Range;
use std::time::{Duration, Instant};

use ccp_solvers::Law;
use ccp_solvers::backend::{Length, Order, Sweep};
use fearless_simd::{Level, Simd, SimdBase};

use super::active::ActiveSet;
use super::general::Contacts;
use super::room::copy;
use super::round::{self, Impulses, STEP_MASS, TRUE_MASS};
use super::stride::Stride;
use super::wide::{Eight, Real, splat};
use super::{Totals, measures};
use crate::simd::dispatch;
use crate::turning::SPIN_MOBILITY;

/// Which inverse mass sets the step lengths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Splitting {
    /// That of the body.
    None,
    /// That of the tile's copy, which also takes the tile's impulses.
    ByTile,
    /// As `ByTile`, with [heavier](BOLDNESS) copies.
    Boldly,
    /// That of a copy for each contact, which makes a Jacobi sweep converge.
    ByContact,
}

impl Splitting {
    pub(super) fn of(sweep: &Sweep) -> Self {
        match (sweep.order, sweep.length) {
            (Order::Simultaneous, Length::Safe) => Self::ByContact,
            (Order::Simultaneous, _) => Self::None,
            (_, Length::Safe) => Self::Boldly,
            _ => Self::ByTile,
        }
    }
}

/// The copies of a body may weigh this much more than it does. Their tiles seldom push it the same way, and if all do,
/// sweeps with momentum stand an overshoot of up to 4/3.
const BOLDNESS: f64 = 1.2;

/// The iterates: impulses, and the velocities that they give.
#[derive(Clone, Debug, Default)]
pub(super) struct Point<T> {
    pub(super) impulses: Vec<Impulses<T>>,
    /// The rolling impulses, if the tile has rolling friction.
    pub(super) rolls: Vec<Impulses<T>>,
    pub(super) rows: Vec<Eight<T>>,
}

impl<T: Real> Point<T> {
    pub(super) fn copy_from(&mut self, other: &Self) {
        copy(&mut self.impulses, &other.impulses);
        copy(&mut self.rolls, &other.rolls);
        copy(&mut self.rows, &other.rows);
    }
}

/// A row whose body has contacts in other tiles too.
#[derive(Clone, Debug)]
pub(super) struct Split<T> {
    /// The row before the pass.
    pub(super) start: Eight<T>,
    pub(super) row: u32,
    /// Among the tile's slots.
    pub(super) slot: u32,
    /// The part of [`Tile::sources`] with the slots of all copies that have contacts.
    pub(super) sources: Range<u32>,
    /// The body's contacts in all tiles.
    pub(super) degree: u32,
    /// This copy's share of the body. It goes as the root of its contacts, so that a lone one is not slowed too much.
    pub(super) share: T,
    /// The part of the body's mass that the copy has in a sweep.
    pub(super) weight: T,
}

impl<T: Real> Split<T> {
    /// The row with the changes of all its copies, in tile order.
    #[inline(always)]
    pub(super) fn merged<S: Simd>(&self, simd: S, sources: &[u32], inbox: &[Eight<T>]) -> Eight<T> {
        let (slots, mut row) =
            (&sources[self.sources.start as usize..self.sources.end as usize], self.start.load(simd));
        for &slot in slots {
            row += inbox[slot as usize].load(simd);
        }
        Eight(row.to_array())
    }
}

/// Only members with contacts have rows. Row 0 is for the idle lanes that fill up batches.
#[derive(Clone, Debug, Default)]
pub(super) struct Tile<T> {
    pub(super) contacts: Contacts<T>,
    pub(super) current: Point<T>,
    pub(super) previous: Point<T>,
    /// The previous point from before a trial.
    saved: Point<T>,
    /// The rows that a Jacobi sweep reads.
    frozen: Vec<Eight<T>>,
    /// The rows with no impulses.
    pub(super) free: Vec<Eight<T>>,
    /// Each row's contacts in this tile.
    pub(super) degrees: Vec<u32>,
    /// Each member's row, or 0.
    pub(super) row_of: Vec<u32>,
    /// Each contact's lane, counted through all batches.
    pub(super) lane_of: Vec<u32>,
    pub(super) splits: Vec<Split<T>>,
    pub(super) sources: Vec<u32>,
    pub(super) unmerged: bool,
    pub(super) active: ActiveSet<T>,
    pub(super) totals: Totals,
    /// The time of its latest sweep.
    pub(super) sweep_time: Duration,
}

impl<T: Real> Tile<T> {
    /// Gives every split row the changes of all its copies, in tile order.
    pub(super) fn merge(&mut self, level: Level, inbox: &[Eight<T>]) {
        if std::mem::take(&mut self.unmerged) {
            dispatch!(level, simd => for split in &self.splits {
                self.current.rows[split.row as usize] = split.merged(simd, &self.sources, inbox);
            });
        }
    }

    /// Takes one projected step. The tile must be merged.
    pub(super) fn sweep(&mut self, level: Level, stride: &Stride, outbox: &mut [Eight<T>]) {
        let (jacobi, began) = (stride.order == Order::Simultaneous, Instant::now());
        dispatch!(level, simd => self.extrapolate(simd, stride.momentum));
        std::mem::swap(&mut self.current, &mut self.previous);
        if jacobi {
            copy(&mut self.frozen, &self.current.rows);
        }
        self.totals = self.step(level, stride, false);
        if stride.observed {
            self.totals.sums[2] = dispatch!(level, _simd => self.active.count()) as f64;
        }
        self.post(level, !jacobi, outbox);
        self.sweep_time = began.elapsed();
    }

    /// Runs the kernels that write the current point, over all batches or only `some`: those of the active set.
    pub(super) fn step(&mut self, level: Level, stride: &Stride, some: bool) -> Totals {
        let Self { contacts, current, previous, frozen, active, .. } = self;
        let (runs, unsettled) = (if some { &active.runs } else { &contacts.runs }, &mut active.lanes[..]);
        let (round, other) = runs.split_at(runs.partition_point(|run| (run.start as usize) < contacts.round()));
        let (jacobi, mut totals) = (stride.order == Order::Simultaneous, Totals::default());
        let backward = stride.order == Order::Backward;
        for is_round in [!backward, backward] {
            let part = if is_round && !round.is_empty() {
                let batches = (&contacts.batches[..], &contacts.strengths[..], round);
                let impulses = (&previous.impulses[..], &mut current.impulses[..]);
                let rows = (&frozen[..], &mut current.rows[..]);
                if jacobi {
                    dispatch!(level, simd => round::sweep::<T, _, true>(simd, stride, batches, impulses, rows, unsettled))
                } else {
                    dispatch!(level, simd => round::sweep::<T, _, false>(simd, stride, batches, impulses, rows, unsettled))
                }
            } else if !is_round && !other.is_empty() {
                let (points, frozen) = ((&*previous, &mut *current), jacobi.then_some(&frozen[..]));
                dispatch!(level, simd => contacts.sweep(simd, stride, other, points, frozen, unsettled))
            } else {
                continue;
            };
            totals = totals.merge(part);
        }
        totals
    }

    /// Measures the squared velocity residuals of all batches or only `some`, and marks those above `settled`.
    pub(super) fn measure(&mut self, level: Level, law: Law, settled: f64, some: bool) -> Totals {
        let Self { contacts, current, active, .. } = self;
        let (runs, marks) =
            (if some { &active.runs } else { &contacts.runs }, (settled, &mut active.lanes[..], &mut active.worst[..]));
        dispatch!(level, simd => measures::velocity_residual(simd, law, contacts, current, runs, marks))
    }

    /// Writes the extrapolated rows over the previous ones, and makes them the start of the pass.
    #[inline(always)]
    fn extrapolate<S: Simd>(&mut self, simd: S, momentum: f64) {
        let momentum = splat::<T, S>(simd, momentum);
        for (current, previous) in self.current.rows.iter().zip(&mut self.previous.rows) {
            let row = current.load(simd);
            previous.store::<S>(row + (row - previous.load(simd)) * momentum);
        }
        self.splits.iter_mut().for_each(|split| split.start = self.previous.rows[split.row as usize]);
    }

    /// Sets the current rows to the free ones plus the effect of this tile's impulses.
    pub(super) fn apply_impulses(&mut self, level: Level) {
        let Self { contacts, current, free, .. } = self;
        copy(&mut current.rows, free);
        dispatch!(level, simd => contacts.apply(simd, current));
    }

    /// Starts computing the current rows afresh from the impulses of all tiles.
    pub(super) fn restate(&mut self, level: Level, outbox: &mut [Eight<T>]) {
        self.splits.iter_mut().for_each(|split| split.start = self.free[split.row as usize]);
        self.apply_impulses(level);
        self.post(level, false, outbox);
    }

    /// Mails the changes of the split rows. A copy with a share of the mass has moved too far by that factor.
    pub(super) fn post(&mut self, level: Level, by_weight: bool, outbox: &mut [Eight<T>]) {
        dispatch!(level, _simd => for split in &self.splits {
            let share = if by_weight { split.weight } else { T::narrow(1.0) };
            outbox[split.slot as usize] =
                self.current.rows[split.row as usize].zip(split.start, |now, start| (now - start) * share);
        });
        self.unmerged = true;
    }

    pub(super) fn save_previous(&mut self) {
        self.saved.copy_from(&self.previous);
    }

    pub(super) fn undo(&mut self) {
        std::mem::swap(&mut self.current, &mut self.previous);
        std::mem::swap(&mut self.previous, &mut self.saved);
    }

    /// This tile's part of dᵀ A d for the last Jacobi sweep, as twice the kinetic energy of its change of velocity.
    pub(super) fn curvature(&self) -> f64 {
        let energy = |row: usize| -> f64 {
            let (after, before): (&[T; 8], &[T; 8]) = (&self.current.rows[row].0, &self.frozen[row].0);
            let squared =
                |axes: Range<usize>| -> f64 { axes.map(|k| (after[k] - before[k]).widen()).map(|x| x * x).sum() };
            let inverse_mass = after[TRUE_MASS].widen();
            if inverse_mass > 0.0 { (squared(0..3) + squared(3..6) / SPIN_MOBILITY) / inverse_mass } else { 0.0 }
        };
        let in_other_tiles = |split: &Split<T>| -> f64 { (1.0 - split.share.widen()) * energy(split.row as usize) };
        (1..self.free.len()).map(energy).sum::<f64>() - self.splits.iter().map(in_other_tiles).sum::<f64>()
    }

    /// Sets the inverse masses that step lengths come from. The tile must be merged.
    pub(super) fn split_masses(&mut self, level: Level, splitting: Splitting) {
        for (row, &degree) in self.free.iter_mut().zip(&self.degrees) {
            let copies: u32 = if splitting == Splitting::ByContact { degree.max(1) } else { 1 };
            row.0[STEP_MASS] = row.0[TRUE_MASS] * T::narrow(f64::from(copies));
        }
        let boldness = if splitting == Splitting::Boldly { BOLDNESS } else { 1.0 };
        for split in &mut self.splits {
            let row: &mut [T; 8] = &mut self.free[split.row as usize].0;
            split.weight = T::narrow((split.share.widen() * boldness).min(1.0));
            row[STEP_MASS] = match splitting {
                Splitting::None => row[TRUE_MASS],
                Splitting::ByTile | Splitting::Boldly => row[TRUE_MASS] / split.weight,
                Splitting::ByContact => row[TRUE_MASS] * T::narrow(f64::from(split.degree)),
            };
        }
        for ((free, current), previous) in self.free.iter().zip(&mut self.current.rows).zip(&mut self.previous.rows) {
            (current.0[STEP_MASS], previous.0[STEP_MASS]) = (free.0[STEP_MASS], free.0[STEP_MASS]);
        }
        if !self.contacts.arms.is_empty() {
            dispatch!(level, simd => self.contacts.stiffen(simd, &self.free));
        }
    }
}
