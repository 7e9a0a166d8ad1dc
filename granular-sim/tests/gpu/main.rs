//! The program with `solver.device = "gpu"`, on whichever adapter there is. Mesa's lavapipe will do.

#[path = "../cli/harness.rs"]
#[allow(dead_code)]
mod harness;

use harness::*;

const GPU: &str = "--set solver.device=gpu";
const TOLERANCE: f64 = 1e-5;
/// The errors of contacts add up through a pile, so a solve may be off by a tolerance for each layer of the deepest.
const DEPTH: f64 = 20.0;

/// Each body's velocity, and its spin times its radius.
fn velocities(desk: &Desk, out: &str) -> Vec<f64> {
    let text = desk.text(&format!("{out}/final.csv"));
    let rows = text.lines().skip(1).map(|line| line.split(',').take(11).map(|x| x.parse().unwrap()).collect());
    rows.flat_map(|row: Vec<f64>| [row[5], row[6], row[7], row[8] * row[4], row[9] * row[4], row[10] * row[4]])
        .collect()
}

fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.map(f64::abs).max_by(f64::total_cmp).unwrap()
}

/// Runs `bodies` among the `walls` on the CPU until `end`. From there, one step must give the same velocities on both
/// devices with each of the `variants`.
fn assert_a_step_agrees((step, end, common): (f64, f64, &str), walls: &str, bodies: &str, variants: &[(&str, f64)]) {
    let desk = Desk::new(&scene(step, end, &format!("{walls}{bodies}")));
    // Rigid contacts leave no overlaps for the next run to push apart.
    desk.run("before", &format!("{common} --set solver.tolerance=1e-3"));
    desk.write("scene.toml", scene(step, step, &format!("{walls}[[bodies]]\nfile = 'before/final.csv'\n")));
    for (index, (flags, tolerance)) in variants.iter().enumerate() {
        let (cpu, gpu) = (format!("cpu{index}"), format!("gpu{index}"));
        let to = |tolerance| {
            format!("--set solver.tolerance={tolerance} --set solver.max_iterations=100000 {common} {flags}")
        };
        // The reference is solved further, so that its own error does not count against the GPU.
        desk.run(&cpu, &to(tolerance / 10.0).replace("--set solver.precision=single", ""));
        let flags = to(*tolerance);
        desk.run(&gpu, &format!("{flags} {GPU}"));
        let (before, want, got) = (velocities(&desk, "before"), velocities(&desk, &cpu), velocities(&desk, &gpu));
        let distance = largest(got.iter().zip(&want).map(|(a, b)| a - b));
        assert!(desk.summary(&gpu)["unconverged_steps"] == 0 && distance < DEPTH * tolerance, "{flags}: {distance}");
        // Otherwise the step would prove nothing.
        assert!(largest(want.iter().zip(&before).map(|(a, b)| a - b)) > 10.0 * DEPTH * tolerance);
    }
}

#[test]
fn a_step_of_a_sphere_bed_gives_the_velocities_of_the_cpu() {
    let tables = bed(400, 0.01, [0.16, 0.16, 0.25]);
    let (walls, bodies) = tables.split_at(tables.find("[[bodies]]").unwrap());
    let variants = [
        ("", TOLERANCE),
        ("--set solver.law=relaxed", TOLERANCE),
        ("--set solver.method=apgd --set solver.law=relaxed", TOLERANCE),
        ("--set solver.precision=single", 2.0 * TOLERANCE),
    ];
    assert_a_step_agrees((2.5e-3, 0.2, ""), walls, bodies, &variants);
}

#[test]
fn a_step_of_the_brick_wall_gives_the_velocities_of_the_cpu() {
    let ground = format!("gravity = [0, 1, -9.76]\n{FLOOR}");
    let wall = "[[bodies]]\nmaterial = 'm'\nbox.size = [0.2, 0.1, 0.06]\nmasonry = { min = [0, 0, 0], count = 60, courses = 20 }";
    // Under Coulomb's law the velocities of a wall are not unique.
    assert_a_step_agrees(
        (0.01, 0.5, "--set materials.m.friction=0.6 --set solver.law=relaxed"),
        &ground,
        wall,
        &[("", 1e-4)],
    );
}

