//! One round of impacts: groups its candidates by the bodies that they share, and resolves each group.
//!
//! A group with a body that another rank holds too is sent to all ranks, which all solve it alike.

use bytemuck::{Pod, Zeroable};
use contact_graph::{ContactGraph, Side};
use contact_model::impact::{Collider, DisjointSets, Impact, Impulse, Response, RoundMobility, collide};
use contact_model::{Mobility, Twist};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::record::Blow;
use super::scan::{Candidate, WALLS};
use super::traps;
use crate::integrate::SPHERE_INERTIA;
use crate::mechanism::Recoil;
use crate::motion::Struck;
use crate::problem::Problem;

/// So many groups are one task.
const BATCH: usize = 128;

/// A body or a wall in a round, under its name on all ranks.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Member {
    pub(super) name: u64,
    pub(super) mean: Twist,
    pub(super) struck: Struck,
    /// Its mobility, if it is round. Otherwise `linear` is the greatest along any axis, and `angular` NaN.
    pub(super) mobility: RoundMobility,
}

/// The moving members of those groups of a batch that changed, and their contacts with their impulses.
pub(super) struct Outcome {
    pub(super) has_changed: bool,
    pub(super) moved: Vec<Member>,
    pub(super) blows: Vec<Blow>,
}

/// Where the sides of candidates are looked up by name.
trait Roster: Sync {
    fn member(&self, name: u64) -> Member;
    fn mobility(&self, name: u64) -> Mobility;
}

/// The sides that this rank holds.
pub(super) struct Round<'a> {
    pub(super) problem: Problem<'a>,
    pub(super) recoil: Option<&'a Recoil>,
    /// An error of velocity at which a plastic island counts as solved.
    pub(super) negligible: f64,
}

/// A member on its way to all ranks.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Sent(Member, Mobility);

/// Those of all ranks, by name.
struct Gathered(Vec<Sent>);

impl Round<'_> {
    /// `shared` has a flag for each own body that another rank holds too. Collective.
    pub(super) fn take(&self, shared: &[bool], candidates: &[Vec<Candidate>]) -> Vec<Outcome> {
        let (Problem { group, graph, .. }, groups) = (self.problem, Groups::new(candidates.iter().flatten().collect()));
        let (mut roots, mut outcomes): (Vec<usize>, Vec<Outcome>) = (groups.sets.roots().collect(), Vec::new());
        if group.size() > 1 {
            let is_shared =
                |name: u64| !matches!(side_of(graph, name), Some(Side::Body(body)) if shared.get(body) == Some(&false));
            let of_group = |root: usize| groups.sets.items(root).map(|item| groups.candidates[item]);
            let on_border = |root: &mut usize| of_group(*root).flat_map(Candidate::movers).flatten().any(is_shared);
            let border: Vec<Candidate> = roots.extract_if(.., on_border).flat_map(of_group).copied().collect();
            let send = |name: u64| Sent(self.member(name), self.mobility(name));
            let members: Vec<Sent> = border.iter().flat_map(|candidate| candidate.names).map(send).collect();
            let (mut border, mut members) = (group.all_gather(&border).concat(), group.all_gather(&members).concat());
            border.sort_unstable_by_key(|candidate| candidate.place);
            members.sort_unstable_by_key(|sent| sent.0.name);
            let border = Groups::new(border.iter().collect());
            outcomes = border.resolve(&Vec::from_iter(border.sets.roots()), &Gathered(members), self.negligible);
        }
        outcomes.append(&mut groups.resolve(&roots, self, self.negligible));
        outcomes
    }
}

/// What a name stands for on this rank, if anything.
#[inline(always)]
pub(super) fn side_of(graph: &ContactGraph, name: u64) -> Option<Side> {
    match name.checked_sub(WALLS) {
        Some(wall) => Some(Side::Wall(wall as usize)),
        None => graph.index_of(name).map(Side::Body),
    }
}

impl Roster for Round<'_> {
    #[inline]
    fn member(&self, name: u64) -> Member {
        let Problem { bodies, motion, graph, .. } = self.problem;
        let (mean, struck, round) = match side_of(graph, name).expect("a rank holds the sides of its contacts") {
            Side::Body(body) => {
                let (matter, radius) = (bodies.matter[body], bodies.balls[body].radius);
                let (linear, is_round) = (matter.inverse_mass, matter.shaped | matter.part == 0);
                let mobility = RoundMobility { linear, angular: linear / (SPHERE_INERTIA * radius * radius) };
                (motion.free[body], motion.struck[body], is_round.then_some(mobility))
            }
            Side::Wall(wall) => {
                let course = &motion.walls[wall];
                (course.free, course.struck, (!course.has_inertia()).then(RoundMobility::default))
            }
        };
        let mobility = round.unwrap_or_else(|| {
            let linear = self.mobility(name).linear;
            RoundMobility { linear: linear[0][0].max(linear[1][1]).max(linear[2][2]), angular: f64::NAN }
        });
        Member { name, mean, struck, mobility }
    }

    fn mobility(&self, name: u64) -> Mobility {
        let Problem { bodies, motion, graph, .. } = self.problem;
        let jointed = |part: u16| self.recoil.filter(|_| part != 0).map(|recoil| recoil.mobility(part));
        match side_of(graph, name).expect("a rank holds the sides of its contacts") {
            Side::Body(body) => jointed(bodies.matter[body].part)
                .unwrap_or_else(|| motion.turning(bodies, body).mobility(bodies.matter[body].inverse_mass)),
            Side::Wall(wall) if motion.walls[wall].has_inertia() => {
                jointed(motion.sides[wall].part).unwrap_or(motion.sides[wall].mobility)
            }
            Side::Wall(_) => Mobility::default(),
        }
    }
}

