//! Solvers for the cone complementarity problems of frictional contact.

pub mod backend;
mod first_order;
mod report;
mod settings;

pub use first_order::iterate;
pub use report::{Report, Status};
pub use settings::{Law, Method, Settings, SettingsError, Stopping};
