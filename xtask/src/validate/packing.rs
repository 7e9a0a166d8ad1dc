//! Equal spheres without friction, against the random close packing of Agnolin and Roux.

use super::Outcome;
use super::bench::{Bench, Scales};
use super::finding::{Aim, Finding};
use crate::Result;
use crate::curve;
use crate::plot::Panel;
use crate::simulator::Run;
use crate::table::Table;

const SOLID_FRACTION: f64 = 0.639;
const COORDINATION: f64 = 6.0;
/// About how far the topmost spheres fall, in diameters.
const FALL: f64 = 20.0;
/// The scene's fixed spheres, which come first.
const BASE: usize = 140;
const COLUMNS: [&str; 3] = ["time", "solid_fraction", "coordination_without_rattlers"];

pub fn run(bench: &Bench) -> Result<Outcome> {
    let run = bench.run(include_str!("../../scenes/packing.toml"), scales())?;
    let (usual, tight) = (run.table("regions.csv")?.numbers(COLUMNS)?, go_on_tightly(bench, &run)?);

    let column = |rows: &[[f64; 3]], k: usize| -> Vec<[f64; 2]> { rows.iter().map(|row| [row[0], row[k]]).collect() };
    let late = |rows: &[[f64; 3]], k: usize| -> Result<f64> {
        curve::mean(&column(rows, k), rows[3 * rows.len() / 4][0]..=f64::INFINITY)
    };
    let findings = vec![
        Finding::new("Solid fraction", SOLID_FRACTION, late(&usual, 1)?, Aim::Within(0.01), 3),
        Finding::new("Coordination without rattlers", COORDINATION, late(&usual, 2)?, Aim::Within(0.2), 2),
        Finding::new("The same, at a tolerance of 0.001", COORDINATION, late(&tight, 2)?, Aim::Within(0.2), 2),
    ];
    let panel = |label: &'static str, k: usize, published: f64| -> Panel {
        Panel::new("time, in √(d/g)", label)
            .line("granular-sim", column(&usual, k))
            .level("Agnolin and Roux", published)
            .line("at a tolerance of 0.001", column(&tight, k))
    };
    Ok(Outcome {
        run,
        findings,
        curves: Table::of_numbers(COLUMNS, &[&usual[..], &tight[..]].concat()),
        title: "Frictionless spheres settling, and the packing of Agnolin and Roux (2007)",
        panels: vec![
            panel("solid fraction", 1, SOLID_FRACTION),
            panel("coordination without rattlers", 2, COORDINATION),
        ],
    })
}

fn scales() -> Scales {
    Scales { radius: 0.5, speed: (2.0 * FALL).sqrt() }
}

/// The measurements of a second run from the end of the first, on the same clock.
fn go_on_tightly(bench: &Bench, first: &Run) -> Result<Vec<[f64; 3]>> {
    let bench = Bench { folder: bench.folder.join("tight"), ..*bench };
    let state = ["radius", "x", "y", "z", "vx", "vy", "vz"];
    let spheres = first.table("final.csv")?.numbers(state)?;
    let (base, bed) = spheres.split_at_checked(BASE).ok_or("the packing has lost its base")?;
    Table::of_numbers(state, base).write(&bench.folder.join("base.csv"))?;
    Table::of_numbers(state, bed).write(&bench.folder.join("bed.csv"))?;
    let run = bench.run(include_str!("../../scenes/packing-tight.toml"), scales())?;
    let rows = run.table("regions.csv")?.numbers(COLUMNS)?;
    Ok(rows.into_iter().map(|[time, fraction, contacts]| [first.summary.time + time, fraction, contacts]).collect())
}
