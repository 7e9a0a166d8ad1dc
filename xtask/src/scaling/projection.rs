//! A projection of the largest run of De et al., from one core's rates and the traffic among ranks.

use super::cores::{LARGEST_CORES, METHODS, PAPER_LOAD};
use super::job::{Job, Measured, NotRun, Outcome};
use super::lab::Lab;
use super::sedimentation::{self, LONG_STEP, METRES, SAVED_TIMES};
use super::traffic::Traffic;
use super::{table1, table2};
use crate::Result;
use crate::report::Section;
use crate::table::Table;
use crate::wording::{count, number, rough};

const CONTACTS: f64 = 324e6;
/// The published seconds a step, of detection and of resolution.
const PUBLISHED: [f64; 2] = [120.0, 1440.0];
/// A modest network, as each rank sees it: the seconds for a message and for a byte.
const LATENCY: f64 = 5e-6;
const PER_BYTE: f64 = 1e-9;
const RATE_STEPS: u32 = 4;
const FORMULA: &str = "detection = Iₙ d n + α M + β G B, and resolution = K (Iₘ s m + α (N + 2 log₂ P) + β G b). There \
    are P = 512 ranks of n = 500,000 spheres and m = 632,813 contacts. Measured on one core: d, the seconds of \
    detection for a sphere, and s, those of resolution for a contact and iteration. Measured on the busiest rank \
    above: the imbalances Iₙ and Iₘ, the neighbours N and bytes b of a sweep, and the other messages M and bytes B of \
    a step. Bytes grow with a rank's surface, at most by G, the ratio of its spheres to the power 2/3. Assumed: α = 5 \
    µs a message, β = 1 ns a byte, and no overlap of messages with work. K is the most in the paper's Table II for \
    APGD, and for our default it is what the rates' run took.";
const CAUTION: &str = "It leaves out cores that compete for memory, noise from the system and the network, and the \
    growth of our default's iterations with the size. The paper's cores were also slower than most are today. \
    Table II is at a tolerance of 0.01 and the largest run at 0.05, whose iterations the paper does not give, so K is \
    likely too high for APGD.";

/// What one core does.
struct Rates {
    /// The seconds of detection for a sphere.
    detection: f64,
    /// The seconds of resolution for a contact and an iteration.
    sweep: f64,
    iterations: f64,
}

/// The seconds a step, of detection and of resolution.
fn project(rates: &Rates, traffic: &Traffic) -> [f64; 2] {
    let imbalance = |[mean, most]: [f64; 2]| most / mean;
    let (ranks, spheres) = (LARGEST_CORES as f64, PAPER_LOAD as f64);
    let growth = (spheres / traffic.spheres[0]).powf(2.0 / 3.0);
    let sending = |messages: f64, bytes: f64| LATENCY * messages + PER_BYTE * growth * bytes;
    let detection = imbalance(traffic.spheres) * rates.detection * spheres
        + sending(traffic.other_messages[1], traffic.other_bytes[1]);
    let iteration = imbalance(traffic.contacts) * rates.sweep * CONTACTS / ranks
        + sending(traffic.neighbours[1] + 2.0 * ranks.log2(), traffic.sweep_bytes[1]);
    [detection, rates.iterations * iteration]
}

/// `traffic` is that of the most ranks measured.
pub fn show(lab: &mut Lab, section: &mut Section, traffic: Option<(usize, Traffic)>) -> Result<()> {
    let spheres = table1::sizes(lab.plan.scale).iter().copied().max().unwrap_or_default();
    let mut data = Table::with_columns(
        "method,sphere_detection_ns,contact_iteration_ns,iterations,detection_seconds,resolution_seconds,remark",
    );
    let mut table = Table::with_columns(",d in ns,s in ns,K,Detection,Resolution,");
    for (method, title) in METHODS {
        let outcome = rate_run(lab, spheres, method)?;
        let mut figures: Vec<f64> = Vec::new();
        let remark = match (&outcome, traffic) {
            (Err(not_run), _) => not_run.to_string(),
            (Ok(_), None) => NotRun::LeftOut("no traffic was measured".to_owned()).to_string(),
            (Ok(measured), Some((ranks, traffic))) => {
                let rates = rates(measured, method);
                figures.extend([1e9 * rates.detection, 1e9 * rates.sweep, rates.iterations]);
                figures.extend(project(&rates, &traffic));
                let caveat = measured.caveat().map(|caveat| format!("; {caveat}")).unwrap_or_default();
                format!("a projection, from {} spheres on a core and {ranks} ranks{caveat}", count(spheres))
            }
        };
        table
            .push_remarked([title.to_owned()].into_iter().chain(figures.iter().copied().map(rough)).collect(), &remark);
        data.push_remarked([method.to_owned()].into_iter().chain(figures.into_iter().map(number)).collect(), &remark);
    }
    table.push(["Published APGD", "", "", "", &rough(PUBLISHED[0]), &rough(PUBLISHED[1]), "measured by De et al."]);
    data.push(["published", "", "", "", &number(PUBLISHED[0]), &number(PUBLISHED[1]), "measured by De et al."]);
    section.table("A projection, not a measurement: seconds a step for 256 million spheres on 512 cores", table);
    section.text(format!("The formula: {FORMULA}"));
    section.text(CAUTION);
    section.data("projection.csv", data);
    Ok(())
}

/// A few steps from the middle of the fall, on one core.
fn rate_run(lab: &mut Lab, spheres: u64, method: &str) -> Result<Outcome> {
    if let Err(lack) = lab.run(&sedimentation::saving(spheres, LONG_STEP, lab.plan.threads))? {
        return Ok(Err(lack.inherited()));
    }
    let scene = sedimentation::from_saved(spheres, LONG_STEP, SAVED_TIMES[1], METRES, RATE_STEPS);
    // The cost of an iteration shows long before the solve converges.
    let published = sedimentation::as_published("apgd", "published-mean", 5e-2, 50, METRES);
    lab.run(&Job::new(format!("rates-{spheres}-{method}"), scene, 1).set((method == "apgd").then_some(published)))
}

fn rates(measured: &Measured, method: &str) -> Rates {
    let published = table2::PUBLISHED.iter().map(|row| row[3]).fold(0.0, f64::max);
    Rates {
        detection: measured.detection() / measured.run.summary.bodies as f64,
        sweep: measured.resolution() / measured.contacts / measured.iterations(),
        iterations: if method == "apgd" { published } else { measured.iterations() },
    }
}

#[test]
fn the_projection_is_the_formula_that_it_states() {
    // An eighth of the spheres has a quarter of the surface.
    let traffic = Traffic {
        spheres: [62_500.0, 125_000.0],
        contacts: [100.0, 150.0],
        ghosts: [0.0; 2],
        neighbours: [0.0, 2.0],
        sweep_bytes: [0.0, 250_000.0],
        other_bytes: [0.0, 25e6],
        other_messages: [0.0, 2000.0],
    };
    let [detection, resolution] = project(&Rates { detection: 1e-6, sweep: 1e-8, iterations: 100.0 }, &traffic);
    assert!((detection - (1.0 + 0.01 + 0.1)).abs() < 1e-9, "{detection}");
    assert!((resolution - 100.0 * (1.5 * 0.006328125 + 20.0 * 5e-6 + 1e-3)).abs() < 1e-9, "{resolution}");
}
