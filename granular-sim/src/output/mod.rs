//! Everything that a run writes, apart from its checkpoint.

mod atomic;
mod bodies_csv;
pub(crate) mod csv_text;
mod dump;
mod folder;
mod frames;
mod logs;
mod scenery;
mod summary;
mod vtk;

pub(crate) use self::atomic::AtomicFile;
pub(crate) use self::bodies_csv::write_bodies;
pub use self::folder::Existing;
pub(crate) use self::folder::Folder;
pub(crate) use self::frames::Frames;
pub(crate) use self::logs::{Digest, Logs};
pub(crate) use self::scenery::{Prop, Scenery, read_json};
pub use self::summary::{Status, Summary};
pub(crate) use self::summary::{Timing, Totals};
