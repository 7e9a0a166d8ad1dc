//! Takes the step's impacts before its solve, in rounds that pass each blow on to the next contacts.
//!
//! [`contact_model::impact`] has the law. A round gathers the contacts that approach, and groups them by the bodies that
//! they share. A group with a body that another rank holds too is sent to all ranks, which all solve it alike.

mod scan;
mod traps;

use std::collections::BTreeSet;

use bytemuck::{Pod, Zeroable};
use contact_graph::{ContactGraph, Point, Side, Tile};
use contact_model::impact::{Collider, DisjointSets, Impact, Impulse, collide};
use contact_model::{Mobility, Twist};
use maths::vector::{Vector, add, scale};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};

use self::scan::{Adjacency, Candidate, Scan, WALLS};
use crate::bodies::Bodies;
use crate::context::Context;
use crate::mechanism::Recoil;
use crate::motion::{Motion, Struck};
use crate::problem::Problem;
use crate::task::Task;

/// A body or a wall in a round, under its name on all ranks.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Member {
    name: u64,
    /// Its `late` is that of the collider.
    struck: Struck,
    collider: Collider,
}

/// Changes the free motion by the impacts among the present contacts, and sets their forces aside in the tiles.
/// Returns whether there was any. Collective.
pub(crate) fn take(
    context: &Context,
    bodies: &Bodies,
    motion: &mut Motion,
    graph: &mut ContactGraph,
    task: &Task,
    recoil: Option<&Recoil>,
) -> bool {
    let mut shared = vec![false; if context.group.size() > 1 { bodies.len() } else { 0 }];
    graph.halo.given().for_each(|body| shared[body] = true);
    let mut adjacencies = vec![Adjacency::default(); graph.tiles.len()];
    let (mut woken, mut blows, mut trapped): (Option<Vec<bool>>, Vec<Vec<Blow>>, BTreeSet<u64>) = Default::default();
    loop {
        let problem = Problem::new(context, bodies, motion, graph, task);
        let candidates =
            Scan::new(problem, task, context.settings.max_overlap).candidates(woken.as_deref(), &mut adjacencies);
        let outcomes = take_round(&problem, recoil, &shared, candidates.iter().flatten().collect());
        if !context.group.any(outcomes.iter().any(|outcome| outcome.has_changed)) {
            break;
        }
        let woken = woken.get_or_insert_default();
        woken.clear();
        woken.resize(motion.free.len() + motion.walls.len(), false);
        for outcome in outcomes {
            outcome.moved.iter().for_each(|moved| apply(graph, motion, moved, woken));
            trapped.extend(outcome.moved.iter().filter(|moved| moved.struck.is_trapped()).map(|moved| moved.name));
            blows.push(outcome.blows);
        }
        // A chain acts as a whole, so all its links are looked at again.
        for &name in &trapped {
            if let Some(Side::Body(body)) = side_of(graph, name) {
                woken[body] = true;
            }
        }
    }
    record(graph, motion, task.step, &blows);
    woken.is_some()
}

/// Most groups are a contact or two.
type Few<T> = SmallVec<[T; 4]>;

/// So many groups are one task.
const BATCH: usize = 32;

/// What a member is left with.
struct Moved {
    name: u64,
    mean: Twist,
    struck: Struck,
}

/// The moving members of those groups of a batch that changed, and their contacts with their impulses.
struct Outcome {
    has_changed: bool,
    moved: Vec<Moved>,
    blows: Vec<Blow>,
}
/// A contact's place, and an impulse that it gave.
type Blow = ([u64; 2], Impulse);

fn take_round(
    problem: &Problem<'_>,
    recoil: Option<&Recoil>,
    shared: &[bool],
    candidates: Vec<&Candidate>,
) -> Vec<Outcome> {
    let local = |name: u64| member(problem, recoil, name);
    let mut groups = group(&candidates);
    let mut outcomes = Vec::new();
    if problem.group.size() > 1 {
        let is_shared = |name: u64| !matches!(side_of(problem.graph, name), Some(Side::Body(body)) if shared.get(body) == Some(&false));
        let on_border = |group: &mut Few<&Candidate>| {
            group.iter().flat_map(|candidate| candidate.movers()).flatten().any(is_shared)
        };
        let border: Vec<Candidate> = groups.extract_if(.., on_border).flatten().copied().collect();
        let members: Vec<Member> = border.iter().flat_map(|candidate| candidate.names).map(local).collect();
        let (mut border, mut members) =
            (problem.group.all_gather(&border).concat(), problem.group.all_gather(&members).concat());
        border.sort_unstable_by_key(|candidate| candidate.place);
        members.sort_unstable_by_key(|member| member.name);
        let gathered = |name: u64| members[members.partition_point(|member| member.name < name)];
        outcomes = resolve_all(&group(&Vec::from_iter(&border)), gathered);
    }
    outcomes.append(&mut resolve_all(&groups, local));
    outcomes
}

