//! Solves cells from cheap to dear, so that a sweep that is cut short has as many as it can.

use super::cell::Cell;
use super::published;
use crate::Result;
use crate::scaling::job::{Measured, NotRun, Outcome};

/// A cell that the paper has goes before others that cost up to this many times less.
const WORTH: f64 = 6.0;

/// What a cell's easier neighbours say of it.
enum Forecast {
    Known(Box<Outcome>),
    /// It must be run, which takes about this long.
    Seconds(f64),
}

/// `solve` is given a cell and its expected seconds. The outcomes are in the order of the cells.
pub fn sweep(cells: &[Cell], mut solve: impl FnMut(&Cell, f64) -> Result<Outcome>) -> Result<Vec<Outcome>> {
    let easier_than = |cell: &Cell| -> Vec<usize> {
        (0..cells.len()).filter(|&at| cells[at].is_looser_than(cell) || cells[at].is_smaller_than(cell)).collect()
    };
    let easier: Vec<Vec<usize>> = cells.iter().map(easier_than).collect();
    let mut outcomes = vec![None; cells.len()];
    loop {
        let ready = (0..cells.len()).filter(|&at| outcomes[at].is_none()).filter_map(|at| {
            let known = easier[at].iter().map(|&other| Some((&cells[other], outcomes[other].as_ref()?)));
            Some((at, forecast(&cells[at], &known.collect::<Option<Vec<(&Cell, &Outcome)>>>()?)))
        });
        let Some((at, next)) = ready.min_by(|a, b| turn(&cells[a.0], &a.1).total_cmp(&turn(&cells[b.0], &b.1))) else {
            return Ok(outcomes.into_iter().flatten().collect());
        };
        outcomes[at] = Some(match next {
            Forecast::Known(outcome) => *outcome,
            Forecast::Seconds(seconds) => solve(&cells[at], seconds)?,
        });
    }
}

/// The least goes first.
fn turn(cell: &Cell, forecast: &Forecast) -> f64 {
    match *forecast {
        Forecast::Known(_) => 0.0,
        Forecast::Seconds(seconds) if published::iterations(cell.row, cell.spheres).is_some() => seconds / WORTH,
        Forecast::Seconds(seconds) => seconds,
    }
}

fn forecast(cell: &Cell, easier: &[(&Cell, &Outcome)]) -> Forecast {
    let mut seconds: f64 = 0.0;
    for &(other, outcome) in easier {
        match outcome {
            Ok(measured) if other.is_looser_than(cell) && also_ends(cell, measured) => {
                return Forecast::Known(Box::new(outcome.clone()));
            }
            Ok(measured) => {
                let growth = cell.spheres as f64 / other.spheres as f64;
                seconds = seconds.max(growth * measured.record.usage.busy_seconds());
            }
            Err(limit @ (NotRun::TooLong(_) | NotRun::TooLarge | NotRun::Harder(_))) => {
                return Forecast::Known(Box::new(Err(limit.inherited())));
            }
            Err(_) => seconds = f64::INFINITY,
        }
    }
    Forecast::Seconds(seconds)
}

/// The iterates do not depend on the tolerance. So a looser solve that gave up, or that landed within this cell's
/// tolerance, is this cell's solve too.
fn also_ends(cell: &Cell, looser: &Measured) -> bool {
    looser.run.summary.unconverged_steps > 0 || cell.row.tolerance.is_some_and(|tolerance| looser.residual <= tolerance)
}

#[test]
fn cells_that_are_harder_than_one_past_the_limit_are_not_tried() {
    use super::cell::{LATER, Row};
    let rows = Row::all(&LATER);
    let cells = [rows[1].cells(200)[0], rows[0].cells(200)[0], rows[0].cells(100)[0], rows[0].cells(200)[1]];
    let mut tried = Vec::new();
    let outcomes = sweep(&cells, |cell, _| {
        tried.push(*cell);
        Ok(Err(NotRun::TooLong(900.0)))
    });
    assert_eq!(tried, cells[2..]);
    let said: Vec<String> = outcomes.unwrap().into_iter().map(|outcome| outcome.err().unwrap().to_string()).collect();
    let (own, inherited) = ("not run: passes 15.0 minutes", "not run: an easier one passes 15.0 minutes");
    assert_eq!(said, [inherited, inherited, own, own]);
}
