//! The solvers, through their public interface.

#[cfg(feature = "fclib")]
mod files;
mod first_order;
mod input;
mod judge;
mod piles;
mod second_order;
mod shared;
mod spike;
