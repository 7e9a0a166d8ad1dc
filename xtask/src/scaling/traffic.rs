//! Ghosts, neighbours, bytes and imbalance on up to 512 ranks, which are threads of one process.

use std::process::Command;

use serde::Deserialize;

use super::job::NotRun;
use super::lab::Lab;
use super::{Scale, projection};
use crate::plot::Panel;
use crate::process::Ending;
use crate::report::Section;
use crate::table::Table;
use crate::wording::{count, number, rough};
use crate::{Result, files};

/// The example of the crate `timestep` that takes the steps.
pub const EXAMPLE: &str = "count_traffic";

/// What the example prints. A pair is the mean over the ranks and the most on any.
#[derive(Clone, Copy, Deserialize)]
pub struct Traffic {
    pub spheres: [f64; 2],
    pub contacts: [f64; 2],
    pub ghosts: [f64; 2],
    pub neighbours: [f64; 2],
    /// Sent in a sweep, as one message to each neighbour.
    pub sweep_bytes: [f64; 2],
    /// Sent in the rest of a step, and in its global sums.
    pub other_bytes: [f64; 2],
    pub other_messages: [f64; 2],
}

pub fn run(lab: &mut Lab) -> Result<Section> {
    let (counts, load): (&[usize], u64) = match lab.plan.scale {
        Scale::Smoke => (&[2, 8], 500),
        Scale::Quick => (&[2, 8, 32, 128], 1000),
        // A sphere takes up to 2 kB here.
        _ => (&[2, 8, 32, 128, 512], if lab.plan.bytes > 6e9 { 4000 } else { 1000 }),
    };
    let mut data = Table::with_columns(
        "ranks,spheres_mean,spheres_max,contacts_mean,contacts_max,ghosts_mean,ghosts_max,neighbours_mean,\
         neighbours_max,sweep_bytes_mean,sweep_bytes_max,other_bytes_mean,\
         other_bytes_max,other_messages_mean,other_messages_max,remark",
    );
    let mut table = Table::with_columns(
        "Ranks,Spheres,Ghosts,Neighbours,kB a sweep,Other kB a step,Imbalance of spheres,Imbalance of contacts,",
    );
    let mut measured: Vec<(usize, Traffic)> = Vec::new();
    for &ranks in counts {
        let outcome = measure(lab, ranks, load)?;
        let (mut shown, mut row) = (vec![ranks.to_string()], vec![ranks.to_string()]);
        if let Ok(traffic @ Traffic { spheres, contacts, ghosts, neighbours, sweep_bytes, other_bytes, .. }) = outcome {
            let both = |[mean, most]: [f64; 2]| format!("{} ({})", rough(mean), rough(most));
            shown.push(rough(spheres[0] * ranks as f64));
            shown.extend([ghosts, neighbours].map(both));
            shown.extend([sweep_bytes, other_bytes].map(|bytes| both(bytes.map(|bytes| bytes / 1e3))));
            shown.extend([spheres, contacts].map(|[mean, most]| rough(most / mean)));
            let sent = [sweep_bytes, other_bytes, traffic.other_messages];
            row.extend([spheres, contacts, ghosts, neighbours].into_iter().chain(sent).flatten().map(number));
            measured.push((ranks, traffic));
        }
        let remark = outcome.err().map(|not_run| not_run.to_string()).unwrap_or_default();
        table.push_remarked(shown, &remark);
        data.push_remarked(row, &remark);
    }

    let mut section = Section::new("Beyond this machine: many ranks");
    section.text(format!(
        "The real stepper runs on ranks that are threads of one process, with about {} spheres each in 16 tiles. The \
         bed is like that of weak scaling 0.2 s into its fall, made of copies of one periodic patch, and APGD takes a \
         step. Everything here is a count; nothing is timed. Imbalance is the most on a rank over the mean, and counts \
         the contacts that bear a load.",
        count(load)
    ));
    section.table("For each rank: the mean, and in brackets the most", table);
    let panel = |label: &'static str, pick: fn(&Traffic) -> [f64; 2]| -> Panel {
        let curve = |which: usize| measured.iter().map(move |(ranks, traffic)| [*ranks as f64, pick(traffic)[which]]);
        Panel::new("Ranks", label)
            .logarithmic(true, false)
            .curve("Mean", curve(0))
            .curve("Most", curve(1))
            .showing([0.0])
    };
    let panels = [panel("Ghosts", |traffic| traffic.ghosts), panel("Neighbours", |traffic| traffic.neighbours)];
    section.plot("ranks.svg", "What a rank shares", panels)?;
    section.data("ranks.csv", data);
    projection::show(lab, &mut section, measured.last().copied())?;
    Ok(section)
}

fn measure(lab: &mut Lab, ranks: usize, load: u64) -> Result<std::result::Result<Traffic, NotRun>> {
    let name = format!("traffic-{load}-on-{ranks}");
    let result = lab.folder(&name).join("traffic.json");
    let program = lab.binary.with_file_name("examples").join(EXAMPLE).with_extension(std::env::consts::EXE_EXTENSION);
    if !result.exists() {
        if !program.exists() {
            return Ok(Err(lab.leave_out("traffic among ranks", &format!("{} is not built", program.display()))));
        }
        if !lab.may_start(1) {
            return Ok(Err(NotRun::NotReached));
        }
        let limits = lab.limits();
        match lab.watch(&name, Command::new(program).args([ranks.to_string(), load.to_string()]), limits)?.0 {
            Ending::Finished => files::write(&result, files::read(&lab.folder(&name).join("log.txt"))?)?,
            Ending::OutOfTime => return Ok(Err(NotRun::NotReached)),
            Ending::OutOfMemory => return Ok(Err(lab.leave_out(&name, "passes the memory"))),
            Ending::Failed(cause) => return Ok(Err(NotRun::Failed(cause))),
        }
    }
    Ok(Ok(serde_json::from_str(&files::read(&result)?).map_err(|error| format!("{}: {error}", result.display()))?))
}
