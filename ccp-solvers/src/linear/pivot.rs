//! The factors of one 3 × 3 block. Keeping them apart, and never forming the inverse, keeps elimination stable.

use crate::small::Block;

/// Two matrices with `left` · D · `right` = I.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pivot {
    pub left: Block,
    pub right: Block,
}

impl Pivot {
    pub const IDENTITY: Self = Self { left: Block::IDENTITY, right: Block::IDENTITY };

    /// Factors D by Cholesky's method if `symmetric`, so that `right` is `left` transposed, and otherwise by LU with
    /// row exchanges. `None` means that D is not positive definite, or singular.
    #[inline]
    pub fn new(block: &Block, symmetric: bool) -> Option<Self> {
        let (mut upper, mut left) = (block.0, Block::IDENTITY.0);
        let mut scales = [0.0; 3];
        for j in 0..3 {
            if !symmetric {
                let best = (j..3).fold(j, |a, b| if upper[b].0[j].abs() > upper[a].0[j].abs() { b } else { a });
                upper.swap(j, best);
                left.swap(j, best);
            }
            let pivot = upper[j].0[j];
            if !pivot.is_normal() || (symmetric && pivot < 0.0) {
                return None;
            }
            scales[j] = 1.0 / pivot;
            for i in j + 1..3 {
                let factor = upper[i].0[j] * scales[j];
                upper[i] -= factor * upper[j];
                left[i] -= factor * left[j];
            }
        }
        if symmetric {
            let left = Block([0, 1, 2].map(|i| scales[i].sqrt() * left[i]));
            return Some(Self { left, right: left.transpose() });
        }
        let third = scales[2] * Block::IDENTITY.0[2];
        let second = scales[1] * (Block::IDENTITY.0[1] - upper[1].0[2] * third);
        let first = scales[0] * (Block::IDENTITY.0[0] - upper[0].0[1] * second - upper[0].0[2] * third);
        Some(Self { left: Block(left), right: Block([first, second, third]) })
    }
}
