//! Solves Newton systems by conjugate gradients or BiCGStab(2), with nothing of A but its action and diagonal blocks.
//!
//! Block Jacobi is folded into the terms of the system, so it costs nothing in the loop. Residuals are always measured
//! in its metric. Sums are taken in fixed chunks, so the number of threads does not change them.

use super::Terms;
use super::assembly::Assembly;
use super::pivot::Pivot;
use crate::small::{Block, Triple, scalars, scalars_mut};
use crate::spike::Reordered;
use crate::{Preconditioner, Share};
use rayon::prelude::*;

/// Contacts in one piece of threaded work.
const CHUNK: usize = 2048;
/// The most iterations in one solve. The outer method makes do with what they reach.
const MOST_ITERATIONS: u64 = 2000;

pub(crate) struct Krylov<'a> {
    diagonal: &'a [Block],
    preconditioner: Preconditioner,
    /// Whether a symmetric system goes to conjugate gradients.
    conjugate: bool,
    symmetric: bool,
    /// The factors of each diagonal block of the system.
    pivots: Vec<Pivot>,
    /// The system's C, B and E, folded unless there is no preconditioner. They lie apart so that a pass reads only its
    /// own.
    folded: [Vec<Block>; 3],
    /// The matrix, where SPIKE needs it.
    assembly: Option<Assembly<'a>>,
    spike: Option<Reordered>,
    impulses: Vec<Triple>,
    pub iterations: u64,
}

/// Runs `work` on each chunk of `values`, given its offset, and sums the results in order.
fn by_chunks(values: &mut [Triple], work: impl Fn(usize, &mut [Triple]) -> f64 + Sync) -> f64 {
    if values.len() <= CHUNK {
        return work(0, values);
    }
    let sums: Vec<f64> = values.par_chunks_mut(CHUNK).enumerate().map(|(i, chunk)| work(i * CHUNK, chunk)).collect();
    sums.iter().sum()
}

/// Replaces each value by what `change` makes of it and its index, and sums the numbers that come with them.
#[inline]
fn update(values: &mut [Triple], change: impl Fn(usize, Triple) -> (Triple, f64) + Sync) -> f64 {
    by_chunks(values, |offset, chunk| {
        chunk.iter_mut().enumerate().fold(0.0, |sum, (i, value)| {
            let term: f64;
            (*value, term) = change(offset + i, *value);
            sum + term
        })
    })
}

fn add_multiple(y: &mut [Triple], factor: f64, x: &[Triple]) {
    update(y, |i, y| (y + factor * x[i], 0.0));
}

fn dots<const N: usize>(share: &mut dyn Share, pairs: [(&[Triple], &[Triple]); N]) -> [f64; N] {
    let mut sums = pairs.map(|(a, b)| crate::small::dot(a, b));
    share.sum(&mut sums);
    sums
}

fn total(share: &mut dyn Share, own: f64) -> f64 {
    let mut sum = [own];
    share.sum(&mut sum);
    sum[0]
}

impl<'a> Krylov<'a> {
    pub(super) fn new(
        diagonal: &'a [Block],
        conjugate: bool,
        preconditioner: Preconditioner,
        assembly: Option<Assembly<'a>>,
    ) -> Self {
        Self {
            diagonal,
            preconditioner,
            conjugate,
            symmetric: true,
            pivots: Vec::new(),
            folded: Default::default(),
            assembly,
            spike: None,
            impulses: vec![Triple::ZERO; diagonal.len()],
            iterations: 0,
        }
    }

    fn fold(&self, contact: usize) -> &Pivot {
        if self.preconditioner == Preconditioner::None { &Pivot::IDENTITY } else { &self.pivots[contact] }
    }

    pub(super) fn factor(&mut self, terms: &[Terms], symmetric: bool) -> Option<()> {
        self.symmetric = symmetric;
        let pivot =
            |(terms, &a): (&Terms, &Block)| Pivot::new(&(terms.diagonal + terms.left * a * terms.right), symmetric);
        self.pivots = terms.iter().zip(self.diagonal).map(pivot).collect::<Option<_>>()?;
        let each = |part: fn(&Pivot, &Terms) -> Block| -> Vec<Block> {
            terms.iter().enumerate().map(|(contact, terms)| part(self.fold(contact), terms)).collect()
        };
        self.folded = [
            each(|fold, terms| fold.left * terms.diagonal * fold.right),
            if symmetric { Vec::new() } else { each(|fold, terms| fold.left * terms.left) },
            each(|fold, terms| terms.right * fold.right),
        ];
        if let Some(assembly) = &mut self.assembly {
            let [diagonal, left, right] = &self.folded;
            let left = |i: usize| -> Block { left.get(i).copied().unwrap_or_else(|| right[i].transpose()) };
            let folded = |i: usize| Terms { diagonal: diagonal[i], left: left(i), right: right[i] };
            assembly.assemble(&(0..terms.len()).map(folded).collect::<Vec<Terms>>(), symmetric)?;
            self.spike = Some(Reordered::approximate(&assembly.matrix.to_scalars()).ok()?);
        }
        Some(())
    }

    /// Sets `y` to the folded matrix times `x`, and returns this share of xᵀ y.
    fn apply(&mut self, share: &mut dyn Share, x: &[Triple], y: &mut [Triple]) -> f64 {
        let [diagonal, left, right] = &self.folded;
        update(&mut self.impulses, |i, _| (right[i] * x[i], 0.0));
        share.apply(scalars(&self.impulses), scalars_mut(y));
        update(y, |i, u| {
            let y = diagonal[i] * x[i] + if self.symmetric { right[i].transpose_times(u) } else { left[i] * u };
            (y, x[i].dot(y))
        })
    }

