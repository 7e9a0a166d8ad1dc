//! Finds the candidates, contacts and points of some members without looking at all the others.

use crate::tile::Tile;

/// For each member, a list of numbers.
#[derive(Clone, Debug, Default)]
pub struct Incidence {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Incidence {
    /// From (member, item) entries.
    #[inline(always)]
    fn new(members: usize, entries: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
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

    /// The places of the points of each member, among so many `walls`.
    pub fn of_points(tile: &Tile, walls: usize) -> Self {
        let points = tile.points.iter().zip(tile.contacts.len() as u32..);
        Self::new(
            tile.bodies.len() + walls,
            points.flat_map(|(point, place)| point.key.members.map(|member| (member, place))),
        )
    }

    /// The candidates of each member, but for the run that it owns within the cell.
    fn of_candidates(tile: &Tile) -> Self {
        let within = tile.starts[tile.own];
        let later =
            tile.pairs[..within as usize].iter().enumerate().map(|(candidate, pair)| (pair[1], candidate as u32));
        let both = |candidate: u32| tile.key(candidate).members.map(|member| (member, candidate));
        Self::new(tile.bodies.len(), later.chain((within..tile.pairs.len() as u32).flat_map(both)))
    }

    #[inline(always)]
    fn of(&self, member: usize) -> &[u32] {
        &self.items[self.starts[member] as usize..self.starts[member + 1] as usize]
    }
}

/// A set of small numbers, from which each comes once and in the order of memory.
struct Marks(Vec<u64>);

impl Marks {
    fn below(count: usize) -> Self {
        Self(vec![0; count.div_ceil(64)])
    }

    #[inline(always)]
    fn mark(&mut self, number: u32) {
        self.0[number as usize / 64] |= 1 << (number % 64);
    }

    fn into_list(self) -> Vec<u32> {
        let mut list: Vec<u32> = Vec::with_capacity(self.0.iter().map(|bits| bits.count_ones() as usize).sum());
        for (mut bits, first) in self.0.into_iter().zip((0..).step_by(64)) {
            while bits != 0 {
                list.push(first + bits.trailing_zeros());
                bits &= bits - 1;
            }
        }
        list
    }
}

impl Tile {
    /// The members whose flags are set, among one for each body and then for each of the `walls`.
    pub fn flagged(&self, flags: &[bool], walls: usize) -> Vec<u32> {
        let (mut members, first) = (Vec::new(), self.bodies.first().map_or(0, |&body| body as usize));
        // Few are set, and the own bodies are a run.
        for (run, start) in flags[first..first + self.own].chunks(16).zip((0..).step_by(16)) {
            if run.iter().fold(false, |any, &flag| any | flag) {
                members.extend(run.iter().zip(start..).filter(|&(&flag, _)| flag).map(|(_, member)| member));
            }
        }
        let others = self.foreign().iter().map(|&body| &flags[body as usize]).chain(&flags[flags.len() - walls..]);
        others.zip(self.own as u32..).filter(|&(&flag, _)| flag).for_each(|(_, member)| members.push(member));
        members
    }

    /// Shows `visit` the plain candidates of the `members`, some of them twice.
    #[inline(always)]
    fn visit_candidates(&self, members: &[u32], mut visit: impl FnMut(u32)) {
        for &member in members.iter().filter(|&&member| (member as usize) < self.bodies.len()) {
            if (member as usize) < self.own {
                self.candidates(member).for_each(|candidate| visit(candidate as u32));
            }
            let incidence = self.incidence.get_or_init(|| Incidence::of_candidates(self));
            incidence.of(member as usize).iter().for_each(|&candidate| visit(candidate));
        }
    }

    /// The plain candidates of the `members` that are not contacts, in order.
    pub(crate) fn idle_candidates_of(&self, members: &[u32]) -> Vec<u32> {
        let mut marks = Marks::below(self.pairs.len());
        self.visit_candidates(members, |candidate| {
            marks.0[candidate as usize / 64] |= u64::from(self.places[candidate as usize] == 0) << (candidate % 64);
        });
        marks.into_list()
    }

    /// The places of the contacts and the `points` of the `members`, in order.
    pub fn contacts_of(&self, members: &[u32], points: &Incidence) -> Vec<u32> {
        let mut marks = Marks::below(self.contact_count() + 1);
        self.visit_candidates(members, |candidate| marks.mark(self.places[candidate as usize]));
        members.iter().flat_map(|&member| points.of(member as usize)).for_each(|&place| marks.mark(place + 1));
        marks.0[0] &= !1;
        let mut places = marks.into_list();
        places.iter_mut().for_each(|place| *place -= 1);
        places
    }
}
