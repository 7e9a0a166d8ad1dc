//! Building the tree.
//!
//! A run of sorted keys is split where its highest differing bit turns on. That fails for a crowd of equal keys, and
//! where the grid has wrapped and items far apart have similar keys. Such items are *loose*: they leave the keyed
//! subtree for a second one, which is split at medians of position. Only they pay for it.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use super::{CLUSTER, LEAF, Node, Octree, clusters};
use crate::{Bounded, Bounds, Key};

/// Fewer items than this are not worth handing to another thread.
const TASK: usize = 4096;
/// The cells after which a grid repeats.
const PERIOD: u32 = 1 << Key::AXIS_BITS;

pub(super) fn octree<'a, T: Bounded + Clone + Sync>(keys: &[Key], items: Cow<'a, [T]>) -> Octree<'a, T> {
    let count = keys.len();
    let mut slots: Vec<u32> = (0..count as u32).into_par_iter().with_min_len(TASK).collect();
    let sorted = (0..count).into_par_iter().step_by(TASK).all(|i| keys[i..count.min(i + TASK + 1)].is_sorted());
    let keyed: Subtree = if sorted {
        let widest = estimate_cell(keys, &items) * f64::from(PERIOD / 4);
        Builder { items: &items, slots: &slots, keys: Some(keys), widest }.build(0..count)
    } else {
        Subtree { pieces: Vec::new(), loose: slots.clone() }
    };

    slots.extend(keyed.loose);
    arrange(&mut slots[count..], &items);
    let loose = Builder { items: &items, slots: &slots, keys: None, widest: f64::INFINITY }.build(count..slots.len());

    let loose_root: usize = keyed.pieces.iter().map(Vec::len).sum();
    let nodes = keyed.pieces.into_iter().chain(loose.pieces).collect::<Vec<_>>().concat();
    let mut loose_clusters: Vec<(u32, u32)> = Vec::with_capacity(slots.len() - count);
    for cluster in clusters(&nodes[loose_root..], |_| true).map(|position| loose_root + position) {
        let members = &slots[nodes[cluster].start as usize..][..nodes[cluster].len as usize];
        loose_clusters.extend(members.iter().map(|&index| (index, cluster as u32)));
    }
    loose_clusters.par_sort_unstable();
    Octree { items, nodes, loose_root, slots, loose_clusters }
}

/// Roughly the cell size of the grid that made the keys, or infinity if they do not tell.
///
/// Two items whose keys are k cells apart on an axis are about k cells apart, or much more if the grid wraps between
/// them. So a low quantile of distance over k is the cell, even when most pairs wrap.
fn estimate_cell<T: Bounded>(keys: &[Key], items: &[T]) -> f64 {
    const SAMPLES: usize = 32;
    let mut ratios: Vec<f64> = Vec::with_capacity(3 * SAMPLES);
    let stride: usize = keys.len().div_ceil(SAMPLES).max(1);
    for (a, b) in (stride..keys.len()).step_by(stride).map(|b| (b - stride, b)) {
        let cells = [keys[a].decode(), keys[b].decode()];
        let centres = [items[a].bounds().centre(), items[b].bounds().centre()];
        for axis in 0..3 {
            let apart = cells[0][axis].abs_diff(cells[1][axis]);
            let apart = apart.min(PERIOD - apart);
            if apart >= 3 {
                ratios.push((centres[0][axis] - centres[1][axis]).abs() / f64::from(apart));
            }
        }
    }
    ratios.sort_unstable_by(f64::total_cmp);
    ratios.get(ratios.len() / 8).copied().unwrap_or(f64::INFINITY)
}

/// Orders `indices` so that halving them again and again splits space along its longest axis.
fn arrange<T: Bounded + Sync>(indices: &mut [u32], items: &[T]) {
    let centre = |&index: &u32| (items[index as usize].bounds().centre(), index);
    let mut centres: Vec<([f64; 3], u32)> = indices.par_iter().with_min_len(TASK).map(centre).collect();
    split_at_medians(&mut centres);
    indices.iter_mut().zip(centres).for_each(|(slot, (_, index))| *slot = index);
}