    /// The squared size of a residual.
    fn size(&self, share: &mut dyn Share, r: &mut [Triple]) -> f64 {
        let unfolded = self.preconditioner == Preconditioner::None;
        let weigh = |i: usize, r: Triple| -> Triple { if unfolded { self.pivots[i].left * r } else { r } };
        total(share, update(r, |i, r| (r, weigh(i, r).dot(weigh(i, r)))))
    }

    /// Overwrites r with z, stopping once the squared residual is below `enough` of its first value.
    pub(super) fn solve(&mut self, share: &mut dyn Share, r: &mut [Triple], enough: impl Fn(f64) -> f64) {
        update(r, |i, r| (self.fold(i).left * r, 0.0));
        let target = enough(self.size(share, r));
        let z = match self.conjugate && self.symmetric {
            true => self.conjugate_gradients(share, r, target),
            false => self.bicgstab(share, r, target),
        };
        update(r, |i, _| (self.fold(i).right * z[i], 0.0));
    }

    fn conjugate_gradients(&mut self, share: &mut dyn Share, r: &mut [Triple], target: f64) -> Vec<Triple> {
        let mut z = vec![Triple::ZERO; r.len()];
        let (mut direction, mut image) = (r.to_vec(), z.clone());
        let [mut squared] = dots(share, [(r, r)]);
        for _ in 0..MOST_ITERATIONS {
            let size = if self.preconditioner == Preconditioner::None { self.size(share, r) } else { squared };
            if size <= target {
                break;
            }
            let curvature = self.apply(share, &direction, &mut image);
            let length = squared / total(share, curvature);
            if !(length.is_finite() && length > 0.0) {
                break;
            }
            self.iterations += 1;
            let own = update(r, |i, r| {
                let r = r - length * image[i];
                (r, r.dot(r))
            });
            let before = std::mem::replace(&mut squared, total(share, own));
            add_multiple(&mut z, length, &direction);
            update(&mut direction, |i, direction| (r[i] + squared / before * direction, 0.0));
        }
        z
    }

    fn apply_preconditioned(&mut self, share: &mut dyn Share, x: &[Triple], y: &mut [Triple]) {
        let solved = self.spike.as_ref().map(|spike| {
            let mut solved = x.to_vec();
            spike.solve(scalars_mut(&mut solved));
            solved
        });
        self.apply(share, solved.as_deref().unwrap_or(x), y);
    }

    /// Sleijpen, Fokkema, *BiCGstab(ℓ) for Linear Equations Involving Unsymmetric Matrices with Complex Spectrum*, with
    /// ℓ = 2 and the preconditioner on the right. It does not descend steadily, so the best iterate is kept.
    fn bicgstab(&mut self, share: &mut dyn Share, first: &mut [Triple], target: f64) -> Vec<Triple> {
        let zeros = || -> Vec<Triple> { vec![Triple::ZERO; first.len()] };
        let mut r = [first.to_vec(), zeros(), zeros()];
        let mut u = [zeros(), zeros(), zeros()];
        let (mut z, mut best) = (zeros(), zeros());
        let mut least = self.size(share, first);
        let (mut rho, mut alpha, mut omega) = (1.0, 0.0, 1.0);
        let mut improves = |this: &Self, share: &mut dyn Share, r: &mut [Triple], z: &[Triple]| -> bool {
            let size = this.size(share, r);
            if size < least {
                least = size;
                best.copy_from_slice(z);
            }
            size.is_finite() && least > target
        };
        'cycles: for _ in 0..MOST_ITERATIONS / 2 {
            rho *= -omega;
            for j in 0..2 {
                if !improves(self, share, &mut r[0], &z) {
                    break 'cycles;
                }
                self.iterations += 1;
                let [next] = dots(share, [(&r[j], first)]);
                let beta = alpha * next / std::mem::replace(&mut rho, next);
                (0..=j).for_each(|k| _ = update(&mut u[k], |i, u| (r[k][i] - beta * u, 0.0)));
                let (known, new) = u.split_at_mut(j + 1);
                self.apply_preconditioned(share, &known[j], &mut new[0]);
                alpha = rho / dots(share, [(&u[j + 1], first)])[0];
                (0..=j).for_each(|k| add_multiple(&mut r[k], -alpha, &u[k + 1]));
                add_multiple(&mut z, alpha, &u[0]);
                let (known, new) = r.split_at_mut(j + 1);
                self.apply_preconditioned(share, &known[j], &mut new[0]);
            }
            if !improves(self, share, &mut r[0], &z) {
                break;
            }
            // The polynomial of degree two that leaves the least residual.
            let ([r0, r1, r2], [u0, u1, u2]) = (&mut r, &mut u);
            let [a, b, c, p, q] = dots(share, [(r1, r1), (r1, r2), (r2, r2), (r0, r1), (r0, r2)]);
            omega = (a * q - b * p) / (a * c - b * b);
            let linear = (p - b * omega) / a;
            update(&mut z, |i, z| (z + linear * r0[i] + omega * r1[i], 0.0));
            update(r0, |i, r| (r - linear * r1[i] - omega * r2[i], 0.0));
            update(u0, |i, u| (u - linear * u1[i] - omega * u2[i], 0.0));
        }
        if let Some(spike) = &self.spike {
            spike.solve(scalars_mut(&mut best));
        }
        best
    }
}
