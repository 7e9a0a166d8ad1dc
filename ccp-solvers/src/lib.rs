#![doc = include_str!("../README.md")]

pub mod backend;
mod blocks;
mod cones;
mod coupling;
mod error;
mod first_order;
mod mass;
mod problem;
mod reference;
mod report;
mod residual;
mod settings;
mod small;
mod solve;
mod sparse;

pub use cones::Cones;
pub use error::{ProblemError, SolveError};
pub use first_order::iterate;
pub use problem::{Operator, Problem};
pub use report::{Report, Status};
pub use settings::{Law, Method, Settings, SettingsError, Stopping};
pub use solve::{Solution, solve, solve_from};
pub use sparse::SparseMatrix;
