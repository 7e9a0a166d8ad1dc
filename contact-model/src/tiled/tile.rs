//! One tile's part of the problem, and its part in each pass.
//!
//! A pass that changes velocities leaves each split copy's change in the mail. The next pass begins by [merging](Tile::merge)
//! them, so a sweep needs one fork and join and not two.

use std::ops::Range;

use ccp_solvers::backend::Order;
use fearless_simd::{Level, Simd};

use super::Totals;
use super::general::Contacts;
use super::round::{self, Impulses, STEP_MASS, TRUE_MASS};
use super::stride::Stride;
use super::wide::{Eight, Real, splat};
use crate::simd::dispatch;
use crate::turning::SPIN_MOBILITY;

/// Which inverse mass sets the step lengths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Splitting {
    /// That of the body.
    None,
    /// That of the tile's copy, which also takes the tile's impulses.
    ByTile,
    /// That of a copy for each contact, which makes a Jacobi sweep converge.
    ByContact,
}

/// The iterates: impulses, and the velocities that they give.
#[derive(Clone, Debug, Default)]
pub(super) struct Point<T> {
    pub(super) impulses: Vec<Impulses<T>>,
    /// The rolling impulses, if the tile has rollers.
    pub(super) rolls: Vec<Impulses<T>>,
    pub(super) rows: Vec<Eight<T>>,
}

impl<T: Real> Point<T> {
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.impulses.clone_from(&other.impulses);
        self.rolls.clone_from(&other.rolls);
        self.rows.clone_from(&other.rows);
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
    /// The part of them that is in this tile.
    pub(super) share: T,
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
    pub(super) totals: Totals,
}

impl<T: Real> Tile<T> {
    /// Gives every split row the changes of all its copies, in tile order.
    pub(super) fn merge(&mut self, inbox: &[Eight<T>]) {
        if !std::mem::take(&mut self.unmerged) {
            return;
        }
        for split in &self.splits {
            let mut row: Eight<T> = split.start;
            for &slot in &self.sources[split.sources.start as usize..split.sources.end as usize] {
                row = row.zip(inbox[slot as usize], T::add);
            }
            self.current.rows[split.row as usize] = row;
        }
    }

    pub(super) fn is_round(&self) -> bool {
        self.contacts.arms.is_empty()
    }

    /// Takes one projected step. The tile must be merged.
    pub(super) fn sweep(&mut self, level: Level, stride: &Stride, outbox: &mut [Eight<T>]) {
        let jacobi: bool = stride.order == Order::Simultaneous;
        dispatch!(level, simd => self.extrapolate(simd, stride.momentum));
        let (round, Self { contacts, current, previous, frozen, splits, .. }) = (self.is_round(), &mut *self);
        splits.iter_mut().for_each(|split| split.start = previous.rows[split.row as usize]);
        if jacobi {
            frozen.clone_from(&previous.rows);
        }
        self.totals = if round {
            let batches = (&contacts.batches[..], &contacts.runs[..]);
            let impulses = (&current.impulses[..], &mut previous.impulses[..]);
            let rows = (&frozen[..], &mut previous.rows[..]);
            if jacobi {
                dispatch!(level, simd => round::sweep::<T, _, true>(simd, stride, batches, impulses, rows))
            } else {
                dispatch!(level, simd => round::sweep::<T, _, false>(simd, stride, batches, impulses, rows))
            }
        } else {
            dispatch!(level, simd => contacts.sweep(simd, stride, (current, previous), jacobi.then_some(frozen)))
        };
        std::mem::swap(&mut self.current, &mut self.previous);
        self.post(!jacobi, outbox);
    }

    /// Writes the extrapolated rows over the previous ones.
    #[inline(always)]
    fn extrapolate<S: Simd>(&mut self, simd: S, momentum: f64) {
        let momentum: T::Wide<S> = splat::<T, S>(simd, momentum);
        for (current, previous) in self.current.rows.iter().zip(&mut self.previous.rows) {
            let row: T::Wide<S> = current.load(simd);
            previous.store::<S>(row + (row - previous.load(simd)) * momentum);
        }
    }

    /// Sets the current rows to the free ones plus the effect of this tile's impulses.
    pub(super) fn apply_impulses(&mut self, level: Level) {
        let (round, Self { contacts, current, free, .. }) = (self.is_round(), self);
        current.rows.clone_from(free);
        if round {
            dispatch!(level, simd => round::apply(simd, &contacts.batches, &current.impulses, &mut current.rows));
        } else {
            dispatch!(level, simd => contacts.apply(simd, current));
        }
    }

    /// Starts computing the current rows afresh from the impulses of all tiles.
    pub(super) fn restate(&mut self, level: Level, outbox: &mut [Eight<T>]) {
        self.splits.iter_mut().for_each(|split| split.start = self.free[split.row as usize]);
        self.apply_impulses(level);
        self.post(false, outbox);
    }

    /// Mails the changes of the split rows. A copy with a share of the mass has moved too far by that factor.
    #[inline(always)]
    fn post(&mut self, by_share: bool, outbox: &mut [Eight<T>]) {
        for split in &self.splits {
            let share: T = if by_share { split.share } else { T::narrow(1.0) };
            outbox[split.slot as usize] =
                self.current.rows[split.row as usize].zip(split.start, |now, start| (now - start) * share);
        }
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
            let inverse_mass: f64 = after[TRUE_MASS].widen();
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
        for split in &self.splits {
            let row: &mut [T; 8] = &mut self.free[split.row as usize].0;
            row[STEP_MASS] = match splitting {
                Splitting::None => row[TRUE_MASS],
                Splitting::ByTile => row[TRUE_MASS] / split.share,
                Splitting::ByContact => row[TRUE_MASS] * T::narrow(f64::from(split.degree)),
            };
        }
        for ((free, current), previous) in self.free.iter().zip(&mut self.current.rows).zip(&mut self.previous.rows) {
            (current.0[STEP_MASS], previous.0[STEP_MASS]) = (free.0[STEP_MASS], free.0[STEP_MASS]);
        }
        if !self.is_round() {
            dispatch!(level, simd => self.contacts.stiffen(simd, &self.free));
        }
    }
}
