//! De et al., figures 4 and 5 and Table II: detection and resolution against the number of cores.

use super::Scale;
use super::job::{Job, Measured, NotRun, Outcome};
use super::lab::Lab;
use super::sedimentation::{self, LONG_STEP, METRES, SCALING_BOX};
use super::table2;
use crate::Result;
use crate::plot::Panel;
use crate::report::Section;
use crate::table::Table;
use crate::wording::{count, number, percent, rough};

pub const METHODS: [(&str, &str); 2] = [("apgd", "APGD"), ("auto", "Our default")];
/// The paper's spheres for each core, in weak scaling and in its largest run.
pub const PAPER_LOAD: u64 = 500_000;
pub const LARGEST_CORES: usize = 512;
/// APGD's in the paper's scaling runs, and in its largest.
const TOLERANCE: f64 = 1e-2;
const LARGEST_TOLERANCE: f64 = 5e-2;
/// More than any of these runs takes.
const BYTES_A_SPHERE: f64 = 3e3;
/// Strong scaling begins on one core, which must get through the shares of this many at most.
const MOST_SHARES: usize = 8;
const STRONG_DIFFERENCES: &str = "The paper's figures cover 1 to 128 million spheres on 4 to 256 cores. It reports \
    that both times fall as fast as cores are added. It uses four cores of each node, so a core has far more memory \
    bandwidth than in a full one. It searches for contacts in every step, where we keep neighbour lists while they \
    last. We share the work in tiles of thousands of spheres, so a small scene scales poorly.";

/// Spheres and cores.
pub type Point = (u64, usize);

pub struct Sample {
    pub method: (&'static str, &'static str),
    pub point: Point,
    pub outcome: Outcome,
}

impl Sample {
    /// Then its times compare with no other's.
    fn is_looser(&self) -> bool {
        self.method.0 == "apgd" && tolerance(self.point) != TOLERANCE
    }

    /// What sets it apart from the others, and then what `more` says of its result.
    pub fn remark(&self, more: fn(&Measured) -> String) -> String {
        let measured = match &self.outcome {
            Ok(measured) => measured,
            Err(not_run) => return not_run.to_string(),
        };
        let remarks = [
            self.is_looser().then(|| format!("to a tolerance of {LARGEST_TOLERANCE}, as published")),
            (measured.record.job.ranks < self.point.1).then(|| "threads stand in for ranks".to_owned()),
            Some(more(measured)).filter(|remark| !remark.is_empty()),
        ];
        remarks.into_iter().flatten().collect::<Vec<String>>().join("; ")
    }
}

fn tolerance((spheres, _): Point) -> f64 {
    if spheres == PAPER_LOAD * LARGEST_CORES as u64 { LARGEST_TOLERANCE } else { TOLERANCE }
}

/// Doubling, up to the machine's cores but at least to four, so that there are always ranks with several neighbours.
fn core_counts(lab: &Lab) -> Vec<usize> {
    let most: usize = match lab.plan.scale {
        Scale::Smoke => 2,
        Scale::Quick => 4,
        Scale::Full | Scale::Paper => {
            let share = BYTES_A_SPHERE * load_and_end(lab.plan.scale).0 as f64;
            lab.plan.cores.min((lab.plan.bytes / share) as usize).max(4)
        }
    };
    (0..=most.ilog2()).map(|power| 1 << power).collect()
}

/// The spheres for each core in weak scaling, and the simulated time.
fn load_and_end(scale: Scale) -> (u64, f64) {
    match scale {
        Scale::Smoke => (2000, 0.025),
        Scale::Quick => (4000, 0.15),
        Scale::Full => (100_000, 0.25),
        Scale::Paper => (PAPER_LOAD, 0.25),
    }
}