fn resolve_all(groups: &[Few<&Candidate>], member: impl Fn(u64) -> Member + Sync) -> Vec<Outcome> {
    let of_batch = |batch: &[Few<&Candidate>]| {
        let count: usize = batch.iter().map(|group| group.len()).sum();
        let (moved, blows) = (Vec::with_capacity(count + batch.len()), Vec::with_capacity(count));
        let (mut outcome, mut members) = (Outcome { has_changed: false, moved, blows }, Vec::new());
        batch.iter().for_each(|group| resolve(group, &member, &mut members, &mut outcome));
        outcome
    };
    groups.par_chunks(BATCH).map(of_batch).collect()
}

fn sorted_names(names: impl Iterator<Item = u64>) -> Few<u64> {
    let mut names: Few<u64> = names.collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// Groups the candidates that share a moving member, and keeps their order.
fn group<'a>(candidates: &[&'a Candidate]) -> Vec<Few<&'a Candidate>> {
    let mut numbers: FxHashMap<u64, u32> = FxHashMap::with_capacity_and_hasher(2 * candidates.len(), FxBuildHasher);
    let mut number = |name: u64| {
        let next = numbers.len() as u32;
        *numbers.entry(name).or_insert(next)
    };
    let nodes: Vec<[Option<u32>; 2]> =
        candidates.iter().map(|it| it.movers().map(|name| name.map(&mut number))).collect();
    let of_item = |item: usize| nodes[item].into_iter().flatten().map(|node| node as usize);
    let groups = DisjointSets::groups(numbers.len(), candidates.len(), of_item);
    groups.map(|items| items.map(|item| candidates[item]).collect()).collect()
}

/// Adds a group to the `outcome`. `members` is only memory.
fn resolve(group: &[&Candidate], member: impl Fn(u64) -> Member, members: &mut Vec<Member>, outcome: &mut Outcome) {
    let names = sorted_names(group.iter().flat_map(|candidate| candidate.names));
    members.clear();
    members.extend(names.iter().copied().map(member));
    // The step's solve takes plastic impacts, unless they are part of a blow that passes on.
    let elastic = group.iter().any(|candidate| candidate.impact.restitution > 0.0);
    if !elastic && members.iter().all(|member| member.struck.rounds == 0) {
        return;
    }
    let place = |name: u64| names.partition_point(|&other| other < name) as u32;
    let contacts: Few<Impact> =
        group.iter().map(|candidate| Impact { sides: candidate.names.map(place), ..candidate.impact }).collect();
    let mut colliders: Few<Collider> = members.iter().map(|member| member.collider).collect();
    let mut impulses: Few<Impulse> = smallvec![Impulse::default(); group.len()];
    collide(&mut colliders, &contacts, &mut impulses);
    let mut changed = false;
    let weights = traps::pass_on(members, &contacts, &impulses);
    for ((member, collider), weight) in members.iter_mut().zip(colliders).zip(weights) {
        if std::mem::replace(&mut member.collider, collider) != collider {
            (member.struck.rounds, changed) = ((member.struck.rounds + weight).max(1), true);
        }
    }
    if changed {
        outcome.has_changed = true;
        let moving = members.iter().filter(|member| member.collider.mobility != Mobility::default());
        outcome.moved.extend(moving.map(|&Member { name, struck, collider: Collider { mean, late, .. } }| Moved {
            name,
            mean,
            struck: Struck { late, ..struck },
        }));
        let blows = group.iter().map(|candidate| candidate.place).zip(impulses);
        outcome.blows.extend(blows.filter(|(_, impulse)| *impulse != Impulse::default()));
    }
}

