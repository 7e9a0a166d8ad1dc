//! Positions on the Morton curve.
//!
//! Bit 3b + a of a key is bit b of the cell coordinate on axis a. The cells of any octant therefore share a prefix, and
//! are consecutive once sorted.

/// The position of a grid cell on the Morton curve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(u64);

/// Masks of a coordinate's bits, from side by side to three apart. Stages s and s + 1 are 32 >> s places apart.
const STAGES: [u64; 6] = [
    0x0000_0000_001f_ffff,
    0x001f_0000_0000_ffff,
    0x001f_0000_ff00_00ff,
    0x100f_00f0_0f00_f00f,
    0x10c3_0c30_c30c_30c3,
    0x1249_2492_4924_9249,
];

impl Key {
    /// The bits kept of each cell coordinate.
    pub const AXIS_BITS: u32 = 21;

    /// The key of a cell. Coordinates are taken modulo 2²¹.
    #[inline]
    pub fn encode([x, y, z]: [u32; 3]) -> Self {
        Self(spread(x) | spread(y) << 1 | spread(z) << 2)
    }

    /// The cell's coordinates, each below 2²¹.
    #[inline]
    pub fn decode(self) -> [u32; 3] {
        [compact(self.0), compact(self.0 >> 1), compact(self.0 >> 2)]
    }

    /// The key as an integer, which sorts as the key does.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The inverse of [`to_bits`](Self::to_bits). A key with bit 63 set sorts after that of every cell.
    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// Every 11-bit number with its bits three apart. Two look-ups are quicker than five steps of shifting.
static SPREAD: [u32; 1 << 11] = {
    let mut table: [u32; 1 << 11] = [0; 1 << 11];
    let mut number: usize = 1;
    while number < table.len() {
        table[number] = table[number / 2] << 3 | (number % 2) as u32;
        number += 1;
    }
    table
};

#[inline]
fn spread(coordinate: u32) -> u64 {
    let (high, low) = (coordinate as usize >> 11 & 0x3ff, coordinate as usize & 0x7ff);
    u64::from(SPREAD[high]) << 33 | u64::from(SPREAD[low])
}

#[inline]
fn compact(bits: u64) -> u32 {
    (0..5).rev().fold(bits & STAGES[5], |bits, step| (bits | bits >> (32 >> step)) & STAGES[step]) as u32
}
