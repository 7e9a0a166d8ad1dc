#![doc = include_str!("../README.md")]

mod bounds;
mod by_id;
mod check;
mod checkpoint;
mod error;
mod fill;
mod gather;
mod input;
mod inspect;
mod limits;
mod measure;
mod mesh_file;
mod mistakes;
mod output;
mod picture;
mod populate;
mod random;
mod record;
mod render;
mod report;
mod run;
mod scene;
mod shapes;
mod simulation;
#[cfg(test)]
mod testing;
mod text;
mod wording;

pub use check::{Overview, check};
pub use error::{Error, ErrorKind, agree};
pub use inspect::{InspectOptions, Inspection, inspect};
pub use output::{Existing, Status, Summary};
pub use partition::Group;
pub use picture::{Colouring, Cut, Look, View, WallStyle};
pub use render::{RenderOptions, render};
pub use run::{Event, RunOptions, run};
pub use scene::{Example, SCENE_SCHEMA, Scene, WallChange};
pub use simulation::Simulation;
pub use timestep::{Body, ContactForce, Partner, Shape, SimdLevel, StepReport, Wall, WallLoad};
