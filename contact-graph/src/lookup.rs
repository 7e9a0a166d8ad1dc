//! Finds the candidates, contacts and points of some members without looking at all the others.

use crate::incidence::Incidence;
use crate::tile::Tile;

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
    /// The places of the points of each member, among so many `walls`.
    pub fn point_incidence(&self, walls: usize) -> Incidence {
        let points = self.points.iter().zip(self.contacts.len() as u32..);
        Incidence::new(
            self.bodies.len() + walls,
            points.flat_map(|(point, place)| point.key.members.map(|member| (member, place))),
        )
    }

    /// The candidates of each member, but for the run that it owns within the cell.
    fn candidate_incidence(&self) -> Incidence {
        let within = self.starts[self.own];
        let later =
            self.pairs[..within as usize].iter().enumerate().map(|(candidate, pair)| (pair[1], candidate as u32));
        let both = |candidate: u32| self.key(candidate).members.map(|member| (member, candidate));
        Incidence::new(self.bodies.len(), later.chain((within..self.pairs.len() as u32).flat_map(both)))
    }

    /// The members whose flags are set, among one for each body and then for each of the `walls`.
    pub fn flagged(&self, flags: &[bool], walls: usize) -> Vec<u32> {
        let mut members: Vec<u32> = Vec::new();
        // Few are set, and the own bodies are a run.
        for (run, start) in flags[self.own_bodies()].chunks(16).zip((0..).step_by(16)) {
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
            let incidence = self.incidence.get_or_init(|| self.candidate_incidence());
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
