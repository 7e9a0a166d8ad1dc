//! The fast back end: contacts in tiles that threads and ranks share out.
//!
//! A tile is a run of consecutive bodies and the contacts that the caller gives to it. A body touched from several
//! tiles is split into copies whose masses grow with their contacts. Each tile sweeps its own copies, with
//! no locks, and then every copy adds up the changes of all of them in tile order. Within a tile, contacts are coloured
//! so that eight at a time share no moving body. Contacts between solid spheres take faster kernels than the others.
//!
//! Threads, ranks and the SIMD level decide who does the work and never what is computed, so the results are the same
//! bits on any of them.
//!
//! In one process, put the bodies and their contacts in a [`ContactList`] and solve that on any [`ContactSolver`]. A
//! program that keeps its contacts in tiles of its own, or shares them between ranks, describes them with a [`Layout`]
//! and a [`Source`] instead. The second-order methods take those as [`Factors`].

mod active;
mod arrays;
mod assemble;
mod cone;
mod coupled;
mod factors;
mod general;
mod global;
mod layout;
mod list;
mod measures;
mod messages;
mod ranks;
mod readout;
mod rims;
mod room;
mod round;
mod rows;
mod solver;
mod source;
mod spring;
mod staged;
mod stiffness;
mod stride;
mod system;
mod tile;
mod transpose;
mod wide;

pub use coupled::{Coupling, Response};
pub use factors::Factors;
pub use global::GlobalProblem;
pub use layout::{Layout, RemoteCopy, Tiling};
pub use list::{ContactList, Solved};
pub use ranks::{OneRank, Ranks, Totals};
pub use solver::{ContactSolver, Job, Precision};
pub use source::{BodyImpulse, Constraint, Jacobian, Member, Rolling, RoundRolling, Short, Source};
pub use system::System;
