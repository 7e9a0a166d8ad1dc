//! Everything that a run writes, apart from its checkpoint.

mod atomic;
mod bodies_csv;
mod bodies_vtk;
mod claim;
mod contacts;
pub(crate) mod csv_text;
mod dump;
mod fclib;
mod folder;
mod frames;
pub(crate) mod json;
mod logs;
mod replacement;
mod scenery;
mod series;
mod summary;
mod surfaces_vtk;
mod vtk;
mod walls_vtk;

pub(crate) use self::atomic::AtomicFile;
pub(crate) use self::bodies_csv::write_bodies;
pub use self::claim::Existing;
pub(crate) use self::claim::{Claim, Outset};
pub(crate) use self::folder::Folder;
use self::folder::Track;
pub(crate) use self::frames::Frames;
pub(crate) use self::logs::{Digest, LogMarks, Logs};
pub(crate) use self::scenery::{Prop, Scenery};
pub use self::summary::{Status, Summary};
pub(crate) use self::summary::{Timing, Totals};
