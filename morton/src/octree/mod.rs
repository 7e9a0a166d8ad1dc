//! A linear octree: the nodes lie in one array, each followed by its descendants, so a search needs no stack.
//!
//! An octant is halved one axis at a time, which keeps leaves between half full and full where eight-way splits would
//! leave them an eighth full. Every node holds the bounds of its items, and only bounds decide a query.

mod build;
mod query;

use std::borrow::Cow;

use crate::{Bounded, Bounds, Key};

/// The most items in a leaf.
const LEAF: usize = 32;
/// The most items in a cluster, which is a largest subtree of at most this size.
const CLUSTER: usize = 256;

/// A search tree over items that are sorted along the Morton curve. Queries answer with indices into the items.
#[derive(Clone, Debug)]
pub struct Octree<'a, T: Clone> {
    items: Cow<'a, [T]>,
    /// The subtree of the items placed by key, then that of the loose ones, which are placed by position.
    nodes: Vec<Node>,
    /// The first node of the loose subtree.
    loose_root: usize,
    /// Item indices: 0 to n − 1, then the loose ones again in their own order. They ascend within each leaf.
    slots: Vec<u32>,
    /// Each loose item and the node of its cluster, by ascending item.
    loose_clusters: Vec<(u32, u32)>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    bounds: Bounds,
    /// The first slot of the items below.
    start: u32,
    /// The number of slots spanned, counting any whose items turned out loose.
    len: u32,
    /// The nodes in the subtree, itself included. A leaf has 1; otherwise two children follow.
    size: u32,
    /// The greatest item index below.
    last: u32,
}

impl<'a, T: Bounded + Clone + Sync> Octree<'a, T> {
    /// Builds the tree in parallel, borrowing a slice of items or owning a vector.
    ///
    /// `keys` should be those of the items' centres on one [`Grid`](crate::Grid), in ascending order; the tree is then
    /// built in linear time. Items whose keys say little, because they are unsorted, equal or wrapped, are placed by
    /// position in O(n log n), and found just as well.
    ///
    /// # Panics
    /// If keys and items differ in number, or there are 2³¹ or more.
    pub fn new(keys: &[Key], items: impl Into<Cow<'a, [T]>>) -> Self {
        let items: Cow<'a, [T]> = items.into();
        assert_eq!(keys.len(), items.len(), "each item needs one key");
        assert!(i32::try_from(keys.len()).is_ok(), "{} items are too many for one octree", keys.len());
        build::octree(keys, items)
    }

    /// The items, in the order given.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// The bounds of all items.
    pub fn bounds(&self) -> Bounds {
        Bounds::enclosing(self.roots().map(|root| self.nodes[root].bounds))
    }

    fn roots(&self) -> impl Iterator<Item = usize> {
        [0..self.loose_root, self.loose_root..self.nodes.len()].into_iter().filter_map(|mut nodes| nodes.next())
    }

    #[inline]
    fn indices(&self, leaf: &Node) -> &[u32] {
        &self.slots[leaf.start as usize..][..leaf.len as usize]
    }
}

/// The positions of the clusters among `nodes`, skipping every subtree that `enter` refuses.
fn clusters(nodes: &[Node], enter: impl Fn(&Node) -> bool) -> impl Iterator<Item = usize> {
    walk(nodes, enter, |node| node.len as usize <= CLUSTER)
}

/// The positions of the topmost nodes that are `wanted`, skipping every subtree that `enter` refuses.
#[inline]
fn walk(nodes: &[Node], enter: impl Fn(&Node) -> bool, wanted: impl Fn(&Node) -> bool) -> impl Iterator<Item = usize> {
    let mut next: usize = 0;
    std::iter::from_fn(move || {
        loop {
            let (position, node) = (next, nodes.get(next)?);
            if !enter(node) {
                next += node.size as usize;
            } else if wanted(node) {
                next += node.size as usize;
                return Some(position);
            } else {
                next += 1;
            }
        }
    })
}
