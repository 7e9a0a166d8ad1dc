//! A tree of boxes over records in curve order.
//!
//! Node i of level l covers the records [i · 8ˡ, (i + 1) · 8ˡ), so building is one pass with no sorting. A jump of the
//! curve, a huge record or a stray swells only the one node a level that holds it.

use bytemuck::{Pod, Zeroable};
use morton::Bounds;
use rayon::prelude::*;

const FAN_OUT: usize = 8;
/// Fewer nodes are built faster than another thread wakes.
const NODES_PER_TASK: usize = 512;

/// A closed box that can be sent.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Extent {
    min: [f64; 3],
    max: [f64; 3],
}

impl Extent {
    const EMPTY: Self = Self { min: [f64::INFINITY; 3], max: [f64::NEG_INFINITY; 3] };

    /// Skips NaN, so that a record with none spoils no other's node.
    pub fn around(extents: impl IntoIterator<Item = Self>) -> Self {
        let mut hull = Self::EMPTY;
        for Self { min, max } in extents {
            for axis in 0..3 {
                hull.min[axis] = if min[axis] < hull.min[axis] { min[axis] } else { hull.min[axis] };
                hull.max[axis] = if max[axis] > hull.max[axis] { max[axis] } else { hull.max[axis] };
            }
        }
        hull
    }

    /// Has no branches, since none could be predicted.
    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        (0..3).fold(true, |all, axis| all & (self.min[axis] <= other.max[axis]) & (other.min[axis] <= self.max[axis]))
    }

    fn girth(&self) -> f64 {
        (0..3).map(|axis| self.max[axis] - self.min[axis]).sum()
    }
}

/// At level 0, a record.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub level: usize,
    pub index: usize,
}

pub(super) struct Tree<BoundsOf> {
    count: usize,
    bounds: BoundsOf,
    /// From level 1 up to the root. The records' own boxes, seven eighths of all, are asked for when needed.
    levels: Vec<Vec<Extent>>,
}

impl<BoundsOf: Fn(usize) -> Bounds + Sync> Tree<BoundsOf> {
    pub fn new(count: usize, bounds: BoundsOf) -> Self {
        let mut tree = Self { count, bounds, levels: Vec::new() };
        while tree.width(tree.levels.len()) > 1 {
            let level = tree.levels.len() + 1;
            let hull = |index: usize| Extent::around(tree.children(Node { level, index }).map(|at| tree.extent(at)));
            let nodes = 0..tree.width(level - 1).div_ceil(FAN_OUT);
            let extents: Vec<Extent> = nodes.into_par_iter().with_min_len(NODES_PER_TASK).map(hull).collect();
            tree.levels.push(extents);
        }
        tree
    }

    #[inline]
    pub fn extent(&self, node: Node) -> Extent {
        if node.level > 0 {
            return self.levels[node.level - 1][node.index];
        }
        let bounds = (self.bounds)(node.index);
        Extent { min: bounds.min, max: bounds.max }
    }

    /// For a node above the records.
    #[inline]
    pub fn children(&self, node: Node) -> impl Iterator<Item = Node> + use<BoundsOf> {
        let (level, first) = (node.level - 1, node.index * FAN_OUT);
        (first..self.width(level).min(first + FAN_OUT)).map(move |index| Node { level, index })
    }

    /// At most `budget` nodes that hold every record between them, found by opening the widest first.
    pub fn cover(&self, budget: usize) -> Vec<Node> {
        let mut nodes: Vec<Node> = self.root().into_iter().collect();
        while nodes.len() + FAN_OUT - 1 <= budget {
            let girth = |at: usize| self.extent(nodes[at]).girth();
            let inner = (0..nodes.len()).filter(|&at| nodes[at].level > 0);
            let Some(widest) = inner.max_by(|&a, &b| girth(a).total_cmp(&girth(b))) else { break };
            let opened = nodes.swap_remove(widest);
            nodes.extend(self.children(opened));
        }
        nodes
    }

    /// Whether any record's box meets `query`.
    pub fn meets(&self, query: &Extent) -> bool {
        self.root().is_some_and(|root| self.extent(root).meets(query) && self.meets_within(root, query))
    }

    /// For a node that itself meets `query`.
    fn meets_within(&self, node: Node, query: &Extent) -> bool {
        node.level == 0
            || self.children(node).any(|child| self.extent(child).meets(query) && self.meets_within(child, query))
    }

    fn root(&self) -> Option<Node> {
        (self.count > 0).then_some(Node { level: self.levels.len(), index: 0 })
    }

    #[inline]
    fn width(&self, level: usize) -> usize {
        if level == 0 { self.count } else { self.levels[level - 1].len() }
    }
}
