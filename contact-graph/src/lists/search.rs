//! Finds the ghosts, and lists each tile's candidates.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use collide::{Ball, BroadPhase, Crossing, Domain};
use contact_model::Materials;
use contact_model::tiled::Tiling;
use maths::SimdLevel;
use morton::{Bounds, Grid};
use partition::{Group, Halo, Migration, Reach};
use rayon::prelude::*;

use super::Crowded;
use crate::contact::ManifoldKey;
use crate::graph::ContactGraph;
use crate::paths::{Matter, are_joined};
use crate::tile::Tile;

/// A search goes this many bodies at a time, so that it can give up before a crowd fills the memory.
const STRETCH: usize = 1024;

/// How to search, once the bodies have migrated.
#[derive(Clone, Copy, Debug)]
pub struct Search<'a> {
    /// The migration that sorted them.
    pub migration: &'a Migration,
    /// The grid that it was planned on.
    pub grid: &'a Grid,
    /// The bodies in a tile.
    pub size: usize,
    /// The cell.
    pub domain: &'a Domain,
    /// Whether it deforms, so that the pairs across its faces need manifolds.
    pub deforms: bool,
    /// Needed if some pair of bodies has more than a plain contact.
    pub materials: Option<&'a Materials>,
    /// As for the [paths](crate::Paths::joined).
    pub joined: &'a [[u16; 2]],
    /// The most candidates on all ranks.
    pub limit: u64,
    /// How many walls every tile holds a copy of, after its bodies: all if any yields, and else none.
    pub shared_walls: usize,
    /// The instruction set, which changes no result.
    pub simd: SimdLevel,
}

impl Search<'_> {
    pub(super) fn tiling(&self, group: &Group) -> Tiling {
        let [first, end] = [0, 1].map(|next| self.migration.cuts()[group.rank() + next]);
        let mut tiling = Tiling::new((end - first) as usize, self.size);
        tiling.first = first / self.size as u64;
        tiling
    }
}

impl ContactGraph {
    /// Appends to both columns the other ranks' bodies that own ones may meet. Collective.
    ///
    /// # Errors
    /// If the bodies have too many periodic copies. The graph is then empty.
    pub fn find_ghosts(
        &mut self,
        group: &Group,
        search: &Search<'_>,
        envelopes: &mut Vec<Ball>,
        matter: &mut Vec<Matter>,
    ) -> Result<(), Crowded> {
        let (count, domain, first) = (envelopes.len(), search.domain, search.migration.cuts()[group.rank()]);
        self.positions = (group.size() > 1).then(|| (first..first + count as u64).collect());
        let (own, bounds) =
            (|| envelopes.par_iter().with_min_len(STRETCH), |ball: Ball| Bounds::around(ball.centre, ball.radius));
        // A ball that is narrower than the cell has few copies, and counting them is slow.
        let is_wide = |ball: &&Ball| {
            (0..3).filter_map(|axis| domain.period(axis)).any(|[min, max]| 2.0 * ball.radius >= max - min)
        };
        let copies = || own().filter(is_wide).map(|&ball| domain.count_copies(ball)).reduce(|| 0, u64::saturating_add);
        if domain.is_periodic() && group.all_reduce(copies(), u64::saturating_add) > search.limit {
            self.forget(search.tiling(group));
            return Err(Crowded(search.limit));
        }
        let boxes = own()
            .enumerate()
            .flat_map_iter(|(body, &ball)| domain.copies(ball).map(move |(_, copy)| (body as u32, bounds(copy))));
        let boxes: Vec<(u32, Bounds)> =
            if group.size() > 1 && domain.is_periodic() { boxes.collect() } else { Vec::new() };
        // A pair belongs to its earlier body, so only later ranks have bodies that this one needs.
        self.halo =
            Halo::discover_with_images(group, count, |index| bounds(envelopes[index]), &boxes, Reach::HigherRanks);
        self.halo.refresh(group, envelopes, count);
        self.halo.refresh(group, matter, count);
        Ok(())
    }

