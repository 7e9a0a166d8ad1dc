//! The distributed sort and the cuts of the curve.
//!
//! Records are ordered by their place, (key, id). A plan moves only places and weights:
//!
//! 1. Each rank sorts its own records.
//! 2. Splitters deal the places out to the ranks, which merge them and so learn their global indices. The splitters
//!    are the last plan's, unless those would crowd a rank.
//! 3. The cuts are chosen among the tile boundaries, from the running weight.
//! 4. The indices go back to the records' holders, which now know where each record belongs.
//!
//! Splitters only share out this work. The global indices do not depend on them.

mod cuts;
mod migration;
mod run;
mod splitters;

use std::ops::Range;

use morton::Key;

use crate::Group;
use cuts::Survey;
pub use migration::Migration;
use run::{Entry, Load, Place, Run};

/// Deals records out to ranks in runs of the Morton curve, and remembers the last cuts to keep the next move small.
#[derive(Clone, Debug, Default)]
pub struct Partition {
    /// The last plan's cuts, from 0 to the number of records.
    cuts: Vec<u64>,
    /// The place at which each rank but the first then started.
    splitters: Vec<Place>,
}

impl Partition {
    /// Plans the move after which the records are sorted by `(key, id)` across all ranks. Collective.
    ///
    /// Records may start on any ranks in any order. Ids must be unique. Each rank ends up with one run of records,
    /// perhaps empty, that starts at a multiple of `granule`. A weight of 0 counts as 1, so that no rank is handed
    /// records without limit. The heaviest run is at most 2% over the mean weight plus that of the heaviest granule,
    /// and the cuts stay where they were unless new ones would lighten it by more than 2%.
    ///
    /// # Panics
    /// If the slices differ in length, if `granule` is 0, or if a rank would hold 2³² − 1 records or more.
    pub fn plan(&mut self, group: &Group, keys: &[Key], ids: &[u64], weights: &[u32], granule: u64) -> Migration {
        assert!(granule > 0, "a granule must hold at least one record");
        let run = Run::sort(keys, ids, weights);
        if group.size() == 1 {
            return Migration::on_one_rank(run.into_order());
        }
        let deal = self.deal(group, &run);
        if deal.total().count == 0 {
            *self = Self::default();
            return Migration::new(group, vec![0; group.size() + 1], &[], Vec::new());
        }
        let mut survey = Survey::new(group.size(), self.standing_cuts(&deal, granule), deal.total(), granule);
        let destinations = number(group, &run, &deal, &mut survey);
        let chosen = survey.choose(group);
        self.splitters = chosen.iter().map(|boundary| boundary.place).collect();
        self.cuts = [0].into_iter().chain(chosen.iter().map(|boundary| boundary.index)).collect();
        self.cuts.push(deal.total().count);
        Migration::new(group, self.cuts.clone(), &run.into_order(), destinations)
    }

    fn deal(&self, group: &Group, run: &Run<'_>) -> Deal {
        if self.cuts.len() == group.size() + 1 {
            let deal = Deal::new(group, run, &self.splitters);
            if !self.is_crowded(&deal) {
                return deal;
            }
        }
        Deal::new(group, run, &splitters::select(group, run))
    }

    /// Whether a rank would merge a quarter of an even share more than both that and its last share.
    fn is_crowded(&self, deal: &Deal) -> bool {
        let ranks = self.cuts.len() - 1;
        let total = deal.total().count as f64;
        let (even, growth) = (total / ranks as f64, total / self.cuts[ranks] as f64);
        self.cuts.windows(2).zip(deal.before.windows(2)).any(|(last, now)| {
            let expected = even.max((last[1] - last[0]) as f64 * growth);
            (now[1].count - now[0].count) as f64 > expected + 0.25 * even + 1.0
        })
    }

    /// The inner cuts that change least: the last ones or, once records have come or gone, those at the splitters.
    /// A first plan has none.
    fn standing_cuts(&self, deal: &Deal, granule: u64) -> Vec<u64> {
        let (ranks, total) = (deal.shares.len(), deal.total().count);
        if self.cuts.len() != ranks + 1 {
            return Vec::new();
        }
        let unchanged = self.cuts[ranks] == total;
        let at_tile = |index: u64| ((index + granule / 2) / granule).min((total - 1) / granule) * granule;
        let standing = |rank: usize| at_tile(if unchanged { self.cuts[rank] } else { deal.before[rank].count });
        (1..ranks).map(standing).collect()
    }
}

/// Which rank merges which places.
struct Deal {
    /// For each rank, the stretch of our run that it gets.
    shares: Vec<Range<usize>>,
    /// For each rank, what the lower ranks get from everyone; then the total.
    before: Vec<Load>,
}

impl Deal {
    fn new(group: &Group, run: &Run<'_>, splitters: &[Place]) -> Self {
        let mut ends = vec![0];
        ends.extend(splitters.iter().map(|&splitter| run.count_below(splitter)));
        ends.push(run.len());
        let shares: Vec<Range<usize>> = ends.windows(2).map(|pair| pair[0]..pair[1]).collect();
        let mut before = vec![Load::default()];
        for (rank, share) in shares.iter().enumerate() {
            before.push(before[rank] + run.load(share.clone()));
        }
        group.all_reduce_each(&mut before, |lower, higher| lower + higher);
        Self { shares, before }
    }

    fn total(&self) -> Load {
        self.before[self.shares.len()]
    }
}

/// Returns the global index of each of our records, and shows `survey` the records merged here. Collective.
fn number(group: &Group, run: &Run<'_>, deal: &Deal, survey: &mut Survey) -> Vec<u64> {
    let rank = group.rank();
    let leaving = || deal.shares.iter().cloned().enumerate().filter(|(to, share)| *to != rank && !share.is_empty());
    let incoming: Vec<(usize, Vec<Entry>)> =
        group.exchange(leaving().map(|(to, share)| (to, share.map(|at| run.entry(at)).collect())).collect());
    let senders: Vec<(usize, usize)> = incoming.iter().map(|(from, entries)| (*from, entries.len())).collect();
    let guests: Vec<Entry> = incoming.into_iter().flat_map(|(_, entries)| entries).collect();

    let mut destinations: Vec<u64> = vec![0; run.len()];
    let mut guest_destinations: Vec<u64> = vec![0; guests.len()];
    let mut passed = deal.before[rank];
    let mut next_index = |entry: Entry| -> u64 {
        survey.visit(passed, entry.place);
        passed = passed + Load { count: 1, weight: entry.weight };
        passed.count - 1
    };
    let mut residents = deal.shares[rank].clone();
    for guest in run::merge_order(&guests) {
        while !residents.is_empty() && run.place(residents.start) < guests[guest].place {
            destinations[run.record(residents.start)] = next_index(run.entry(residents.start));
            residents.start += 1;
        }
        guest_destinations[guest] = next_index(guests[guest]);
    }
    for at in residents {
        destinations[run.record(at)] = next_index(run.entry(at));
    }

    let mut unsent: &[u64] = &guest_destinations;
    for (from, count) in senders {
        group.post(from, &unsent[..count]);
        unsent = &unsent[count..];
    }
    for (to, share) in leaving() {
        for (at, index) in share.zip(group.collect::<u64>(to)) {
            destinations[run.record(at)] = index;
        }
    }
    destinations
}
