//! Messages that have arrived and are yet to be asked for, in order for each sender and tag.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) struct Mailbox<Message> {
    queues: BTreeMap<(usize, u32), VecDeque<Message>>,
}

impl<Message> Default for Mailbox<Message> {
    fn default() -> Self {
        Self { queues: BTreeMap::new() }
    }
}

impl<Message> Mailbox<Message> {
    pub fn put(&mut self, from: usize, tag: u32, message: Message) {
        self.queues.entry((from, tag)).or_default().push_back(message);
    }

    pub fn take(&mut self, from: usize, tag: u32) -> Option<Message> {
        self.queues.get_mut(&(from, tag))?.pop_front()
    }

    #[cfg(feature = "mpi")]
    pub fn into_messages(self) -> impl Iterator<Item = Message> {
        self.queues.into_values().flatten()
    }
}

/// Locks even after a panic elsewhere: the other ranks must still be able to learn of it and end.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
