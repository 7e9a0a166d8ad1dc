//! A host program's communicator, which also notes what is sent.

use std::sync::{Arc, Mutex};

use partition::{Communicator, Group};

#[derive(Clone)]
pub struct Spy {
    carrier: Group,
    sent: Arc<Mutex<Vec<(usize, usize)>>>,
}

impl Spy {
    /// The group carries collectives only.
    pub fn on(carrier: Group) -> (Self, Group) {
        let spy = Self { carrier, sent: Arc::default() };
        (spy.clone(), Group::new(spy))
    }

    /// The receiver and the bytes of each message since the last call.
    pub fn take(&self) -> Vec<(usize, usize)> {
        std::mem::take(&mut self.sent.lock().unwrap())
    }

    /// The most bytes that any rank has been sent since the last call.
    pub fn most_received(&self) -> usize {
        let mut received = vec![0; self.size()];
        self.take().into_iter().for_each(|(to, bytes)| received[to] += bytes);
        self.carrier.all_reduce_each(&mut received, |a, b| a + b);
        received.into_iter().max().unwrap()
    }
}

impl Communicator for Spy {
    fn rank(&self) -> usize {
        self.carrier.rank()
    }

    fn size(&self) -> usize {
        self.carrier.size()
    }

    fn send(&self, to: usize, _: u32, bytes: &[u8]) {
        assert_ne!(to, self.rank());
        self.sent.lock().unwrap().push((to, bytes.len()));
        self.carrier.send(to, 0, bytes);
    }

    fn receive(&self, from: usize, _: u32) -> Vec<u8> {
        self.carrier.receive(from, 0)
    }

    fn abort(&self, code: i32) -> ! {
        self.carrier.abort(code)
    }
}
