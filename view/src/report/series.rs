//! A quantity over time, in a fixed number of bins. No spike is lost, since each bin keeps its extremes.

pub(super) const BINS: u64 = 300;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bin {
    count: f64,
    time_sum: f64,
    sum: f64,
    pub least: f64,
    pub greatest: f64,
    /// The time and the value that came last.
    pub last: [f64; 2],
}

impl Bin {
    pub fn time(&self) -> f64 {
        self.time_sum / self.count
    }

    pub fn mean(&self) -> f64 {
        self.sum / self.count
    }
}

#[derive(Clone, Debug)]
pub(super) struct Series {
    end: f64,
    bins: Vec<Option<Bin>>,
}

impl Series {
    /// For a run of so many `steps` up to the time `end`.
    pub fn new(end: f64, steps: u64) -> Self {
        Self { end, bins: vec![None; steps.clamp(1, BINS) as usize] }
    }

    pub fn add(&mut self, time: f64, value: f64) {
        // A step's time is its end, so one on the border of two bins belongs to the first.
        let place = ((time / self.end * self.bins.len() as f64 - 1e-6) as usize).min(self.bins.len() - 1);
        let empty = Bin { count: 0.0, time_sum: 0.0, sum: 0.0, least: value, greatest: value, last: [time, value] };
        let bin = self.bins[place].get_or_insert(empty);
        (bin.count, bin.time_sum, bin.sum) = (bin.count + 1.0, bin.time_sum + time, bin.sum + value);
        (bin.least, bin.greatest, bin.last) = (bin.least.min(value), bin.greatest.max(value), [time, value]);
    }

    pub fn bins(&self) -> impl DoubleEndedIterator<Item = &Bin> {
        self.bins.iter().flatten()
    }

    pub fn range(&self) -> [f64; 2] {
        let widen = |[least, greatest]: [f64; 2], bin: &Bin| [least.min(bin.least), greatest.max(bin.greatest)];
        self.bins().fold([f64::INFINITY, f64::NEG_INFINITY], widen)
    }

    pub fn last(&self) -> f64 {
        self.bins().next_back().map_or(0.0, |bin| bin.last[1])
    }

    /// The mean over the last tenth of the run, if there is a value in it.
    pub fn closing_mean(&self) -> Option<f64> {
        let closing = self.bins[self.bins.len() * 9 / 10..].iter().flatten();
        let [sum, count] = closing.fold([0.0; 2], |[sum, count], bin| [sum + bin.sum, count + bin.count]);
        (count > 0.0).then(|| sum / count)
    }

    /// How fast a running total grows, in about fifty windows: a body at a time would be all noise.
    pub fn rate(&self) -> Self {
        let (mut rate, ends): (Self, Vec<[f64; 2]>) =
            (Self::new(self.end, BINS), self.bins().map(|bin| bin.last).collect());
        let marks: Vec<&[f64; 2]> = ends.iter().rev().step_by(ends.len().div_ceil(50).max(1)).collect();
        for pair in marks.windows(2).filter(|pair| pair[0][0] > pair[1][0]) {
            rate.add((pair[0][0] + pair[1][0]) / 2.0, (pair[0][1] - pair[1][1]) / (pair[0][0] - pair[1][0]));
        }
        rate
    }

    /// The mean rate while a running total goes from a fifth to four fifths of its last value.
    pub fn steady_rate(&self) -> Option<f64> {
        let reaching = |share: f64| self.bins().map(|bin| bin.last).find(|[_, total]| *total >= share * self.last());
        let ([start, low], [end, high]) = (reaching(0.2)?, reaching(0.8)?);
        (end > start).then(|| (high - low) / (end - start))
    }
}
