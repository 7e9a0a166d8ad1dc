//! One round of pushing overlapping spheres apart.
//!
//! No sphere strays further than a leash from where the round found it, so one search for neighbours serves all of the
//! round's sweeps. A sweep reads only the positions of the last two.

use std::array::from_fn;

use collide::{Ball, Domain};
use maths::vector::{dot, length};
use rayon::prelude::*;

use super::neighbours::Neighbours;
use super::slabs::Slabs;
use super::{Fill, Grain};

/// Over the radius.
const LEASH: f64 = 0.5;
/// How far from its first centre a sphere may reach during a round, over its radius.
pub(super) const REACH: f64 = 1.03 + LEASH;
/// Closer than this, over the sum of the radii, counts as overlap however a reader rounds.
const TOUCHING: f64 = 1.0 + 1e-9;
/// Pushes are whole multiples of the radius over this, since integers add up alike in any order.
const QUANTA: f64 = (1u64 << 32) as f64;
/// Depths are added up in whole multiples of the radius over this.
const DEPTH_QUANTA: f64 = (1u64 << 16) as f64;
/// The shares of its push, and of its last move, that a sphere of a dense fill moves by.
const STRIDE: f64 = 0.7;
const MOMENTUM: f64 = 0.9;

/// How spheres push.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Manner {
    /// Those that overlap leap well apart, and the others rest.
    Loose,
    /// All are a little swollen, and descend with momentum on the sum of their squared overlaps.
    Dense,
}

impl Manner {
    /// The gap that a push aims for, over the smaller diameter. It narrows from round to round.
    fn gap(self, round: u64) -> f64 {
        let [first, last]: [f64; 2] = if self == Self::Loose { [0.1, 0.02] } else { [0.01, 0.002] };
        (1..round.min(8)).fold(first, |gap, _| 0.7 * gap).max(last)
    }

    fn sweeps(self) -> usize {
        if self == Self::Loose { 16 } else { 48 }
    }

    /// The rounds without progress after which so many `spheres` are jammed.
    ///
    /// Small fills jam by bad luck, and are cheap to shake for long. Large ones jam only when they are too dense.
    pub fn patience(self, spheres: u64) -> u64 {
        if self == Self::Loose { (2_000_000 / spheres).clamp(6, 2000) } else { (100_000 / spheres).clamp(9, 50) }
    }
}

/// The worst thing that a sphere overlaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Overlap {
    None,
    Grain,
    /// A wall, or a body that will not give way.
    Obstacle,
    /// Such a body, by more than a round can undo; or it has slipped through a wall.
    Buried,
}

/// What a sphere's neighbours do to it.
struct Push {
    /// In quanta.
    way: [i64; 3],
    worst: Overlap,
    /// The sum of its overlaps, in their quanta.
    depth: u64,
}

