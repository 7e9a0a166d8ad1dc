//! Walls that move by a script or by their load, pours, sinks and measurements.

use std::f64::consts::{PI, TAU};

use crate::harness::*;
use crate::{assert_close, mass};

const G: f64 = 9.81;
const R: f64 = 0.01;
const WEIGHTLESS: &str = "--set gravity=[0,0,0]";
const TRAY: &str = "[[walls]]\nmaterial = 'm'\ncontainer = { min = [0, 0, 0], max = [0.2, 0.2, 0.5], open = '+z' }\n";

fn frame(step: u64) -> String {
    format!("out/frames/frame-{step:010}.csv")
}

fn pour(radius: &str, keys: &str) -> String {
    format!("[[bodies]]\nmaterial = 'm'\nsphere.radius = {radius}\npour = {{ {keys} }}\n")
}

/// The deepest overlap of two spheres, over the smaller radius, where y repeats after `period`.
fn overlap(spheres: &[[f64; 4]], period: f64) -> f64 {
    let depth = |a: &[f64; 4], b: &[f64; 4]| {
        let across = (a[1] - b[1]).abs().min(period - (a[1] - b[1]).abs());
        (a[3] + b[3] - ((a[0] - b[0]).powi(2) + across * across + (a[2] - b[2]).powi(2)).sqrt()) / a[3].min(b[3])
    };
    (0..spheres.len()).flat_map(|i| spheres[..i].iter().map(move |b| depth(&spheres[i], b))).fold(0.0, f64::max)
}

#[test]
fn a_vibrating_floor_carries_a_sphere_and_feels_its_inertia() {
    let (amplitude, omega) = (1e-3, TAU * 10.0);
    let shaken = format!("{FLOOR}vibration = {{ amplitude = [0, 0, 1e-3], frequency = 10, phase = {} }}\n", -PI / 2.0);
    let desk = Desk::new(&scene(5e-4, 0.37, &(shaken + "moving = [0.05, inf]\n" + &sphere(R, [0.0, 0.0, R]))));
    desk.run("out", "");
    assert_close(desk.columns("out/final.csv", ["z"])[0][0], R + amplitude * (1.0 - (omega * 0.32).cos()), 1e-6);
    let heaviest = desk.columns("out/walls.csv", ["fz"]).iter().fold(0.0, |most, row| f64::max(most, -row[0]));
    assert_close(heaviest, mass(R) * (G + amplitude * omega * omega), 0.01 * mass(R) * G);
}

#[test]
fn a_gate_holds_only_while_it_is_active() {
    let desk = Desk::new(&scene(1e-3, 0.3, &(sphere(R, [0.0, 0.0, R]) + FLOOR + "active = [0, 0.1]")));
    desk.run("out", "");
    assert_close(desk.columns("out/final.csv", ["vz"])[0][0], -G * 0.2, 1e-4);
    assert_eq!(desk.columns("out/walls.csv", ["fz"]).iter().filter(|row| row[0] < 0.0).count(), 100);
}

#[test]
fn a_press_waits_and_then_holds_its_force() {
    let lid =
        "[[walls]]\nmaterial = 'm'\nplane = { point = [0, 0, 0.11], normal = [0, 0, -1] }\npress.force = [0, 0, -40]\n";
    let desk = Desk::new(&scene(1e-3, 0.4, &(bed(150, R, [0.12, 0.12, 0.1]) + lid + "moving = [0.2, inf]")));
    desk.run("out", "--set solver.law=coulomb");
    let loads: Vec<f64> = desk.columns("out/walls.csv", ["fz"]).iter().skip(1).step_by(2).map(|row| row[0]).collect();
    assert_eq!(loads[199], 0.0);
    loads[300..].iter().for_each(|&load| assert_close(load, 40.0, 0.4));
}

