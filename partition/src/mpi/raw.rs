//! The only calls into the MPI library, each behind a type that keeps its memory alive.
//!
//! A [`Comm`] is not `Sync`, and every call goes through one, so whoever shares it must lock it: that is all that
//! `MPI_THREAD_SERIALIZED` asks. MPI errors end the job, so return codes carry nothing.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr;

use mpi::ffi::{self, MPI_Comm, MPI_Request, MPI_Status};

use super::MpiError;

/// A private duplicate of a communicator, so that no tag meets the host's.
pub(super) struct Comm {
    handle: MPI_Comm,
    started_mpi: bool,
    not_sync: PhantomData<std::cell::Cell<()>>,
}

// SAFETY: at the thread level that the constructors insist on, a handle may be used from any one thread at a time.
unsafe impl Send for Comm {}

/// A send or a receive under way. Dropped unfinished, it leaks the buffer that MPI may still use.
pub(super) struct Transfer {
    request: MPI_Request,
    buffer: ManuallyDrop<Vec<u8>>,
    is_done: bool,
}

// SAFETY: the request is only used through a `Comm`, and moving a `Vec` does not move its bytes.
unsafe impl Send for Transfer {}

impl Transfer {
    fn new(mut buffer: Vec<u8>) -> Self {
        // An empty `Vec<u8>` has address 1, which Open MPI reads as `MPI_IN_PLACE`.
        buffer.reserve(usize::from(buffer.is_empty()));
        // SAFETY: a constant of the library.
        Self { request: unsafe { ffi::RSMPI_REQUEST_NULL }, buffer: ManuallyDrop::new(buffer), is_done: false }
    }

    pub fn len(&self) -> usize {
        self.buffer.len()
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        assert!(self.is_done, "the transfer is still under way");
        std::mem::take(&mut self.buffer)
    }
}

impl Drop for Transfer {
    fn drop(&mut self) {
        if self.is_done {
            drop(std::mem::take(&mut *self.buffer));
        }
    }
}

/// A message that waits to be received.
pub(super) struct Envelope {
    pub from: usize,
    pub tag: u32,
    pub len: usize,
}

impl Comm {
    /// Starts MPI and joins all ranks.
    pub fn start() -> Result<Self, MpiError> {
        static STARTING: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _alone = crate::mailbox::lock(&STARTING);
        // SAFETY: `MPI_Initialized` may be called at any time, MPI is started once, and null arguments are allowed.
        unsafe {
            if answer(|flag| ffi::MPI_Initialized(flag)) != 0 {
                return Err(MpiError::AlreadyStarted);
            }
            answer(|level| ffi::MPI_Init_thread(ptr::null_mut(), ptr::null_mut(), ffi::RSMPI_THREAD_SERIALIZED, level));
            Self::duplicate(ffi::RSMPI_COMM_WORLD, true)
        }
    }

    /// # Safety
    /// That of [`Mpi::attach`](super::Mpi::attach).
    pub unsafe fn attach(fortran_handle: i32) -> Result<Self, MpiError> {
        // SAFETY: the first two may be called at any time, and the caller vouches for the handle.
        unsafe {
            if answer(|flag| ffi::MPI_Initialized(flag)) == 0 || answer(|flag| ffi::MPI_Finalized(flag)) != 0 {
                return Err(MpiError::NotRunning);
            }
            Self::duplicate(ffi::RSMPI_Comm_f2c(fortran_handle), false)
        }
    }

    /// # Safety
    /// MPI is running, and `parent` is a live communicator or the null one.
    unsafe fn duplicate(parent: MPI_Comm, started_mpi: bool) -> Result<Self, MpiError> {
        // SAFETY: the caller's promise.
        unsafe {
            if answer(|level| ffi::MPI_Query_thread(level)) < ffi::RSMPI_THREAD_SERIALIZED {
                return Err(MpiError::ThreadLevel);
            }
            if parent == ffi::RSMPI_COMM_NULL || answer(|flag| ffi::MPI_Comm_test_inter(parent, flag)) != 0 {
                return Err(MpiError::NotOneGroup);
            }
            let mut handle = ffi::RSMPI_COMM_NULL;
            ffi::MPI_Comm_dup(parent, &mut handle);
            ffi::MPI_Comm_set_errhandler(handle, ffi::RSMPI_ERRORS_ARE_FATAL);
            Ok(Self { handle, started_mpi, not_sync: PhantomData })
        }
    }

    pub fn rank(&self) -> usize {
        // SAFETY: the handle is live until `finish` consumes `self`.
        answer(|rank| unsafe { ffi::MPI_Comm_rank(self.handle, rank) }) as usize
    }

