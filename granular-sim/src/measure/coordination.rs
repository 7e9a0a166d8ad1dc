//! Counts each body's contacts. They may lie on other ranks than the body, so all meet on a rank that its id picks.

use partition::Group;

use crate::by_id;

/// An id, and a number of that body's contacts. A note of none stands for the body itself, and sorts first.
type Note = [u64; 2];

/// What one task has seen.
#[derive(Default)]
pub(super) struct Census(Vec<Note>);

impl Census {
    pub fn add_body(&mut self, id: u64) {
        self.0.push([id, 0]);
    }

    /// It counts only if its body is added too.
    pub fn add_contact(&mut self, id: u64) {
        self.0.push([id, 1]);
    }

    /// Joins each body's contacts in one note, to spare memory.
    pub fn compact(&mut self) {
        self.0.sort_unstable();
        self.0.dedup_by(|[id, more], [kept, contacts]| {
            let joins = id == kept && *contacts > 0;
            *contacts += if joins { *more } else { 0 };
            joins
        });
        self.0.shrink_to_fit();
    }

    /// The bodies and their contacts: all, and those with `least` contacts or more. Collective.
    pub fn count(parts: Vec<Self>, least: u64, group: &Group) -> [[u64; 2]; 2] {
        let notes = by_id::meet(group, parts.into_iter().flat_map(|part| part.0));
        let mut counts: [[u64; 2]; 2] = [[0; 2]; 2];
        for of_one in notes.chunk_by(|a, b| a[0] == b[0]).filter(|of_one| of_one[0][1] == 0) {
            let contacts: u64 = of_one.iter().map(|note| note[1]).sum();
            for count in &mut counts[..=usize::from(contacts >= least)] {
                *count = [count[0] + 1, count[1] + contacts];
            }
        }
        group.all_reduce_each(counts.as_flattened_mut(), |a, b| a + b);
        counts
    }
}
