//! Which tiles hold copies of which bodies, and the messages between them.
//!
//! Every copy of a shared body has one slot in a flat array of messages: this rank's slots tile by tile, then those of other
//! ranks peer by peer. Both ends of a message order its slots by (body, tile), so no index travels.

use std::ops::Range;

use bytemuck::Pod;
use rayon::prelude::*;

use super::Ranks;

/// From this many bodies, there are two tiles for each core of a large node.
const MANY: u64 = 90_000;

/// How this rank's bodies fall into tiles.
///
/// Bodies count from 0: this rank's own, then its ghosts. That order must be the same on all ranks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tiling {
    /// The number of this rank's own bodies.
    pub bodies: usize,
    /// The bodies in each tile but the last.
    pub size: usize,
    /// The number of tiles on lower ranks.
    pub first: u64,
}

impl Tiling {
    /// Tiles of `size` bodies, on the lowest rank.
    pub fn new(bodies: usize, size: usize) -> Self {
        Self { bodies, size: size.max(1), first: 0 }
    }

    /// The size of the tiles for so many bodies. Large ones converge faster and split fewer bodies; small ones share out better.
    ///
    /// Tiles are of equal size, and their number is round in binary, like that of most machines' cores.
    pub fn size_for(count: u64, has_shapes: bool) -> usize {
        // Other shapes have several times the contacts, and each costs several times as much.
        let aim: u64 = match (has_shapes, count) {
            (true, ..MANY) => (count / 8).clamp(512, 2048),
            (true, _) => (count / 128).min(2048),
            (false, ..MANY) => 2048,
            (false, _) => (count / 128).min(16_384),
        };
        let least: u64 = count.div_ceil(aim).max(1);
        let granule: u64 = (least.next_power_of_two() / 8).max(2).min(least);
        count.div_ceil((least + granule / 2) / granule * granule).max(1) as usize
    }

    /// The number of this rank's tiles.
    pub fn count(&self) -> usize {
        self.bodies.div_ceil(self.size.max(1))
    }

    /// A tile's own bodies.
    pub fn range(&self, tile: usize) -> Range<usize> {
        tile * self.size..self.bodies.min((tile + 1) * self.size)
    }
}

/// Another rank's copy of a body that one of this rank's tiles holds too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RemoteCopy {
    peer: usize,
    body: u32,
    tile: u64,
}

impl RemoteCopy {
    /// The copy of `body`, in this rank's numbering, in the tile of global number `tile` on rank `peer`.
    pub fn new(body: u32, tile: u64, peer: usize) -> Self {
        Self { peer, body, tile }
    }
}

/// The copies of bodies that are members of several tiles. It lasts as long as the members do.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    tiling: Tiling,
    tiles: Vec<TileLayout>,
    /// The slots of all copies, by (body, tile).
    copies: Vec<u32>,
    /// For each of this rank's slots, the part of `copies` that is its body's.
    siblings: Vec<[u32; 2]>,
    peers: Vec<Peer>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct TileLayout {
    /// The shared members, in the order of their slots.
    pub(super) shared: Vec<u32>,
    pub(super) first_slot: usize,
    on_boundary: bool,
}

#[derive(Clone, Debug)]
struct Peer {
    rank: usize,
    outgoing: Vec<u32>,
    incoming: Range<usize>,
}

#[derive(Clone, Copy)]
struct Entry {
    body: u32,
    slot: u32,
    tile: u64,
}

impl Layout {
    /// Lays out tiles whose members besides their own bodies are `foreign[tile]`, each body at most once.
    ///
    /// # Panics
    /// If `foreign` does not hold one list for each tile.
    pub fn new(tiling: Tiling, foreign: &[&[u32]], mut remote: Vec<RemoteCopy>) -> Self {
        assert_eq!(foreign.len(), tiling.count(), "each tile needs one list of foreign bodies");
        remote.sort_unstable();
        let tiles = shared_members(tiling, foreign, &remote);
        let local_slots: usize = tiles.iter().map(|tile| tile.shared.len()).sum();

        let mut entries: Vec<Entry> = Vec::with_capacity(local_slots + remote.len());
        for (index, tile) in tiles.iter().enumerate() {
            let own = tiling.range(index);
            entries.extend(tile.shared.iter().zip(tile.first_slot as u32..).map(|(&member, slot)| Entry {
                body: (member as usize).checked_sub(own.len()).map_or(own.start as u32 + member, |k| foreign[index][k]),
                slot,
                tile: tiling.first + index as u64,
            }));
        }
        let remote_slots = remote.iter().zip(local_slots as u32..);
        entries.extend(remote_slots.map(|(copy, slot)| Entry { body: copy.body, slot, tile: copy.tile }));
        entries.par_sort_by_key(|entry| u128::from(entry.body) << 64 | u128::from(entry.tile));

        let mut layout = Self {
            tiling,
            tiles,
            copies: entries.iter().map(|entry| entry.slot).collect(),
            siblings: vec![[0; 2]; local_slots],
            peers: peers(&remote, local_slots),
        };
        let mut start: u32 = 0;
        for copies in entries.chunk_by(|a, b| a.body == b.body) {
            layout.link([start, start + copies.len() as u32]);
            start += copies.len() as u32;
        }
        layout
    }