#[test]
fn a_free_wall_has_the_mass_and_the_inertia_of_its_mesh() {
    // A cube with sides of 2, whose centre is at the height 5.
    let cube = "[[walls]]\nmaterial = 'm'\nmesh.vertices = [[0,0,4],[2,0,4],[2,2,4],[0,2,4],[0,0,6],[2,0,6],[2,2,6],[0,2,6]]\n\
                mesh.faces = [[3,2,1,0],[4,5,6,7],[0,1,5,4],[1,2,6,5],[2,3,7,6],[3,0,4,7]]\n\
                free = { mass = 3, slides = 'x', turns = 'z', force = [6, 6, 0], torque = [1, 0, 0.5] }\n";
    let desk = Desk::new(&scene(1e-3, 1.0, &(sphere(R, [9.0; 3]) + cube)));
    for (flags, inertia) in [("", 3.0 * 4.0 / 6.0), ("--set walls[0].free.inertia=shell", 3.0 * 4.0 * 5.0 / 18.0)] {
        desk.run("out", &format!("--overwrite {flags}"));
        let pose = &serde_json::from_slice::<serde_json::Value>(&desk.read("out/scenery/final.json")).unwrap()[0];
        let number = |key: &str, index: usize| pose[key][index].as_f64().unwrap();
        let angle = 2.0 * number("turn", 3).atan2(number("turn", 0));
        assert_close(angle, 0.25 / inertia, 1e-3 * angle + 1e-4);
        // Where the centre, which began at (1, 1), has gone.
        assert_close(number("shift", 0) + angle.cos() - angle.sin(), 1.0 + 1.0, 2e-3);
        assert_close(number("shift", 1) + angle.cos() + angle.sin(), 1.0, 1e-9);
        assert_close(number("shift", 2), 0.0, 1e-9);
    }
}

#[test]
fn pouring_and_sinks_lose_nothing() {
    let tables = pour("[0.004, 0.006]", "min = [0, 0, 0.3], max = [0.2, 0.2, 0.4], rate = 4000, count = 1200")
        + "[[sinks]]\nname = 'drain'\nmin = [0, 0, 0]\nmax = [0.1, 0.2, 0.05]\n";
    let desk = Desk::new(&scene(1e-3, 0.6, &(tables + TRAY)));
    desk.run("out", "--set output={every=0.1,formats='csv'}");
    let (gone, present) = (desk.columns("out/sinks.csv", ["count", "mass"]), desk.columns("out/steps.csv", ["bodies"]));
    for step in 0..600 {
        assert_eq!(gone[step][0] + present[step][0], (4 * (step + 1)).min(1200) as f64);
    }
    let left: f64 = desk.columns("out/final.csv", ["radius"]).iter().map(|row| mass(row[0])).sum();
    let expected = 1200.0 * mass(1.0) * (0.006f64.powi(4) - 0.004f64.powi(4)) / (4.0 * 0.002);
    assert!(gone[599][0] > 300.0 && desk.text("out/sinks.csv").starts_with("time,sink,count,mass\n0.001,drain,0,"));
    assert_close(gone[599][1] + left, expected, 0.003 * expected);
    for step in (100..=600).step_by(100) {
        assert!(overlap(&desk.columns(&frame(step), ["x", "y", "z", "radius"]), f64::INFINITY) <= 0.01);
    }
}

#[test]
fn a_blocked_inlet_defers_and_warns_and_overlaps_nothing() {
    let post =
        "[[walls]]\nmaterial = 'm'\ncylinder = { position = [0.05, 0, 0.05], axis = [0, 1, 0], radius = 0.005 }\n";
    let inlet = pour("[0.005, 0.01]", "min = [0, -1, 0], max = [0.1, 1, 0.1], rate = 1e4, count = 400");
    let desk = Desk::new(&scene(1e-3, 0.05, &format!("periodic.y = [0, 0.05]\n{inlet}{post}")));
    let warnings = desk.run("out", WEIGHTLESS).stderr;
    assert!(warnings.matches("`bodies[0].pour` is blocked").count() == 1 && warnings.contains("still waiting"));
    let spheres = desk.columns("out/final.csv", ["x", "y", "z", "radius"]);
    assert!(spheres.len() > 50 && spheres.len() < 400 && overlap(&spheres, 0.05) == 0.0);
    assert!(spheres.iter().all(|[x, _, z, r]| (x - 0.05).hypot(z - 0.05) >= 0.005 + r && *x >= *r && x + r <= 0.1));
    assert!(spheres.iter().any(|[_, y, _, r]| y < r), "none straddles the periodic face");
    desk.run("out", "--overwrite --set time.end=1.5");
    assert!(desk.columns("out/final.csv", ["id"]).concat().into_iter().eq((0..400).map(f64::from)));
}

#[test]
fn ids_follow_the_scenes_order_and_endless_pours_come_last() {
    let inlet = |x: u32, keys: &str| pour("0.01", &format!("min = [{x}, 0, 0], max = [{x}.9, 1, 1], rate = 100{keys}"));
    let tables = [
        inlet(0, ""),
        inlet(1, ", count = 5, start = 0.01"),
        sphere(R, [2.5; 3]),
        inlet(3, "") + "velocity = [0, 2, 0]",
    ];
    let desk = Desk::new(&scene(1e-3, 0.03, &tables.concat()));
    desk.run("out", WEIGHTLESS);
    let found: Vec<[u32; 3]> =
        desk.columns("out/final.csv", ["id", "x", "vy"]).iter().map(|row| row.map(|x| x as u32)).collect();
    let endless = [[6, 0, 0], [7, 3, 2], [8, 0, 0], [9, 3, 2], [10, 0, 0], [11, 3, 2]];
    assert_eq!(found, [&[[0, 1, 0], [1, 1, 0], [5, 2, 0]][..], &endless].concat());
}

