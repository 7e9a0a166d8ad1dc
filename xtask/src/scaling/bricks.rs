//! Tasora et al., Table 1: a brick wall falls, on the CPU and on a GPU.

use std::path::Path;
use std::process::{Command, Output};

use super::Scale;
use super::job::{Job, Measured, NotRun};
use super::lab::Lab;
use crate::plot::Panel;
use crate::report::Section;
use crate::table::Table;
use crate::wording::{count, number, percent, rough};
use crate::{Result, process};

/// Bricks, and the seconds for a simulated second on the CPU and on the GPU.
const PUBLISHED: [[f64; 3]; 3] = [[1000.0, 43.0, 6.0], [2000.0, 87.0, 10.0], [8000.0, 319.0, 42.0]];
const DIFFERENCES: &str = "Their times are from 2008, on one core and on a GeForce 8800 GTX, with an iteration count \
    and an accuracy that the paper does not give. Ours are of the default method, which iterates until no overlap \
    passes 1% of a brick's equivalent radius. A longer wall has a worse worst contact, so our time grows a little \
    faster than the number of bricks.";

pub fn run(lab: &mut Lab) -> Result<Section> {
    let (sizes, end): (&[u64], f64) = match lab.plan.scale {
        Scale::Smoke => (&[100], 0.05),
        Scale::Quick => (&[1000, 2000, 8000], 0.2),
        Scale::Full | Scale::Paper => (&[1000, 2000, 8000], 3.0),
    };
    let mut devices: Vec<(&str, usize)> = vec![("cpu", 1), ("cpu", lab.plan.threads), ("gpu", lab.plan.threads)];
    devices.dedup();
    let lack = lab.lack_of_gpu.get_or_init(|| lack_of_gpu(&lab.binary)).clone();
    let no_gpu = lack.map(|lack| lab.leave_out("bricks on a GPU", &lack));

    let mut data = Table::with_columns(
        "bricks,device,threads,published_seconds_per_second,seconds_per_second,cpu_seconds,simulated_seconds,contacts,\
         iterations,max_overlap,adapter,remark",
    );
    let mut table = Table::new(&["Bricks", "On", "Published", "Ours", "Iterations a step", "Worst overlap", ""]);
    let mut panel = Panel::new("Bricks", "Seconds for a simulated second").logarithmic(true, true);
    for (device, threads) in devices {
        let on = if device == "gpu" { "GPU".to_owned() } else { format!("CPU, threads: {threads}") };
        let column: Option<usize> = if device == "gpu" { Some(2) } else { (threads == 1).then_some(1) };
        let mut curve: Vec<[f64; 2]> = Vec::new();
        for &bricks in sizes {
            let scene = include_str!("../../../granular-sim/scenes/bricks.toml").to_owned();
            let job = Job::new(format!("bricks-{bricks}-{end}-{device}-on-{threads}"), scene, threads).set([
                format!("bodies[0].masonry.count={bricks}"),
                format!("time.end={end}"),
                "time.step=0.01".to_owned(),
                format!("solver.device={device}"),
                "solver.law=relaxed".to_owned(),
                "output={}".to_owned(),
            ]);
            let outcome = match no_gpu.as_ref().filter(|_| device == "gpu") {
                Some(lack) => lab.recall(&job)?.unwrap_or(Err(lack.clone())),
                None => lab.run(&job)?,
            };
            let published = PUBLISHED.iter().find(|row| row[0] == bricks as f64).and_then(|row| Some(row[column?]));
            let published = published.map(number).unwrap_or_default();
            let mut shown = vec![count(bricks), on.clone(), published.clone()];
            let mut row = vec![bricks.to_string(), device.to_owned(), threads.to_string(), published];
            if let Ok(measured) = &outcome {
                let summary = &measured.run.summary;
                let pace = measured.stepping() / summary.time;
                shown.extend([rough(pace), rough(measured.iterations()), percent(summary.max_overlap)]);
                row.extend([number(pace), measured.cpu_seconds()]);
                row.extend([end, measured.contacts, measured.iterations(), summary.max_overlap].map(number));
                row.push(summary.device.clone());
                curve.extend(measured.measures_speed().then_some([bricks as f64, pace]));
            }
            let remark = outcome.as_ref().map_or_else(NotRun::to_string, Measured::remark);
            table.push_remarked(shown, &remark);
            data.push_remarked(row, &remark);
        }
        panel = panel.curve(&on, curve);
    }
    for (name, column) in [("Published, CPU", 1), ("Published, GPU", 2)] {
        panel = panel.curve(name, PUBLISHED.map(|row| [row[0], row[column]]));
    }

    let mut section = Section::new("Tasora et al., Table 1: the brick wall");
    section.text(format!(
        "From Large-Scale Parallel Multibody Dynamics with Frictional Contact on the Graphical Processing Unit. The \
         step is 0.01 s and μ = 0.6, as published. The paper gives neither the wall's shape nor why it falls. Ours is \
         the example bricks: 20 courses on a slope of 6°, which lie at rest after 3 s. These runs cover the first \
         {end} s."
    ));
    section.table("Seconds for a simulated second", table);
    section.plot("bricks.svg", "The brick wall", [panel])?;
    section.text(DIFFERENCES);
    section.data("bricks.csv", data);
    Ok(section)
}

/// A software adapter runs on the CPU, so its time is not a GPU's.
fn lack_of_gpu(binary: &Path) -> Option<String> {
    let arguments = ["check", "--example", "bricks", "--set", "solver.device=gpu"];
    match process::output(Command::new(binary).args(arguments)) {
        Ok(Output { stderr, .. }) => String::from_utf8_lossy(&stderr)
            .contains("software")
            .then(|| "the adapter is a software one, and no GPU".to_owned()),
        Err(cause) => Some(format!("no GPU: {cause}")),
    }
}
