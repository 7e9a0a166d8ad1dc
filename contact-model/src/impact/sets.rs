//! Groups contacts by the bodies that they share.

use smallvec::smallvec;

use super::Few;

/// Sets of numbers that can be joined, by Tarjan's union-find.
#[derive(Clone, Debug)]
pub struct DisjointSets(Few<u32>);

impl DisjointSets {
    /// Groups `items` that are linked through any of so many `nodes`. Groups and their items come in ascending order.
    pub fn groups<I: Iterator<Item = usize>>(
        nodes: usize,
        items: usize,
        of: impl Fn(usize) -> I,
    ) -> impl Iterator<Item = impl ExactSizeIterator<Item = usize> + Clone> {
        let (mut sets, mut first_item): (Self, Few<u32>) =
            (Self((0..items as u32).collect()), smallvec![u32::MAX; nodes]);
        for item in 0..items as u32 {
            for node in of(item as usize) {
                first_item[node] = first_item[node].min(item);
                let (a, b) = (sets.root(item), sets.root(first_item[node]));
                sets.0[a.max(b) as usize] = a.min(b);
            }
        }
        let (mut groups, mut places): (Few<Few<usize>>, Few<usize>) = (Few::new(), smallvec![0; items]);
        for item in 0..items {
            let root = sets.root(item as u32) as usize;
            if root == item {
                places[root] = groups.len();
                groups.push(Few::new());
            }
            groups[places[root]].push(item);
        }
        groups.into_iter().map(Few::into_iter)
    }

    fn root(&mut self, mut item: u32) -> u32 {
        while self.0[item as usize] != item {
            self.0[item as usize] = self.0[self.0[item as usize] as usize];
            item = self.0[item as usize];
        }
        item
    }
}
