//! The little that a transport must offer. Every collective is built on it, so all transports give the same bits.

/// Carries bytes between the ranks of a job. Implement it to run on a transport of your own, and hand it to
/// [`Group::new`](crate::Group::new).
///
/// Messages with the same sender, receiver and tag arrive in the order in which they were sent. Tags lie below 2¹⁷,
/// a message may be empty, and a rank never addresses itself. A transport that fails ends the job.
pub trait Communicator: Send + Sync {
    /// This rank's number, below [`size`](Self::size).
    fn rank(&self) -> usize;

    /// The number of ranks, at least 1.
    fn size(&self) -> usize;

    /// Starts sending a copy of `bytes`, and returns without waiting for the receiver.
    fn send(&self, to: usize, tag: u32, bytes: &[u8]);

    /// Waits for the next message from that rank with that tag.
    fn receive(&self, from: usize, tag: u32) -> Vec<u8>;

    /// Ends every rank, with `code` as the job's exit status.
    fn abort(&self, code: i32) -> !;

    /// The ranks that run on this rank's machine, itself included. By default each has a machine to itself.
    fn machine_ranks(&self) -> Vec<usize> {
        vec![self.rank()]
    }

    /// Takes back a received message once it has been read, so that its memory can serve again.
    fn recycle(&self, message: Vec<u8>) {
        drop(message);
    }
}

/// A job of one rank.
pub(crate) struct Serial;

impl Communicator for Serial {
    fn rank(&self) -> usize {
        0
    }

    fn size(&self) -> usize {
        1
    }

    fn send(&self, to: usize, _: u32, _: &[u8]) {
        unreachable!("a lone rank sent to rank {to}")
    }

    fn receive(&self, from: usize, _: u32) -> Vec<u8> {
        unreachable!("a lone rank waited for rank {from}")
    }

    fn abort(&self, code: i32) -> ! {
        std::process::exit(code)
    }
}
