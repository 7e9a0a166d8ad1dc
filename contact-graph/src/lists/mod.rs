//! Makes the neighbour lists anew, in steps between which the caller moves its own columns.

mod carried;
mod near;
mod pack;
mod parcels;
mod search;
mod sharing;
mod unpack;

use collide::Ball;
use contact_model::tiled::{Layout, Tiling};
use morton::{Grid, Key};
use partition::{Group, Halo, Migration};
use rayon::prelude::*;

pub use self::carried::Parcels;
pub use self::pack::Moving;
pub use self::search::Search;
use crate::graph::ContactGraph;
use crate::tile::Tile;

/// The bodies that the lists were made for, once some have been removed.
#[derive(Debug)]
pub struct Former {
    /// Those of own bodies and ghosts.
    ids: Vec<u64>,
    /// Where each own body is now.
    indices: Vec<Option<u32>>,
}

impl Former {
    /// From the `ids` of own bodies and ghosts, and whether each own body is `leaving`.
    pub fn new(ids: &[u64], leaving: &[bool]) -> Self {
        let (ids, mut next) = (ids.to_vec(), 0_u32..);
        Self { ids, indices: leaving.iter().map(|&leaves| if leaves { None } else { next.next() }).collect() }
    }
}

/// The lists would hold more pairs than this.
#[derive(Clone, Copy, Debug)]
pub struct Crowded(pub u64);

impl ContactGraph {
    /// Plans to sort own bodies by their envelopes into tiles of `size`, with cuts between the ranks that even out the
    /// contacts. Collective.
    pub fn plan(
        &mut self,
        group: &Group,
        (grid, size): (&Grid, usize),
        envelopes: &[Ball],
        ids: &[u64],
        former: Option<&Former>,
    ) -> Migration {
        // A body's other work costs about one contact.
        let mut weights: Vec<u32> = vec![4; former.map_or(envelopes.len(), |former| former.indices.len())];
        if group.size() > 1 {
            weights.par_chunks_mut(self.tiling().size.max(1)).zip(&self.tiles).for_each(|(weights, tile)| {
                tile.contacts.iter().for_each(|contact| weights[tile.pair(contact)[0] as usize] += 4);
                tile.points.iter().for_each(|point| weights[point.key.members[0] as usize] += 6);
            });
        }
        if let Some(former) = former {
            let mut indices = former.indices.iter();
            weights.retain(|_| indices.next().is_some_and(Option::is_some));
            weights.resize(envelopes.len(), 4);
        }
        self.partition.plan(group, &keys(grid, envelopes), &ids[..envelopes.len()], &weights, size as u64)
    }

    /// Leaves no lists.
    fn forget(&mut self, tiling: Tiling) {
        self.tiles = vec![Tile::default(); tiling.count()];
        self.layout = Layout::new(tiling, &vec![&[][..]; tiling.count()], Vec::new());
        self.halo = Halo::default();
        self.listed_walls.clear();
    }
}

fn keys(grid: &Grid, envelopes: &[Ball]) -> Vec<Key> {
    envelopes.par_iter().with_min_len(2048).map(|envelope| grid.key(envelope.centre)).collect()
}
