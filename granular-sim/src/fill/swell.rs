//! One round of growing solids, and of pushing and turning them apart.
//!
//! They descend with momentum on the sum of their squared overlaps. Lengths are measured in a body's size, the radius of
//! the sphere of its full-grown volume. No point of a body travels further than a leash, so one search for neighbours
//! serves the round. Each body adds up its pushes in the order of the ids, so neither threads nor ranks change a bit.

use std::array::from_fn;

use collide::{Ball, ContactPoint, Domain, Obstacle, Pose};
use maths::vector::{advance, between, cross, dot, length};
use rayon::prelude::*;
use timestep::Shape;

use super::Fill;
use super::neighbours::Neighbours;
use super::slabs::Slabs;
use super::solids::Solid;

const SWEEPS: usize = 32;
/// With the gap, it is within the reach that the slabs allow for.
const LEASH: f64 = 0.5;
/// The gap that a push aims for.
const GAP: f64 = 0.01;
/// A pair that is further apart is measured again only when it may have closed.
const WATCHED_GAP: f64 = 0.1;
/// A smaller gap counts as overlap, however a reader rounds.
const TOUCHING: f64 = 1e-9;
/// The most that a body's furthest point grows in a sweep, and the overlap at which it stops growing.
const GROWTH: f64 = 0.02;
const TOLERATED: f64 = 0.06;
/// Long bodies make room by many small slides, which less momentum takes several times as long to find.
const MOMENTUM: f64 = 0.98;
/// What is left to do is added up in whole multiples of the size over this.
const QUANTA: f64 = (1u64 << 20) as f64;

/// How a solid stands at the end of a round.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fit {
    /// It is full-grown, and overlaps nothing.
    Done,
    Cramped,
    /// It has no room even as a seed, or has slipped through a wall.
    Buried,
}

/// A body as it is in one sweep.
#[derive(Clone)]
pub(super) struct Placed {
    id: u64,
    shape: Shape,
    pose: Pose,
    /// Infinite for a body that does not give way, so that a pair's is always the smaller.
    size: f64,
    /// The inverses of its mass, which is 1 for all that move, and of its moment of inertia.
    mobility: [f64; 2],
    travel: f64,
}

impl Placed {
    pub fn fixed(id: u64, shape: Shape, pose: Pose) -> Self {
        Self { id, shape, pose, size: f64::INFINITY, mobility: [0.0; 2], travel: 0.0 }
    }

    fn of(solid: &Solid, batch: &[Fill<'_>]) -> Self {
        let (Ball { centre, radius }, fill) = (solid.grain.ball, &batch[solid.grain.fill as usize]);
        let reach = solid.scale * radius;
        Self {
            id: solid.grain.id,
            shape: fill.shape(reach),
            pose: Pose { position: centre, orientation: solid.orientation },
            size: fill.proportions.equivalent * radius,
            mobility: [1.0, fill.proportions.turning / (reach * reach)],
            travel: solid.travel,
        }
    }

    fn leash(&self) -> f64 {
        if self.size.is_finite() { LEASH * self.size } else { 0.0 }
    }

    /// How far a point gives way to a unit push with this `moment`.
    fn compliance(&self, moment: [f64; 3]) -> f64 {
        self.mobility[0] + self.mobility[1] * dot(moment, moment)
    }
}

/// What a body's contacts do to it.
#[derive(Clone, Copy, Default)]
struct Push {
    force: [f64; 3],
    torque: [f64; 3],
    points: u32,
    /// The deepest overlap, or 0 for none.
    depth: f64,
}

impl Push {
    /// That of one `contact` between bodies of this `size`, which would open it if it were the only one.
    fn of(contact: &ContactPoint, size: f64, moment: [f64; 3], compliance: f64) -> Self {
        let strength = (GAP * size - contact.gap) / compliance;
        let [force, torque] = [contact.normal, moment].map(|vector| vector.map(|part| strength * part));
        Self { force, torque, points: 1, depth: (TOUCHING - contact.gap / size).max(0.0) }
    }

