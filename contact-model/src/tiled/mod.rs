//! The fast back end: contacts between solid spheres, in tiles that threads and ranks share out.
//!
//! A tile is a run of consecutive bodies and the contacts that the caller gives to it. A body touched from several
//! tiles is split into copies whose masses are in proportion to their contacts. Each tile sweeps its own copies, with no
//! locks, and then every copy adds up the changes of all of them in tile order. Within a tile, contacts are coloured so
//! that eight at a time share no moving body.
//!
//! Threads, ranks and the SIMD level decide who does the work and never what is computed, so the results are the same
//! bits on any of them.
//!
//! Describe the tiles with a [`Layout`], load a [`Source`] into a [`System`], run [`ccp_solvers::iterate`] on its
//! [`backend`](System::backend), and read the impulses.

mod arrays;
mod assemble;
mod kernel;
mod layout;
mod ranks;
mod readout;
mod source;
mod system;
mod tile;
mod transpose;
mod wide;

pub use layout::{Layout, RemoteCopy, Tiling};
pub use ranks::{OneRank, Ranks, Totals};
pub use source::{Kick, RoundBody, RoundContact, Source};
pub use system::{Precision, System};
