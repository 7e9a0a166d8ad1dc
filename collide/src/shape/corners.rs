//! The corners of a convex body, laid out so that finding the foremost takes no branch and fills any SIMD register.

use std::array::from_fn;

use maths::Vec3;
use maths::lanes::{LANES, four};
use maths::vector::greater;

pub(crate) struct Corners {
    blocks: Vec<Block>,
    /// The low bits of a height, which give way to its corner's index.
    mask: u64,
}

struct Block {
    parts: [[f64; LANES]; 3],
    indices: [u64; LANES],
}

impl Corners {
    pub fn new(corners: &[Vec3]) -> Self {
        let numbered: Vec<(Vec3, u64)> = corners.iter().copied().zip(0..).collect();
        let block = |first: usize| {
            let lanes = four(&numbered, first);
            Block { parts: from_fn(|axis| lanes.map(|lane| lane.0[axis])), indices: lanes.map(|lane| lane.1) }
        };
        let mask = corners.len().next_power_of_two() as u64 - 1;
        Self { blocks: (0..corners.len()).step_by(LANES).map(block).collect(), mask }
    }

    /// The index of the corner farthest along a direction. Each corner that it has adds a rounding error to the heights.
    #[inline(always)]
    pub fn foremost(&self, Vec3([x, y, z]): Vec3) -> usize {
        let mut most = [f64::NEG_INFINITY; LANES];
        for Block { parts, indices } in &self.blocks {
            for lane in 0..LANES {
                let height = parts[0][lane] * x + parts[1][lane] * y + parts[2][lane] * z;
                most[lane] = greater(most[lane], f64::from_bits(height.to_bits() & !self.mask | indices[lane]));
            }
        }
        (greater(greater(most[0], most[2]), greater(most[1], most[3])).to_bits() & self.mask) as usize
    }
}
