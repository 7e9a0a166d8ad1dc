#![doc = include_str!("../README.md")]

mod bodies;
mod context;
mod error;
mod forces;
mod impacts;
mod integrate;
mod motion;
mod pace;
mod problem;
mod profile;
mod ranks;
mod report;
mod settings;
mod solver;
mod stepper;
mod task;
mod world;

pub use bodies::{Bodies, Body, BodySnapshot, Envelope};
pub use ccp_solvers::{Cones, Law, LinearSolver, Method, Preconditioner, SettingsError, SparseMatrix, Stopping};
pub use collide::{Ball, Clump, Cylinder, Domain, Hull, Mesh, Obstacle, Plane, Shape, ShapeError};
pub use contact_graph::{ContactMemory, Partner};
pub use contact_model::{GlobalProblem, Material, MaterialError, Materials, SimdLevel, SimdLevelError, Surface};
pub use error::{SetupError, StepError};
pub use forces::ContactForce;
pub use gpu::{Adapter as GpuAdapter, Error as GpuError, Options as GpuOptions, Precision as GpuPrecision};
pub use motion::WallLoad;
pub use partition::Group;
pub use profile::Profile;
pub use report::StepReport;
pub use settings::{Device, Settings};
pub use stepper::{Snapshots, Stepper};
pub use world::{Drive, FreeWall, Press, Wall, WallContact, World};
