//! Melanz et al.: first-order and interior point methods on a bucket that fills, against its size.

use super::Scale;
use super::job::{Job, Measured, NotRun, Outcome, Purpose};
use super::lab::Lab;
use crate::Result;
use crate::plot::Panel;
use crate::report::Section;
use crate::table::Table;
use crate::wording::{count, number, rough};

const RADIUS: f64 = 0.01;
const STEP: f64 = 1e-3;
/// A hundredth of the speed that gravity adds in a step.
const TOLERANCE: f64 = 1e-4;
/// A name for files, one for people, and the solver's keys.
const METHODS: [(&str, &str, &str); 6] = [
    ("pgj", "PGJ", "method = \"pgj\""),
    ("apgd", "APGD", "method = \"apgd\""),
    ("pdip", "PDIP", "method = \"pdip\", polish = false, linear_solver = \"bicgstab\", preconditioner = \"none\""),
    (
        "pdip-spike",
        "PDIP, SPIKE",
        "method = \"pdip\", polish = false, linear_solver = \"bicgstab\", preconditioner = \"spike\"",
    ),
    ("pdip-cholesky", "PDIP, Cholesky", "method = \"pdip\", polish = false, linear_solver = \"cholesky\""),
    ("auto", "Our default", "method = \"auto\""),
];
const DIFFERENCES: &str = "Their figures are only in plots. They conclude that PDIP needs far fewer iterations than \
    the gradient methods, that each costs far more, and that SPIKE makes it four times as fast. Their SPIKE ran on a \
    GPU. On a CPU its band is dear to factor, and grows with the bucket's cross-section, so a sparse Cholesky factor \
    is shown as well. With no preconditioner, the last Newton systems are too ill-conditioned for the 2,000 \
    iterations that BiCGStab(2) is allowed, and PDIP may stall short of the tolerance.";

pub fn run(lab: &mut Lab) -> Result<Section> {
    // With no count of steps, each method takes the whole fill.
    let (sizes, end, steps): (&[u64], f64, Option<u32>) = match lab.plan.scale {
        Scale::Smoke => (&[20], 0.3, Some(1)),
        Scale::Quick => (&[25, 50, 100], 3.0, Some(2)),
        Scale::Full => (&[100, 200, 400, 800], 3.0, Some(3)),
        Scale::Paper => (&[50, 100, 200, 400], 3.0, None),
    };
    let mut results: Vec<Vec<Outcome>> = vec![Vec::new(); METHODS.len()];
    for &spheres in sizes {
        let bucket = bucket(spheres, lab.plan.threads);
        let filling = bucket.clone().set([pour(spheres, end), format!("time.end={end}")]).purpose(Purpose::State);
        let filled = lab.run(&filling)?;
        let start = steps.map_or(filling, |steps| {
            let bodies = format!("bodies=[{{ material = \"glass\", file = \"{}\" }}]", bucket.output("final.csv"));
            bucket.set([bodies, format!("time.end={}", f64::from(steps) * STEP)])
        });
        for ((name, _, keys), smaller) in METHODS.into_iter().zip(&mut results) {
            let name = format!("filling-{spheres}-{}-{name}", steps.map_or("all".to_owned(), |n| n.to_string()));
            let job = Job { name, purpose: Purpose::Cell, ..start.clone() }.set([format!(
                "solver={{ law = \"relaxed\", {keys}, tolerance = {TOLERANCE}, warm_start = false, margin = {}, max_overlap = 2 }}",
                0.1 * RADIUS
            )]);
            smaller.push(match (&filled, smaller.last()) {
                (Err(lack), _) | (_, Some(Err(lack @ (NotRun::TooLong(_) | NotRun::TooLarge | NotRun::Harder(_))))) => {
                    Err(lack.inherited())
                }
                _ => lab.run(&job)?,
            });
        }
    }

    let mut section = Section::new("Melanz et al.: filling a bucket");
    let measured = steps.map_or("the whole fill".to_owned(), |steps| format!("{steps} more steps of the full one"));
    section.text(format!(
        "From Chrono::SPIKE, a Nonsmooth Contact Dynamics Framework on the GPU. Spheres pour into a bucket for {end} \
         s, in steps of 1 ms. The slides' text gives no sizes, friction or tolerance. We take spheres of radius 1 cm, \
         μ = 0.25, a bed half as deep as it is wide, every pair within 1 mm and no warm start. Every method runs to \
         the same largest velocity error, {TOLERANCE} m/s, in at most 10,000 iterations, and is measured over \
         {measured}. PDIP solves its Newton systems by BiCGStab(2) unless it says otherwise. The slides do not \
         define their APGD, so unlike in Table I it has its default restarts."
    ));
    show(&mut section, sizes, &results)?;
    section.text(DIFFERENCES);
    Ok(section)
}

