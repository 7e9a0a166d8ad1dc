#![doc = include_str!("../README.md")]

mod bodies;
mod body;
mod census;
mod contacts;
mod error;
mod integrate;
mod motion;
mod neighbours;
mod pace;
mod profile;
mod ranks;
mod report;
mod resolve;
mod separate;
mod settings;
mod setup;
mod snapshot;
mod state;
mod stepper;
mod vector;
mod world;

pub use bodies::Bodies;
pub use body::Body;
pub use ccp_solvers::{Law, Method, SettingsError, Stopping};
pub use collide::{Plane, Shape, ShapeError};
pub use contact_model::{Material, MaterialError, Materials, SimdLevel, SimdLevelError, Surface};
pub use error::{SetupError, StepError};
pub use partition::Group;
pub use profile::Profile;
pub use report::{StepReport, WallLoad};
pub use settings::Settings;
pub use snapshot::{BodySnapshot, ContactMemory, Envelope, Partner, Snapshots};
pub use stepper::Stepper;
pub use world::{Wall, World};
