//! Tells each rank which other ranks' tiles hold the bodies that its own tiles hold.
//!
//! Tiles report their ghosts to the owners, who then know every copy and send the whole list back.

use contact_model::tiled::{Layout, RemoteCopy, Tiling};
use partition::{Group, Migration};

use super::Search;
use crate::graph::ContactGraph;
use crate::tile::Tile;

/// A body's global index, and the global number of a tile that holds it.
type Held = [u64; 2];

/// The tiles' layout. If a wall can yield, every tile holds a copy of each wall, numbered after all bodies.
pub(super) fn layout(graph: &ContactGraph, group: &Group, search: &Search<'_>) -> Layout {
    let (migration, tiling) = (search.migration, search.tiling(group));
    let (mut remote, tiles) = (remote_copies(graph, group, migration, tiling), &graph.tiles);
    if tiles.is_empty() || search.shared_walls == 0 {
        return Layout::new(tiling, &tiles.iter().map(Tile::foreign).collect::<Vec<&[u32]>>(), remote);
    }
    let walls = u32::MAX - search.shared_walls as u32..u32::MAX;
    for tile in 0..migration.cuts()[group.size()].div_ceil(tiling.size as u64) {
        let rank = migration.owner(tile * tiling.size as u64);
        remote.extend(walls.clone().filter(|_| rank != group.rank()).map(|wall| RemoteCopy::new(wall, tile, rank)));
    }
    let foreign: Vec<Vec<u32>> =
        tiles.iter().map(|tile| tile.foreign().iter().copied().chain(walls.clone()).collect()).collect();
    Layout::new(tiling, &foreign.iter().map(Vec::as_slice).collect::<Vec<&[u32]>>(), remote)
}

fn remote_copies(graph: &ContactGraph, group: &Group, migration: &Migration, tiling: Tiling) -> Vec<RemoteCopy> {
    if group.size() == 1 {
        return Vec::new();
    }
    let rank_of = |tile: u64| -> usize { migration.owner(tile * tiling.size as u64) };
    let foreign = || {
        let tiles = graph.tiles.iter().zip(tiling.first..);
        tiles.flat_map(|(tile, number)| tile.foreign().iter().map(move |&body| (body as usize, number)))
    };
    let ghosts =
        foreign().filter(|&(body, _)| body >= tiling.bodies).map(|(body, tile)| [graph.position_of(body), tile]);
    let reports: Vec<(usize, Held)> = ghosts.map(|held| (migration.owner(held[0]), held)).collect();
    let mut copies = exchange(group, reports);

    let first = migration.cuts()[group.rank()];
    let mut reported = vec![false; tiling.bodies];
    let mut remote = copies.clone();
    for [body, _] in remote.iter().copied() {
        if !std::mem::replace(&mut reported[(body - first) as usize], true) {
            copies.push([body, body / tiling.size as u64]);
        }
    }
    let here = foreign().filter(|&(body, _)| reported.get(body) == Some(&true));
    copies.extend(here.map(|(body, tile)| [first + body as u64, tile]));
    copies.sort_unstable();

    let mut answers: Vec<(usize, Held)> = Vec::new();
    for of_body in copies.chunk_by(|a, b| a[0] == b[0]) {
        for on_rank in of_body.chunk_by(|a, b| rank_of(a[1]) == rank_of(b[1])) {
            let rank = rank_of(on_rank[0][1]);
            let elsewhere = of_body.iter().filter(|held| rank != group.rank() && rank_of(held[1]) != rank);
            answers.extend(elsewhere.map(|&held| (rank, held)));
        }
    }
    remote.extend(exchange(group, answers));

    let index = |body: u64| -> u32 { graph.index_of(body).expect("a tile here holds it") as u32 };
    remote.into_iter().map(|[body, tile]| RemoteCopy::new(index(body), tile, rank_of(tile))).collect()
}

fn exchange(group: &Group, mut outgoing: Vec<(usize, Held)>) -> Vec<Held> {
    outgoing.sort_by_key(|&(rank, _)| rank);
    let messages =
        outgoing.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0, run.iter().map(|&(_, held)| held).collect()));
    group.exchange(messages.collect()).into_iter().flat_map(|(_, held)| held).collect()
}