    /// Lists each tile's candidates, and drops the ghosts that are in none. The caller then refreshes the ghosts of all
    /// its columns, and `envelopes` have none. Collective.
    ///
    /// # Errors
    /// If there are too many. The graph is then empty.
    pub fn find_candidates(
        &mut self,
        group: &Group,
        search: &Search<'_>,
        envelopes: &mut Vec<Ball>,
        matter: &[Matter],
    ) -> Result<(), Crowded> {
        let (tiling, keys, limit) = (search.tiling(group), super::keys(search.grid, envelopes), search.limit);
        let broad_phase = BroadPhase::from_sorted(&keys, envelopes).with_simd(search.simd);
        let crossings = broad_phase.crossings(search.domain, envelopes, tiling.bodies, limit);
        let found =
            AtomicU64::new(crossings.as_ref().map_or(limit.saturating_add(1), |crossings| crossings.len() as u64));
        let crossings = crossings.as_deref().unwrap_or_default();
        let lister = Lister { broad_phase, matter, crossings, search, found };
        self.tiles.resize_with(tiling.count(), Tile::default);
        self.tiles
            .par_iter_mut()
            .with_max_len(1)
            .enumerate()
            .for_each(|(index, tile)| lister.list(tile, tiling.range(index)));
        self.candidates = group.sum(lister.found.into_inner());
        envelopes.truncate(tiling.bodies);
        if self.candidates > limit {
            self.forget(tiling);
            return Err(Crowded(limit));
        }
        drop_idle_ghosts(self, group, tiling.bodies);
        if let Some(positions) = &mut self.positions {
            self.halo.refresh(group, positions, tiling.bodies);
        }
        self.layout = super::sharing::layout(self, group, search);
        self.listed_walls.clear();
        Ok(())
    }
}

struct Lister<'a> {
    broad_phase: BroadPhase<'a>,
    matter: &'a [Matter],
    crossings: &'a [Crossing],
    search: &'a Search<'a>,
    found: AtomicU64,
}

impl Lister<'_> {
    fn list(&self, tile: &mut Tile, own: Range<usize>) {
        let fixed = |body: usize| -> bool { self.matter[body].inverse_mass == 0.0 };
        let meet = |a: usize, b: usize| {
            !(fixed(a) && fixed(b) || are_joined(self.search.joined, [self.matter[a].part, self.matter[b].part]))
        };
        (tile.own, tile.incidence) = (own.len(), Default::default());
        tile.pairs.clear();
        tile.starts.clear();
        tile.manifolds.clear();
        for start in own.clone().step_by(STRETCH) {
            let mut counted = tile.pairs.len();
            let mut crowded = self.count(0);
            if crowded {
                return;
            }
            self.broad_phase.neighbours_after(start..own.end.min(start + STRETCH), |body, others| {
                let (member, is_fixed) = ((body - own.start) as u32, fixed(body));
                tile.starts.push(tile.pairs.len() as u32);
                if is_fixed || self.matter[body].part != 0 {
                    tile.pairs.extend(
                        others.iter().filter(|&&other| meet(body, other as usize)).map(|&other| [member, other]),
                    );
                } else if !crowded {
                    tile.pairs.extend(others.iter().map(|&other| [member, other]));
                }
                if tile.pairs.len() - counted > 1 << 20 {
                    crowded = self.count(tile.pairs.len() - std::mem::replace(&mut counted, tile.pairs.len()));
                }
            });
            self.count(tile.pairs.len() - counted);
        }
        tile.starts.push(tile.pairs.len() as u32);

        let [first, end] =
            [own.start, own.end].map(|body| self.crossings.partition_point(|([first, _], _)| (*first as usize) < body));
        let crossings = self.crossings[first..end].iter().filter(|([a, b], _)| meet(*a as usize, *b as usize));
        let within = tile.pairs.len();
        tile.pairs.extend(crossings.clone().map(|([first, second], _)| [first - own.start as u32, *second]));
        number_members(tile, own);
        let across: Vec<ManifoldKey> = tile
            .pairs
            .drain(within..)
            .zip(crossings)
            .map(|(members, &(_, image))| ManifoldKey { members, image })
            .collect();
        if self.search.materials.is_some() {
            split_off_links(tile, |own, other| self.is_plain(own, other));
        }
        add_crossings(tile, &across, |own, other| !self.search.deforms && self.is_plain(own, other));
        tile.manifolds.sort_unstable();
        tile.pairs.shrink_to(tile.pairs.len() + tile.pairs.len() / 8);
    }

    fn is_plain(&self, own: usize, other: usize) -> bool {
        self.search.materials.is_none_or(|materials| {
            let (own, other) = (&self.matter[own], &self.matter[other]);
            own.shaped | other.shaped == 0
                && materials.surface(own.material as usize, other.material as usize).has_only_friction()
        })
    }

    /// Counts more pairs, and returns whether there are too many.
    fn count(&self, pairs: usize) -> bool {
        self.found.fetch_add(pairs as u64, Ordering::Relaxed) + pairs as u64 > self.search.limit
    }
}

