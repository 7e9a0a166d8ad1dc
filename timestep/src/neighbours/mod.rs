//! Neighbour lists that last over steps, and the tiles that hold them.
//!
//! Each body has an *envelope*, a ball that holds its whole path. Bodies are sorted along the Morton curve by their
//! envelopes, a tile is a run of that order, and two bodies are *candidates* for a contact if their envelopes meet. The
//! pair belongs to the tile of the earlier body. So the order, the tiles and the lists follow from the envelopes alone,
//! whatever the ranks, and stay valid until some path leaves its envelope.

mod carry;
mod envelope;
mod images;
mod near;
mod parcels;
mod search;
mod sharing;
mod tile;

use collide::Ball;
use contact_model::tiled::{Layout, System, Tiling};
use morton::{Grid, Key};
use partition::{Halo, Migration, Partition};
use rayon::prelude::*;

pub(crate) use envelope::{Renewal, enclose_new_bodies};
pub(crate) use images::each_image;
pub(crate) use near::find_near_walls;
pub(crate) use tile::{Side, Tile};

use crate::StepError;
use crate::bodies::NO_ENVELOPE;
use crate::motion::{GRAIN, refresh_ghosts};
use crate::profile::Phase;
use crate::ranks::least_ids;
use crate::state::State;

/// With more bodies than this on a rank, peak memory matters more than the cost of allocating.
const MANY: usize = 200_000;

#[derive(Debug, Default)]
pub(crate) struct Neighbours {
    pub(crate) tiles: Vec<Tile>,
    pub(crate) layout: Layout,
    pub(crate) halo: Halo,
    partition: Partition,
    /// The global index of each own body and ghost, if there are several ranks.
    positions: Option<Vec<u64>>,
    /// The candidates on all ranks.
    pub(crate) candidates: u64,
    /// The walls that have moved since their bodies were listed.
    stale_walls: Vec<bool>,
}

/// The bodies that the lists were made for, once some have been removed.
pub(crate) struct Former {
    /// Those of own bodies and ghosts.
    ids: Vec<u64>,
    /// Where each own body is now.
    indices: Vec<Option<u32>>,
}

impl Former {
    pub(crate) fn new(ids: Vec<u64>, leaving: &[bool]) -> Self {
        let mut next = 0_u32..;
        Self { ids, indices: leaving.iter().map(|&leaves| if leaves { None } else { next.next() }).collect() }
    }
}

/// The lists would hold more pairs than this.
pub(crate) struct Crowded(pub(crate) u64);

impl Neighbours {
    pub(crate) fn tiling(&self) -> Tiling {
        self.layout.tiling()
    }

    /// The global index of an own body or a ghost.
    pub(crate) fn position_of(&self, body: usize) -> u64 {
        self.positions.as_ref().map_or(body as u64, |positions| positions[body])
    }

    /// The own body or the ghost with this global index.
    pub(crate) fn index_of(&self, position: u64) -> Option<usize> {
        self.positions.as_ref().map_or(Some(position as usize), |positions| positions.binary_search(&position).ok())
    }
}

/// Makes the lists hold every pair that could meet along the current paths, and gives the ghosts their motion.
///
/// Returns whether a contact that bore a load has dropped out of the lists.
pub(crate) fn cover_paths(state: &mut State, renewal: Renewal) -> Result<bool, StepError> {
    let [escaped, unsound]: [bool; 2] = envelope::survey(state);
    if unsound {
        let unsound = (0..state.bodies.len()).filter(|&index| !state.motion.are_sound(index..index + 1));
        return Err(StepError::Diverged {
            bodies: least_ids(&state.group, unsound.map(|index| state.bodies.ids[index])),
        });
    }
    let mut dropped: bool = false;
    if escaped {
        envelope::renew(state, renewal);
        dropped = rebuild(state, None).map_err(|Crowded(limit)| StepError::Crowded { limit })?;
    } else {
        find_near_walls(state, false);
    }
    state.profile.lap(Phase::Detect);
    let State { group, neighbours, motion, bodies, .. } = state;
    if escaped || !motion.solved {
        refresh_ghosts(group, &neighbours.halo, &mut motion.free, bodies.len());
        if motion.impacted {
            refresh_ghosts(group, &neighbours.halo, &mut motion.struck, bodies.len());
        }
    }
    refresh_ghosts(group, &neighbours.halo, &mut motion.travel, bodies.len());
    if bodies.shaped {
        refresh_ghosts(group, &neighbours.halo, &mut motion.swings, bodies.len());
    }
    state.profile.lap(Phase::Ghosts);
    Ok(dropped)
}

