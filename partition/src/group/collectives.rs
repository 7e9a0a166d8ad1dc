//! Collectives. On P ranks each but `gather` takes about log₂ P rounds of one message a rank.
//!
//! The patterns follow Thakur, Rabenseifner and Gropp, "Optimization of Collective Communication Operations in MPICH".

use bytemuck::Pod;

use super::{Group, values_of};

impl Group {
    /// Returns once every rank has called it. Collective.
    pub fn barrier(&self) {
        self.all_reduce_each::<u8>(&mut [], |lower, _| lower);
    }

    /// Returns the `data` of rank `root` on every rank. Collective.
    pub fn broadcast<T: Pod>(&self, root: usize, mut data: Vec<T>) -> Vec<T> {
        self.expect_rank(root);
        self.count_collective();
        let from_root = self.steps_between(root, self.rank());
        for stride in self.strides() {
            if from_root < stride && from_root + stride < self.size() {
                self.post(self.ahead(stride), &data);
            } else if (stride..2 * stride).contains(&from_root) {
                data = self.collect(self.behind(stride));
            }
        }
        data
    }

    /// Returns every rank's `data`, in rank order, on every rank. Collective.
    pub fn all_gather<T: Pod>(&self, data: &[T]) -> Vec<Vec<T>> {
        self.count_collective();
        // Part k is that of the rank k steps ahead; each round doubles the parts known.
        let mut parts = vec![data.to_vec()];
        for stride in self.strides() {
            self.post(self.behind(stride), &pack(&parts[..stride.min(self.size() - stride)]));
            unpack(&self.collect(self.ahead(stride)), &mut parts);
        }
        parts.rotate_right(self.rank());
        parts
    }

    /// Returns every rank's `data`, in rank order, on `root`, and nothing elsewhere. Collective.
    pub fn gather<T: Pod>(&self, root: usize, data: &[T]) -> Vec<Vec<T>> {
        self.count_collective();
        if self.rank() != root {
            self.post(root, data);
            return Vec::new();
        }
        (0..self.size()).map(|from| if from == root { data.to_vec() } else { self.collect(from) }).collect()
    }

    /// Merges every rank's `value`, and returns the same bits on all of them. Collective.
    ///
    /// `merge` gets the lower ranks' part first, so it need not commute. If it is associative, as that of
    /// [`ExactSum`](crate::ExactSum) is and a floating sum is not, the grouping of the ranks makes no difference.
    pub fn all_reduce<T: Pod>(&self, value: T, merge: impl Fn(T, T) -> T) -> T {
        let mut values = [value];
        self.all_reduce_each(&mut values, merge);
        values[0]
    }

    /// [`all_reduce`](Self::all_reduce) for each element of a slice, in place and at the latency of one. Collective.
    ///
    /// # Panics
    /// If the ranks' slices differ in length.
    pub fn all_reduce_each<T: Pod>(&self, values: &mut [T], merge: impl Fn(T, T) -> T) {
        self.count_collective();
        let rank = self.rank();
        let absorb = |values: &mut [T], from: usize| {
            let others = self.collect(from);
            assert_eq!(others.len(), values.len(), "ranks {rank} and {from} are not in the same reduction");
            for (ours, theirs) in values.iter_mut().zip(others) {
                *ours = if from < rank { merge(theirs, *ours) } else { merge(*ours, theirs) };
            }
        };

        // Doubling needs a power of two of seats, so the first few are each shared by two ranks.
        let seats: usize = 1 << self.size().ilog2();
        let shared_seats = self.size() - seats;
        let shares_seat = rank < 2 * shared_seats;
        if shares_seat && rank % 2 == 1 {
            self.post(rank - 1, values);
            return values.copy_from_slice(&self.collect(rank - 1));
        }
        if shares_seat {
            absorb(values, rank + 1);
        }
        let seat = if shares_seat { rank / 2 } else { rank - shared_seats };
        for round in 0..seats.ilog2() {
            let other_seat: usize = seat ^ (1 << round);
            let partner = other_seat + other_seat.min(shared_seats);
            self.post(partner, values);
            absorb(values, partner);
        }
        if shares_seat {
            self.post(rank + 1, values);
        }
    }

