//! Real ranks, over MPI.

mod raw;
mod spares;
mod transport;

use std::sync::Arc;
use std::{fmt, panic, thread};

use crate::{Communicator, Group};
use raw::Comm;
use transport::Transport;

/// The exit status of a Rust program that panics.
const PANIC_STATUS: i32 = 101;

/// Keeps MPI running for a [`Group`]. Create it in `main`, and drop it on that thread when the work is done.
///
/// Dropping it waits for all ranks to drop theirs; a rank that still waits for a message from this one then panics
/// instead of hanging. Dropping it during a panic ends the job. Its groups cannot talk once it is gone.
///
/// ```no_run
/// let mpi = partition::Mpi::start()?;
/// let group = mpi.group();
/// assert_eq!(group.sum(1), group.size() as u64);
/// # Ok::<(), partition::MpiError>(())
/// ```
#[must_use = "dropping it finishes MPI"]
pub struct Mpi {
    transport: Arc<Transport>,
    group: Group,
    /// MPI must be finalised by the thread that started it.
    not_send: std::marker::PhantomData<*const ()>,
}

/// Why MPI cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MpiError {
    /// [`Mpi::start`] was called after MPI had been started.
    #[error("MPI has already been started in this process; attach to one of its communicators instead")]
    AlreadyStarted,
    /// [`Mpi::attach`] was called before MPI was started or after it was finalised.
    #[error("MPI is not running; the host program must start it before attaching")]
    NotRunning,
    /// MPI may only be called from the main thread.
    #[error("MPI runs below the thread level MPI_THREAD_SERIALIZED, which is the least that is needed")]
    ThreadLevel,
    /// The handle names no single group of ranks.
    #[error("the MPI communicator is null or an intercommunicator; it must be an intracommunicator")]
    NotOneGroup,
}

impl Mpi {
    /// Starts MPI and joins all the launched ranks. Collective.
    ///
    /// On several ranks it also extends the panic hook, so that a panic on any thread ends the job with status 101.
    /// A program that makes MPI calls of its own starts MPI itself and uses [`attach`](Self::attach).
    pub fn start() -> Result<Self, MpiError> {
        let mpi = Self::new(Comm::start()?);
        if mpi.group.size() > 1 {
            let transport = Arc::downgrade(&mpi.transport);
            let report = panic::take_hook();
            panic::set_hook(Box::new(move |info| {
                report(info);
                if let Some(transport) = transport.upgrade() {
                    transport.abort(PANIC_STATUS);
                }
            }));
        }
        Ok(mpi)
    }

    /// Joins the ranks of a host program's communicator, given as `MPI_Comm_c2f(communicator)`. Collective.
    ///
    /// It works on a duplicate, so its messages never meet the host's, and it leaves MPI running when dropped.
    /// Long messages travel in the background only if the host asked for `MPI_THREAD_MULTIPLE`.
    ///
    /// # Safety
    /// The handle must name a live communicator or the null one, and MPI must keep running until the result is dropped.
    /// Below `MPI_THREAD_MULTIPLE`, no thread may call MPI in any other way while one is in a method of this value or
    /// of its groups.
    #[allow(unsafe_code)]
    pub unsafe fn attach(fortran_handle: i32) -> Result<Self, MpiError> {
        // SAFETY: the caller's promise.
        Ok(Self::new(unsafe { Comm::attach(fortran_handle) }?))
    }

    fn new(comm: Comm) -> Self {
        let transport = Transport::new(comm);
        Self { group: Group::shared(transport.clone()), transport, not_send: std::marker::PhantomData }
    }

    /// The ranks.
    pub fn group(&self) -> Group {
        self.group.clone()
    }
}

impl Drop for Mpi {
    fn drop(&mut self) {
        if thread::panicking() && self.group.size() > 1 {
            self.transport.abort(PANIC_STATUS);
        }
        self.transport.finish();
    }
}

impl fmt::Debug for Mpi {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Mpi").field(&self.group).finish()
    }
}
