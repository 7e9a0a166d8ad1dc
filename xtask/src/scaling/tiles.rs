//! Balzer et al., figure 4: Gauss-Jacobi on threads, against the number of tiles and of threads.

use super::Scale;
use super::job::{Job, Measured, Outcome, Purpose};
use super::lab::Lab;
use crate::Result;
use crate::plot::Panel;
use crate::report::Section;
use crate::table::Table;
use crate::wording::{count, number, rough};

const STEPS: u32 = 10;
pub const PUBLISHED_THREADS: usize = 12;
/// With 12 threads their runtime times the threads grew by about 5%.
const PUBLISHED_EFFICIENCY: f64 = 1.0 / 1.05;
const DIFFERENCES: &str = "They found the least time at about two tiles a thread, with at most 6% more contacts, and a \
    speed-up of about 11.4 on 12 threads. Their tiles compute each boundary contact twice and wait only for their \
    neighbours, so more tiles trade work for less waiting. Ours compute each contact once, exchange the bodies that \
    tiles share, and all meet after each sweep. So our contacts do not depend on the tiles, and the cost of small \
    tiles is that of the shared bodies.";

/// Threads and tiles.
type Split = (usize, usize);
/// A run's time against that of another in its series.
type Ratio<'a> = dyn Fn(&Outcome) -> Option<f64> + 'a;

pub fn run(lab: &mut Lab) -> Result<Section> {
    let (spheres, iterations): (usize, u32) = match lab.plan.scale {
        Scale::Smoke => (1250, 10),
        Scale::Quick => (20_000, 100),
        Scale::Full | Scale::Paper => (20_000, 2000),
    };
    let most = if lab.plan.scale == Scale::Paper { PUBLISHED_THREADS } else { lab.plan.local_cores };
    let by_tiles: Vec<Split> = [1, 2, 4, 16, 64].into_iter().map(|each| (most, each * most)).collect();
    let fewer = [1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128].into_iter().filter(|&threads| threads < most);
    let by_threads: Vec<Split> = fewer.chain([most]).map(|threads| (threads, 2 * threads)).collect();

    let corner = format!("[{}, 22, 5.1]", 88.0 * spheres as f64 / 20_000.0);
    let scene =
        Job::new(format!("bed-{spheres}"), include_str!("../../scenes/tiles.toml").to_owned(), lab.plan.threads)
            .set([format!("walls[0].container.max={corner}")]);
    let fill = format!("bodies[0].fill={{ min = [0, 0, 0], max = {corner}, count = {spheres} }}");
    let bed = lab.run(&scene.clone().set([fill]).purpose(Purpose::State))?;
    let mut measure = |&(threads, tiles): &Split| -> Result<(Split, Outcome)> {
        let name = format!("tiles-{spheres}-{iterations}-{tiles}-on-{threads}");
        let job = Job { name, threads, ..scene.clone() }.set([
            format!("bodies=[{{ material = \"grain\", file = \"{}\" }}]", scene.output("final.csv")),
            format!("time.end={STEPS}e-2"),
            format!(
                "solver={{ law = \"relaxed\", method = \"pgj\", tolerance = 0, max_iterations = {iterations}, tile_size = {}, \
                 warm_start = false, margin = 0.025, max_overlap = 2 }}",
                spheres.div_ceil(tiles)
            ),
        ]);
        Ok(((threads, tiles), if let Err(lack) = &bed { Err(lack.inherited()) } else { lab.run(&job)? }))
    };
    let by_tiles: Vec<(Split, Outcome)> = by_tiles.iter().map(&mut measure).collect::<Result<_>>()?;
    let by_threads: Vec<(Split, Outcome)> = by_threads.iter().map(&mut measure).collect::<Result<_>>()?;

    let mut section = Section::new("Balzer et al., figure 4: tiles and threads");
    section.text(format!(
        "From Parallel Implementation of the Non-Smooth Contact Dynamics Method for Large Particle Systems. {} spheres \
         of radius 0.25 to 0.5 lie in a settled bed, and PGJ takes {STEPS} steps of {} iterations; the paper has \
         20,000 and 2,000. It gives no friction, step, margin or relaxation factor. We take μ = 0.25, 0.01 s, every \
         pair within 0.025, and a factor that always converges.",
        count(spheres as u64),
        count(iterations.into())
    ));
    show(&mut section, &by_tiles, &by_threads)?;
    section.text(DIFFERENCES);
    Ok(section)
}

fn show(section: &mut Section, by_tiles: &[(Split, Outcome)], by_threads: &[(Split, Outcome)]) -> Result<()> {
    let seconds = |outcome: &Outcome| -> Option<f64> {
        outcome.as_ref().ok().filter(|measured| measured.measures_speed()).map(Measured::stepping)
    };
    let least: f64 = by_tiles.iter().filter_map(|(_, outcome)| seconds(outcome)).fold(f64::INFINITY, f64::min);
    let over_least = |outcome: &Outcome| -> Option<f64> { Some(seconds(outcome)? / least) };
    let speed_up = |outcome: &Outcome| -> Option<f64> { Some(seconds(&by_threads[0].1)? / seconds(outcome)?) };

    let mut data = Table::new(&["varied", "threads", "tiles", "contacts", "seconds", "cpu_seconds", "ratio", "remark"]);
    let series: [(&str, &str, _, &Ratio); 2] =
        [("tiles", "Time over the least", by_tiles, &over_least), ("threads", "Speed-up", by_threads, &speed_up)];
    for (varied, title, runs, ratio) in series {
        let mut table = Table::new(&["Threads", "Tiles", "Contacts", "Seconds", title, ""]);
        for ((threads, tiles), outcome) in runs {
            let mut shown = vec![threads.to_string(), tiles.to_string()];
            let mut row = [&[varied.to_owned()], &shown[..]].concat();
            if let Ok(measured @ Measured { contacts, .. }) = outcome {
                shown.extend(
                    [rough(*contacts), rough(measured.stepping())].into_iter().chain(ratio(outcome).map(rough)),
                );
                row.extend([number(*contacts), number(measured.stepping()), measured.cpu_seconds()]);
                row.extend(ratio(outcome).map(number));
            }
            // With no tolerance a step cannot converge, which is not worth a remark.
            let remark: String =
                outcome.as_ref().map_or_else(ToString::to_string, |run| run.caveat().unwrap_or("").into());
            table.push_remarked(shown, &remark);
            data.push_remarked(row, &remark);
        }
        section.table(format!("Against the number of {varied}"), table);
    }
    section.data("tiles.csv", data);

    let times =
        by_tiles.iter().filter_map(|((threads, tiles), run)| Some([(tiles / threads) as f64, over_least(run)?]));
    let speeds: Vec<[f64; 2]> =
        by_threads.iter().filter_map(|((threads, _), run)| Some([*threads as f64, speed_up(run)?])).collect();
    let published = [1.0, PUBLISHED_EFFICIENCY].map(|share| share * PUBLISHED_THREADS as f64);
    let panels = [
        Panel::new("Tiles a thread", "Time over the least")
            .logarithmic(true, false)
            .curve("Ours", times)
            .points("Published least", [[2.0, 1.0]]),
        Panel::new("Threads", "Speed-up")
            .curve("Ours", speeds)
            .points("Published", [published])
            .line("Ideal", [[1.0; 2], [by_tiles[0].0.0.max(PUBLISHED_THREADS) as f64; 2]]),
    ];
    section.plot("tiles.svg", "PGJ on threads", panels)
}