/// What a name stands for on this rank, if anything.
fn side_of(graph: &ContactGraph, name: u64) -> Option<Side> {
    match name.checked_sub(WALLS) {
        Some(wall) => Some(Side::Wall(wall as usize)),
        None => graph.index_of(name).map(Side::Body),
    }
}

fn member(problem: &Problem<'_>, recoil: Option<&Recoil>, name: u64) -> Member {
    let Problem { bodies, motion, .. } = problem;
    let jointed = |part: u16| recoil.filter(|_| part != 0).map(|recoil| recoil.mobility(part));
    let (mean, struck, mobility) = match side_of(problem.graph, name).expect("a rank holds the sides of its contacts") {
        Side::Body(body) => {
            let own = || motion.turning(bodies, body).mobility(bodies.matter[body].inverse_mass);
            let mobility = jointed(bodies.matter[body].part).unwrap_or_else(own);
            (motion.free[body], motion.struck[body], mobility)
        }
        Side::Wall(wall) => {
            let (course, side) = (&motion.walls[wall], &motion.sides[wall]);
            let mobility = jointed(side.part).unwrap_or(side.mobility);
            (course.free, course.struck, if course.has_inertia() { mobility } else { Mobility::default() })
        }
    };
    Member { name, struck, collider: Collider { mean, late: struck.late, mobility } }
}

/// Stores a member that this rank holds, as its own or as a ghost, and marks it for the next round.
fn apply(graph: &ContactGraph, motion: &mut Motion, &Moved { name, mean, struck }: &Moved, woken: &mut [bool]) {
    match side_of(graph, name) {
        Some(Side::Body(body)) => (motion.free[body], motion.struck[body], woken[body]) = (mean, struck, true),
        Some(Side::Wall(wall)) => {
            let course = &mut motion.walls[wall];
            (course.free, course.twist, course.struck) = (mean, mean, struck);
            woken[motion.free.len() + wall] = true;
        }
        None => {}
    }
}

/// Adds the impulses of this rank's contacts, as forces, to those that are set aside.
fn record(graph: &mut ContactGraph, motion: &mut Motion, step: f64, blows: &[Vec<Blow>]) {
    let first = graph.tiling().first;
    let (mut of_tiles, mut of_walls): (Vec<Vec<&Blow>>, Vec<&Blow>) = (vec![Vec::new(); graph.tiles.len()], Vec::new());
    for blow @ &([tile, _], _) in blows.iter().flatten() {
        if tile == WALLS {
            of_walls.push(blow);
        } else if let Some(own) = of_tiles.get_mut(tile.wrapping_sub(first) as usize) {
            own.push(blow);
        }
    }
    for (place, force, _) in loads(&mut of_walls, step) {
        motion.bearings[place].blow = add(motion.bearings[place].blow, force);
    }
    graph.tiles.par_iter_mut().zip(of_tiles).for_each(|(tile, mut blows)| {
        for (place, force, torque) in loads(&mut blows, step) {
            match tile.contacts.get(place) {
                Some(&contact) => tile.aside.0.push((contact.with_force(force), torque)),
                None => tile.aside.1.push(Point { force, torque, ..tile.points[place - tile.contacts.len()] }),
            }
        }
        merge_aside(tile);
    });
}

/// The place, the force and the torque of each contact that has any of one tile's `blows`.
fn loads(blows: &mut [&Blow], step: f64) -> impl Iterator<Item = (usize, Vector, Vector)> {
    blows.sort_by_cached_key(|([_, place], _)| *place);
    blows.chunk_by(|a, b| a.0 == b.0).map(move |same| {
        let sum = same.iter().fold(Impulse::default(), |sum, (_, impulse)| sum.plus(impulse, 1.0));
        (same[0].0[1] as usize, scale(sum.linear, 1.0 / step), scale(sum.angular, 1.0 / step))
    })
}

fn merge_aside(Tile { aside: (contacts, points), bodies, .. }: &mut Tile) {
    points.sort_by_key(|point| point.key.order(bodies.len()));
    contacts.sort_by_key(|(contact, _)| contact.candidate);
    contacts.dedup_by(|(later, turn), (kept, torque)| {
        if later.candidate == kept.candidate {
            (kept.force, *torque) = (add(kept.force, later.force), add(*torque, *turn));
        }
        later.candidate == kept.candidate
    });
}
