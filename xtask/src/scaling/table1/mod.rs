//! De et al., Table I, in both versions of the paper: APGD and SCIP on single steps of a sedimentation.

mod cell;
mod published;
mod sweep;
mod views;

use self::cell::{Cell, EARLIER, LATER, Row};
use self::views::Results;
use super::Scale;
use super::job::{NotRun, Outcome};
use super::lab::Lab;
use super::sedimentation::{self, ASSUMPTIONS, PAPER};
use crate::Result;
use crate::report::Section;

const METHOD: &str = "Nor does it say which step was measured. We save the fall at 0.1, 0.2 and 0.3 s, and solve the \
    next step of each; a cell gives those three in that order. The later version works in metres, with steps of 1 ms \
    and the mean complementarity gap. The earlier works in centimetres, with steps of 2.5 ms and the largest gap, and \
    its APGD gives up at a step length below 1e-9. Each is run in both units here, with kilograms or grams. A saved \
    step has no forces, so our default starts cold too. Our SCIP solves its Newton systems by conjugate gradients \
    where theirs factors them; the last table shows what that changes.";
const LEGEND: &str = "A star marks a solve that did not converge. \"limit\" is one that was not run because it, or an \
    easier one, passes the limit of time or memory. A dash is one that the sweep has not reached. Seconds are those of \
    the whole run, reading and writing included; the CSV file also has the solve alone. A dagger marks \
    seconds that are not a speed measurement, since the run had more threads than free cores.";
const DIFFERENCES: [&str; 4] = [
    "The published rule takes the largest of an impulse, a velocity and an energy, so the same number is a different \
     demand in other units. In centimetres and grams it is 100 times tighter on velocities and ten million times \
     tighter on energies. Our default's residual is a velocity, and its tolerance follows the scene.",
    "Their APGD needs only a quarter more iterations for three more digits, which suggests that most went on a slow \
     start. Ours takes its first step length from the largest diagonal entry, and its counts grow with the digits. \
     Without a restart each takes about three times as many, so the tightest demands can pass the iteration limit. \
     The saved step matters as much as the tolerance, and the earlier version's figures are means over steps that it \
     does not name.",
    "The earlier version's APGD fails to converge by giving up on its step length, so its counts include solves that \
     stopped early. At our masses no exact search shortens a step that far. One that compares objectives can, by \
     cancellation, which is the likely cause. Ours tests the same inequality in a form that does not cancel, and so \
     goes on to the iteration limit.",
    "Their SCIP starts from a feasible point of an enlarged problem, and the paper gives no centring rule. Ours \
     starts from an infeasible point at the problem's own scale, and aims at a fifth of the gap in each iteration. As \
     in the later version, its count grows by a few iterations a digit and hardly with the size.",
];

pub fn sizes(scale: Scale) -> &'static [u64] {
    match scale {
        Scale::Smoke => &[200],
        Scale::Quick => &[500, 2000],
        Scale::Full | Scale::Paper => &[25_000, 100_000, 400_000],
    }
}

pub fn run(lab: &mut Lab) -> Result<Section> {
    let sizes = sizes(lab.plan.scale);
    let rows: Vec<Row> = [&LATER, &EARLIER].into_iter().flat_map(Row::all).collect();
    let mut cells: Vec<Cell> =
        sizes.iter().flat_map(|&spheres| rows.iter().flat_map(move |row| row.cells(spheres))).collect();
    let factored: Vec<Cell> =
        Cell::by_linear_solver(sizes[0]).into_iter().filter(|cell| !cells.contains(cell)).collect();
    cells.extend(factored);
    let outcomes = sweep::sweep(&cells, |cell, seconds| solve(lab, cell, seconds))?;
    let results = Results { sizes, cells, outcomes };

    let mut section = Section::new("De et al., Table I: APGD and SCIP");
    section.text(format!("From {PAPER}. Spheres of radius 1 cm fall from rest in a box 0.5 m high. {ASSUMPTIONS}"));
    section.text(METHOD);
    section.text(LEGEND);
    for version in [&LATER, &EARLIER] {
        section.table(format!("As published in the {} version", version.name), published::table(version));
        results.add_grids(&mut section, version);
    }
    section.table("SCIP by each linear solver, at the first saved step of the smallest size", results.linear_solvers());
    section.plot("table1.svg", "Iterations at the saved step of 0.2 s, later version", results.panels())?;
    DIFFERENCES.into_iter().for_each(|paragraph| section.text(paragraph));
    section.data("table1.csv", results.data());
    Ok(section)
}

fn solve(lab: &mut Lab, cell: &Cell, expected_seconds: f64) -> Result<Outcome> {
    let job = cell.job(lab.plan.threads);
    if let Some(outcome) = lab.recall(&job)? {
        return Ok(outcome);
    }
    if expected_seconds > lab.budget {
        return Ok(Err(NotRun::NotReached));
    }
    match lab.run(&sedimentation::saving(cell.spheres, cell.row.version.step, lab.plan.threads))? {
        Ok(_) => lab.run(&job),
        Err(lack) => Ok(Err(lack.inherited())),
    }
}
