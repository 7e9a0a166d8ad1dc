//! The symbolic analysis of a symmetric pattern of blocks: an order of elimination, and the fill that follows from it.

use crate::blocks::Pattern;

/// The most blocks in a factor that we would attempt, about 20 GB. Counting stops there.
const MOST_FILL: f64 = 3e8;

pub(crate) struct Analysis {
    /// The row that is eliminated at each step.
    pub order: Vec<usize>,
    /// The step at which each row is eliminated.
    pub steps: Vec<usize>,
    parents: Vec<usize>,
    /// The blocks in the factor; infinite if they are too many to count.
    pub fill: f64,
    /// The products of two blocks in one Cholesky factorisation.
    pub products: f64,
}

impl Analysis {
    #[cfg(feature = "faer")]
    pub fn new(pattern: &Pattern) -> Self {
        /// Nested dissection takes about as long as this many products for each block of the pattern.
        const DISSECTION_COST: f64 = 1000.0;
        let local = Self::with_order(pattern, super::faer::minimum_degree(pattern));
        if local.products < DISSECTION_COST * pattern.columns.len() as f64 {
            return local;
        }
        let dissected = super::faer::dissection(pattern).map(|order| Self::with_order(pattern, order));
        dissected.filter(|dissected| dissected.products < local.products).unwrap_or(local)
    }

    #[cfg(not(feature = "faer"))]
    pub fn new(pattern: &Pattern) -> Self {
        Self::with_order(pattern, crate::spike::reverse_cuthill_mckee(pattern))
    }

    fn with_order(pattern: &Pattern, order: Vec<usize>) -> Self {
        let size = order.len();
        let mut steps: Vec<usize> = vec![0; size];
        order.iter().enumerate().for_each(|(step, &row)| steps[row] = step);
        let (mut parents, mut counts): (Vec<usize>, Vec<usize>) = (vec![size; size], vec![0; size]);
        let mut seen_at = vec![size; size];
        let (mut fill, mut products) = (size as f64, 0.0);
        for (step, &row) in order.iter().enumerate() {
            // The row of the factor is the union of the paths up the elimination tree from the row's own entries.
            for &column in pattern.row(row) {
                let mut node = steps[column];
                while node < step && std::mem::replace(&mut seen_at[node], step) != step {
                    parents[node] = parents[node].min(step);
                    counts[node] += 1;
                    fill += 1.0;
                    products += counts[node] as f64 + 1.0;
                    node = parents[node];
                }
            }
            if fill > MOST_FILL {
                (fill, products) = (f64::INFINITY, f64::INFINITY);
                break;
            }
        }
        Self { order, steps, parents, fill, products }
    }

    /// The rows of the factor, without the diagonal, in the order of elimination.
    pub fn factor_pattern(&self, pattern: &Pattern) -> Pattern {
        let size = self.order.len();
        let mut seen_at = vec![size; size];
        Pattern::from_rows(size, size, |step, push| {
            for &column in pattern.row(self.order[step]) {
                let mut node = self.steps[column];
                while node < step && std::mem::replace(&mut seen_at[node], step) != step {
                    push(node);
                    node = self.parents[node];
                }
            }
        })
    }
}
