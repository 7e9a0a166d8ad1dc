//! One round of pushing overlapping spheres apart.
//!
//! No sphere strays further than a leash from where the round found it, so one search for neighbours serves all of the
//! round's sweeps. A sweep reads only the last sweep's positions.

use collide::{Ball, BroadPhase};
use rayon::prelude::*;

use super::slabs::{Border, Slabs};
use super::{Fill, Grain};

const SWEEPS: usize = 16;
/// Over the radius.
const LEASH: f64 = 0.5;
/// How far from its first centre a sphere may reach during a round, over its radius.
pub(super) const REACH: f64 = 1.01 + LEASH;
/// Closer than this, over the sum of the radii, counts as overlap however a reader rounds.
const TOUCHING: f64 = 1.0 + 1e-9;
/// Pushes are whole multiples of the radius over this, since integers add up alike in any order.
const QUANTA: f64 = (1u64 << 32) as f64;

/// The worst thing that a sphere overlaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Overlap {
    None,
    Grain,
    /// A wall, or a body that will not give way.
    Obstacle,
    /// Such a body, by more than a round can undo.
    Buried,
}

/// Moves `grains`. Returns what each still overlaps, and how many overlap anything on all ranks. Collective.
pub(super) fn round(
    grains: &mut [Grain],
    obstacles: &[Ball],
    gap: f64,
    batch: &[Fill<'_>],
    slabs: &Slabs<'_>,
) -> (Vec<Overlap>, u64) {
    // Ours, then the other ranks', then the obstacles.
    let mut balls: Vec<Ball> = grains.iter().map(|grain| grain.ball).collect();
    let border: Border = slabs.border(grains);
    balls.extend(slabs.ghosts(&border, &balls));
    let (ours, movable): (usize, usize) = (grains.len(), balls.len());
    balls.extend_from_slice(obstacles);
    let neighbours = Neighbours::find(&balls, ours, movable);

    let mut overlaps: Vec<Overlap> = vec![Overlap::None; ours];
    let mut moved: Vec<Ball> = Vec::new();
    let mut left: u64 = 0;
    for sweep in 0..=SWEEPS {
        let step = |(index, overlap): (usize, &mut Overlap)| {
            let (start, fill) = (&grains[index].ball, &batch[grains[index].fill as usize]);
            let others = neighbours.of(index).iter().map(|&other| (&balls[other as usize], (other as usize) < movable));
            let mut ball: Ball = balls[index];
            let wall: Overlap = if fill.clear_of_walls(&ball) { Overlap::None } else { Overlap::Obstacle };
            *overlap = push(&mut ball, others, gap).max(wall);
            if *overlap != Overlap::None {
                fill.confine(&mut ball);
                leash(&mut ball, start);
            }
            ball
        };
        overlaps.par_iter_mut().enumerate().with_min_len(1024).map(step).collect_into_vec(&mut moved);
        left = slabs.group.sum(overlaps.iter().filter(|&&overlap| overlap != Overlap::None).count() as u64);
        if left == 0 || sweep == SWEEPS {
            break;
        }
        balls[..ours].copy_from_slice(&moved);
        balls[ours..movable].copy_from_slice(&slabs.ghosts(&border, &moved));
    }
    grains.iter_mut().zip(balls).for_each(|(grain, ball)| grain.ball = ball);
    (overlaps, left)
}

/// Moves `ball` by its share of the way out of each of `others`, which come with whether they give way too.
fn push<'a>(ball: &mut Ball, others: impl Iterator<Item = (&'a Ball, bool)>, gap: f64) -> Overlap {
    let (mut total, mut worst): ([i64; 3], Overlap) = ([0; 3], Overlap::None);
    for (other, gives_way) in others {
        let (offset, squared) = offset(other, ball);
        let radii: f64 = ball.radius + other.radius;
        if squared >= radii * radii * TOUCHING {
            continue;
        }
        let distance: f64 = squared.sqrt();
        let depth: f64 = (radii - distance + 2.0 * gap * ball.radius.min(other.radius)) / ball.radius;
        let (share, overlap): (f64, Overlap) = match gives_way {
            true => (other.radius / radii, Overlap::Grain),
            false => (1.0, if depth > LEASH { Overlap::Buried } else { Overlap::Obstacle }),
        };
        worst = worst.max(overlap);
        // Spheres with one centre have no direction to part in; they wait to be shaken.
        if distance > 0.0 {
            let quanta: f64 = (share * depth).min(2.0) * QUANTA;
            (0..3).for_each(|axis| total[axis] += (quanta * (offset[axis] / distance)) as i64);
        }
    }
    (0..3).for_each(|axis| ball.centre[axis] += total[axis] as f64 / QUANTA * ball.radius);
    worst
}

fn leash(ball: &mut Ball, start: &Ball) {
    let (offset, squared) = offset(start, ball);
    let share: f64 = LEASH * ball.radius / squared.sqrt();
    if share < 1.0 {
        ball.centre = std::array::from_fn(|axis| start.centre[axis] + share * offset[axis]);
    }
}

/// The vector from one centre to another, and its length squared.
fn offset(from: &Ball, to: &Ball) -> ([f64; 3], f64) {
    let [x, y, z] = std::array::from_fn(|axis| to.centre[axis] - from.centre[axis]);
    ([x, y, z], x * x + y * y + z * z)
}

/// For each of our grains, the balls that it may touch during the round.
struct Neighbours {
    starts: Vec<usize>,
    others: Vec<u32>,
}

impl Neighbours {
    fn find(balls: &[Ball], ours: usize, movable: usize) -> Self {
        let widen = |(index, ball): (usize, &Ball)| Ball {
            centre: ball.centre,
            radius: ball.radius * if index < movable { REACH } else { TOUCHING },
        };
        let pairs: Vec<[u32; 2]> = BroadPhase::new(&balls.iter().enumerate().map(widen).collect::<Vec<Ball>>()).pairs();
        let both_ways =
            || pairs.iter().flat_map(|&[a, b]| [(a as usize, b), (b as usize, a)]).filter(|&(a, _)| a < ours);
        let mut starts: Vec<usize> = vec![0; ours + 1];
        both_ways().for_each(|(index, _)| starts[index] += 1);
        (0..ours).for_each(|index| starts[index + 1] += starts[index]);
        // Each entry is now where its list ends. Filling backwards leaves it where the list starts.
        let mut others: Vec<u32> = vec![0; starts[ours]];
        for (index, other) in both_ways() {
            starts[index] -= 1;
            others[starts[index]] = other;
        }
        Self { starts, others }
    }

    fn of(&self, index: usize) -> &[u32] {
        &self.others[self.starts[index]..self.starts[index + 1]]
    }
}