/// Each size from 1 to 128 million, on those of 4 to 256 cores that get from an eighth of the load to all of it.
pub fn paper_strong() -> Vec<Point> {
    let grid = (0..8).flat_map(|size| (2..=8).map(move |cores| (1_000_000_u64 << size, 1_usize << cores)));
    grid.filter(|&(spheres, cores)| (PAPER_LOAD / 8..=PAPER_LOAD).contains(&(spheres / cores as u64))).collect()
}

/// Up to the paper's largest run.
pub fn paper_weak() -> Vec<Point> {
    (2..=LARGEST_CORES.ilog2()).map(|power| (PAPER_LOAD << power, 1 << power)).collect()
}

pub fn strong(lab: &mut Lab) -> Result<Section> {
    let counts = core_counts(lab);
    let real: usize = counts.iter().copied().filter(|&cores| cores <= lab.plan.cores).max().unwrap_or(1);
    let spheres: u64 = load_and_end(lab.plan.scale).0 * real.clamp(2, MOST_SHARES) as u64;
    let points: Vec<Point> = if lab.plan.scale == Scale::Paper {
        paper_strong()
    } else {
        counts.iter().map(|&cores| (spheres, cores)).collect()
    };
    let samples = measure(lab, &points)?;

    let mut section = Section::new("De et al., figures 4 and 5: strong scaling");
    section.text(format!(
        "The spheres fall from rest for {} s in a box 0.6 m high, in steps of 2.5 ms. APGD runs as in Table I, to the \
         later version's tolerance of 0.01 in metres. Times are means over the steps. Detection is migration, ghosts, \
         the search and the check of the paths; resolution is assembly and the solve. Each core is a rank, or a \
         thread where there is no MPI.",
        load_and_end(lab.plan.scale).1
    ));
    show(&mut section, &samples, ["strong.csv", "strong.svg", "Strong scaling"], |(spheres, _)| spheres)?;
    section.text(STRONG_DIFFERENCES);
    Ok(section)
}

pub fn weak(lab: &mut Lab) -> Result<Section> {
    let load = load_and_end(lab.plan.scale).0;
    let points: Vec<Point> = match lab.plan.scale {
        Scale::Paper => paper_weak(),
        _ => core_counts(lab).into_iter().map(|cores| (load * cores as u64, cores)).collect(),
    };
    let samples = measure(lab, &points)?;

    let mut section = Section::new("De et al., figures 4 and 5 and Table II: weak scaling");
    section.text(format!("The same fall, with {} spheres for each core. The paper has 500,000.", count(load)));
    show(&mut section, &samples, ["weak.csv", "weak.svg", "Weak scaling"], |_| load)?;
    table2::show(&mut section, &samples)?;
    Ok(section)
}

fn measure(lab: &mut Lab, points: &[Point]) -> Result<Vec<Sample>> {
    let end = load_and_end(lab.plan.scale).1;
    let mut samples: Vec<Sample> = Vec::new();
    for (method, &point @ (spheres, cores)) in METHODS.into_iter().flat_map(|m| points.iter().map(move |p| (m, p))) {
        let name = format!("fall-{spheres}-{end}-{}-on-{cores}", method.0);
        let published = sedimentation::as_published("apgd", "published-mean", tolerance(point), 100_000, METRES);
        let on_threads = Job::new(name, SCALING_BOX.filled(spheres, LONG_STEP, end), cores)
            .set((method.0 == "apgd").then_some(published));
        let on_ranks = Job { ranks: cores, threads: 1, ..on_threads.clone() };
        let outcome =
            match (lab.recall(&on_ranks)?, lab.launcher.clone()) {
                (Some(outcome), _) => outcome,
                _ if lab.plan.scale == Scale::Paper && lab.may_start(cores) && cores > lab.plan.cores => Err(lab
                    .leave_out(&on_ranks.name, &format!("it needs {cores} cores, and --cores is {}", lab.plan.cores))),
                (None, Err(lack)) if lab.plan.scale != Scale::Paper => {
                    lab.leave_out("scaling on ranks, for which threads stand in", &lack);
                    lab.run(&on_threads)?
                }
                _ if !lab.may_start(cores) => lab.recall(&on_threads)?.unwrap_or(Err(NotRun::NotReached)),
                _ => lab.run(&on_ranks)?,
            };
        samples.push(Sample { method, point, outcome });
    }
    Ok(samples)
}