/// Makes manifolds of the candidates whose bodies are not `plain`.
fn split_off_links(Tile { bodies, pairs, starts, manifolds, .. }: &mut Tile, plain: impl Fn(usize, usize) -> bool) {
    let others =
        pairs.extract_if(.., |[own, other]| !plain(bodies[*own as usize] as usize, bodies[*other as usize] as usize));
    manifolds.extend(others.map(|members| ManifoldKey { members, image: [0; 3] }));
    starts.fill(0);
    pairs.iter().for_each(|[own, _]| starts[*own as usize + 1] += 1);
    (1..starts.len()).for_each(|member| starts[member] += starts[member - 1]);
}

/// Makes plain candidates of the pairs `across` a face whose bodies are `plain`, and manifolds of the rest.
fn add_crossings(tile: &mut Tile, across: &[ManifoldKey], plain: impl Fn(usize, usize) -> bool) {
    let Tile { bodies, pairs, copies, manifolds, .. } = tile;
    copies.clear();
    // Most members are met in one image alone, so only the latest copy of each is used again.
    let mut latest: Vec<u32> = vec![u32::MAX; if across.is_empty() { 0 } else { bodies.len() }];
    for &key @ ManifoldKey { members: [own, other], image } in across {
        if !plain(bodies[own as usize] as usize, bodies[other as usize] as usize) {
            manifolds.push(key);
            continue;
        }
        let copy = &mut latest[other as usize];
        if copies.get(*copy as usize) != Some(&(other, image)) {
            *copy = copies.len() as u32;
            copies.push((other, image));
        }
        pairs.push([own, bodies.len() as u32 + *copy]);
    }
}

/// Lists the tile's bodies, and turns the second of each pair from a body index into a member.
fn number_members(tile: &mut Tile, own: Range<usize>) {
    tile.bodies.clear();
    tile.bodies.extend(own.start as u32..own.end as u32);
    let mut outward: Vec<u32> = vec![0; tile.pairs.len() + 1];
    let mut count: usize = 0;
    for (pair, candidate) in tile.pairs.iter_mut().zip(0..) {
        outward[count] = candidate;
        count += usize::from(pair[1] >= own.end as u32);
        pair[1] -= own.start as u32;
    }

    // Open addressing from body to member. Members are numbered as they appear, which no ghost changes.
    let mask: usize = (2 * count).next_power_of_two() - 1;
    let mut table: Vec<u32> = vec![0; mask + 1];
    for &candidate in &outward[..count] {
        let other = &mut tile.pairs[candidate as usize][1];
        let body = *other + own.start as u32;
        let mut slot: usize = (u64::from(body).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & mask;
        while table[slot] != 0 && tile.bodies[table[slot] as usize] != body {
            slot = (slot + 1) & mask;
        }
        if table[slot] == 0 {
            table[slot] = tile.bodies.len() as u32;
            tile.bodies.push(body);
        }
        *other = table[slot];
    }
}

/// Drops the ghosts that are in no tile, and renumbers the rest.
fn drop_idle_ghosts(graph: &mut ContactGraph, group: &Group, count: usize) {
    if group.size() == 1 {
        return;
    }
    let mut needed = vec![false; graph.halo.len()];
    for &body in graph.tiles.iter().flat_map(Tile::foreign).filter(|&&body| body as usize >= count) {
        needed[body as usize - count] = true;
    }
    graph.halo.retain(group, &needed);
    let mut renumbered = vec![count as u32; needed.len()];
    for ghost in 1..needed.len() {
        renumbered[ghost] = renumbered[ghost - 1] + u32::from(needed[ghost - 1]);
    }
    graph.tiles.par_iter_mut().for_each(|tile| {
        for body in tile.bodies[tile.own..].iter_mut().filter(|body| **body as usize >= count) {
            *body = renumbered[*body as usize - count];
        }
    });
}
