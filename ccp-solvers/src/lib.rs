#![doc = include_str!("../README.md")]

mod auto;
pub mod backend;
mod blocks;
mod choices;
mod cones;
mod coupling;
mod error;
#[cfg(feature = "fclib")]
pub mod fclib;
mod first_order;
mod linear;
mod mass;
mod problem;
mod reference;
mod report;
mod residual;
mod second_order;
mod settings;
mod share;
mod small;
mod solve;
mod sparse;
mod spike;

pub use choices::{Law, LinearSolver, Method, Preconditioner, Stopping};
pub use cones::Cones;
pub use coupling::Operator;
pub use error::{ProblemError, SolveError};
pub use first_order::iterate;
pub use problem::Problem;
pub use report::{Report, Status};
pub use settings::{Settings, SettingsError};
pub use share::Share;
pub use solve::{Solution, solve, solve_from, solve_shared};
pub use sparse::SparseMatrix;
pub use spike::Spike;