    pub fn size(&self) -> usize {
        // SAFETY: the handle is live.
        answer(|size| unsafe { ffi::MPI_Comm_size(self.handle, size) }) as usize
    }

    /// Whether a thread of ours may call MPI while the program's own code runs.
    pub fn allows_background_calls(&self) -> bool {
        // SAFETY: MPI is running.
        self.started_mpi || unsafe { answer(|level| ffi::MPI_Query_thread(level)) == ffi::RSMPI_THREAD_MULTIPLE }
    }

    /// The ranks that share memory with this one. Collective.
    pub fn machine_ranks(&self) -> Vec<usize> {
        let rank = self.rank() as u64;
        // SAFETY: the handle is live, and `ranks` has room for one value from each rank of `machine`.
        unsafe {
            let mut machine = ffi::RSMPI_COMM_NULL;
            ffi::MPI_Comm_split_type(self.handle, ffi::RSMPI_COMM_TYPE_SHARED, 0, ffi::RSMPI_INFO_NULL, &mut machine);
            let mut ranks: Vec<u64> = vec![0; answer(|size| ffi::MPI_Comm_size(machine, size)) as usize];
            let word = ffi::RSMPI_UINT64_T;
            ffi::MPI_Allgather((&raw const rank).cast(), 1, word, ranks.as_mut_ptr().cast(), 1, word, machine);
            ffi::MPI_Comm_free(&mut machine);
            ranks.into_iter().map(|rank| rank as usize).collect()
        }
    }

    pub fn start_send(&self, to: usize, tag: u32, bytes: Vec<u8>) -> Transfer {
        let mut send = Transfer::new(bytes);
        let (data, len) = (send.buffer.as_ptr(), int(send.len()));
        // SAFETY: the transfer keeps its buffer, untouched, until the request is done.
        unsafe {
            ffi::MPI_Isend(data.cast(), len, ffi::RSMPI_UINT8_T, int(to), int(tag), self.handle, &mut send.request)
        };
        send
    }

    /// The first message that waits, from one rank or from any.
    pub fn probe(&self, from: Option<usize>) -> Option<Envelope> {
        let mut status: MaybeUninit<MPI_Status> = MaybeUninit::zeroed();
        // SAFETY: the handle is live, and a status is plain integers, for which zeros are valid.
        unsafe {
            let from = from.map_or(ffi::RSMPI_ANY_SOURCE, int);
            if answer(|flag| ffi::MPI_Iprobe(from, ffi::RSMPI_ANY_TAG, self.handle, flag, status.as_mut_ptr())) == 0 {
                return None;
            }
            let status = status.assume_init();
            let len = answer(|len| ffi::MPI_Get_count(&status, ffi::RSMPI_UINT8_T, len));
            Some(Envelope { from: status.MPI_SOURCE as usize, tag: status.MPI_TAG as u32, len: len as usize })
        }
    }

    pub fn start_receive(&self, from: usize, tag: u32, buffer: Vec<u8>) -> Transfer {
        let mut receive = Transfer::new(buffer);
        let (from, tag, len) = (int(from), int(tag), int(receive.len()));
        let data = receive.buffer.as_mut_ptr();
        // SAFETY: the transfer keeps its buffer, unread, until the request is done.
        unsafe { ffi::MPI_Irecv(data.cast(), len, ffi::RSMPI_UINT8_T, from, tag, self.handle, &mut receive.request) };
        receive
    }

    /// Moves all transfers along, and tells whether this one is done.
    pub fn test(&self, transfer: &mut Transfer) -> bool {
        // SAFETY: MPI is running, and a request that is not done is live.
        transfer.is_done = transfer.is_done
            || answer(|flag| unsafe { ffi::MPI_Test(&mut transfer.request, flag, ffi::RSMPI_STATUS_IGNORE) }) != 0;
        transfer.is_done
    }

    pub fn abort(&self, code: i32) {
        // SAFETY: the handle is live.
        unsafe { ffi::MPI_Abort(self.handle, code) };
    }

    /// Frees the communicator, and finalises MPI if it was started here. Collective.
    pub fn finish(mut self) {
        // SAFETY: the handle is live, and this is its last use.
        unsafe {
            ffi::MPI_Comm_free(&mut self.handle);
            if self.started_mpi {
                ffi::MPI_Finalize();
            }
        }
    }
}

/// The integer that a call writes through its pointer.
fn answer(call: impl FnOnce(*mut c_int) -> c_int) -> c_int {
    let mut value = 0;
    call(&mut value);
    value
}

fn int(value: impl TryInto<c_int>) -> c_int {
    value.try_into().unwrap_or_else(|_| unreachable!("ranks, tags and chunks fit in MPI's integers"))
}
