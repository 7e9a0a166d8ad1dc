//! The search for ghosts: a descent of one rank's tree, steered by another rank.
//!
//! All ranks learn a few boxes that cover each rank's records. Where two covers meet, the giver offers boxes of its
//! tree, the taker says which of them meet one of its records, and the giver opens those, down to single records.
//! So the ghosts are exact, the boxes sent grow with the shared surface, and the rounds with log₈ of the records.

use morton::Bounds;
use rayon::prelude::*;

use super::tree::{Extent, Node, Tree};
use super::{Halo, Reach};
use crate::Group;

/// The most boxes a rank shows to all.
const COVER_BOXES: usize = 36;
/// An offer with fewer boxes is opened further unasked, which costs less than a round of messages.
const SMALL_OFFER: usize = 48;
/// Fewer boxes are looked up faster than another thread wakes.
const QUERIES_PER_TASK: usize = 256;

pub(super) fn discover<BoundsOf: Fn(usize) -> Bounds + Sync>(
    group: &Group,
    tree: &Tree<BoundsOf>,
    from: Reach,
) -> Halo {
    let cover = tree.cover(COVER_BOXES);
    let covers: Vec<Cover> = group.all_gather(&extents(tree, &cover)).into_iter().map(Cover::new).collect();
    let rank = group.rank();
    // Both ranks of a pair work this out from the same boxes, so they agree without asking.
    let near: Vec<usize> =
        (0..group.size()).filter(|&other| other != rank && covers[rank].meets_cover(&covers[other])).collect();
    let mut givers: Vec<usize> = near.iter().copied().filter(|&giver| from.includes(giver, rank)).collect();
    let takers = near.iter().copied().filter(|&taker| from.includes(rank, taker));
    let mut descents: Vec<Descent<'_>> = takers.map(|taker| Descent::new(taker, &covers[taker], &cover)).collect();

    let mut halo = Halo::default();
    while !(givers.is_empty() && descents.is_empty()) {
        // An empty offer ends a descent, and the number of ghosts follows it.
        descents.retain_mut(|descent| {
            descent.open(tree);
            group.post(descent.taker, &extents(tree, &descent.offer));
            if descent.offer.is_empty() {
                group.post(descent.taker, &[descent.wanted.len() as u64]);
                descent.wanted.sort_unstable();
                halo.given.push((descent.taker, std::mem::take(&mut descent.wanted)));
            }
            !descent.offer.is_empty()
        });
        givers.retain(|&giver| {
            let offer = group.collect(giver);
            if offer.is_empty() {
                halo.taken.push((giver, group.collect::<u64>(giver)[0] as usize));
            } else {
                let queries = offer.par_iter().with_min_len(QUERIES_PER_TASK);
                group.post(giver, &queries.map(|extent| u8::from(tree.meets(extent))).collect::<Vec<u8>>());
            }
            !offer.is_empty()
        });
        for descent in &mut descents {
            descent.hear(&group.collect(descent.taker));
        }
    }
    halo.taken.sort_unstable();
    halo.drop_idle_links();
    halo
}

fn extents<BoundsOf: Fn(usize) -> Bounds + Sync>(tree: &Tree<BoundsOf>, nodes: &[Node]) -> Vec<Extent> {
    nodes.iter().map(|&node| tree.extent(node)).collect()
}

/// Boxes that hold all of a rank's records.
struct Cover {
    hull: Extent,
    boxes: Vec<Extent>,
}

impl Cover {
    fn new(boxes: Vec<Extent>) -> Self {
        Self { hull: Extent::around(boxes.iter().copied()), boxes }
    }

    fn meets(&self, extent: &Extent) -> bool {
        self.hull.meets(extent) && self.boxes.iter().any(|ours| ours.meets(extent))
    }

    fn meets_cover(&self, other: &Self) -> bool {
        self.hull.meets(&other.hull) && other.boxes.iter().any(|theirs| self.meets(theirs))
    }
}

/// The giver's side of the search with one taker.
struct Descent<'a> {
    taker: usize,
    takers_cover: &'a Cover,
    offer: Vec<Node>,
    /// The records that the taker has said yes to.
    wanted: Vec<u32>,
}

impl<'a> Descent<'a> {
    fn new(taker: usize, takers_cover: &'a Cover, our_cover: &[Node]) -> Self {
        Self { taker, takers_cover, offer: our_cover.to_vec(), wanted: Vec::new() }
    }

    /// Replaces the nodes on offer by their children, less those that the taker's cover rules out.
    fn open<BoundsOf: Fn(usize) -> Bounds + Sync>(&mut self, tree: &Tree<BoundsOf>) {
        loop {
            for node in std::mem::take(&mut self.offer) {
                if node.level == 0 {
                    self.offer.push(node);
                } else {
                    self.offer.extend(tree.children(node));
                }
            }
            self.offer.retain(|&node| self.takers_cover.meets(&tree.extent(node)));
            if self.offer.len() >= SMALL_OFFER || self.offer.iter().all(|node| node.level == 0) {
                return;
            }
        }
    }

    /// Takes the taker's yes or no to each node on offer.
    fn hear(&mut self, answers: &[u8]) {
        for (node, _) in std::mem::take(&mut self.offer).into_iter().zip(answers).filter(|(_, answer)| **answer != 0) {
            if node.level == 0 {
                self.wanted.push(node.index as u32);
            } else {
                self.offer.push(node);
            }
        }
    }
}
