//! Finds the ghosts, and lists each tile's candidates.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use collide::BroadPhase;
use contact_model::Materials;
use contact_model::tiled::Tiling;
use morton::{Bounds, Grid, Key};
use partition::{Halo, Reach};
use rayon::prelude::*;

use super::images::{self, Crossing};
use super::{Crowded, Tile};
use crate::bodies::Matter;
use crate::links::Link;
use crate::motion::refresh_ghosts;
use crate::profile::Phase;
use crate::state::State;

/// A search goes this many bodies at a time, so that it can give up before a crowd fills the memory.
const STRETCH: usize = 1024;

pub(super) fn find_candidates(state: &mut State, grid: &Grid, tiling: Tiling) -> Result<(), Crowded> {
    let State { group, bodies, neighbours, world, profile, census, settings, .. } = state;
    let (count, limit): (usize, u64) = (bodies.len(), census.pair_limit());
    if world.domain.is_periodic()
        && group.all_reduce(images::count(&world.domain, &bodies.envelopes), u64::saturating_add) > limit
    {
        return Err(Crowded(limit));
    }
    let images: Vec<(u32, Bounds)> =
        if group.size() > 1 { images::boxes(&world.domain, &bodies.envelopes) } else { Vec::new() };
    // A pair belongs to its earlier body, so only later ranks have bodies that this one needs.
    let bounds = |index: usize| Bounds::around(bodies.envelopes[index].centre, bodies.envelopes[index].radius);
    neighbours.halo = Halo::discover_with_images(group, count, bounds, &images, Reach::HigherRanks);
    refresh_ghosts(group, &neighbours.halo, &mut bodies.envelopes, count);
    refresh_ghosts(group, &neighbours.halo, &mut bodies.matter, count);
    profile.lap(Phase::Ghosts);

    let keys: Vec<Key> = super::keys(grid, &bodies.envelopes);
    let broad_phase = BroadPhase::from_sorted(&keys, &bodies.envelopes).with_simd(settings.simd());
    let crossings: Option<Vec<Crossing>> =
        images::crossings(&world.domain, &broad_phase, &bodies.envelopes, count, limit);
    let search = Search {
        broad_phase,
        matter: &bodies.matter,
        crossings: crossings.as_deref().unwrap_or_default(),
        materials: (bodies.shaped || world.materials.surfaces().any(|surface| !surface.is_plain()))
            .then_some(&world.materials),
        found: AtomicU64::new(crossings.as_ref().map_or(limit + 1, |crossings| crossings.len() as u64)),
        limit,
    };
    neighbours.tiles.resize_with(tiling.count(), Tile::default);
    let tiles = neighbours.tiles.par_iter_mut().with_max_len(1).enumerate();
    tiles.for_each(|(index, tile)| search.list(tile, tiling.range(index)));
    neighbours.candidates = group.sum(search.found.into_inner());
    bodies.envelopes.truncate(count);
    profile.lap(Phase::Detect);
    if neighbours.candidates > limit {
        return Err(Crowded(limit));
    }

    drop_idle_ghosts(state);
    let State { group, bodies, neighbours, profile, .. } = state;
    refresh_ghosts(group, &neighbours.halo, &mut bodies.ids, count);
    refresh_ghosts(group, &neighbours.halo, &mut bodies.balls, count);
    refresh_ghosts(group, &neighbours.halo, &mut bodies.matter, count);
    if let Some(positions) = &mut neighbours.positions {
        refresh_ghosts(group, &neighbours.halo, positions, count);
    }
    if bodies.shaped {
        refresh_ghosts(group, &neighbours.halo, &mut bodies.forms, count);
        bodies.make_solids();
    }
    profile.lap(Phase::Ghosts);
    Ok(())
}

struct Search<'a> {
    broad_phase: BroadPhase<'a>,
    matter: &'a [Matter],
    crossings: &'a [Crossing],
    /// Present if some pair may need more than a plain contact.
    materials: Option<&'a Materials>,
    found: AtomicU64,
    limit: u64,
}

