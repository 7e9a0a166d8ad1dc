//! Buffered sends and blocking receives, made of MPI calls that never block, so the lock is never held while waiting.
//!
//! MPI counts are 32 bits wide, so a message travels as full chunks and then one shorter chunk, perhaps empty.
//! A rank that finishes sends every other a farewell: whoever still waits for it then fails instead of hanging.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, TryLockError};
use std::thread::{self, Thread};
use std::time::Duration;

use super::raw::{Comm, Envelope, Transfer};
use super::spares::Spares;
use crate::Communicator;
use crate::mailbox::{Mailbox, lock};

const CHUNK_BYTES: usize = 1 << 26;
const FAREWELL_TAG: u32 = 1 << 17;
/// The most that is received before it is asked for, so that many senders cannot fill one rank's memory.
const PREFETCH_BYTES: usize = 1 << 24;
/// A short wait is spun out; a longer one lets other threads have the core and the lock.
const POLLS_BEFORE_YIELDING: u32 = 64;
/// Within a machine a transfer is a copy, and moving it earlier saves little.
const LOCAL_TICK: Duration = Duration::from_millis(2);
const NETWORK_TICK: Duration = Duration::from_micros(100);

pub(super) struct Transport {
    rank: usize,
    size: usize,
    machine_ranks: Vec<usize>,
    /// `None` once finished.
    state: Mutex<Option<State>>,
    /// How often the program has driven MPI itself.
    calls: AtomicU64,
    is_sending: AtomicBool,
    is_finished: AtomicBool,
    courier: OnceLock<Thread>,
}

struct State {
    comm: Comm,
    sends: Vec<Transfer>,
    receives: Mailbox<Transfer>,
    bytes_in_mailbox: usize,
    has_finished: Vec<bool>,
    spares: Spares,
}

impl State {
    fn reap_sends(&mut self) {
        for send in self.sends.extract_if(.., |send| self.comm.test(send)) {
            self.spares.put(send.into_bytes());
        }
    }

    fn send_chunk(&mut self, to: usize, tag: u32, chunk: &[u8]) {
        let mut copy = self.spares.take(chunk.len());
        copy.copy_from_slice(chunk);
        let mut send = self.comm.start_send(to, tag, copy);
        if self.comm.test(&mut send) { self.spares.put(send.into_bytes()) } else { self.sends.push(send) }
    }

    fn accept(&mut self, envelope: &Envelope) {
        self.has_finished[envelope.from] |= envelope.tag == FAREWELL_TAG;
        self.bytes_in_mailbox += envelope.len;
        let receive = self.comm.start_receive(envelope.from, envelope.tag, self.spares.take(envelope.len));
        self.receives.put(envelope.from, envelope.tag, receive);
    }

    /// Accepts messages from one rank until one has that tag.
    fn claim(&mut self, from: usize, tag: u32) -> Option<Transfer> {
        loop {
            if let Some(receive) = self.receives.take(from, tag) {
                self.bytes_in_mailbox -= receive.len();
                return Some(receive);
            }
            self.accept(&self.comm.probe(Some(from))?);
        }
    }

    fn accept_up_to(&mut self, bytes: usize) {
        while let Some(envelope) = self.comm.probe(None).filter(|next| self.bytes_in_mailbox + next.len <= bytes) {
            self.accept(&envelope);
        }
    }
}

impl Transport {
    /// Collective.
    pub fn new(comm: Comm) -> Arc<Self> {
        let size = comm.size();
        let wants_courier = size > 1 && comm.allows_background_calls();
        let transport = Arc::new(Self {
            rank: comm.rank(),
            size,
            machine_ranks: comm.machine_ranks(),
            state: Mutex::new(Some(State {
                comm,
                sends: Vec::new(),
                receives: Mailbox::default(),
                bytes_in_mailbox: 0,
                has_finished: vec![false; size],
                spares: Spares::default(),
            })),
            calls: AtomicU64::new(0),
            is_sending: AtomicBool::new(false),
            is_finished: AtomicBool::new(false),
            courier: OnceLock::new(),
        });
        if wants_courier {
            let ours = Arc::clone(&transport);
            // Without the thread, messages still move at the next call.
            if let Ok(courier) = thread::Builder::new().name("mpi-courier".into()).spawn(move || ours.run_courier()) {
                transport.courier.get_or_init(|| courier.thread().clone());
            }
        }
        transport
    }