    /// Makes the copies of one body known to each other, and to the ranks that hold some of them.
    fn link(&mut self, span: [u32; 2]) {
        let slots = &self.copies[span[0] as usize..span[1] as usize];
        let local_slots = self.siblings.len();
        let local = || slots.iter().copied().filter(move |&slot| (slot as usize) < local_slots);
        local().for_each(|slot| self.siblings[slot as usize] = span);

        // A rank's tiles are consecutive, so its copies are too.
        let mut last_peer: Option<usize> = None;
        for &slot in slots.iter().filter(|&&slot| slot as usize >= local_slots) {
            let peer = self.peers.partition_point(|peer| peer.incoming.end <= slot as usize);
            if last_peer.replace(peer) == Some(peer) {
                continue;
            }
            for own in local() {
                self.peers[peer].outgoing.push(own);
                let tile = self.tiles.partition_point(|tile| tile.first_slot <= own as usize) - 1;
                self.tiles[tile].on_boundary = true;
            }
        }
    }

    /// How the bodies fall into tiles.
    pub fn tiling(&self) -> Tiling {
        self.tiling
    }

    pub(super) fn tile(&self, tile: usize) -> &TileLayout {
        &self.tiles[tile]
    }

    pub(super) fn slots(&self) -> usize {
        self.copies.len()
    }

    /// The slots of all copies of the body in `slot`, in tile order.
    #[inline]
    pub(super) fn siblings(&self, slot: usize) -> &[u32] {
        let [start, end] = self.siblings[slot];
        &self.copies[start as usize..end as usize]
    }

    /// Lets `work` fill each tile's slots of `messages` from its item, and delivers them to all ranks that hold siblings.
    ///
    /// Tiles on the boundary go first, so that their messages travel while the interior is computed.
    pub(super) fn post<Item: Send, Message: Pod + Send>(
        &self,
        ranks: &dyn Ranks,
        items: impl Iterator<Item = Item>,
        messages: &mut [Message],
        work: impl Fn(usize, Item, &mut [Message]) + Sync,
    ) {
        let mut jobs: Vec<(usize, Option<Item>)> = items.map(Some).enumerate().collect();
        let mut run = |messages: &mut [Message], boundary: bool| {
            let mut rest = messages;
            let mut chosen: Vec<(usize, Item, &mut [Message])> = Vec::with_capacity(jobs.len());
            for ((index, item), tile) in jobs.iter_mut().zip(&self.tiles) {
                let slots = rest.split_off_mut(..tile.shared.len()).expect("the messages has every slot");
                chosen.extend(item.take_if(|_| tile.on_boundary == boundary).map(|item| (*index, item, slots)));
            }
            chosen.into_par_iter().with_max_len(1).for_each(|(index, item, slots)| work(index, item, slots));
        };
        if !self.peers.is_empty() {
            run(messages, true);
        }
        for peer in &self.peers {
            let items: Vec<Message> = peer.outgoing.iter().map(|&slot| messages[slot as usize]).collect();
            ranks.send(peer.rank, bytemuck::cast_slice(&items));
        }
        run(messages, false);
        for peer in &self.peers {
            ranks.receive(peer.rank, bytemuck::cast_slice_mut(&mut messages[peer.incoming.clone()]));
        }
    }
}

fn shared_members(tiling: Tiling, foreign: &[&[u32]], remote: &[RemoteCopy]) -> Vec<TileLayout> {
    let mut is_shared = vec![false; tiling.bodies];
    for body in foreign.iter().copied().flatten().copied().chain(remote.iter().map(|copy| copy.body)) {
        if let Some(flag) = is_shared.get_mut(body as usize) {
            *flag = true;
        }
    }
    let describe = |(tile, foreign): (usize, &&[u32])| -> TileLayout {
        let own: &[bool] = &is_shared[tiling.range(tile)];
        let members = 0..(own.len() + foreign.len()) as u32;
        let shared: Vec<u32> = members.filter(|&member| own.get(member as usize).is_none_or(|&flag| flag)).collect();
        TileLayout { shared, ..TileLayout::default() }
    };
    let mut tiles: Vec<TileLayout> = foreign.par_iter().enumerate().map(describe).collect();
    let mut slots: usize = 0;
    for tile in &mut tiles {
        tile.first_slot = slots;
        slots += tile.shared.len();
    }
    tiles
}

fn peers(remote: &[RemoteCopy], mut slot: usize) -> Vec<Peer> {
    let mut peers: Vec<Peer> = Vec::new();
    for copies in remote.chunk_by(|a, b| a.peer == b.peer) {
        peers.push(Peer { rank: copies[0].peer, outgoing: Vec::new(), incoming: slot..slot + copies.len() });
        slot += copies.len();
    }
    peers
}
