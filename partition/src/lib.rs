#![doc = include_str!("../README.md")]

mod communicator;
mod cores;
mod exact_sum;
mod group;
mod halo;
mod in_process;
mod launcher;
mod mailbox;
#[cfg(feature = "mpi")]
mod mpi;
mod plan;

pub use communicator::Communicator;
pub use cores::CoreShare;
pub use exact_sum::ExactSum;
pub use group::{Group, Traffic};
pub use halo::{Halo, Reach};
pub use in_process::in_process;
pub use launcher::launched_ranks;
#[cfg(feature = "mpi")]
pub use mpi::{Mpi, MpiError};
pub use plan::{Migration, Partition};
