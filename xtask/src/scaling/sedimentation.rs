//! The scene of De et al., and what we assume where they are silent.

use super::job::Job;

pub const PAPER: &str = "De, Corona, Jayakumar and Veerapaneni, Scalable Solvers for Cone Complementarity Problems in \
    Frictional Multibody Dynamics";
pub const ASSUMPTIONS: &str = "The paper gives no friction, density, margin or warm start. We take μ = 0.25, 2,500 \
    kg/m³, every pair within a tenth of a radius, and no warm start. APGD has no restart, and its line search only \
    shortens the step, as Nesterov's bound requires. No overlap limit adds to the published stopping rule. Our default \
    method runs with none of these solver settings, and keeps overlaps within 1% of a radius.";
/// The times of the saved steps: the first layers have landed, half the bed has, and all has.
pub const SAVED_TIMES: [f64; 3] = [0.1, 0.2, 0.3];
pub const LONG_STEP: f64 = 2.5e-3;
const RADIUS: f64 = 0.01;
const MARGIN: f64 = 0.1 * RADIUS;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Units {
    pub name: &'static str,
    per_metre: f64,
    per_kilogram: f64,
}

pub const METRES: Units = Units { name: "m", per_metre: 1.0, per_kilogram: 1.0 };
pub const CENTIMETRES: Units = Units { name: "cm", per_metre: 100.0, per_kilogram: 1000.0 };

/// A square box, in metres.
#[derive(Clone, Copy)]
pub struct Container {
    height: f64,
    area_per_sphere: f64,
}

pub const TABLE_BOX: Container = Container { height: 0.5, area_per_sphere: 0.04e-3 };
pub const SCALING_BOX: Container = Container { height: 0.6, area_per_sphere: 0.036e-3 };

impl Container {
    /// The spheres start at rest at random places.
    pub fn filled(self, spheres: u64, step: f64, end: f64) -> String {
        let corner = self.corner(spheres);
        let fill = format!("fill = {{ min = [0, 0, 0], max = {corner:?}, count = {spheres} }}");
        scene(METRES, corner, step, end, &format!("sphere = {{ radius = {RADIUS} }}\n{fill}"))
    }

    fn corner(self, spheres: u64) -> [f64; 3] {
        let side = (self.area_per_sphere * spheres as f64).sqrt();
        [side, side, self.height]
    }
}

/// The fall that gives the saved steps, by our default method. The relaxed law opens sliding contacts in proportion to
/// the step, so each length of step has its own.
pub fn saving(spheres: u64, step: f64, threads: usize) -> Job {
    let scene = TABLE_BOX.filled(spheres, step, SAVED_TIMES[2]);
    let frames = format!("output={{ every = {}, formats = [\"csv\"] }}", SAVED_TIMES[0]);
    Job::new(format!("saved-{spheres}-{step}"), scene, threads).set([frames])
}

/// A scene that goes on from one of the saved times.
pub fn from_saved(spheres: u64, step: f64, time: f64, units: Units, steps: u32) -> String {
    let frame = saving(spheres, step, 1).output(&format!("frames/frame-{:010.0}.csv", time / step));
    let bodies = format!("file = \"{frame}\"\nscale = {}", units.per_metre);
    scene(units, TABLE_BOX.corner(spheres), step, f64::from(steps) * step, &bodies)
}

/// The changes that run `apgd` or `scip` as published.
pub fn as_published(method: &str, stopping: &str, tolerance: f64, most: u64, units: Units) -> String {
    let own = if method == "apgd" { "restart = false" } else { "predictor_corrector = false, polish = false" };
    format!(
        "solver={{ law = \"relaxed\", method = \"{method}\", {own}, stopping = \"{stopping}\", tolerance = {tolerance:e}, \
         max_iterations = {most}, warm_start = false, margin = {}, max_overlap = 2 }}",
        MARGIN * units.per_metre
    )
}

fn scene(units: Units, corner: [f64; 3], step: f64, end: f64, bodies: &str) -> String {
    let Units { per_metre, per_kilogram, .. } = units;
    let (gravity, density) = (9.81 * per_metre, 2500.0 * per_kilogram / per_metre.powi(3));
    let corner = corner.map(|length| length * per_metre);
    format!(
        r#"gravity = [0, 0, -{gravity}]
time = {{ step = {step}, end = {end} }}
solver.law = "relaxed"
materials.glass = {{ density = {density}, friction = 0.25 }}

[[walls]]
material = "glass"
container = {{ min = [0, 0, 0], max = {corner:?}, open = ["+z"] }}

[[bodies]]
material = "glass"
{bodies}
"#
    )
}

#[test]
fn the_boxes_have_the_published_solid_fractions() {
    let percent = |container: Container| {
        let volume: f64 = container.corner(5000).iter().product();
        format!("{:.2}", 100.0 * 5000.0 * 4.0 / 3.0 * std::f64::consts::PI * RADIUS.powi(3) / volume)
    };
    assert_eq!([percent(TABLE_BOX), percent(SCALING_BOX)], ["20.94", "19.39"]);
}
