//! Typed messages and collectives on top of a [`Communicator`].
//!
//! Tags below 2¹⁶ are the caller's channels. All collectives share the next one: every rank calls them in the same
//! order and messages keep their order, so they cannot be confused with each other.

mod collectives;

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bytemuck::Pod;

use crate::communicator::{Communicator, Serial};
use crate::mailbox::{Mailbox, lock};

const COLLECTIVE_TAG: u32 = 1 << 16;

/// One rank's handle on all the ranks of a job. Clones are cheap and share everything.
///
/// Every rank must call the methods marked *collective* in the same order, one at a time.
/// Nothing here returns an error: a transport that fails ends the job.
#[derive(Clone)]
pub struct Group(Arc<Shared>);

struct Shared {
    communicator: Arc<dyn Communicator>,
    rank: usize,
    size: usize,
    to_self: Mutex<Mailbox<Vec<u8>>>,
    waiting_nanoseconds: AtomicU64,
    messages: AtomicU64,
    bytes: AtomicU64,
    collectives: AtomicU64,
}

/// What one rank has spent on talking to others since its [`Group`] was made. A lone rank spends nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// The time spent blocked, waiting for messages.
    pub waiting: Duration,
    /// The messages sent, those of collectives included.
    pub messages: u64,
    /// The bytes in those messages.
    pub bytes: u64,
    /// The operations in which every rank took part.
    pub collectives: u64,
}

impl Group {
    /// A group of one rank.
    pub fn serial() -> Self {
        Self::new(Serial)
    }

    /// The group of the ranks that `communicator` joins.
    ///
    /// # Panics
    /// If the communicator's rank is not below its size.
    pub fn new(communicator: impl Communicator + 'static) -> Self {
        Self::shared(Arc::new(communicator))
    }

    pub(crate) fn shared(communicator: Arc<dyn Communicator>) -> Self {
        let (rank, size) = (communicator.rank(), communicator.size());
        assert!(rank < size, "the communicator claims to be rank {rank} of {size}");
        Self(Arc::new(Shared {
            communicator,
            rank,
            size,
            to_self: Mutex::default(),
            waiting_nanoseconds: AtomicU64::new(0),
            messages: AtomicU64::new(0),
            bytes: AtomicU64::new(0),
            collectives: AtomicU64::new(0),
        }))
    }

    /// This rank's number, below [`size`](Self::size).
    #[inline]
    pub fn rank(&self) -> usize {
        self.0.rank
    }

    /// The number of ranks.
    #[inline]
    pub fn size(&self) -> usize {
        self.0.size
    }

    /// How many ranks run on this rank's machine, itself included.
    pub fn ranks_on_this_machine(&self) -> usize {
        self.machine_ranks().len()
    }

    pub(crate) fn machine_ranks(&self) -> Vec<usize> {
        self.0.communicator.machine_ranks()
    }

    /// Ends every rank, with `code` as the job's exit status. One rank alone may call it.
    pub fn abort(&self, code: i32) -> ! {
        self.0.communicator.abort(code)
    }

    /// This rank's traffic so far.
    pub fn traffic(&self) -> Traffic {
        Traffic {
            waiting: Duration::from_nanos(self.0.waiting_nanoseconds.load(Relaxed)),
            messages: self.0.messages.load(Relaxed),
            bytes: self.0.bytes.load(Relaxed),
            collectives: self.0.collectives.load(Relaxed),
        }
    }

    /// Sends a copy of `data` and returns at once. A rank may send to itself.
    ///
    /// # Panics
    /// If there is no rank `to`.
    pub fn send<T: Pod>(&self, to: usize, channel: u16, data: &[T]) {
        self.send_bytes(to, channel.into(), bytemuck::cast_slice(data));
    }

    /// Waits for the next message from rank `from` on `channel`.
    ///
    /// # Panics
    /// If there is no such rank, if the message is not a whole number of `T`, or if a rank asks for a message from
    /// itself that it has not sent.
    pub fn receive<T: Pod>(&self, from: usize, channel: u16) -> Vec<T> {
        self.receive_values(from, channel.into())
    }

    /// Sends one message of a collective operation.
    pub(crate) fn post<T: Pod>(&self, to: usize, data: &[T]) {
        self.send_bytes(to, COLLECTIVE_TAG, bytemuck::cast_slice(data));
    }

    /// Receives one message of a collective operation.
    pub(crate) fn collect<T: Pod>(&self, from: usize) -> Vec<T> {
        self.receive_values(from, COLLECTIVE_TAG)
    }

    fn send_bytes(&self, to: usize, tag: u32, bytes: &[u8]) {
        self.expect_rank(to);
        if to == self.rank() {
            return lock(&self.0.to_self).put(to, tag, bytes.to_vec());
        }
        self.0.messages.fetch_add(1, Relaxed);
        self.0.bytes.fetch_add(bytes.len() as u64, Relaxed);
        self.0.communicator.send(to, tag, bytes);
    }

    fn receive_values<T: Pod>(&self, from: usize, tag: u32) -> Vec<T> {
        self.expect_rank(from);
        if from == self.rank() {
            let message = lock(&self.0.to_self).take(from, tag);
            return values_of(&message.unwrap_or_else(|| panic!("rank {from} waits for itself on channel {tag}")));
        }
        let start = Instant::now();
        let bytes = self.0.communicator.receive(from, tag);
        self.0.waiting_nanoseconds.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
        let values = values_of(&bytes);
        self.0.communicator.recycle(bytes);
        values
    }

    fn expect_rank(&self, rank: usize) {
        assert!(rank < self.size(), "there is no rank {rank} in a group of {}", self.size());
    }

    fn count_collective(&self) {
        if self.size() > 1 {
            self.0.collectives.fetch_add(1, Relaxed);
        }
    }
}

impl Default for Group {
    fn default() -> Self {
        Self::serial()
    }
}

impl fmt::Debug for Group {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Group").field("rank", &self.rank()).field("size", &self.size()).finish()
    }
}

/// Copies a message into storage that is aligned for `T`.
fn values_of<T: Pod>(bytes: &[u8]) -> Vec<T> {
    if bytes.is_empty() {
        return Vec::new();
    }
    assert!(
        bytes.len().is_multiple_of(size_of::<T>()),
        "a message of {} bytes is not a whole number of {}",
        bytes.len(),
        std::any::type_name::<T>()
    );
    bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
}
