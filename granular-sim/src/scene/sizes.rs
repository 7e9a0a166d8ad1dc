//! `radius`: one size, or a distribution of them.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use super::field::{Field, Table};
use super::keys::Kind::{Either, Keyed, List, NonNegative, Positive};
use super::keys::{Keys, Kind, key, numbers};
use crate::error::Result;

/// Where a log-normal distribution is cut off by default, in standard deviations.
const CUT_OFF: f64 = 3.0;
/// Beyond this many standard deviations, a range holds too little of the distribution to draw from.
const FARTHEST_TAIL: f64 = 5.0;
const WIDEST_SIGMA: f64 = 2.0;

pub(super) const SIZES: Kind = Either(&[Positive, List(&Positive, 1, Some(2)), Keyed(DISTRIBUTION)]);
const DISTRIBUTION: Keys = &[
    key("median", Positive, "The median radius of a log-normal distribution, by number."),
    key("sigma", Positive, "The standard deviation of the radius's natural logarithm."),
    key("range", numbers(2), "The radii at which it is cut off. By default, three deviations each way."),
    key("sieves", List(&NonNegative, 2, None), "The openings of a stack of sieves, which are diameters."),
    key("passing", List(&NonNegative, 2, None), "The mass that passes each, from 0 to 1 or 100."),
];

/// Radii, by number.
#[derive(Clone, Debug)]
pub(crate) enum Sizes {
    Uniform([f64; 2]),
    /// The radius's logarithm is normal, with the deviation `sigma`.
    LogNormal {
        median: f64,
        sigma: f64,
        range: [f64; 2],
    },
    /// Each radius with the share of the number that is smaller. Between two, mass is even in the size's logarithm.
    Sieved(Vec<[f64; 2]>),
}

impl Sizes {
    pub(super) fn read(field: &Field<'_>) -> Result<Self> {
        if !field.is_table() {
            return range(field).map(Self::Uniform);
        }
        let table = field.table()?;
        if table.one_of(&["median", "sieves"])?.0 == "median" { log_normal(&table) } else { sieved(&table) }
    }

    /// The same with every radius multiplied by `factor`.
    pub(super) fn scaled(self, factor: f64) -> Self {
        let both = |range: [f64; 2]| range.map(|end| end * factor);
        match self {
            Self::Uniform(range) => Self::Uniform(both(range)),
            Self::LogNormal { median, sigma, range } => {
                Self::LogNormal { median: median * factor, sigma, range: both(range) }
            }
            Self::Sieved(table) => {
                Self::Sieved(table.into_iter().map(|[radius, below]| [radius * factor, below]).collect())
            }
        }
    }

    /// The least and the greatest.
    pub fn range(&self) -> [f64; 2] {
        match self {
            Self::Uniform(range) | Self::LogNormal { range, .. } => *range,
            Self::Sieved(table) => [table[0][0], table[table.len() - 1][0]],
        }
    }

    /// The radius that this `share` of the bodies is below.
    pub fn quantile(&self, share: f64) -> f64 {
        let [least, greatest] = self.range();
        let radius = match self {
            Self::Uniform(_) => least + (greatest - least) * share,
            &Self::LogNormal { median, sigma, range } => {
                let [mut low, mut high] = range.map(|end| libm::log(end / median) / sigma);
                let wanted = normal_below(low) + share * (normal_below(high) - normal_below(low));
                for _ in 0..40 {
                    let middle = 0.5 * (low + high);
                    *(if normal_below(middle) < wanted { &mut low } else { &mut high }) = middle;
                }
                median * libm::exp(sigma * low)
            }
            Self::Sieved(table) => {
                let upper: usize = table.partition_point(|&[_, below]| below <= share).clamp(1, table.len() - 1);
                let [[a, from], [b, to]] = [table[upper - 1], table[upper]];
                a / libm::cbrt(1.0 - (share - from) / (to - from) * (1.0 - cube(a / b)))
            }
        };
        radius.clamp(least, greatest)
    }

    /// Of a sphere.
    pub fn mean_volume(&self) -> f64 {
        let mean_cube: f64 = match self {
            &Self::Uniform([a, b]) => (a + b) * (a * a + b * b) / 4.0,
            &Self::LogNormal { median, sigma, range } => {
                let [low, high] = range.map(|end| libm::log(end / median) / sigma);
                let within = |shift: f64| normal_below(high - shift) - normal_below(low - shift);
                cube(median) * libm::exp(4.5 * sigma * sigma) * within(3.0 * sigma) / within(0.0)
            }
            Self::Sieved(table) => {
                table.windows(2).map(|pair| (pair[1][1] - pair[0][1]) * mean_cube_between(pair[0][0], pair[1][0])).sum()
            }
        };
        4.0 / 3.0 * PI * mean_cube
    }
}

fn cube(value: f64) -> f64 {
    value * value * value
}

fn normal_below(deviations: f64) -> f64 {
    0.5 * libm::erfc(-deviations * FRAC_1_SQRT_2)
}

/// Of the radii between two sieves.
fn mean_cube_between(a: f64, b: f64) -> f64 {
    3.0 * libm::log(b / a) * cube(a) / (1.0 - cube(a / b))
}

fn range(field: &Field<'_>) -> Result<[f64; 2]> {
    match field.items().iter().map(Field::positive).collect::<Result<Vec<f64>>>()?[..] {
        [only] => Ok([only; 2]),
        [least, greatest] if least <= greatest => Ok([least, greatest]),
        _ => Err(field.must_be("a number, or a range [least, greatest]")),
    }
}