#[test]
fn a_step_of_every_shape_between_a_belt_and_a_lid_gives_the_velocities_of_the_cpu() {
    let walls = "periodic = { x = [0, 0.12], y = [0, 0.12] }\n\
        materials.damp = { density = 2000, friction = 0.5, rolling_friction = 0.1, cohesion = 0.01, restitution = 0.3 }\n\
        [[walls]]\nname = 'belt'\nmaterial = 'damp'\nplane = { point = [0, 0, 0], normal = [0, 0, 1] }\nvelocity = [0.2, 0, 0]\n\
        [[walls]]\nname = 'lid'\nmaterial = 'm'\nplane = { point = [0, 0, 0.12], normal = [0, 0, -1] }\n\
        free = { mass = 0.05, slides = ['x', 'z'], turns = [] }\n";
    let shapes = [
        "sphere.radius = 0.01",
        "box.size = [0.02, 0.015, 0.01]",
        "capsule = { radius = 0.006, length = 0.012 }",
        "hull.points = [[0, 0, 0], [0.02, 0, 0], [0, 0.02, 0], [0, 0, 0.02]]",
        "clump.spheres = [[0, 0, 0, 0.007], [0.008, 0, 0, 0.006]]",
    ];
    let fill = "fill = { min = [0, 0, 0], max = [0.12, 0.12, 0.12], count = 14 }";
    let bodies = shapes.map(|shape| format!("[[bodies]]\nmaterial = 'damp'\n{shape}\n{fill}\n")).concat();
    assert_a_step_agrees((2e-3, 0.16, ""), walls, &bodies, &[("", TOLERANCE)]);
}

#[test]
fn a_run_names_its_adapter_and_gives_the_same_bits_on_any_threads_and_when_resumed() {
    let desk = Desk::new(&scene(2.5e-3, 0.1, &bed(300, 0.01, [0.2, 0.2, 0.12])));
    let warnings = desk.run("whole", &format!("{GPU} --threads 1")).stderr;
    desk.run("parts", &format!("{GPU} --threads 2 --set time.end=0.07"));
    desk.run("parts", &format!("{GPU} --threads 2 --resume"));
    desk.assert_same_results("parts", "whole");

    let summary = desk.summary("whole");
    let adapter = summary["device"].as_str().unwrap().strip_prefix("gpu: ").unwrap();
    assert!(summary["unconverged_steps"] == 0 && summary["max_overlap"].as_f64().unwrap() <= 0.01);
    let checked = finish(&mut desk.launch(&[], &format!("check scene.toml {GPU}"))).expect(0, "");
    for said in [warnings, checked.stderr] {
        assert_eq!(said.contains("is a software one"), adapter.starts_with("llvmpipe"), "{adapter}: {said}");
    }
}

#[test]
fn a_scene_that_no_gpu_can_run_is_refused() {
    let desk = Desk::new(&scene(1e-3, 1e-3, &sphere(0.01, [0.0; 3])));
    let run = |flags: &str| desk.launch(&[], &format!("run scene.toml --out out {GPU} {flags}"));
    finish(run("").env("VK_ICD_FILENAMES", desk.path("none.json")).env("VK_DRIVER_FILES", desk.path("none.json")))
        .expect(2, "`solver.device` is \"gpu\", but no GPU was found");
    finish(&mut run("--set solver.adapter=abacus")).expect(2, "no adapter matches `abacus`");
    finish(&mut run("--set solver.method=pdip"))
        .expect(2, "`solver.method` is pdip; it must be auto, pgj, pgs or apgd");
    finish(&mut run("--set solver.method=pgs --set solver.tile_size=9")).expect(2, "`solver.tile_size` is 9");
    finish(&mut run("--set solver.precision=single --set solver.stopping=published-max"))
        .expect(2, "stopping is published-max");
    assert!(!desk.path("out/summary.json").exists());
}
