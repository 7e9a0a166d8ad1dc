#![doc = include_str!("../README.md")]

mod contact;
pub mod envelope;
mod graph;
mod incidence;
mod lists;
mod lookup;
mod manifolds;
mod memory;
mod narrow;
mod paths;
mod tile;
mod verify;

pub use contact::{Contact, ManifoldKey, Point, Slop, Survey};
pub use graph::ContactGraph;
pub use incidence::Incidence;
pub use lists::{Crowded, Former, Moving, Parcels, Search};
pub use manifolds::{COHESION_RANGE, Scope};
pub use memory::{ContactMemory, Memories, Partner};
pub use narrow::Start;
pub use paths::{Matter, Paths, WallSide, are_joined};
pub use tile::{Side, Tile};
pub use verify::{Breach, Verdict};