fn log_normal(table: &Table<'_>) -> Result<Sizes> {
    table.forbid(&["passing"], "goes only with `sieves`")?;
    let (median, width) = (table.require("median")?.positive()?, table.require("sigma")?);
    let sigma = width.positive()?;
    if !(1e-6..=WIDEST_SIGMA).contains(&sigma) {
        return Err(width.must_be(format!("from 1e-6 to {WIDEST_SIGMA}: the deviation of the radius's logarithm")));
    }
    let at = |deviations: f64| median * libm::exp(deviations * sigma);
    let usable = |field: &Field<'_>| match range(field)? {
        [a, b] if a * (1.0 + 1e-9) < b && a < at(FARTHEST_TAIL) && b > at(-FARTHEST_TAIL) => Ok([a, b]),
        _ => Err(field.must_be("[least, greatest], and take in some of the distribution")),
    };
    let range = table.optional("range", usable)?.unwrap_or([at(-CUT_OFF), at(CUT_OFF)]);
    Ok(Sizes::LogNormal { median, sigma, range })
}

fn sieved(table: &Table<'_>) -> Result<Sizes> {
    table.forbid(&["sigma", "range"], "goes only with `median`")?;
    let (sieves, passing): (&Field<'_>, &Field<'_>) = (table.require("sieves")?, table.require("passing")?);
    let openings: Vec<f64> = sieves.items().iter().map(Field::positive).collect::<Result<_>>()?;
    let shares: Vec<f64> = passing.items().iter().map(Field::non_negative).collect::<Result<_>>()?;
    if shares.len() != openings.len() {
        return Err(passing.must_be(format!("a list of {}, one for each of the `sieves`", openings.len())));
    }
    let mut rows: Vec<[f64; 2]> = openings.iter().zip(shares).map(|(opening, share)| [0.5 * opening, share]).collect();
    rows.sort_by(|a, b| a[0].total_cmp(&b[0]));
    if rows.len() < 2 || rows.windows(2).any(|pair| pair[1][0] <= pair[0][0] * (1.0 + 1e-9)) {
        return Err(sieves.must_be("a list of two or more different openings"));
    }
    let all = rows[rows.len() - 1][1];
    if rows[0][1] != 0.0 || ![1.0, 100.0].contains(&all) || !rows.is_sorted_by(|a, b| a[1] <= b[1]) {
        return Err(passing.must_be("the mass that passes each sieve, rising from 0 at the finest to 1 or 100"));
    }
    // Sieves that hold nothing back would only widen the range.
    let rows = &rows[rows.partition_point(|row| row[1] == 0.0) - 1..=rows.partition_point(|row| row[1] < all)];
    let (mut numbers, mut total) = (vec![rows[0]], 0.0);
    for pair in rows.windows(2) {
        total += (pair[1][1] - pair[0][1]) / mean_cube_between(pair[0][0], pair[1][0]);
        numbers.push([pair[1][0], total]);
    }
    Ok(Sizes::Sieved(numbers.into_iter().map(|[radius, number]| [radius, number / total]).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::document::Node;

    fn read(text: &str) -> Result<Sizes> {
        let document = Node::parse("s", &format!("radius = {text}")).unwrap();
        Sizes::read(&Field::new(&document, String::new(), &SIZES).entries()?[0].1)
    }

    fn sample(text: &str) -> Vec<f64> {
        let sizes = read(text).unwrap();
        let radii: Vec<f64> = (0..100_000).map(|k| sizes.quantile((f64::from(k) + 0.5) / 1e5)).collect();
        let volume = radii.iter().map(|radius| 4.0 / 3.0 * PI * radius.powi(3)).sum::<f64>() / 1e5;
        assert!((volume / sizes.mean_volume() - 1.0).abs() < 1e-3, "{text}");
        radii
    }

    #[test]
    fn a_sieved_sample_passes_each_sieve_by_mass() {
        let radii = sample("{ sieves = [16, 8, 4, 3, 2, 1, 0.5], passing = [100, 100, 60, 60, 10, 0, 0] }");
        let mass = |opening: f64| radii.iter().filter(|&&r| 2.0 * r <= opening).map(|r| r.powi(3)).sum::<f64>();
        for (opening, share) in [(0.999, 0.0), (2.0, 0.1), (3.0, 0.6), (4.0, 0.6), (32f64.sqrt(), 0.8), (8.0, 1.0)] {
            assert!((mass(opening) / mass(99.0) - share).abs() < 2e-3, "{opening}");
        }
    }

    #[test]
    fn a_log_normal_sample_has_its_median_and_width() {
        let radii = sample("{ median = 2, sigma = 0.3, range = [0.01, 400] }");
        assert!((radii[50_000] - 2.0).abs() < 1e-3 && (radii[84_134] - 2.0 * 0.3f64.exp()).abs() < 1e-3);
        let cut = sample("{ median = 2, sigma = 0.3 }");
        assert!((cut[99_999] - 2.0 * 0.9f64.exp()).abs() < 0.01);
        assert!((sample("[1, 3]")[25_000] - 1.5).abs() < 1e-4);
    }

    #[test]
    fn a_distribution_that_is_none_is_refused() {
        for (text, words) in [
            ("{ sieves = [1, 2], passing = [0.4, 0.6] }", "rising from 0"),
            ("{ sieves = [1, 2, 3, 4], passing = [0, 0.7, 0.3, 1] }", "rising from 0"),
            ("{ sieves = [1, 1], passing = [0, 1] }", "different openings"),
            ("{ sieves = [1, 2], passing = [1] }", "a list of 2"),
            ("{ median = 1, sigma = 20 }", "logarithm"),
            ("{ median = 1, sigma = 0.1, range = [5, 6] }", "take in some"),
        ] {
            assert!(read(text).unwrap_err().to_string().contains(words), "{text}");
        }
    }
}
