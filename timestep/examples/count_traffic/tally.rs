//! A transport that counts what passes through it.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard};

use partition::{Communicator, Group};

/// What one rank has sent.
#[derive(Default)]
pub struct Tally {
    /// The messages and bytes on the stepper's own channels, which carry the sweeps' exchanges.
    pub sweeps: [u64; 2],
    /// Those of collective operations: migration, ghosts and global sums.
    pub others: [u64; 2],
    /// The ranks that the sweeps sent to.
    pub neighbours: BTreeSet<usize>,
}

#[derive(Clone)]
pub struct Counter {
    carrier: Group,
    tally: Arc<Mutex<Tally>>,
}

impl Counter {
    pub fn new(carrier: Group) -> Self {
        Self { carrier, tally: Arc::default() }
    }

    pub fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().expect("counting does not panic")
    }
}

/// A group's collectives use a tag past its channels. Here they travel on the last channel, which no stepper uses.
fn channel(tag: u32) -> u16 {
    u16::try_from(tag).unwrap_or(u16::MAX)
}

impl Communicator for Counter {
    fn rank(&self) -> usize {
        self.carrier.rank()
    }

    fn size(&self) -> usize {
        self.carrier.size()
    }

    fn send(&self, to: usize, tag: u32, bytes: &[u8]) {
        let Tally { sweeps, others, neighbours } = &mut *self.tally();
        let is_sweep = channel(tag) != u16::MAX;
        neighbours.extend(is_sweep.then_some(to));
        let [messages, sent] = if is_sweep { sweeps } else { others };
        *messages += 1;
        *sent += bytes.len() as u64;
        self.carrier.send(to, channel(tag), bytes);
    }

    fn receive(&self, from: usize, tag: u32) -> Vec<u8> {
        self.carrier.receive(from, channel(tag))
    }

    fn abort(&self, code: i32) -> ! {
        self.carrier.abort(code)
    }
}