    /// Most MPI libraries move a long message only during a call, so this makes calls while the program makes none.
    fn run_courier(&self) {
        let tick = if self.machine_ranks.len() == self.size { LOCAL_TICK } else { NETWORK_TICK };
        while !self.is_finished.load(Relaxed) {
            thread::park();
            while self.is_sending.load(Relaxed) {
                let calls = self.calls.load(Relaxed);
                thread::sleep(tick);
                if self.calls.load(Relaxed) == calls && self.is_sending.load(Relaxed) {
                    let mut state = lock(&self.state);
                    let Some(state) = state.as_mut() else { return };
                    state.accept_up_to(PREFETCH_BYTES);
                    state.reap_sends();
                    self.is_sending.store(!state.sends.is_empty(), Relaxed);
                }
            }
        }
    }

    fn wake_courier(&self) {
        if let Some(courier) = self.courier.get() {
            courier.unpark();
        }
    }

    fn drive<R>(&self, work: impl FnOnce(&mut State) -> R) -> R {
        let mut state = lock(&self.state);
        let state = state.as_mut().expect("a group was used after its `Mpi` was dropped");
        self.calls.fetch_add(1, Relaxed);
        let result = work(state);
        self.is_sending.store(!state.sends.is_empty(), Relaxed);
        result
    }

    fn poll<R>(&self, mut attempt: impl FnMut(&mut State) -> Option<R>) -> R {
        let mut polls: u32 = 0;
        loop {
            if let Some(result) = self.drive(&mut attempt) {
                return result;
            }
            polls = polls.saturating_add(1);
            if polls > POLLS_BEFORE_YIELDING {
                thread::yield_now();
            }
        }
    }

    fn receive_chunk(&self, from: usize, tag: u32) -> Vec<u8> {
        let claimed = self.poll(|state| {
            let receive = state.claim(from, tag);
            (receive.is_some() || state.has_finished[from]).then_some(receive)
        });
        let mut receive =
            claimed.unwrap_or_else(|| panic!("rank {} waits for rank {from}, which has finished", self.rank));
        self.poll(|state| state.comm.test(&mut receive).then(|| state.reap_sends()));
        receive.into_bytes()
    }

    /// Waits until every rank has finished and nothing is in flight. Collective.
    pub fn finish(&self) {
        (0..self.size).filter(|&to| to != self.rank).for_each(|to| self.send(to, FAREWELL_TAG, &[]));
        let mut unread: Vec<Transfer> = Vec::new();
        self.poll(|state| {
            state.has_finished[self.rank] = true;
            state.accept_up_to(usize::MAX);
            unread.extend(std::mem::take(&mut state.receives).into_messages());
            unread.retain_mut(|receive| !state.comm.test(receive));
            state.reap_sends();
            (unread.is_empty() && state.sends.is_empty() && !state.has_finished.contains(&false)).then_some(())
        });
        let state = lock(&self.state).take();
        self.is_finished.store(true, Relaxed);
        self.wake_courier();
        if let Some(state) = state {
            state.comm.finish();
        }
    }
}

impl Communicator for Transport {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.size
    }

    fn send(&self, to: usize, tag: u32, bytes: &[u8]) {
        let starts = (0..=bytes.len()).step_by(CHUNK_BYTES);
        let chunks = starts.map(|start| &bytes[start..bytes.len().min(start + CHUNK_BYTES)]);
        // Under one lock, so that no other thread's message comes between the chunks.
        self.drive(|state| chunks.for_each(|chunk| state.send_chunk(to, tag, chunk)));
        if self.is_sending.load(Relaxed) {
            self.wake_courier();
        }
    }

    fn receive(&self, from: usize, tag: u32) -> Vec<u8> {
        let mut message = self.receive_chunk(from, tag);
        let mut last_chunk = message.len();
        while last_chunk == CHUNK_BYTES {
            let chunk = self.receive_chunk(from, tag);
            last_chunk = chunk.len();
            message.extend(chunk);
        }
        message
    }

    fn recycle(&self, message: Vec<u8>) {
        self.drive(|state| state.spares.put(message));
    }

    fn abort(&self, code: i32) -> ! {
        // This thread may itself hold the lock, if it panicked there. Launchers also end a job when a rank exits.
        for _ in 0..1000 {
            let state = match self.state.try_lock() {
                Ok(state) => state,
                Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
                Err(TryLockError::WouldBlock) => {
                    thread::sleep(Duration::from_millis(1));
                    continue;
                }
            };
            state.iter().for_each(|state| state.comm.abort(code));
            break;
        }
        std::process::exit(code)
    }

    fn machine_ranks(&self) -> Vec<usize> {
        self.machine_ranks.clone()
    }
}
