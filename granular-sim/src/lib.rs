#![doc = include_str!("../README.md")]

mod by_id;
mod check;
mod checkpoint;
mod clumps;
mod cover;
mod error;
mod fill;
mod flow;
mod funnel;
mod limits;
mod measure;
mod mistakes;
mod output;
mod populate;
mod random;
mod report;
mod run;
mod scene;
mod schema;
#[cfg(test)]
#[path = "../../io/src/testing.rs"]
mod testing;

pub use check::{Overview, check};
pub use error::{Error, ErrorKind, agree};
use granular_io::wording;
pub use granular_io::{InspectOptions, Inspection, inspect};
pub use granular_view::{Colouring, Cut, Look, RenderOptions, View, WallStyle, render};
pub use output::{Existing, Status, Summary};
pub use partition::Group;
pub use run::{Event, RunOptions, run};
pub use scene::{Example, Scene};
pub use schema::SCENE_SCHEMA;
pub use timestep::{SimdLevel, StepReport};