/// A bed at a solid fraction of 0.55 is then as deep as this.
fn bucket_radius(spheres: u64) -> f64 {
    RADIUS * (4.0 / 3.0 * spheres as f64 / 0.55).cbrt()
}

fn bucket(spheres: u64, threads: usize) -> Job {
    Job::new(format!("bucket-{spheres}"), include_str!("../../scenes/bucket.toml").to_owned(), threads)
        .set([format!("walls[0].cylinder.radius={:.4}", bucket_radius(spheres))])
}

fn pour(spheres: u64, seconds: f64) -> String {
    let (half, low) = (0.65 * bucket_radius(spheres), 2.0 * bucket_radius(spheres));
    format!(
        "bodies=[{{ material = \"glass\", sphere = {{ radius = {RADIUS} }}, pour = {{ min = [-{half:.4}, -{half:.4}, \
         {low:.4}], max = [{half:.4}, {half:.4}, {:.4}], rate = {}, count = {spheres} }} }}]",
        low + 8.0 * RADIUS,
        spheres as f64 / seconds
    )
}

fn show(section: &mut Section, sizes: &[u64], results: &[Vec<Outcome>]) -> Result<()> {
    let mut data = Table::with_columns(
        "method,spheres,contacts,iterations,inner_iterations,resolution_seconds,cpu_seconds,steps,threads,remark",
    );
    let mut table = Table::with_columns("Method,Spheres,Contacts,Iterations,Inner iterations,Seconds,Threads,");
    let mut panels =
        ["Iterations a step", "Seconds a step"].map(|label| Panel::new("Spheres", label).logarithmic(true, true));
    for ((name, title, _), outcomes) in METHODS.into_iter().zip(results) {
        let mut curves: [Vec<[f64; 2]>; 2] = Default::default();
        for (&spheres, outcome) in sizes.iter().zip(outcomes) {
            let mut shown = vec![title.to_owned(), count(spheres)];
            let mut row = vec![name.to_owned(), spheres.to_string()];
            if let Ok(measured @ Measured { run, contacts, .. }) = outcome {
                let inner = run.summary.inner_iterations as f64 / run.summary.steps as f64;
                let figures = [*contacts, measured.iterations(), inner, measured.resolution()];
                shown.extend(figures.map(rough).into_iter().chain([run.summary.threads.to_string()]));
                row.extend(figures.map(number));
                row.extend([measured.cpu_seconds(), run.summary.steps.to_string(), run.summary.threads.to_string()]);
                curves[0].push([spheres as f64, measured.iterations()]);
                curves[1].extend(measured.measures_speed().then_some([spheres as f64, measured.resolution()]));
            }
            let remark = outcome.as_ref().map_or_else(NotRun::to_string, Measured::remark);
            table.push_remarked(shown, &remark);
            data.push_remarked(row, &remark);
        }
        let ([iterations, seconds], [counts, times]) = (panels, curves);
        panels = [iterations.curve(title, counts), seconds.curve(title, times)];
    }
    section.table("Resolution, in a step", table);
    section.data("filling.csv", data);
    section.plot("filling.svg", "Filling a bucket", panels)
}