impl Search<'_> {
    fn list(&self, tile: &mut Tile, own: Range<usize>) {
        let fixed = |body: usize| -> bool { self.matter[body].inverse_mass == 0.0 };
        tile.own = own.len();
        tile.pairs.clear();
        tile.starts.clear();
        tile.links.clear();
        for start in own.clone().step_by(STRETCH) {
            let mut counted: usize = tile.pairs.len();
            let mut crowded: bool = self.count(0);
            if crowded {
                return;
            }
            self.broad_phase.neighbours_after(start..own.end.min(start + STRETCH), |body, others| {
                let (member, is_fixed): (u32, bool) = ((body - own.start) as u32, fixed(body));
                tile.starts.push(tile.pairs.len() as u32);
                if is_fixed {
                    tile.pairs
                        .extend(others.iter().filter(|&&other| !fixed(other as usize)).map(|&other| [member, other]));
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

        let [first, end]: [usize; 2] =
            [own.start, own.end].map(|body| self.crossings.partition_point(|([first, _], _)| (*first as usize) < body));
        let crossings =
            self.crossings[first..end].iter().filter(|(pair, _)| !pair.iter().all(|&body| fixed(body as usize)));
        let within: usize = tile.pairs.len();
        tile.pairs.extend(crossings.clone().map(|([first, second], _)| [first - own.start as u32, *second]));
        number_members(tile, own);
        tile.links
            .extend(tile.pairs.drain(within..).zip(crossings).map(|(members, &(_, image))| Link { members, image }));
        if let Some(materials) = self.materials {
            split_off_links(tile, |own, other| {
                let (own, other): (&Matter, &Matter) = (&self.matter[own], &self.matter[other]);
                own.shaped | other.shaped == 0
                    && materials.surface(own.material as usize, other.material as usize).is_plain()
            });
        }
        tile.links.sort_unstable();
        tile.pairs.shrink_to(tile.pairs.len() + tile.pairs.len() / 8);
    }

    /// Counts more pairs, and returns whether there are too many.
    fn count(&self, pairs: usize) -> bool {
        self.found.fetch_add(pairs as u64, Ordering::Relaxed) + pairs as u64 > self.limit
    }
}

/// Makes links of the candidates whose bodies are not `plain`.
fn split_off_links(Tile { bodies, pairs, starts, links, .. }: &mut Tile, plain: impl Fn(usize, usize) -> bool) {
    let others =
        pairs.extract_if(.., |[own, other]| !plain(bodies[*own as usize] as usize, bodies[*other as usize] as usize));
    links.extend(others.map(|members| Link { members, image: [0; 3] }));
    starts.fill(0);
    pairs.iter().for_each(|[own, _]| starts[*own as usize + 1] += 1);
    (1..starts.len()).for_each(|member| starts[member] += starts[member - 1]);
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
        let other: &mut u32 = &mut tile.pairs[candidate as usize][1];
        let body: u32 = *other + own.start as u32;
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
fn drop_idle_ghosts(State { group, bodies, neighbours, .. }: &mut State) {
    if group.size() == 1 {
        return;
    }
    let count: usize = bodies.len();
    let mut needed: Vec<bool> = vec![false; neighbours.halo.len()];
    for &body in neighbours.tiles.iter().flat_map(Tile::foreign).filter(|&&body| body as usize >= count) {
        needed[body as usize - count] = true;
    }
    neighbours.halo.retain(group, &needed);
    let mut renumbered: Vec<u32> = vec![count as u32; needed.len()];
    for ghost in 1..needed.len() {
        renumbered[ghost] = renumbered[ghost - 1] + u32::from(needed[ghost - 1]);
    }
    neighbours.tiles.par_iter_mut().for_each(|tile| {
        for body in tile.bodies[tile.own..].iter_mut().filter(|body| **body as usize >= count) {
            *body = renumbered[*body as usize - count];
        }
    });
}
