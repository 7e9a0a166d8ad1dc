//! Bounds on what a file may hold, far beyond real use, so that damage is refused before anything is allocated.

/// With every number below this, masses and energies stay finite.
pub const LARGEST_NUMBER: f64 = 1e30;
/// With every size above this, masses stay above 0.
pub const SMALLEST_SIZE: f64 = 1e-30;
/// Leaves room to count on from any id that a file gives.
pub const LARGEST_ID: u64 = i64::MAX as u64;
/// Every pair of materials has an entry in a table.
pub const MOST_MATERIALS: usize = 1000;
/// In bytes.
pub const LONGEST_ROW: usize = 1 << 20;
/// 3.6 GB of corners.
pub const MOST_TRIANGLES: usize = 50_000_000;
/// Of one face. Splitting a concave one can take the square of this.
pub const MOST_CORNERS: usize = 10_000;
