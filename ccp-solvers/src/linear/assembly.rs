//! Forms the Newton system (C + B A E) z = r as a sparse matrix, over the contacts or over the bodies.
//!
//! With A = K Kᵀ, the bodies' unknown v = Kᵀ E z obeys (I + Kᵀ E C⁻¹ B K) v = Kᵀ E C⁻¹ r, and z = C⁻¹ (r − B K v).

use super::Terms;
use super::pivot::Pivot;
use crate::blocks::{BlockMatrix, Pattern};
use crate::coupling::Coupling;
use crate::small::{Block, Triple};
use std::borrow::Cow;

/// The contacts' system is passed over, even if smaller, when crowded bodies make it this many times denser.
const CROWDED: usize = 8;

pub(super) struct Assembly<'a> {
    pub matrix: BlockMatrix,
    space: Space<'a>,
}

enum Space<'a> {
    Contacts(Cow<'a, BlockMatrix>),
    /// K, where each product of two blocks in a row of it goes, and each contact's C⁻¹, E C⁻¹ and B.
    Bodies(&'a BlockMatrix, Vec<usize>, Vec<[Block; 3]>),
}

impl<'a> Assembly<'a> {
    /// The system over the contacts; `None` for an operator.
    pub fn contacts(coupling: &'a Coupling) -> Option<Self> {
        let a = match coupling {
            Coupling::Operator(_) => return None,
            Coupling::Matrix(matrix) => Cow::Borrowed(matrix),
            Coupling::Root(root) => Cow::Owned(root.times_own_transpose()),
        };
        Some(Self { matrix: a.as_ref().clone(), space: Space::Contacts(a) })
    }

    /// The smaller of the two systems; `None` for an operator.
    pub fn smaller(coupling: &'a Coupling) -> Option<Self> {
        let Coupling::Root(root) = coupling else { return Self::contacts(coupling) };
        let touching = root.pattern.transpose(root.width).0;
        let pairs = |pattern: &Pattern| -> usize { (0..pattern.rows()).map(|row| pattern.row(row).len().pow(2)).sum() };
        let touched = (0..root.width).filter(|&group| !touching.row(group).is_empty()).count();
        if touched > root.rows() && pairs(&touching) <= CROWDED * pairs(&root.pattern) {
            return Self::contacts(coupling);
        }
        let pattern = touching.through(&root.pattern);
        let mut places: Vec<usize> = Vec::with_capacity(pairs(&root.pattern));
        for groups in (0..root.rows()).map(|contact| root.pattern.row(contact)) {
            groups.iter().for_each(|&row| places.extend(groups.iter().map(|&column| pattern.place(row, column))));
        }
        let matrix = BlockMatrix { width: root.width, values: vec![Block::ZERO; pattern.columns.len()], pattern };
        Some(Self { matrix, space: Space::Bodies(root, places, Vec::new()) })
    }

    /// Fills in the matrix. `None` means that some C is singular.
    pub fn assemble(&mut self, terms: &[Terms], symmetric: bool) -> Option<()> {
        let BlockMatrix { pattern, values, .. } = &mut self.matrix;
        match &mut self.space {
            Space::Contacts(a) => {
                for (row, own) in terms.iter().enumerate() {
                    for (value, (column, &block)) in values[pattern.places(row)].iter_mut().zip(a.row(row)) {
                        *value = own.left * block * terms[column].right;
                    }
                    values[pattern.place(row, row)] += own.diagonal;
                }
            }
            Space::Bodies(root, places, kept) => {
                values.fill(Block::ZERO);
                (0..root.width).for_each(|group| values[pattern.place(group, group)] = Block::IDENTITY);
                kept.clear();
                let mut places = places.iter();
                let mut columns: Vec<Block> = Vec::new();
                for (contact, terms) in terms.iter().enumerate() {
                    let pivot = Pivot::new(&terms.diagonal, symmetric)?;
                    let (left, right) = (pivot.left * terms.left, terms.right * pivot.right);
                    kept.push([pivot.right * pivot.left, right * pivot.left, terms.left]);
                    columns.clear();
                    columns.extend(root.row(contact).map(|(_, &block)| left * block));
                    for (_, block) in root.row(contact) {
                        let row = block.transpose() * right;
                        columns.iter().zip(&mut places).for_each(|(&column, &place)| values[place] += row * column);
                    }
                }
            }
        }
        Some(())
    }

    /// Overwrites r with z, given a way to solve with the matrix in place.
    pub fn solve(&self, r: &mut [Triple], solve: impl FnOnce(&mut [Triple])) {
        let Space::Bodies(root, _, kept) = &self.space else { return solve(r) };
        let impulses: Vec<Triple> = r.iter().zip(kept).map(|(&r, &[_, spread, _])| spread * r).collect();
        let mut v = root.transpose_times(&impulses);
        solve(&mut v);
        for (contact, (r, &[inverse, _, left])) in r.iter_mut().zip(kept).enumerate() {
            *r = inverse * (*r - left * root.row_times(contact, &v));
        }
    }
}
