//! Morton-curve partitions, migration and ghost exchange over MPI ranks.

mod communicator;
mod cores;
mod exact_sum;
mod group;
mod in_process;
mod launcher;
mod mailbox;

pub use communicator::Communicator;
pub use cores::CoreShare;
pub use exact_sum::ExactSum;
pub use group::{Group, Traffic};
pub use in_process::in_process;
pub use launcher::launched_ranks;
