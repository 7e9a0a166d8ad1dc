//! Numbers taken from a curve of [x, y] points.

use std::ops::RangeInclusive;

use crate::Result;

/// Interpolates along a straight line. The x must rise.
pub fn value_at(curve: &[[f64; 2]], x: f64) -> Result<f64> {
    let pair: Option<&[[f64; 2]]> = curve.windows(2).find(|pair| pair[0][0] <= x && x <= pair[1][0]);
    let Some(&[[x0, y0], [x1, y1]]) = pair else { return Err(format!("a curve does not reach {x}").into()) };
    Ok(y0 + (y1 - y0) * (x - x0) / (x1 - x0))
}

/// The mean of y over the points whose x lies in `span`.
pub fn mean(curve: &[[f64; 2]], span: RangeInclusive<f64>) -> Result<f64> {
    Ok(centre(&part(curve, span)?)[1])
}

/// The slope of the least-squares line through the points whose x lies in `span`.
pub fn slope(curve: &[[f64; 2]], span: RangeInclusive<f64>) -> Result<f64> {
    let points = part(curve, span)?;
    let [x0, y0] = centre(&points);
    let covariance: f64 = points.iter().map(|[x, y]| (x - x0) * (y - y0)).sum();
    Ok(covariance / points.iter().map(|[x, _]| (x - x0) * (x - x0)).sum::<f64>())
}

/// At most `most` points, each the mean of a run of neighbours.
pub fn smoothed(curve: &[[f64; 2]], most: usize) -> Vec<[f64; 2]> {
    curve.chunks(curve.len().div_ceil(most).max(1)).map(centre).collect()
}

fn part(curve: &[[f64; 2]], span: RangeInclusive<f64>) -> Result<Vec<[f64; 2]>> {
    let points: Vec<[f64; 2]> = curve.iter().copied().filter(|point| span.contains(&point[0])).collect();
    if points.len() < 2 {
        return Err(format!("a curve has fewer than two points from {} to {}", span.start(), span.end()).into());
    }
    Ok(points)
}

fn centre(points: &[[f64; 2]]) -> [f64; 2] {
    [0, 1].map(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PARABOLA: [[f64; 2]; 5] = [[0.0, 0.0], [1.0, 1.0], [2.0, 4.0], [3.0, 9.0], [4.0, 16.0]];

    #[test]
    fn the_fitted_slope_of_a_parabola_is_that_at_the_middle_of_the_span() {
        assert_eq!(slope(&PARABOLA, 1.0..=4.0).unwrap(), 5.0);
    }

    #[test]
    fn means_take_only_their_own_points() {
        assert_eq!(mean(&PARABOLA, 0.5..=2.0).unwrap(), 2.5);
        assert_eq!(smoothed(&PARABOLA, 3), [[0.5, 0.5], [2.5, 6.5], [4.0, 16.0]]);
    }

    #[test]
    fn nothing_is_extrapolated() {
        assert_eq!(value_at(&PARABOLA, 2.25).unwrap(), 5.25);
        assert!(value_at(&PARABOLA, 4.1).is_err() && slope(&PARABOLA, 3.5..=9.0).is_err());
    }
}
