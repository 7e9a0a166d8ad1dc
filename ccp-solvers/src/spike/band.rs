//! LU factorisation of a banded matrix, with threshold pivoting.

/// The diagonal is kept as the pivot while it is at least this share of its column, which spares the band.
const THRESHOLD: f64 = 0.1;

#[derive(Debug)]
pub(super) struct BandLu {
    size: usize,
    /// The half-bandwidth K. Row i stores the columns from i − K to i + 2 K, since exchanges widen U.
    reach: usize,
    values: Vec<f64>,
    /// The multipliers of each step, for the rows after it; apart, so that substitution reads them in order.
    multipliers: Vec<f64>,
    exchanges: Vec<usize>,
    /// One past the last column of each row that may hold anything.
    ends: Vec<usize>,
    /// One past the last row that each step changes.
    depths: Vec<usize>,
}

impl BandLu {
    /// Factors the matrix with these entries, which lie within `reach` of the diagonal. An `Err` is a singular column.
    pub fn new(size: usize, reach: usize, entries: impl Iterator<Item = (usize, usize, f64)>) -> Result<Self, usize> {
        let reach = reach.min(size);
        let mut band = Self {
            size,
            reach,
            values: vec![0.0; size * (3 * reach + 1)],
            multipliers: vec![0.0; size * reach],
            exchanges: (0..size).collect(),
            ends: (1..=size).collect(),
            depths: (1..=size).collect(),
        };
        for (row, column, value) in entries {
            let place = band.place(row, column);
            band.values[place] += value;
            band.ends[row] = band.ends[row].max(column + 1);
            band.depths[column] = band.depths[column].max(row + 1);
        }
        (1..size).for_each(|step| band.depths[step] = band.depths[step].max(band.depths[step - 1]));
        (0..size).try_for_each(|step| band.eliminate(step))?;
        Ok(band)
    }

    fn place(&self, row: usize, column: usize) -> usize {
        3 * self.reach * row + self.reach + column
    }

    fn eliminate(&mut self, step: usize) -> Result<(), usize> {
        let size = |row: usize| -> f64 { self.values[self.place(row, step)].abs() };
        let largest = (step..self.depths[step]).fold(step, |a, b| if size(b) > size(a) { b } else { a });
        if !size(largest).is_normal() {
            return Err(step);
        }
        if size(step) < THRESHOLD * size(largest) {
            for column in step..self.ends[step].max(self.ends[largest]) {
                let places = (self.place(step, column), self.place(largest, column));
                self.values.swap(places.0, places.1);
            }
            self.ends.swap(step, largest);
            self.exchanges[step] = largest;
        }
        let (pivot, length) = (self.place(step, step), self.ends[step] - step);
        for row in step + 1..self.depths[step] {
            let place = self.place(row, step);
            let (above, below) = self.values.split_at_mut(place);
            if below[0] != 0.0 {
                let factor = below[0] / above[pivot];
                self.multipliers[step * self.reach + row - step - 1] = factor;
                below[..length].iter_mut().zip(&above[pivot..]).for_each(|(below, above)| *below -= factor * above);
                self.ends[row] = self.ends[row].max(self.ends[step]);
            }
        }
        Ok(())
    }

    pub fn solve(&self, x: &mut [f64]) {
        self.solve_part(x, 0, 0);
    }

    /// Solves for the rows from `wanted` on, where the right-hand side is zero before `given`.
    pub fn solve_part(&self, x: &mut [f64], given: usize, wanted: usize) {
        for step in given.saturating_sub(self.reach)..self.size {
            x.swap(step, self.exchanges[step]);
            let value = x[step];
            let below = x[step + 1..self.depths[step]].iter_mut().zip(&self.multipliers[step * self.reach..]);
            below.for_each(|(x, factor)| *x -= factor * value);
        }
        for row in (wanted..self.size).rev() {
            let upper = &self.values[self.place(row, row)..self.place(row, self.ends[row])];
            x[row] = (x[row] - dot(&upper[1..], &x[row + 1..self.ends[row]])) / upper[0];
        }
    }
}

/// Keeps four sums, so that it vectorises.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let sums: [f64; 4] = a.iter().zip(b).fold([0.0; 4], |sums, (a, b)| std::array::from_fn(|k| sums[k] + a[k] * b[k]));
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}