/// Sorts and shares out the bodies by their envelopes, and lists their neighbours. Contacts follow their bodies.
///
/// Returns whether a contact that bore a load has dropped out of the lists.
pub(crate) fn rebuild(state: &mut State, former: Option<Former>) -> Result<bool, Crowded> {
    let size: usize = state.settings.tile_size.unwrap_or(state.census.tile_size()).min(u32::MAX as usize);
    let grid: Grid = Grid::new([0.0; 3], state.census.cell).expect("radii are positive and finite");
    let wraps: Vec<[i32; 3]> = envelope::wrap(state);
    state.profile.lap(Phase::Detect);

    if state.bodies.len() > MANY {
        // It is assembled afresh in any case, and its memory can hold the copies that are made here.
        state.system = System::new(state.settings.simd());
    }
    let migration: Migration = plan(state, &grid, size, former.as_ref());
    state.profile.lap(Phase::Migrate);
    let parcels: carry::Parcels = carry::pack(state, &migration, size, former.as_ref(), wraps);
    state.profile.lap(Phase::WarmStart);
    state.motion.migrate(&state.group, &migration, &state.bodies);
    state.bodies.migrate(&state.group, &migration);
    let first: u64 = migration.cuts()[state.group.rank()];
    let mut tiling = Tiling::new(state.bodies.len(), size);
    tiling.first = first / size as u64;
    state.neighbours.positions = (state.group.size() > 1).then(|| (first..first + state.bodies.len() as u64).collect());
    state.profile.lap(Phase::Migrate);

    if let Err(crowded) = search::find_candidates(state, &grid, tiling) {
        forget(state, tiling);
        return Err(crowded);
    }
    find_near_walls(state, true);
    state.neighbours.layout = sharing::layout(state, &migration, tiling);
    state.profile.lap(Phase::Detect);
    let dropped: bool = carry::unpack(state, parcels);
    state.profile.lap(Phase::WarmStart);
    Ok(dropped)
}

/// Plans the sort, with cuts that even out the contacts. A body's other work costs about one contact.
fn plan(state: &mut State, grid: &Grid, size: usize, former: Option<&Former>) -> Migration {
    let State { group, bodies, neighbours, .. } = state;
    let mut weights: Vec<u32> = vec![4; former.map_or(bodies.len(), |former| former.indices.len())];
    if group.size() > 1 {
        weights.par_chunks_mut(neighbours.tiling().size.max(1)).zip(&neighbours.tiles).for_each(|(weights, tile)| {
            tile.contacts.iter().for_each(|contact| weights[tile.pair(contact)[0] as usize] += 4);
            tile.points.iter().for_each(|point| weights[point.link.members[0] as usize] += 6);
        });
    }
    if let Some(former) = former {
        let mut indices = former.indices.iter();
        weights.retain(|_| indices.next().is_some_and(Option::is_some));
        weights.resize(bodies.len(), 4);
    }
    let keys: Vec<Key> = keys(grid, &bodies.envelopes);
    neighbours.partition.plan(group, &keys, &bodies.ids[..bodies.len()], &weights, size as u64)
}

fn keys(grid: &Grid, envelopes: &[Ball]) -> Vec<Key> {
    envelopes.par_iter().with_min_len(GRAIN).map(|envelope| grid.key(envelope.centre)).collect()
}

/// Leaves no lists and no envelopes, so that the next step, if any, searches afresh.
fn forget(state: &mut State, tiling: Tiling) {
    state.bodies.drop_ghosts();
    state.bodies.make_solids();
    state.bodies.envelopes.fill(NO_ENVELOPE);
    let neighbours: &mut Neighbours = &mut state.neighbours;
    neighbours.tiles = vec![Tile::default(); tiling.count()];
    neighbours.layout = Layout::new(tiling, &vec![&[][..]; tiling.count()], Vec::new());
    neighbours.halo = Halo::default();
    neighbours.stale_walls.clear();
}