#[test]
fn a_thin_sink_catches_a_fast_body_but_not_one_that_bounces_off_its_lid() {
    let tables = sphere(R, [0.0, 0.0, 0.13])
        + "velocity = [0, 0, -50]\n[[sinks]]\nmin = [-1, -1, -0.002]\nmax = [1, 1, -0.001]\n";
    for (lid, caught) in [("", 1.0), (FLOOR, 0.0)] {
        let desk = Desk::new(&scene(1e-3, 0.01, &(tables.clone() + lid)));
        desk.run("out", "--set materials.m.restitution=1");
        assert_eq!(desk.columns("out/sinks.csv", ["count"])[9][0], caught);
        assert_eq!(desk.summary("out")["bodies"].as_f64(), Some(1.0 - caught));
    }
}

#[test]
fn the_stress_in_a_wide_bed_matches_the_overburden() {
    let tables = "periodic = { x = [0, 0.2], y = [0, 0.2] }\nsolver.law = 'coulomb'\n\
        [[bodies]]\nmaterial = 'm'\nsphere.radius = [0.008, 0.012]\nfill = { min = [0, 0, 0], max = [1, 1, 0.25], count = 1250 }\n\
        [[regions]]\nmin = [0, 0, 0.05]\nmax = [1, 1, 0.1]\n";
    let desk = Desk::new(&scene(1e-3, 0.4, &(tables.to_owned() + FLOOR)));
    desk.run("out", "--set output={every=0.4,formats='csv',contacts=true}");
    // The weight above a height, as a mean over the heights of the region.
    let spheres = desk.columns("out/final.csv", ["z", "radius"]);
    let weight: f64 = spheres.iter().map(|&[z, radius]| mass(radius) * G * ((z - 0.05) / 0.05).clamp(0.0, 1.0)).sum();
    let rows = desk.columns("out/regions.csv", ["szz", "sxx", "solid_fraction"]);
    let [szz, sxx, solid] = [0, 1, 2].map(|column| rows[200..].iter().map(|row| row[column]).sum::<f64>() / 200.0);
    assert_close(szz, weight / 0.04, 0.03 * weight / 0.04);
    // Sideways, only Rankine's limits hold: those for an angle of friction of 25°.
    assert!((0.4..2.5).contains(&(sxx / szz)) && (0.55..0.64).contains(&solid), "{sxx} {solid}");

    let contacts = desk.text("out/frames/contacts/frame-0000000400.csv");
    let on_floor = contacts.lines().map(|row| row.split(',').collect::<Vec<_>>()).filter(|row| row[2] == "floor");
    let load: f64 = on_floor.map(|row| row[11].parse::<f64>().unwrap()).sum();
    assert_close(load, desk.columns("out/walls.csv", ["fz"])[399][0], 1e-6 * weight);
}

#[test]
fn a_region_measures_a_lattice_exactly_and_leaves_rattlers_out() {
    let tables = "periodic = { x = [0, 0.1], y = [0, 0.1] }\n\
        [[bodies]]\nmaterial = 'm'\nsphere.radius = 0.01\nfill = { min = [0, 0, 0], max = [1, 1, 0.1], lattice = 'cubic' }\n\
        [[regions]]\nmin = [0.013, 0, 0.025]\nmax = [0.073, 1, 0.065]\n[[regions]]\nmin = [0, 0, 0]\nmax = [1, 1, 1]\n";
    let desk = Desk::new(&scene(1e-3, 0.02, &(tables.to_owned() + FLOOR + &sphere(R, [0.05, 0.05, 0.5]))));
    desk.run("out", "--set materials.m.friction=0 --set solver.tolerance=1e-7 --set bodies[0].fill.spacing=0.02");
    let rows = desk.columns(
        "out/regions.csv",
        ["bodies", "rattlers", "solid_fraction", "coordination", "coordination_without_rattlers"],
    );
    assert_close(rows[38][2], PI / 6.0, 1e-5);
    // Each column of five bears on itself alone. Its top has one contact, and the falling sphere none.
    assert_eq!([rows[39][0], rows[39][1], rows[39][3], rows[39][4]], [126.0, 26.0, 25.0 * 9.0 / 126.0, 2.0]);
}
