//! Searching the tree. The distance to an item is that to its bounds, and an item with a NaN is never found.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::{Node, Octree, clusters, walk};
use crate::{Bounded, Bounds};

impl<T: Bounded + Clone + Sync> Octree<'_, T> {
    /// The items whose bounds overlap `region`, in no particular order.
    pub fn overlapping(&self, region: Bounds) -> impl Iterator<Item = usize> {
        self.matching(move |bounds| bounds.overlaps(&region))
    }

    /// The items no farther than `radius` from `point`, in no particular order.
    pub fn within(&self, point: [f64; 3], radius: f64) -> impl Iterator<Item = usize> {
        self.matching(move |bounds| radius >= 0.0 && bounds.distance_squared(point) <= radius * radius)
    }

    /// The `count` items nearest to `point`, nearest first. Of items equally near, the lower index comes first.
    pub fn nearest(&self, point: [f64; 3], count: usize) -> Vec<usize> {
        /// Nodes sort before items, so all that are equally near are opened before one is reported.
        #[derive(PartialEq, Eq, PartialOrd, Ord)]
        enum Entry {
            Node(usize),
            Item(usize),
        }
        let queued = |entry: Entry| {
            let distance = match entry {
                Entry::Node(position) => self.nodes[position].bounds.distance_squared(point),
                Entry::Item(index) => self.items[index].bounds().distance_squared(point),
            };
            // Floats that are not negative sort as their bits do.
            (!distance.is_nan()).then_some(Reverse((distance.to_bits(), entry)))
        };
        let mut queue: BinaryHeap<Reverse<(u64, Entry)>> = self.roots().map(Entry::Node).filter_map(queued).collect();
        let mut found: Vec<usize> = Vec::new();
        while found.len() < count
            && let Some(Reverse((_, entry))) = queue.pop()
        {
            match entry {
                Entry::Item(index) => found.push(index),
                Entry::Node(leaf) if self.nodes[leaf].size == 1 => {
                    let indices: &[u32] = self.indices(&self.nodes[leaf]);
                    queue.extend(indices.iter().map(|&index| Entry::Item(index as usize)).filter_map(queued));
                }
                Entry::Node(parent) => {
                    let children = [parent + 1, parent + 1 + self.nodes[parent + 1].size as usize];
                    queue.extend(children.into_iter().map(Entry::Node).filter_map(queued));
                }
            }
        }
        found
    }

    /// Short, ascending lists of indices, none below `first`, that hold every such item which overlaps `region`, once.
    ///
    /// These are the tree's leaves, so they also hold items that are merely near. It suits callers with a test of their
    /// own, and `first` lets a search for pairs meet each pair once.
    #[inline]
    pub fn leaves_overlapping(&self, region: Bounds, first: usize) -> impl Iterator<Item = &[u32]> {
        self.leaves(move |node| (node.last as usize >= first) & node.bounds.overlaps(&region))
            .map(move |leaf| if leaf[0] as usize >= first { leaf } else { clip(leaf, &(first..usize::MAX)) })
    }

    /// Visits each item of `range` once, in clusters of neighbours that can share a search.
    ///
    /// A cluster is given as its leaves: lists of indices that are short, ascending and not empty.
    pub fn for_each_cluster<'t>(&'t self, range: Range<usize>, mut visit: impl FnMut(&[&'t [u32]])) {
        let in_range = |node: &Node| (node.start as usize) < range.end && node.last as usize >= range.start;
        let loose_before = |end: usize| self.loose_clusters.partition_point(|&(index, _)| (index as usize) < end);
        let loose = &self.loose_clusters[loose_before(range.start.min(range.end))..loose_before(range.end)];
        let mut loose: Vec<usize> = loose.iter().map(|&(_, cluster)| cluster as usize).collect();
        loose.sort_unstable();
        loose.dedup();

        let mut leaves: Vec<&[u32]> = Vec::new();
        for cluster in clusters(&self.nodes[..self.loose_root], in_range).chain(loose) {
            let nodes = &self.nodes[cluster..][..self.nodes[cluster].size as usize];
            leaves.clear();
            leaves.extend(nodes.iter().filter(|node| node.size == 1).map(|leaf| clip(self.indices(leaf), &range)));
            leaves.retain(|leaf| !leaf.is_empty());
            if !leaves.is_empty() {
                visit(&leaves);
            }
        }
    }

    /// The items whose bounds pass `test`, which must also pass any box around such bounds.
    fn matching(&self, test: impl Fn(&Bounds) -> bool + Copy) -> impl Iterator<Item = usize> {
        let near = self.leaves(move |node| test(&node.bounds)).flatten().map(|&index| index as usize);
        near.filter(move |&index| test(&self.items[index].bounds()))
    }

    #[inline]
    fn leaves(&self, enter: impl Fn(&Node) -> bool) -> impl Iterator<Item = &[u32]> {
        walk(&self.nodes, enter, |node| node.size == 1).map(|leaf| self.indices(&self.nodes[leaf]))
    }
}

/// Those of the ascending `indices` that lie in `range`.
#[inline]
fn clip<'a>(indices: &'a [u32], range: &Range<usize>) -> &'a [u32] {
    let indices = &indices[indices.partition_point(|&index| (index as usize) < range.start)..];
    &indices[..indices.partition_point(|&index| (index as usize) < range.end)]
}
