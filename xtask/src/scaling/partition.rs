//! De et al., figure 2: the spheres of four ranks.

use std::process::Command;

use super::Scale;
use super::job::{Job, Purpose};
use super::lab::Lab;
use crate::report::Section;
use crate::wording::count;
use crate::{Result, files, process};

pub fn run(lab: &mut Lab) -> Result<Section> {
    let (spheres, side): (u64, f64) = if lab.plan.scale == Scale::Smoke { (5000, 50.0) } else { (40_000, 100.0) };
    let mut section = Section::new("De et al., figure 2: spheres on four ranks");
    section.text(format!(
        "{} spheres of unit radius fill a third of a box of {side} × {side} × {}, and are coloured by rank. As in the \
         paper, each rank has a run of the Morton curve, and the last rank's spheres are hidden. The paper cuts the \
         curve into equal numbers of spheres. We cut between tiles, and weigh spheres by their contacts.",
        count(spheres),
        side / 2.0
    ));
    let scene = include_str!("../../scenes/partition.toml").to_owned();
    let job = Job { ranks: 4, ..Job::new(format!("partition-{spheres}"), scene, 1) }
        .set([format!(
            "bodies[0].fill={{ min = [0, 0, 0], max = [{side}, {side}, {}], count = {spheres} }}",
            side / 2.0
        )])
        .purpose(Purpose::State);
    let picture = lab.out.join("partition.png");
    match lab.run(&job)? {
        Ok(measured) if lab.working => {
            let frame = measured.run.folder.join("frames/frame-0000000001.pvtu");
            files::write(&frame, without_piece(&files::read(&frame)?, 3))?;
            let mut render = Command::new(&lab.binary);
            process::output(
                render
                    .arg("render")
                    .arg(&measured.run.folder)
                    .args(["--colour", "rank", "--time", "1", "--view", "200,25"]),
            )?;
            files::copy(&measured.run.folder.join("pictures/frame-0000000001.png"), &picture)?;
        }
        Ok(_) if picture.exists() => section.picture(picture, "Spheres coloured by rank"),
        Ok(_) => {}
        Err(not_run) => section.text(format!("The picture was {not_run}.")),
    }
    Ok(section)
}

/// A ParaView index less the line that names this piece, if it has one.
fn without_piece(index: &str, piece: usize) -> String {
    let hidden = index.lines().filter(|line| line.contains("<Piece")).nth(piece);
    index.lines().filter(|&line| Some(line) != hidden).map(|line| format!("{line}\n")).collect()
}
