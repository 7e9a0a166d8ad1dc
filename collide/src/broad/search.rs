//! The search for later neighbours, which narrows the candidates in three stages.
//!
//! 1. A cluster of about two hundred balls walks the octree once, and lists the later balls within its reach.
//! 2. Each of its leaves filters that list down to those within its own reach.
//! 3. Each ball of the leaf is tested exactly against what remains.
//!
//! Lists ascend by index, so the neighbours come out in order. A cluster that reaches too many balls, because one of
//! its own is huge or they lie far apart, is halved until the culprit stands alone.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use morton::{Bounded, Bounds, Octree};

use super::lanes::{BallList, Hits, Reach};
use crate::Ball;

/// A batch may share a list drawn from `BASE_BUDGET + BUDGET_PER_BALL × its size` balls: a few times what a bed needs.
const BASE_BUDGET: usize = 256;
const BUDGET_PER_BALL: usize = 32;
/// Fewer balls than this search the tree one by one.
const SMALLEST_BATCH: usize = 8;

/// The balls from index `first` on that meet ball `index`, in no particular order.
pub(super) fn meeting(tree: &Octree<Ball>, index: usize, first: usize) -> impl Iterator<Item = u32> {
    let balls = tree.items();
    let near = tree.leaves_overlapping(balls[index].bounds(), first).flatten().copied();
    near.filter(move |&other| balls[index].meets(&balls[other as usize]))
}

/// One thread's scratch memory.
pub(super) struct Search<'t> {
    tree: &'t Octree<'t, Ball>,
    level: Level,
    /// The first ball of the run.
    start: usize,
    /// Where in `found` the neighbours of each ball of the run lie.
    spans: Vec<Range<usize>>,
    found: Hits,
    near_leaves: Vec<&'t [u32]>,
    near: Hits,
    leaf_reaches: Vec<Reach>,
    near_batch: BallList,
    near_leaf: BallList,
}

impl<'t> Search<'t> {
    pub(super) fn new(tree: &'t Octree<'t, Ball>, level: Level) -> Self {
        Self {
            tree,
            level,
            start: 0,
            spans: Vec::new(),
            found: Hits::default(),
            near_leaves: Vec::new(),
            near: Hits::default(),
            leaf_reaches: Vec::new(),
            near_batch: BallList::default(),
            near_leaf: BallList::default(),
        }
    }

    /// The later neighbours of each ball of `range`.
    pub(super) fn run(&mut self, range: Range<usize>) -> impl Iterator<Item = &[u32]> {
        self.start = range.start;
        self.spans.resize(range.len(), 0..0);
        self.found.clear();
        self.tree.for_each_cluster(range, |leaves| self.batch(leaves));
        self.spans.iter().map(|span| &self.found[span.clone()])
    }

    fn batch(&mut self, leaves: &[&[u32]]) {
        if leaves.iter().map(|leaf| leaf.len()).sum::<usize>() < SMALLEST_BATCH {
            return leaves.iter().copied().flatten().for_each(|&index| self.single(index as usize));
        }
        if self.find_near_leaves(leaves) {
            return dispatch!(self.level, simd => self.test_near_leaves(simd, leaves));
        }
        if let [leaf] = *leaves {
            leaf.chunks(leaf.len().div_ceil(2)).for_each(|half| self.batch(&[half]));
        } else {
            leaves.chunks(leaves.len().div_ceil(2)).for_each(|half| self.batch(half));
        }
    }

    fn single(&mut self, index: usize) {
        let begin = self.found.len();
        meeting(self.tree, index, index + 1).for_each(|other| self.found.push(other));
        self.found[begin..].sort_unstable();
        self.spans[index - self.start] = begin..self.found.len();
    }

    /// Collects the leaves with later balls near the batch, or returns false if they are over budget.
    fn find_near_leaves(&mut self, leaves: &[&[u32]]) -> bool {
        let balls = self.tree.items();
        let (mut first, mut budget) = (u32::MAX, BASE_BUDGET);
        let mut bounds = Bounds::EMPTY;
        self.leaf_reaches.clear();
        for leaf in leaves {
            let members = leaf.iter().map(|&index| &balls[index as usize]);
            bounds = bounds.union(&Bounds::enclosing(members.clone()));
            self.leaf_reaches.push(members.map(Reach::of).fold(Reach::NONE, Reach::union));
            first = first.min(leaf[0]);
            budget += BUDGET_PER_BALL * leaf.len();
        }
        let mut count: usize = 0;
        self.near_leaves.clear();
        self.tree.leaves_overlapping(bounds, first as usize + 1).all(|leaf| {
            self.near_leaves.push(leaf);
            count += leaf.len();
            count <= budget
        })
    }

    #[inline(always)]
    fn test_near_leaves<S: Simd>(&mut self, simd: S, leaves: &[&[u32]]) {
        let balls = self.tree.items();
        let reach = self.leaf_reaches.iter().copied().fold(Reach::NONE, Reach::union);
        reach.select(simd, balls, &self.near_leaves, &mut self.near);
        if !self.near.is_sorted() {
            self.near.sort_unstable();
        }
        self.near_batch.gather(&self.near, balls);

        let mut next_leaf: usize = 0;
        for (leaf, reach) in leaves.iter().zip(&self.leaf_reaches) {
            let first = self.near_batch.place_after(leaf[0], next_leaf);
            next_leaf = first + leaf.len();
            self.near.clear();
            self.near_batch.push_within(simd, first, reach, &mut self.near);
            self.near_batch.look_up(&mut self.near);
            self.near_leaf.gather(&self.near, balls);

            let leaf_begin = self.found.len();
            for (rank, &index) in leaf.iter().enumerate() {
                let (first, begin) = (self.near_leaf.place_after(index, rank), self.found.len());
                self.near_leaf.push_meeting(simd, first, balls[index as usize], &mut self.found);
                self.spans[index as usize - self.start] = begin..self.found.len();
            }
            self.near_leaf.look_up(&mut self.found[leaf_begin..]);
        }
    }
}