fn split_at_medians(centres: &mut [([f64; 3], u32)]) {
    let count = centres.len();
    if count <= LEAF {
        return centres.sort_unstable_by_key(|&(_, index)| index);
    }
    let size = Bounds::enclosing(centres.iter().map(|(centre, _)| centre)).size();
    let axis: usize = (1..3).fold(0, |longest, axis| if size[axis] > size[longest] { axis } else { longest });
    centres.select_nth_unstable_by(count / 2, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = centres.split_at_mut(count / 2);
    if count > TASK {
        rayon::join(|| split_at_medians(low), || split_at_medians(high));
    } else {
        split_at_medians(low);
        split_at_medians(high);
    }
}

/// Nodes in their final order, in pieces so that joining two subtrees copies none, and the items left out.
#[derive(Default)]
struct Subtree {
    pieces: Vec<Vec<Node>>,
    loose: Vec<u32>,
}

struct Builder<'a, T> {
    items: &'a [T],
    slots: &'a [u32],
    /// The key of each slot, or none if the slots are arranged for halving.
    keys: Option<&'a [Key]>,
    /// A cluster wider than this may straddle a wrap of the grid.
    widest: f64,
}

impl<T: Bounded + Sync> Builder<'_, T> {
    fn build(&self, slots: Range<usize>) -> Subtree {
        if slots.len() <= TASK || self.is_crowd(&slots) {
            let mut nodes: Vec<Node> = Vec::with_capacity(slots.len().min(TASK) * 4 / LEAF);
            let mut loose: Vec<u32> = Vec::new();
            self.push_clusters(slots, &mut nodes, &mut loose);
            return Subtree { pieces: if nodes.is_empty() { Vec::new() } else { vec![nodes] }, loose };
        }
        let middle = self.middle(&slots);
        let (mut low, high) = rayon::join(|| self.build(slots.start..middle), || self.build(middle..slots.end));
        if let (Some(first), Some(second)) = (low.pieces.first(), high.pieces.first()) {
            low.pieces.insert(0, vec![parent(&first[0], &second[0])]);
        }
        low.pieces.extend(high.pieces);
        low.loose.extend(high.loose);
        low
    }

    /// Appends the subtree of `slots`, less its loose items. It may be empty.
    fn push_clusters(&self, slots: Range<usize>, nodes: &mut Vec<Node>, loose: &mut Vec<u32>) {
        let root = nodes.len();
        if slots.is_empty() || self.is_crowd(&slots) {
            loose.extend(&self.slots[slots]);
        } else if slots.len() <= CLUSTER {
            self.push_leaves(slots.clone(), nodes);
            if nodes[root].bounds.longest_side() > self.widest {
                nodes.truncate(root);
                loose.extend(&self.slots[slots]);
            }
        } else {
            let middle = self.middle(&slots);
            nodes.push(UNSET);
            self.push_clusters(slots.start..middle, nodes, loose);
            let second = nodes.len();
            self.push_clusters(middle..slots.end, nodes, loose);
            if root + 1 < second && second < nodes.len() {
                nodes[root] = parent(&nodes[root + 1], &nodes[second]);
            } else {
                nodes.remove(root);
            }
        }
    }

    /// Appends the subtree of `slots`, which are not empty.
    fn push_leaves(&self, slots: Range<usize>, nodes: &mut Vec<Node>) {
        if slots.len() <= LEAF {
            let indices: &[u32] = &self.slots[slots.clone()];
            let bounds = Bounds::enclosing(indices.iter().map(|&index| &self.items[index as usize]));
            let last = indices[indices.len() - 1];
            return nodes.push(Node { bounds, start: slots.start as u32, len: slots.len() as u32, size: 1, last });
        }
        let (root, middle) = (nodes.len(), self.middle(&slots));
        nodes.push(UNSET);
        self.push_leaves(slots.start..middle, nodes);
        let second = nodes.len();
        self.push_leaves(middle..slots.end, nodes);
        nodes[root] = parent(&nodes[root + 1], &nodes[second]);
    }

    fn is_crowd(&self, slots: &Range<usize>) -> bool {
        slots.len() > CLUSTER && self.keys.is_some_and(|keys| keys[slots.start] == keys[slots.end - 1])
    }

    /// The first slot of the second child.
    fn middle(&self, slots: &Range<usize>) -> usize {
        let by_key = self.keys.and_then(|keys| {
            let keys: &[Key] = &keys[slots.clone()];
            let bit = (keys[0].to_bits() ^ keys[keys.len() - 1].to_bits()).checked_ilog2()?;
            Some(keys.partition_point(|key| key.to_bits() >> bit & 1 == 0))
        });
        slots.start + by_key.unwrap_or(slots.len() / 2)
    }
}

/// Holds a parent's place until its children are known.
const UNSET: Node = Node { bounds: Bounds::EMPTY, start: 0, len: 0, size: 0, last: 0 };

fn parent(first: &Node, second: &Node) -> Node {
    Node {
        bounds: first.bounds.union(&second.bounds),
        start: first.start,
        len: second.start + second.len - first.start,
        size: 1 + first.size + second.size,
        last: first.last.max(second.last),
    }
}
