//! The races on single contact problems: Clarabel under the relaxed law, and Siconos under Coulomb's.

use std::path::{self, Path, PathBuf};

use super::contest::{Contest, Verdict};
use super::peers::{Driver, Peer};
use super::{Arena, entrants, scenes};
use crate::report::Section;
use crate::table::Table;
use crate::wording::{count, number, rough};
use crate::{Result, files};

/// Smaller problems take too little time to compare.
const LEAST_TIMED_CONTACTS: u64 = 200;

struct Race {
    peer: Peer,
    law: &'static str,
    accepted: f64,
    title: &'static str,
    file: &'static str,
}

/// Siconos stops by a residual that is scaled otherwise, so its race accepts a larger one.
const RACES: [Race; 2] = [
    Race { peer: Peer::Clarabel, law: "relaxed", accepted: 1e-8, title: "The relaxed law", file: "relaxed.csv" },
    Race { peer: Peer::Siconos, law: "coulomb", accepted: 1e-7, title: "Coulomb's law", file: "coulomb.csv" },
];

pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let problems = files::list(&path::absolute(folder)?, "hdf5")?;
    if problems.is_empty() { Err(format!("{} holds no *.hdf5", folder.display()).into()) } else { Ok(problems) }
}

pub fn race(arena: &mut Arena, given: Option<Vec<PathBuf>>, limit: f64) -> Result<Vec<Section>> {
    let races: Vec<(&Race, Driver)> =
        RACES.iter().filter_map(|race| Some((race, arena.driver(race.peer)?.clone()))).collect();
    if races.is_empty() {
        return Ok(Vec::new());
    }
    let (problems, binary) = (given.map_or_else(|| export(arena), Ok)?, arena.binary.clone());
    let run = |(race, driver): (&Race, Driver)| -> Result<Section> {
        let contest = Contest { binary: &binary, driver: &driver, law: race.law, accepted: race.accepted, limit };
        run_one(arena, race, &contest, &problems)
    };
    races.into_iter().map(run).collect()
}

/// The last steps of small scenes.
fn export(arena: &Arena) -> Result<Vec<PathBuf>> {
    let beds = [100, 200, 400].map(|spheres| (spheres, scenes::settling(spheres)));
    let walls = [60, 120].map(|bricks| (bricks, scenes::bricks(bricks)));
    let mut problems: Vec<PathBuf> = Vec::new();
    for (bodies, scene) in beds.into_iter().chain(walls) {
        let name = format!("{}-{bodies}", scene.name);
        let output = format!("every = {}, formats = [\"fclib\"]", scene.end);
        let frames = entrants::simulate(arena, &name, &scene, &output)?.0.folder.join("frames");
        let problem = arena.out.join("problems").join(format!("{name}.hdf5"));
        files::copy(&files::list(&frames, "hdf5")?.pop().ok_or("no step was exported")?, &problem)?;
        problems.push(problem);
    }
    Ok(problems)
}

fn run_one(arena: &mut Arena, race: &Race, contest: &Contest, problems: &[PathBuf]) -> Result<Section> {
    let peer = race.peer;
    let mut data =
        Table::with_columns("problem,contacts,our_seconds,our_residual,peer_seconds,peer_residual,peer_setting,remark");
    let mut table =
        Table::with_columns(&format!("Problem,Contacts,Our seconds,Residual,{peer}'s seconds,Residual,Setting,"));
    let (mut solved, mut ratios): ([usize; 2], Vec<f64>) = ([0; 2], Vec::new());
    for problem in problems {
        let stem = problem.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let name = format!("{}-{stem}", race.law);
        eprintln!("Running {name}");
        let (mut shown, mut row) = (vec![stem.clone()], vec![stem]);
        let remark: String = match contest.run(problem, &arena.folder(&name)?) {
            Ok(Verdict { contacts, ours, theirs }) => {
                let both = [ours.as_ref(), theirs.as_ref()];
                let figures =
                    both.into_iter().flat_map(|one| [one.map(|one| one.seconds), one.and_then(|one| one.residual)]);
                let setting = theirs.as_ref().map(|attempt| attempt.setting.clone()).unwrap_or_default();
                shown.push(count(contacts));
                shown.extend(
                    figures.clone().map(|figure| figure.map(rough).unwrap_or_default()).chain([setting.clone()]),
                );
                row.push(contacts.to_string());
                row.extend(figures.map(|figure| figure.map(number).unwrap_or_default()).chain([setting]));

                let seconds = both.map(|one| Some(one.filter(|one| contest.solves(one))?.seconds));
                (0..2).for_each(|side| solved[side] += usize::from(seconds[side].is_some()));
                match seconds {
                    [Some(ours), Some(theirs)] => {
                        ratios.extend((contacts >= LEAST_TIMED_CONTACTS).then_some(theirs / ours));
                        String::new()
                    }
                    [Some(_), None] => format!("not solved by {peer}"),
                    [None, Some(_)] => "not solved by us".to_owned(),
                    [None, None] => "solved by neither".to_owned(),
                }
            }
            Err(cause) => {
                arena.fail(&name, &cause.to_string());
                format!("failed: {cause}")
            }
        };
        table.push_remarked(shown, &remark);
        data.push_remarked(row, &remark);
    }

    let mut section = Section::new(race.title);
    section.text(format!(
        "Our default method runs beside {peer} at its best setting for each problem, with {} s for each try. A problem \
         is solved at a residual of {:e}, relative to the norm of q. The ratio of times is the geometric mean over the \
         problems of {LEAST_TIMED_CONTACTS} contacts or more that both solve.",
        contest.limit, race.accepted
    ));
    let mut totals = Table::with_columns(&format!("Problems,We solve,{peer} solves,Its time over ours,Problems timed"));
    let ratio = geometric_mean(&ratios).map(rough).unwrap_or_default();
    totals.push([
        problems.len().to_string(),
        solved[0].to_string(),
        solved[1].to_string(),
        ratio,
        ratios.len().to_string(),
    ]);
    section.table("In all", totals);
    section.table("Each problem", table);
    section.data(race.file, data);
    Ok(section)
}

fn geometric_mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp())
}