/// Samples of one method and `family` are compared with the first of them.
fn show(section: &mut Section, all: &[Sample], names: [&'static str; 3], family: impl Fn(Point) -> u64) -> Result<()> {
    let [csv, svg, title] = names;
    let mut data = Table::with_columns(
        "method,spheres,cores,ranks,threads,detection_seconds,resolution_seconds,detection_efficiency,\
         resolution_efficiency,iterations,contacts,waiting_share,imbalance,remark",
    );
    let mut table = Table::with_columns("Method,Spheres,Cores,Detection,Efficiency,Resolution,Efficiency,");
    let mut panels = ["Detection, seconds a step", "Resolution, seconds a step"]
        .map(|y| Panel::new("Cores", y).logarithmic(true, true));
    for samples in all.chunk_by(|a, b| a.method == b.method && family(a.point) == family(b.point)) {
        for sample @ Sample { method, point: (spheres, cores), outcome } in samples {
            let mut shown = vec![method.1.to_owned(), count(*spheres), cores.to_string()];
            let mut row = vec![method.0.to_owned(), spheres.to_string(), cores.to_string()];
            if let Ok(measured @ Measured { run, contacts, .. }) = outcome {
                let (times, shares) = ([measured.detection(), measured.resolution()], efficiency(sample, &samples[0]));
                let share = |phase: usize, show: fn(f64) -> String| shares.map(|s| show(s[phase])).unwrap_or_default();
                shown.extend((0..2).flat_map(|phase| [rough(times[phase]), share(phase, percent)]));
                row.extend([run.summary.ranks as f64, run.summary.threads as f64, times[0], times[1]].map(number));
                row.extend([share(0, number), share(1, number)]);
                let waiting = run.summary.waiting / run.summary.seconds;
                row.extend([measured.iterations(), *contacts, waiting, run.summary.imbalance].map(number));
            }
            let remark = sample.remark(Measured::remark);
            table.push_remarked(shown, &remark);
            data.push_remarked(row, &remark);
        }
        let name = format!("{}, {}", samples[0].method.1, count(family(samples[0].point)));
        let curve = |phase: usize| samples.iter().filter_map(move |s| Some([s.point.1 as f64, times(s)?[phase]]));
        let [detection, resolution] = panels;
        panels = [detection.curve(&name, curve(0)), resolution.curve(&name, curve(1))];
    }
    section.table("Seconds a step, and the work of a core in a second over that with the fewest cores", table);
    section.data(csv, data);
    section.plot(svg, title, panels)
}

/// Those of detection and of resolution, if they are speed measurements of the same solve as the others'.
fn times(sample: &Sample) -> Option<[f64; 2]> {
    let measured = sample.outcome.as_ref().ok().filter(|measured| measured.measures_speed() && !sample.is_looser())?;
    Some([measured.detection(), measured.resolution()])
}

/// The spheres that a core steps in a second, over those of `base`.
fn efficiency(sample: &Sample, base: &Sample) -> Option<[f64; 2]> {
    let rates = |sample: &Sample| Some(times(sample)?.map(|time| sample.point.0 as f64 / sample.point.1 as f64 / time));
    let (own, base) = (rates(sample)?, rates(base)?);
    Some([own[0] / base[0], own[1] / base[1]])
}

#[test]
fn the_published_grid_spans_what_the_paper_reports() {
    let (strong, weak) = (paper_strong(), paper_weak());
    assert_eq!([strong[0], strong[strong.len() - 1]], [(1_000_000, 4), (128_000_000, 256)]);
    assert_eq!([weak[0], weak[weak.len() - 1]], [(2_000_000, 4), (256_000_000, 512)]);
}
