//! Heavy loads stay where they are put, and pinched grains yield.

use std::f64::consts::PI;

use crate::harness::{Desk, FLOOR, bed, scene, sphere};
use crate::{assert_close, mass};

const R: f64 = 0.005;

fn lid(height: f64, motion: &str) -> String {
    format!(
        "[[walls]]\nname = 'lid'\nmaterial = 'm'\nplane = {{ point = [0, 0, {height:?}], normal = [0, 0, -1] }}\n{motion}\n"
    )
}

#[test]
fn a_sample_under_a_lid_does_not_creep() {
    let tables = bed(150, 0.002, [0.02, 0.02, 0.03]) + &lid(0.03, "press.force = [0, 0, -40]");
    let desk = Desk::new(&scene(2e-4, 0.3, &tables));
    assert_eq!(desk.run("out", "--set materials.m.friction=0.5").stderr, "");
    let lid: Vec<[f64; 2]> = desk.columns("out/walls.csv", ["z", "fz"]).into_iter().skip(1).step_by(2).collect();
    assert_close(lid[1499][0], lid[600][0], 2e-4 * 0.02);
    assert_close(lid[1499][1], 40.0, 0.4);
}

#[test]
fn a_strongly_cohesive_beam_stands_still() {
    let tables = "[[walls]]\nmaterial = 'm'\nplane = { point = [0, 0, 0], normal = [1, 0, 0] }\n\
        [[bodies]]\nmaterial = 'm'\nsphere.radius = 0.01\n\
        fill = { min = [0, 0, 0], max = [0.1601, 0.0401, 0.0401], lattice = 'cubic' }\n";
    let desk = Desk::new(&scene(1e-3, 0.5, tables));
    desk.run("out", "--set materials.m.cohesion=1e4");
    let heights = desk.columns("out/final.csv", ["z"]);
    assert_close(heights.iter().map(|[z]| z).sum::<f64>() / heights.len() as f64, 0.02, 1e-4);
    assert_close(desk.columns("out/steps.csv", ["kinetic_energy"])[499][0], 0.0, 1e-8);
}

#[test]
fn leaving_a_sticky_floor_costs_the_same_work_at_any_step() {
    let tables = format!("gravity = [0, 0, 0]\n{FLOOR}{}velocity = [0, 0, 0.5]\n", sphere(R, [0.0, 0.0, R]));
    for step in [1e-3, 1e-4] {
        let desk = Desk::new(&scene(step, 0.01, &tables));
        desk.run("out", &format!("--set materials.m.cohesion={}", 600.0 * mass(R)));
        assert_close(desk.columns("out/final.csv", ["vz"])[0][0], (0.25 - 2.0 * 600.0 * 0.02 * R).sqrt(), 0.02);
    }
}

#[test]
fn a_squeezed_grain_yields_at_its_strength_and_is_logged() {
    let tables = format!("{FLOOR}{}{}", lid(2.0 * R, "velocity = [0, 0, -0.01]"), sphere(R, [0.3, 0.2, R]));
    let desk = Desk::new(&scene(1e-3, 0.1, &tables));
    let warned = desk.run("out", "--set materials.m.strength=1e6").stderr;
    assert!(warned.contains("body 0 is pinched and yields to the wall"), "{warned}");
    // The two dents share the lid's travel of 0.2 radii, and each has hardened by its depth.
    let force = 1e6 * PI * R * R * 1.1;
    assert_close(desk.columns("out/walls.csv", ["fz"])[199][0], force, 0.01 * force);
    let [time, x, y, logged, depth] =
        *desk.columns("out/yields.csv", ["time", "x", "y", "force", "depth"]).last().unwrap();
    assert_eq!([time, x, y].map(|value| (1e6 * value).round()), [1e5, 3e5, 2e5]);
    assert_close(logged, force, 0.01 * force);
    assert_close(depth, 0.1, 0.01);
    assert!(desk.summary("out")["yielding_steps"].as_u64().unwrap() > 80);

    desk.run("parts", "--set materials.m.strength=1e6 --set time.end=0.05");
    desk.run("parts", "--set materials.m.strength=1e6 --resume");
    desk.assert_same_results("parts", "out");
}

#[test]
fn a_grain_that_is_crushed_flat_stops_the_run_with_the_wall_and_the_place() {
    let tables = format!("{FLOOR}{}{}", lid(2.0 * R, "velocity = [0, 0, -0.1]"), sphere(R, [0.3, 0.2, R]));
    let desk = Desk::new(&scene(1e-3, 0.2, &tables));
    desk.command("run scene.toml --out out")
        .expect(1, "crushed flat by the wall \"lid\" (walls[1]) at [0.3000, 0.2000,");
}

/// The blade's edge clears the floor by 0.9 diameters, so it drags grains under itself.
#[test]
fn a_blade_that_pinches_grains_feels_no_spike() {
    let tables = format!(
        "periodic = {{ x = [0, 0.2], y = [0, 0.04] }}\n{FLOOR}\
         [[walls]]\nname = 'blade'\nmaterial = 'm'\nvelocity = [0.1, 0, 0]\nmoving = [0.1, inf]\n\
         mesh.vertices = [[0, -1, 0.009], [0, 1, 0.009], [0.04, 1, 0.05], [0.04, -1, 0.05]]\nmesh.faces = [[0, 1, 2, 3]]\n\
         [[bodies]]\nmaterial = 'm'\nsphere.radius = [0.0045, 0.005]\n\
         fill = {{ min = [0.04, 0, 0], max = [0.2, 0.04, 0.04], count = 200 }}\n"
    );
    let desk = Desk::new(&scene(1e-3, 0.8, &tables));
    desk.run("out", "--set materials.m.friction=0.6 --threads 1");
    let summary = desk.summary("out");
    assert!(summary["yielding_steps"].as_u64().unwrap() > 0 && summary["unconverged_steps"] == 0, "{summary}");
    assert_close(summary["max_overlap"].as_f64().unwrap(), 0.0, 0.01);
    let (loads, weight) = (desk.columns("out/walls.csv", ["fx", "fz"]), 200.0 * mass(0.00475) * 9.81);
    let greatest = loads.iter().map(|[x, z]| x.hypot(*z)).fold(0.0, f64::max);
    assert!(greatest < 20.0 * weight, "{greatest} N in {weight} N of grains");
    desk.run("threads", "--set materials.m.friction=0.6 --threads 2");
    desk.assert_same_results("threads", "out");
}

/// Momentum is all that the grain can take, so the ball keeps nearly e of its speed.
#[test]
fn a_heavy_ball_rebounds_from_a_grain_on_the_floor() {
    let ball = sphere(15.0 * R, [0.0, 0.0, 17.5 * R]) + "velocity = [0, 0, -1]\n";
    let desk =
        Desk::new(&scene(1e-4, 0.01, &format!("gravity = [0, 0, 0]\n{FLOOR}{ball}{}", sphere(R, [0.0, 0.0, R]))));
    desk.run("out", "--set materials.m.restitution=0.8");
    assert_close(desk.columns("out/final.csv", ["vz"])[0][0], 0.8, 0.15);
}