impl Gathered {
    fn find(&self, name: u64) -> &Sent {
        &self.0[self.0.partition_point(|sent| sent.0.name < name)]
    }
}

impl Roster for Gathered {
    fn member(&self, name: u64) -> Member {
        self.find(name).0
    }

    fn mobility(&self, name: u64) -> Mobility {
        self.find(name).1
    }
}

/// Candidates in sets that share no moving member.
struct Groups<'a> {
    candidates: Vec<&'a Candidate>,
    /// For each side of each that moves, the first candidate and the end at which it appears, as 2 × candidate + end.
    firsts: Vec<[Option<u32>; 2]>,
    sets: DisjointSets,
}

impl<'a> Groups<'a> {
    fn new(candidates: Vec<&'a Candidate>) -> Self {
        let mut known: FxHashMap<u64, u32> = FxHashMap::with_capacity_and_hasher(2 * candidates.len(), FxBuildHasher);
        let first = |(candidate, item): (&&Candidate, u32)| -> [Option<u32>; 2] {
            let movers = candidate.movers();
            [0, 1].map(|end| movers[end as usize].map(|name| *known.entry(name).or_insert(2 * item + end)))
        };
        let firsts: Vec<[Option<u32>; 2]> = candidates.iter().zip(0..).map(first).collect();
        let of_item = |item: usize| firsts[item].into_iter().flatten().map(|first| first as usize / 2);
        Self { sets: DisjointSets::new(candidates.len(), candidates.len(), of_item), candidates, firsts }
    }

    fn resolve(&self, roots: &[usize], roster: &impl Roster, negligible: f64) -> Vec<Outcome> {
        let of_batch = |batch: &[usize]| {
            let (moved, blows) = (Vec::with_capacity(3 * batch.len()), Vec::with_capacity(2 * batch.len()));
            let (mut outcome, mut group) = (Outcome { has_changed: false, moved, blows }, Group::default());
            let (mut round, mut general) = (Vec::with_capacity(8), Vec::new());
            for &root in batch {
                group.load(self, root, roster);
                if group.members.iter().any(|member| member.mobility.angular.is_nan()) {
                    group.resolve(&mut general, |member| roster.mobility(member.name), negligible, &mut outcome);
                } else {
                    group.resolve(&mut round, |member| member.mobility, negligible, &mut outcome);
                }
            }
            outcome
        };
        roots.par_chunks(BATCH).map(of_batch).collect()
    }
}

/// One set of candidates. Its memory serves the next.
#[derive(Default)]
struct Group {
    /// A side that does not move is there once for each of its contacts.
    members: Vec<Member>,
    items: Vec<usize>,
    contacts: Vec<Impact>,
    places: Vec<[u64; 2]>,
    impulses: Vec<Impulse>,
    strikes: Vec<u64>,
}

impl Group {
    #[inline]
    fn load(&mut self, groups: &Groups<'_>, root: usize, roster: &impl Roster) {
        self.members.clear();
        self.items.clear();
        self.contacts.clear();
        self.places.clear();
        for item in groups.sets.items(root) {
            let candidate = groups.candidates[item];
            self.items.push(item);
            self.places.push(candidate.place);
            self.contacts.push(candidate.impact);
            for end in 0..2 {
                let earlier =
                    groups.firsts[item][end].map(|first| first as usize).filter(|&first| first != 2 * item + end);
                self.contacts[self.items.len() - 1].sides[end] = if let Some(first) = earlier {
                    self.contacts[self.items.partition_point(|&item| item < first / 2)].sides[first % 2]
                } else {
                    self.members.push(roster.member(candidate.names[end]));
                    self.members.len() as u32 - 1
                };
            }
        }
    }

    /// Adds it to the `outcome`. `colliders` is only memory.
    #[inline]
    fn resolve<M: Response>(
        &mut self,
        colliders: &mut Vec<Collider<M>>,
        mobility: impl Fn(&Member) -> M,
        negligible: f64,
        outcome: &mut Outcome,
    ) {
        let Self { members, contacts, places, impulses, strikes, .. } = self;
        // The step's solve takes plastic impacts, unless they are part of a blow that passes on.
        let elastic = contacts.iter().any(|contact| contact.restitution > 0.0);
        if !elastic && members.iter().all(|member| member.struck.rounds == 0) {
            return;
        }
        colliders.clear();
        colliders.extend(members.iter().map(|it| Collider {
            mean: it.mean,
            late: it.struck.late,
            mobility: mobility(it),
        }));
        impulses.clear();
        impulses.resize(contacts.len(), Impulse::default());
        if !collide(colliders, contacts, impulses, negligible) {
            return;
        }
        traps::pass_on(members, contacts, impulses, strikes);
        let mut changed = false;
        for ((member, collider), strikes) in members.iter_mut().zip(&*colliders).zip(&*strikes) {
            if (member.mean, member.struck.late) != (collider.mean, collider.late) {
                (member.mean, member.struck.late) = (collider.mean, collider.late);
                (member.struck.rounds, changed) = ((member.struck.rounds + strikes).max(1), true);
            }
        }
        if changed {
            outcome.has_changed = true;
            let moving = members.iter().zip(&*colliders).filter(|(_, collider)| collider.mobility.moves());
            moving.for_each(|(member, _)| outcome.moved.push(*member));
            let blows = places.iter().zip(&*impulses).filter(|(_, impulse)| **impulse != Impulse::default());
            blows.for_each(|(&place, &impulse)| outcome.blows.push((place, impulse)));
        }
    }
}
