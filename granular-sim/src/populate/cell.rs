//! Holds a file's box against the scene's periodic cell.

use granular_io::particles::Cell;
use timestep::Domain;

use crate::wording::short;

/// How far a period may be from the file's, given that one of them was rounded.
const PERIOD_MISMATCH: f64 = 1e-4;

/// The end of a sentence about the file: an error if its bodies cannot fit the scene, or a warning if they may not.
pub(super) fn compare(cell: &Cell, domain: &Domain) -> Result<Option<String>, String> {
    let mut lacking = Vec::new();
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        let (period, length) = (domain.period(axis).map(|[min, max]| max - min), cell.edges[axis][axis]);
        if period.is_some() && cell.leans(axis) {
            return Err(format!(
                "has a tilted box, whose bodies would not meet across the upright faces of `periodic.{name}`; drop that \
                 key, or make the box upright first"
            ));
        }
        let agrees = period.is_some_and(|period| (period - length).abs() <= PERIOD_MISMATCH * length);
        if cell.periodic[axis] && !agrees {
            lacking.push(format!("{name} = [{}, {}]", short(cell.origin[axis]), short(cell.origin[axis] + length)));
        }
    }
    Ok((!lacking.is_empty()).then(|| match cell.is_tilted() {
        true => "has a tilted periodic box, which the scene does not repeat".to_owned(),
        false => format!("has a periodic box that the scene lacks; `[periodic]` would need {}", lacking.join(" and ")),
    }))
}