    /// The sum over all ranks. Collective.
    pub fn sum(&self, value: u64) -> u64 {
        self.all_reduce(value, |lower, higher| lower + higher)
    }

    /// The largest value on any rank, or NaN if any is NaN. Collective.
    pub fn max(&self, value: f64) -> f64 {
        self.all_reduce(value, |a, b| if a.is_nan() || (!b.is_nan() && a.total_cmp(&b).is_ge()) { a } else { b })
    }

    /// The smallest value on any rank, or NaN if any is NaN. Collective.
    pub fn min(&self, value: f64) -> f64 {
        -self.max(-value)
    }

    /// Whether `flag` is set on any rank. Collective.
    pub fn any(&self, flag: bool) -> bool {
        self.sum(flag.into()) > 0
    }

    /// Delivers each `(rank, data)` to that rank, which need not expect it and may be this one. Collective.
    ///
    /// Returns the `(sender, data)` addressed to this rank, sorted by sender; one sender's keep their order.
    /// The data go straight to their receivers. Only a notice of 16 bytes for each is relayed by other ranks.
    pub fn exchange<T: Pod>(&self, outgoing: Vec<(usize, Vec<T>)>) -> Vec<(usize, Vec<T>)> {
        self.count_collective();
        outgoing.iter().for_each(|(to, _)| self.expect_rank(*to));
        let senders = self.announce(outgoing.iter().map(|(to, _)| *to).filter(|&to| to != self.rank()));
        let mut incoming: Vec<(usize, Vec<T>)> = Vec::new();
        for (to, data) in outgoing {
            if to == self.rank() {
                incoming.push((to, data));
            } else {
                self.post(to, &data);
            }
        }
        incoming.extend(senders.into_iter().map(|from| (from, self.collect(from))));
        incoming.sort_by_key(|(from, _)| *from);
        incoming
    }

    /// Tells every rank the `error` of the lowest rank that has one. Collective.
    pub fn first_error(&self, error: Option<Vec<u8>>) -> Option<Vec<u8>> {
        let ours = if error.is_some() { self.rank() } else { self.size() };
        let first = self.all_reduce(ours as u64, u64::min) as usize;
        (first < self.size()).then(|| self.broadcast(first, error.unwrap_or_default()))
    }

    /// Returns the ranks that named this one, as often as they did. Each round clears a bit of a notice's distance.
    fn announce(&self, receivers: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut notices: Vec<[u64; 2]> = receivers.map(|to| [self.rank() as u64, to as u64]).collect();
        for stride in self.strides() {
            let must_hop = |[_, to]: &mut [u64; 2]| self.steps_between(self.rank(), *to as usize) & stride != 0;
            let hopping: Vec<[u64; 2]> = notices.extract_if(.., must_hop).collect();
            self.post(self.ahead(stride), &hopping);
            notices.extend(self.collect::<[u64; 2]>(self.behind(stride)));
        }
        notices.into_iter().map(|[from, _]| from as usize).collect()
    }

    /// The powers of two below the size.
    fn strides(&self) -> impl Iterator<Item = usize> {
        (0..self.size().next_power_of_two().ilog2()).map(|round| 1 << round)
    }

    fn ahead(&self, steps: usize) -> usize {
        (self.rank() + steps) % self.size()
    }

    fn behind(&self, steps: usize) -> usize {
        self.ahead(self.size() - steps)
    }

    fn steps_between(&self, from: usize, to: usize) -> usize {
        (to + self.size() - from) % self.size()
    }
}

/// Joins parts into one message, each after its length in bytes.
fn pack<T: Pod>(parts: &[Vec<T>]) -> Vec<u8> {
    let mut message: Vec<u8> = Vec::new();
    for part in parts {
        let bytes: &[u8] = bytemuck::cast_slice(part);
        message.extend((bytes.len() as u64).to_ne_bytes());
        message.extend(bytes);
    }
    message
}

fn unpack<T: Pod>(mut message: &[u8], parts: &mut Vec<Vec<T>>) {
    while let Some((length, rest)) = message.split_first_chunk() {
        let (part, rest) = rest.split_at(u64::from_ne_bytes(*length) as usize);
        parts.push(values_of(part));
        message = rest;
    }
}
