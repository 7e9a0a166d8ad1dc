//! Counts each body's contacts. They may lie on other ranks than the body, so all meet on a rank that its id picks.

use partition::Group;
use rayon::prelude::*;

/// These follow an id. A body sorts before its contacts.
const BODY: u64 = 0;
const CONTACT: u64 = 1;

pub(super) struct Census<'a> {
    group: &'a Group,
    outgoing: Vec<(usize, Vec<[u64; 2]>)>,
}

impl<'a> Census<'a> {
    pub fn new(group: &'a Group) -> Self {
        Self { group, outgoing: (0..group.size()).map(|rank| (rank, Vec::new())).collect() }
    }

    pub fn add_body(&mut self, id: u64) {
        self.send([id, BODY]);
    }

    /// It counts only if its body is added too.
    pub fn add_contact(&mut self, id: u64) {
        self.send([id, CONTACT]);
    }

    /// The bodies and their contacts: all, and those with `least` contacts or more. Collective.
    pub fn count(mut self, least: u64) -> [[u64; 2]; 2] {
        self.outgoing.retain(|(_, notes)| !notes.is_empty());
        let mut notes: Vec<[u64; 2]> =
            self.group.exchange(self.outgoing).into_iter().flat_map(|(_, notes)| notes).collect();
        notes.par_sort_unstable();
        let mut counts: [[u64; 2]; 2] = [[0; 2]; 2];
        for of_one in notes.chunk_by(|a, b| a[0] == b[0]).filter(|of_one| of_one[0][1] == BODY) {
            let contacts: u64 = of_one.len() as u64 - 1;
            for count in &mut counts[..=usize::from(contacts >= least)] {
                *count = [count[0] + 1, count[1] + contacts];
            }
        }
        self.group.all_reduce_each(counts.as_flattened_mut(), |a, b| a + b);
        counts
    }

    fn send(&mut self, note: [u64; 2]) {
        self.outgoing[(note[0] % self.group.size() as u64) as usize].1.push(note);
    }
}
