//! Lists that lead from a tile's members back to what they are part of.

/// For each member, a list of numbers.
#[derive(Clone, Debug, Default)]
pub struct Incidence {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Incidence {
    /// From (member, item) entries.
    #[inline(always)]
    pub(crate) fn new(members: usize, entries: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts: Vec<u32> = vec![0; members + 2];
        let counts = &mut starts[2..];
        entries.clone().for_each(move |(member, _)| counts[member as usize] += 1);
        let mut sum: u32 = 0;
        for start in &mut starts {
            sum += *start;
            *start = sum;
        }
        let mut items: Vec<u32> = vec![0; sum as usize];
        let (cursors, slots) = (&mut starts[1..], &mut items[..]);
        entries.for_each(move |(member, item)| {
            slots[cursors[member as usize] as usize] = item;
            cursors[member as usize] += 1;
        });
        Self { starts, items }
    }

    #[inline(always)]
    pub(crate) fn of(&self, member: usize) -> &[u32] {
        &self.items[self.starts[member] as usize..self.starts[member + 1] as usize]
    }
}
