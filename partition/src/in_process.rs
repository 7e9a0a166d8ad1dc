//! Ranks as threads of one process, for testing distributed code with no MPI.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::{self, ScopedJoinHandle};

use rayon::ThreadPoolBuilder;

use crate::mailbox::{Mailbox, lock};
use crate::{Communicator, Group};

/// The stack that a process's main thread usually has.
const STACK_BYTES: usize = 8 << 20;

/// Runs `body` as each of `ranks` ranks, and returns their results in rank order.
///
/// Each rank has a rayon pool of its own, with its share of the caller's threads and at least one, so a rank that
/// waits inside parallel work holds up no other.
///
/// # Panics
/// If `ranks` is 0 or the threads cannot be started. Also if a rank panics, aborts, or waits for a rank that has
/// returned: the others then end when they next wait, and the first panic goes on in the caller.
pub fn in_process<R: Send>(ranks: usize, body: impl Fn(Group) -> R + Sync) -> Vec<R> {
    assert!(ranks > 0, "a job needs at least one rank");
    let threads: usize = (rayon::current_num_threads() / ranks).max(1);
    let job = Arc::new(Job { posts: (0..ranks).map(|_| Post::default()).collect(), failure: Mutex::new(None) });
    let run_rank = |rank: usize| -> Option<R> {
        let result: Option<R> = job.catch(|| {
            let builder: ThreadPoolBuilder = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
            let pool = builder.build().expect("cannot start a rank's threads");
            pool.install(|| body(Group::new(ThreadRank { job: Arc::clone(&job), rank })))
        });
        job.posts[rank].has_ended.store(true, SeqCst);
        job.wake_all();
        result
    };
    let results: Vec<Option<R>> = thread::scope(|scope| {
        let handles: Vec<ScopedJoinHandle<'_, Option<R>>> =
            (0..ranks).map_while(|rank| job.catch(|| scope.spawn(move || run_rank(rank)))).collect();
        handles.into_iter().map(|handle| handle.join().ok().flatten()).collect()
    });
    if let Some(failure) = lock(&job.failure).take() {
        panic::resume_unwind(failure);
    }
    results.into_iter().flatten().collect()
}

struct Job {
    posts: Vec<Post>,
    /// The first panic.
    failure: Mutex<Option<Box<dyn Any + Send>>>,
}

#[derive(Default)]
struct Post {
    mailbox: Mutex<Mailbox<Vec<u8>>>,
    changed: Condvar,
    has_ended: AtomicBool,
}

impl Job {
    fn catch<R>(&self, work: impl FnOnce() -> R) -> Option<R> {
        let fail = |failure: Box<dyn Any + Send>| {
            lock(&self.failure).get_or_insert(failure);
            self.wake_all();
        };
        panic::catch_unwind(AssertUnwindSafe(work)).map_err(fail).ok()
    }

    fn wake_all(&self) {
        for post in &self.posts {
            // Under the lock, a rank is either asleep or yet to look for the news.
            let _mailbox = lock(&post.mailbox);
            post.changed.notify_all();
        }
    }
}

struct ThreadRank {
    job: Arc<Job>,
    rank: usize,
}

impl Communicator for ThreadRank {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.job.posts.len()
    }

    fn send(&self, to: usize, tag: u32, bytes: &[u8]) {
        let (post, message) = (&self.job.posts[to], bytes.to_vec());
        lock(&post.mailbox).put(self.rank, tag, message);
        post.changed.notify_all();
    }

    fn receive(&self, from: usize, tag: u32) -> Vec<u8> {
        let post = &self.job.posts[self.rank];
        let mut mailbox = lock(&post.mailbox);
        loop {
            if let Some(message) = mailbox.take(from, tag) {
                return message;
            }
            // Read first, since a rank that fails says so before it ends.
            let sender_has_ended = self.job.posts[from].has_ended.load(SeqCst);
            if lock(&self.job.failure).is_some() {
                // Unlike `panic!`, this prints nothing: the cause has been told.
                panic::resume_unwind(Box::new("another rank failed"));
            }
            assert!(!sender_has_ended, "rank {} waits for rank {from}, which has returned", self.rank);
            mailbox = post.changed.wait(mailbox).unwrap_or_else(PoisonError::into_inner);
        }
    }

    fn abort(&self, code: i32) -> ! {
        panic!("rank {} aborted the job with code {code}", self.rank)
    }

    fn machine_ranks(&self) -> Vec<usize> {
        (0..self.size()).collect()
    }
}
