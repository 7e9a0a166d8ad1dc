//! One rank's part of the graph.

use contact_model::tiled::{Layout, Tiling};
use partition::{Halo, Partition};

use crate::contact::Point;
use crate::paths::Listed;
use crate::tile::Tile;

/// One rank's candidates and contacts.
#[derive(Debug, Default)]
pub struct ContactGraph {
    /// Each holds a run of own bodies, and the pairs whose earlier body is among those.
    pub tiles: Vec<Tile>,
    /// Which tiles hold copies of which bodies.
    pub layout: Layout,
    /// The other ranks' bodies that the tiles need.
    pub halo: Halo,
    /// The number of candidates on all ranks.
    pub candidates: u64,
    pub(crate) partition: Partition,
    /// The global index of each own body and ghost, if there are several ranks.
    pub(crate) positions: Option<Vec<u64>>,
    /// The walls as they were when their bodies were listed.
    pub(crate) listed_walls: Vec<Listed>,
}

impl ContactGraph {
    /// How own bodies fall into tiles.
    #[inline]
    pub fn tiling(&self) -> Tiling {
        self.layout.tiling()
    }

    /// Lets `change` act on some points, of which each tile's `marks` have the places and a number.
    pub fn mark(&mut self, marks: &[Vec<(usize, f64)>], change: impl Fn(&mut Point, f64)) {
        for (tile, marks) in self.tiles.iter_mut().zip(marks) {
            marks.iter().for_each(|&(place, number)| change(&mut tile.points[place], number));
        }
    }

    /// The global index of an own body or a ghost.
    pub fn position_of(&self, body: usize) -> u64 {
        self.positions.as_ref().map_or(body as u64, |positions| positions[body])
    }

    /// The own body or the ghost with this global index.
    pub fn index_of(&self, position: u64) -> Option<usize> {
        self.positions.as_ref().map_or(Some(position as usize), |positions| positions.binary_search(&position).ok())
    }
}