/// Moves `grains`. Returns what each still overlaps, and a measure of the overlap on all ranks that is 0 for none.
/// Collective.
pub(super) fn round(
    grains: &mut [Grain],
    obstacles: &[Ball],
    (manner, round): (Manner, u64),
    batch: &[Fill<'_>],
    slabs: &Slabs<'_>,
) -> (Vec<Overlap>, u64) {
    // Ours, then the other ranks', then the obstacles.
    let mut balls: Vec<Ball> = grains.iter().map(|grain| grain.ball).collect();
    let border = slabs.border(grains);
    balls.extend(slabs.ghosts(&border, &balls));
    let (ours, movable, gap) = (grains.len(), balls.len(), manner.gap(round));
    balls.extend_from_slice(obstacles);
    let reach = |index: usize| if index < movable { REACH } else { TOUCHING };
    let neighbours = Neighbours::find(&balls, reach, ours, slabs.domain);

    let mut overlaps = vec![Overlap::None; ours];
    // Holds the sweep before the last, until it is overwritten with the next.
    let mut other_sweep = balls[..ours].to_vec();
    for sweep in 0..=manner.sweeps() {
        let step = |(index, (overlap, next)): (usize, (&mut Overlap, &mut Ball))| -> u64 {
            let (ball, fill) = (balls[index], &batch[grains[index].fill as usize]);
            let others = neighbours.of(index).iter().map(|&other| (&balls[other as usize], (other as usize) < movable));
            let Push { way, worst, depth } = push(&ball, others, manner, gap, slabs.domain);
            *overlap = worst.max(if fill.room.is_clear(&ball) { Overlap::None } else { Overlap::Obstacle });
            let before = std::mem::replace(next, ball);
            if way != [0; 3] || *overlap != Overlap::None {
                let [stride, momentum] = if manner == Manner::Dense { [STRIDE, MOMENTUM] } else { [1.0, 0.0] };
                for (axis, at) in next.centre.iter_mut().enumerate() {
                    *at += stride * way[axis] as f64 / QUANTA * ball.radius + momentum * (*at - before.centre[axis]);
                }
                fill.confine(next);
                leash(next, &grains[index].ball);
            }
            u64::from(*overlap != Overlap::None) + if manner == Manner::Dense { depth } else { 0 }
        };
        let all = overlaps.par_iter_mut().zip(&mut other_sweep).enumerate().with_min_len(1024);
        let left: u64 = slabs.group.sum(all.map(step).sum());
        if left == 0 || sweep == manner.sweeps() {
            let finish = |((grain, overlap), &ball): ((&mut Grain, &mut Overlap), &Ball)| -> u64 {
                grain.ball = ball;
                let strayed = !batch[grain.fill as usize].room.encloses(slabs.domain.wrap(ball.centre).0);
                *overlap = if strayed { Overlap::Buried } else { *overlap };
                strayed.into()
            };
            let strays: u64 = slabs.group.sum(grains.par_iter_mut().zip(&mut overlaps).zip(&balls).map(finish).sum());
            return (overlaps, left + strays);
        }
        balls[..ours].swap_with_slice(&mut other_sweep);
        let ghosts = slabs.ghosts(&border, &balls);
        balls[ours..movable].copy_from_slice(&ghosts);
    }
    unreachable!("the last sweep returns")
}

/// The share of `ball` in the way out of each of `others`, which come with whether they give way too.
fn push<'a>(
    ball: &Ball,
    others: impl Iterator<Item = (&'a Ball, bool)>,
    manner: Manner,
    gap: f64,
    domain: &Domain,
) -> Push {
    let (mut total, periodic) = (Push { way: [0; 3], worst: Overlap::None, depth: 0 }, domain.is_periodic());
    for (other, gives_way) in others {
        let offset: [f64; 3] = match periodic {
            true => domain.nearest(other.centre, ball.centre),
            false => from_fn(|axis| ball.centre[axis] - other.centre[axis]),
        };
        let (squared, radii) = (dot(offset, offset), ball.radius + other.radius);
        let (aim, overlaps) = (radii + 2.0 * gap * ball.radius.min(other.radius), squared < radii * radii * TOUCHING);
        if !overlaps && (manner == Manner::Loose || squared >= aim * aim) {
            continue;
        }
        let distance = squared.sqrt();
        let depth = (aim - distance) / ball.radius;
        let ratio = ball.radius / other.radius;
        let (share, overlap) = match (gives_way, manner) {
            (true, Manner::Loose) => (other.radius / radii, Overlap::Grain),
            // A large sphere has small neighbours in proportion to its surface, and would overshoot.
            (true, Manner::Dense) => (1.0 / (1.0 + ratio * ratio), Overlap::Grain),
            (false, _) => (1.0, if depth > LEASH { Overlap::Buried } else { Overlap::Obstacle }),
        };
        if overlaps {
            total.worst = total.worst.max(overlap);
            total.depth += (((radii - distance) / ball.radius).min(2.0) * DEPTH_QUANTA) as u64;
        }
        // Spheres with one centre have no direction to part in; they wait to be shaken.
        if distance > 0.0 {
            let quanta = (share * depth).min(2.0) * QUANTA / distance;
            (0..3).for_each(|axis| total.way[axis] += (quanta * offset[axis]) as i64);
        }
    }
    total
}

fn leash(ball: &mut Ball, start: &Ball) {
    let offset: [f64; 3] = from_fn(|axis| ball.centre[axis] - start.centre[axis]);
    let share = LEASH * ball.radius / length(offset);
    if share < 1.0 {
        ball.centre = from_fn(|axis| start.centre[axis] + share * offset[axis]);
    }
}
