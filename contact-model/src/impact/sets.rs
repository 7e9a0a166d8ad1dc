//! Groups contacts by the bodies that they share.

use smallvec::smallvec;

use super::Few;

/// Ends a group.
const LAST: u32 = u32::MAX;

/// Sets of numbers that were joined by Tarjan's union-find.
#[derive(Clone, Debug)]
pub struct DisjointSets {
    /// The least item of a set is its root.
    parents: Few<u32>,
    /// The next item of the same set.
    next: Few<u32>,
}

impl DisjointSets {
    /// Joins the `items` that are linked through any of so many `nodes`.
    #[inline]
    pub fn new<I: Iterator<Item = usize>>(nodes: usize, items: usize, of: impl Fn(usize) -> I) -> Self {
        let (mut parents, mut next): (Few<u32>, Few<u32>) = ((0..items as u32).collect(), smallvec![LAST; items]);
        let mut first_item: Few<u32> = smallvec![u32::MAX; nodes];
        let (links, first_item, chain) = (&mut parents[..], &mut first_item[..], &mut next[..]);
        for item in 0..items as u32 {
            for node in of(item as usize) {
                first_item[node] = first_item[node].min(item);
                let (a, b) = (root(links, item), root(links, first_item[node]));
                links[a.max(b) as usize] = a.min(b);
            }
        }
        for item in (0..items).rev() {
            let root = root(links, item as u32) as usize;
            if root != item {
                chain[item] = std::mem::replace(&mut chain[root], item as u32);
            }
        }
        Self { parents, next }
    }

    /// The least item of each set, in ascending order.
    #[inline]
    pub fn roots(&self) -> impl Iterator<Item = usize> {
        self.parents.iter().enumerate().filter(|&(item, &parent)| parent as usize == item).map(|(item, _)| item)
    }

    /// The items of the set with this `root`, in ascending order.
    #[inline]
    pub fn items(&self, root: usize) -> impl Iterator<Item = usize> + Clone {
        let next: &[u32] = &self.next;
        std::iter::successors(Some(root), move |&item| (next[item] != LAST).then_some(next[item] as usize))
    }
}

#[inline]
fn root(parents: &mut [u32], mut item: u32) -> u32 {
    while parents[item as usize] != item {
        parents[item as usize] = parents[parents[item as usize] as usize];
        item = parents[item as usize];
    }
    item
}