    /// Adds `other`, or with a `sign` of −1 its reaction.
    fn add(&mut self, other: &Self, sign: f64) {
        (self.force, self.torque) = (advance(self.force, other.force, sign), advance(self.torque, other.torque, sign));
        (self.points, self.depth) = (self.points + other.points, self.depth.max(other.depth));
    }
}

/// Two bodies that may touch during the round, the lower id first.
struct Pair {
    ends: [usize; 2],
    /// They need no push until their travels add up to this.
    clear_until: f64,
    pushes: [Push; 2],
}

impl Pair {
    /// Looks for contacts up to `margin` beyond the gap that is aimed for, and says whether there are any.
    fn measure(&mut self, bodies: &[Placed], margin: f64, domain: &Domain, found: &mut Vec<ContactPoint>) -> bool {
        let [a, b] = self.ends.map(|end| &bodies[end]);
        let (offset, size) = (domain.nearest(a.pose.position, b.pose.position), a.size.min(b.size));
        let poses = [Pose { position: [0.0; 3], ..a.pose }, Pose { position: offset, ..b.pose }];
        found.clear();
        collide::contacts(&a.shape, &poses[0], &b.shape, &poses[1], GAP * size + margin, found);
        let slack = found.iter().map(|contact| contact.gap - GAP * size).fold(margin, f64::min);
        (self.clear_until, self.pushes) = (a.travel + b.travel + slack, Default::default());
        for contact in found.iter().filter(|contact| contact.gap < GAP * size) {
            let moments = [contact.point, between(offset, contact.point)].map(|arm| cross(arm, contact.normal));
            let compliance = a.compliance(moments[0]) + b.compliance(moments[1]);
            self.pushes[0].add(&Push::of(contact, size, moments[0], compliance), -1.0);
            self.pushes[1].add(&Push::of(contact, size, moments[1], compliance), 1.0);
        }
        !found.is_empty()
    }
}

/// Moves and grows `solids` among the `walls` of their fills. Returns how each fits, and how much growth and overlap is
/// left on all ranks. Collective.
pub(super) fn round(
    solids: &mut [Solid],
    obstacles: &[Placed],
    walls: &[Vec<Obstacle>],
    batch: &[Fill<'_>],
    slabs: &Slabs<'_>,
) -> (Vec<Fit>, f64) {
    let border = slabs.border(solids);
    // Ours, then the other ranks'. The obstacles follow.
    let movable = |solids: &[Solid]| -> Vec<Placed> {
        let ghosts = slabs.ghosts(&border, solids);
        solids.par_iter().chain(&ghosts).with_min_len(256).map(|solid| Placed::of(solid, batch)).collect()
    };
    let mut bodies = movable(solids);
    bodies.extend_from_slice(obstacles);
    let mut pairs = pairs(&bodies, solids.len(), slabs.domain);
    for sweep in 0.. {
        let pushes = pushes(&bodies, &mut pairs, solids, walls, slabs.domain);
        let left_to = |(solid, push): (&Solid, &Push)| {
            let growth = (1.0 - solid.scale) / batch[solid.grain.fill as usize].proportions.equivalent;
            ((growth + push.depth.min(1.0)) * QUANTA).ceil() as u64
        };
        let left = slabs.group.sum(solids.iter().zip(&pushes).map(left_to).sum());
        if left == 0 || sweep == SWEEPS {
            let fit =
                |(solid, push): (&Solid, &Push)| fit(solid, push, &batch[solid.grain.fill as usize], slabs.domain);
            let fits: Vec<Fit> = solids.par_iter().zip(&pushes).map(fit).collect();
            let buried = slabs.group.sum(fits.iter().filter(|&&fit| fit == Fit::Buried).count() as u64);
            return (fits, left as f64 / QUANTA + buried as f64);
        }
        solids.par_iter_mut().zip(&bodies).zip(&pushes).with_min_len(256).for_each(|((solid, body), push)| {
            respond(solid, body, push, batch[solid.grain.fill as usize].seed_scale());
        });
        let moved = movable(solids);
        bodies.splice(..moved.len(), moved);
    }
    unreachable!("the last sweep returns")
}

/// Those with one of the first `ours` of `bodies`, in the order of their ids.
fn pairs(bodies: &[Placed], ours: usize, domain: &Domain) -> Vec<Pair> {
    let reach = |body: &Placed| body.shape.bounding_radius() + body.leash() * (1.0 + GAP / LEASH);
    let balls: Vec<Ball> = bodies.iter().map(|body| Ball { centre: body.pose.position, radius: reach(body) }).collect();
    let neighbours = Neighbours::find(&balls, |_| 1.0, ours, domain);
    let of_one = |index: usize| {
        let mut found = Vec::new();
        let later = neighbours.of(index).iter().map(|&other| other as usize).filter(move |&other| other > index);
        later.filter_map(move |other| {
            let ends = if bodies[index].id < bodies[other].id { [index, other] } else { [other, index] };
            let mut pair = Pair { ends, clear_until: 0.0, pushes: Default::default() };
            pair.measure(bodies, bodies[index].leash() + bodies[other].leash(), domain, &mut found).then_some(pair)
        })
    };
    let mut pairs: Vec<Pair> = (0..ours).into_par_iter().flat_map_iter(of_one).collect();
    pairs.par_sort_unstable_by_key(|pair| pair.ends.map(|end| bodies[end].id));
    pairs
}

/// The push on each of `solids`, which are the first of `bodies`.
fn pushes(
    bodies: &[Placed],
    pairs: &mut [Pair],
    solids: &[Solid],
    walls: &[Vec<Obstacle>],
    domain: &Domain,
) -> Vec<Push> {
    pairs.par_iter_mut().with_min_len(256).for_each_init(Vec::new, |found, pair| {
        let [a, b] = pair.ends.map(|end| &bodies[end]);
        if a.travel + b.travel >= pair.clear_until {
            pair.measure(bodies, WATCHED_GAP * a.size.min(b.size), domain, found);
        }
    });
    let by_walls = |found: &mut Vec<ContactPoint>, (solid, body): (&Solid, &Placed)| {
        let mut push = Push::default();
        found.clear();
        for wall in &walls[solid.grain.fill as usize] {
            wall.contacts(&body.shape, &body.pose, GAP * body.size, found);
        }
        for contact in found.iter() {
            let moment = cross(between(body.pose.position, contact.point), contact.normal);
            push.add(&Push::of(contact, body.size, moment, body.compliance(moment)), 1.0);
        }
        push
    };
    let mut pushes: Vec<Push> = solids.par_iter().zip(bodies).with_min_len(64).map_init(Vec::new, by_walls).collect();
    for pair in pairs.iter().filter(|pair| pair.pushes[0].points > 0) {
        for (&end, push) in pair.ends.iter().zip(&pair.pushes).filter(|&(&end, _)| end < solids.len()) {
            pushes[end].add(push, 1.0);
        }
    }
    pushes
}

/// Moves, turns and grows `solid`, which lies as `body` does.
fn respond(solid: &mut Solid, body: &Placed, push: &Push, seed_scale: f64) {
    // Many points that push alike would overshoot together. A body that is free rests.
    let (stride, momentum) = (1.0 / (1.0 + 0.2 * f64::from(push.points)), if push.points > 0 { MOMENTUM } else { 0.0 });
    let [shift, turn]: [[f64; 3]; 2] = from_fn(|kind| {
        advance(
            solid.motion[kind].map(|part| momentum * part),
            [push.force, push.torque][kind],
            stride * body.mobility[kind],
        )
    });
    let (radius, room) = (solid.grain.ball.radius, (body.leash() - solid.travel).max(0.0));
    // The end of the leash is kept for giving way.
    let most = if room > 0.3 * body.leash() { 1.0 } else { 0.0 };
    let growth = GROWTH * body.size / radius * (1.0 - push.depth / TOLERATED).clamp(-1.0, most);
    let scale = (solid.scale + growth).clamp(seed_scale, 1.0);
    let (grown, moved) = (radius * (scale - solid.scale).max(0.0), length(shift) + scale * radius * length(turn));
    let share = if moved > room - grown { (room - grown) / moved } else { 1.0 };

    solid.motion = [shift, turn].map(|vector| vector.map(|part| share * part));
    (solid.scale, solid.travel) = (scale, solid.travel + grown + share * moved);
    solid.grain.ball.centre = advance(solid.grain.ball.centre, shift, share);
    if turn != [0.0; 3] {
        solid.orientation = turned(solid.orientation, solid.motion[1]);
    }
}

/// `orientation` after a small `turn` in the world's frame.
fn turned([w, x, y, z]: [f64; 4], turn: [f64; 3]) -> [f64; 4] {
    let change = advance(cross(turn, [x, y, z]), turn, w);
    let ([x, y, z], w) = (advance([x, y, z], change, 0.5), w - 0.5 * dot(turn, [x, y, z]));
    crate::scene::unit([w, x, y, z]).expect("a turn only lengthens a quaternion")
}

fn fit(solid: &Solid, push: &Push, fill: &Fill<'_>, domain: &Domain) -> Fit {
    let is_crushed = solid.scale == fill.seed_scale() && push.depth > TOLERATED;
    if is_crushed || !fill.room.encloses(domain.wrap(solid.grain.ball.centre).0) {
        Fit::Buried
    } else if solid.scale < 1.0 || push.depth > 0.0 {
        Fit::Cramped
    } else {
        Fit::Done
    }
}
