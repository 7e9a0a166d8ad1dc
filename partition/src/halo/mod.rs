//! Ghosts: other ranks' records that lie close enough to matter here.

mod search;
mod tree;

use bytemuck::Pod;
use morton::Bounds;

use crate::Group;
use tree::Tree;

/// The ranks that ghosts are taken from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reach {
    /// Every other rank, so both owners of a pair of records see it.
    AllRanks,
    /// Higher ranks only, so exactly one rank sees each pair.
    HigherRanks,
}

impl Reach {
    fn includes(self, giver: usize, taker: usize) -> bool {
        match self {
            Self::AllRanks => giver != taker,
            Self::HigherRanks => giver > taker,
        }
    }
}

/// Which records a rank gives to others as ghosts, and which it takes. The default has none.
///
/// Ghosts are ordered by their rank and then by their index there, which after a migration is the global order.
#[derive(Clone, Debug, Default)]
pub struct Halo {
    /// For each taker, our records that it gets, rising.
    given: Vec<(usize, Vec<u32>)>,
    /// For each giver, rising, the number of ghosts.
    taken: Vec<(usize, usize)>,
}

impl Halo {
    /// Finds the records within reach whose box meets, or touches, the box of one of our `count` records. Collective.
    ///
    /// `bounds` gives a local record's box, and may be asked for it more than once. The result is right for records in
    /// any order, and fast for records in curve order. A box with a NaN meets nothing.
    ///
    /// # Panics
    /// If `count` is 2³² or more.
    pub fn discover(group: &Group, count: usize, bounds: impl Fn(usize) -> Bounds + Sync, from: Reach) -> Self {
        assert!(u32::try_from(count).is_ok(), "{count} records are too many for one rank; use more ranks");
        if group.size() == 1 {
            return Self::default();
        }
        search::discover(group, &Tree::new(count, bounds), from)
    }

    /// As [`discover`](Self::discover), where some records have more boxes, such as their images in a periodic cell.
    ///
    /// Each of `images` is a record and one more box of it. A record is one ghost however many of its boxes are met.
    pub fn discover_with_images(
        group: &Group,
        count: usize,
        bounds: impl Fn(usize) -> Bounds + Sync,
        images: &[(u32, Bounds)],
        from: Reach,
    ) -> Self {
        let any_box = |index: usize| index.checked_sub(count).map_or_else(|| bounds(index), |image| images[image].1);
        let mut halo = Self::discover(group, count + images.len(), any_box, from);
        for (taker, records) in &mut halo.given {
            for record in records.iter_mut().filter(|record| **record as usize >= count) {
                *record = images[*record as usize - count].0;
            }
            records.sort_unstable();
            records.dedup();
            group.post(*taker, &[records.len() as u64]);
        }
        halo.taken.iter_mut().for_each(|(giver, ghosts)| *ghosts = group.collect::<u64>(*giver)[0] as usize);
        halo
    }

    /// Returns the ghosts' values, given the `value` of each local record. Collective, but only neighbours talk.
    pub fn pull<T: Pod>(&self, group: &Group, value: impl Fn(usize) -> T) -> Vec<T> {
        for (taker, records) in &self.given {
            group.post(*taker, &records.iter().map(|&record| value(record as usize)).collect::<Vec<T>>());
        }
        let mut ghosts: Vec<T> = Vec::with_capacity(self.len());
        for &(giver, count) in &self.taken {
            let start = ghosts.len();
            ghosts.extend(group.collect::<T>(giver));
            assert_eq!(ghosts.len() - start, count, "ranks {} and {giver} are not in the same pull", group.rank());
        }
        ghosts
    }

    /// Replaces what follows the first `count` items of `column` by the ghosts' values, as [`pull`](Self::pull) gives them.
    pub fn refresh<T: Pod>(&self, group: &Group, column: &mut Vec<T>, count: usize) {
        let ghosts = self.pull(group, |index| column[index]);
        column.truncate(count);
        column.reserve_exact(ghosts.len());
        column.extend(ghosts);
    }

    /// Drops the ghosts for which `keep` is false; the rest keep their order. Collective, but only neighbours talk.
    ///
    /// # Panics
    /// If `keep` does not have one flag for each ghost.
    pub fn retain(&mut self, group: &Group, mut keep: &[bool]) {
        assert_eq!(keep.len(), self.len(), "each ghost needs one flag");
        for (giver, count) in &mut self.taken {
            let flags: &[bool];
            (flags, keep) = keep.split_at(*count);
            group.post::<u8>(*giver, bytemuck::cast_slice(flags));
            *count = flags.iter().filter(|&&kept| kept).count();
        }
        for (taker, records) in &mut self.given {
            let mut flags = group.collect::<u8>(*taker).into_iter();
            records.retain(|_| flags.next() == Some(1));
        }
        self.drop_idle_links();
    }

    /// The local records that are ghosts on other ranks, once for each such rank.
    pub fn given(&self) -> impl Iterator<Item = usize> {
        self.given.iter().flat_map(|(_, records)| records).map(|&record| record as usize)
    }

    /// The number of ghosts that this rank takes.
    pub fn len(&self) -> usize {
        self.taken.iter().map(|(_, count)| count).sum()
    }

    /// Whether this rank takes no ghosts. It may still give some, so it must still join in [`pull`](Self::pull).
    pub fn is_empty(&self) -> bool {
        self.taken.is_empty()
    }

    /// The ranks that this one gives ghosts to or takes them from, rising.
    pub fn neighbours(&self) -> Vec<usize> {
        let takers = self.given.iter().map(|(taker, _)| *taker);
        let mut ranks: Vec<usize> = takers.chain(self.taken.iter().map(|(giver, _)| *giver)).collect();
        ranks.sort_unstable();
        ranks.dedup();
        ranks
    }

    fn drop_idle_links(&mut self) {
        self.given.retain(|(_, records)| !records.is_empty());
        self.taken.retain(|(_, count)| *count > 0);
    }
}
