//! Bodies that are not spheres, from scenes to files and back.

use std::f64::consts::PI;

use crate::harness::{Desk, FLOOR, scene};
use crate::{assert_close, mass};

const G: f64 = 9.81;

fn body(shape: &str, rest: &str) -> String {
    format!("[[bodies]]\nmaterial = 'm'\n{shape}\n{rest}\n")
}

fn on_slope(angle: f64, friction: f64, step: f64, end: f64, bodies: &str) -> Desk {
    let text = scene(step, end, &format!("gravity = {:?}\n{FLOOR}{bodies}", [G * angle.sin(), 0.0, -G * angle.cos()]));
    Desk::new(&text.replace("friction = 0.25", &format!("friction = {friction}")))
}

fn mean_load(desk: &Desk) -> f64 {
    desk.columns("out/walls.csv", ["fz"]).iter().rev().take(100).map(|[load]| -load).sum::<f64>() / 100.0
}

#[test]
fn a_block_sticks_or_slides_at_any_scale() {
    for (size, share) in [(1e-4, 0.9), (1e-4, 1.3), (1.0, 0.9), (1.0, 1.3)] {
        let (end, angle) = (3.0 * f64::sqrt(size), f64::atan(share * 0.45));
        let block = body(
            &format!("box.size = {:?}", [size, size, size / 4.0]),
            &format!("position = [0, 0, {:?}]", size / 8.0),
        );
        let desk = on_slope(angle, 0.45, end / 500.0, end, &block);
        desk.run("out", "--set solver.law=coulomb");
        let speed = (G * (angle.sin() - 0.45 * angle.cos())).max(0.0) * end;
        assert_close(desk.columns("out/final.csv", ["vx"])[0][0], speed, 2e-3 * G * end);
    }
}

#[test]
fn a_brick_wall_stands() {
    let bricks = body("box.size = [0.2, 0.1, 0.06]", "masonry = { min = [0, 0, 0], count = 95, courses = 10 }");
    let desk = on_slope(0.0, 0.6, 0.01, 3.0, &bricks);
    desk.run("out", "");
    let places = (0..10).flat_map(|course| (0..10 - course % 2).map(move |k| (f64::from(k), f64::from(course))));
    for ([x, y, z], (k, course)) in desk.columns("out/final.csv", ["x", "y", "z"]).into_iter().zip(places) {
        assert_close(x, 0.1 + 0.202 * (k + course % 2.0 / 2.0), 1e-3);
        assert_close(y, 0.05, 1e-3);
        assert_close(z, 0.06 * (course + 0.5), 1e-3);
    }
    assert_close(mean_load(&desk) / (95.0 * 2500.0 * 0.0012 * G), 1.0, 0.01);
}

#[test]
fn a_capsule_rolls_with_its_own_inertia() {
    let capsule =
        body("capsule = { radius = 0.01, length = 0.04 }", "position = [0, 0, 0.01]\norientation = [1, 1, 0, 0]");
    let desk = on_slope(0.26, 0.6, 1e-3, 0.3, &capsule);
    desk.run("out", "");
    let speed = G * f64::sin(0.26) * 0.3 / (1.0 + (0.02 + 0.04 / 3.0 * 0.4) / (0.04 + 0.04 / 3.0));
    assert_close(desk.columns("out/final.csv", ["vx"])[0][0], speed, 0.01 * speed);
}

#[test]
fn a_clump_weighs_the_union_of_its_spheres_and_a_hull_what_it_encloses() {
    let lens = PI * 0.05 * 1e-4 / 12.0;
    for (shape, weight) in [
        ("clump.file = 'c.csv'", 2.0 * mass(0.01) - 2500.0 * lens),
        ("hull = { file = 'h.obj', scale = 0.03 }", 2500.0 * 27e-6 / 6.0),
    ] {
        let desk = on_slope(0.0, 0.25, 1e-3, 0.2, &body(shape, "position = [0, 0, 0.01]"));
        desk.write("c.csv", "x,y,z,r\n1,0,0,0.01\n1.01,0,0,0.01\n");
        desk.write("h.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 2 4\n");
        desk.run("out", "");
        assert_close(mean_load(&desk) / (weight * G), 1.0, 0.002);
    }
}

fn mixture() -> Desk {
    let fill = "fill = { min = [0, 0, 0], max = [0.2, 0.2, 0.1], count = 30 }";
    let pour = "pour = { min = [0, 0, 0.1], max = [0.2, 0.2, 0.15], rate = 300, count = 30 }";
    let bodies = [
        body("sphere.radius = 0.008", fill),
        body("box = { size = [0.01, 0.015, 0.005], scale = [0.8, 1.2] }", fill),
        body("capsule = { radius = 0.004, length = 0.012 }", fill),
        body(
            "hull = { points = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]], equivalent_radius = [0.004, 0.006] }",
            pour,
        ),
        body("clump = { spheres = [[0, 0, 0, 1], [1, 0, 0, 0.8]], scale = 0.005 }", pour),
    ];
    let output = "output = { every = 0.05, formats = ['vtk', 'csv'] }\n";
    Desk::new(&scene(2e-3, 0.2, &format!("{output}{FLOOR}{}", bodies.concat())))
}

#[test]
fn a_mixture_resumes_bit_for_bit_and_is_drawn() {
    let desk = mixture();
    desk.run("whole", "");
    desk.run("halves", "--set time.end=0.07");
    desk.run("halves", "--resume --threads 3");
    desk.assert_same_results("halves", "whole");
    assert_eq!(desk.summary("whole")["bodies"], 150);
    assert!(desk.summary("whole")["max_overlap"].as_f64().unwrap() <= 0.01);
    assert_eq!(desk.text("whole/shapes.pvd").matches("<DataSet").count(), 5);
    desk.command("render whole").expect(0, "");
}

#[test]
fn fills_turn_their_bodies_every_way_and_draw_their_sizes() {
    let rods = body(
        "capsule = { radius = 1, length = 4, scale = [1, 2] }",
        "fill = { min = [0, 0, 0], max = [400, 400, 400], count = 3000 }",
    );
    let desk = Desk::new(&scene(1e-3, 0.0, &rods));
    desk.run("out", "");
    let rows = desk.columns("out/final.csv", ["qw", "qx", "qy", "qz", "radius"]);
    let mean = |of: fn(&[f64; 5]) -> f64| rows.iter().map(of).sum::<f64>() / 3000.0;
    // The height of the end of a unit rod that points anywhere is uniform from -1 to 1.
    assert_close(mean(|[_, x, y, ..]| 1.0 - 2.0 * (x * x + y * y)), 0.0, 0.04);
    assert_close(mean(|[_, x, y, ..]| (1.0 - 2.0 * (x * x + y * y)).powi(2)), 1.0 / 3.0, 0.02);
    assert_close(mean(|row| row[4]), 1.5 * 4.0_f64.cbrt(), 0.02);
}

#[test]
fn the_final_state_and_frames_are_read_back_with_their_shapes() {
    let desk = mixture();
    desk.run("first", "");
    for (file, out) in [("first/final.csv", "a"), ("first/frames/frame-0000000100.csv", "b")] {
        desk.write("scene.toml", scene(1e-3, 0.0, &format!("bodies = [{{ file = '{file}' }}]")));
        desk.run(out, "");
        assert!(desk.read(&format!("{out}/final.csv")) == desk.read("first/final.csv"));
    }
    std::fs::remove_file(desk.path("first/shapes.json")).unwrap();
    desk.command("run scene.toml --out c").expect(2, "shapes.json must lie beside the file");
}

#[test]
fn what_is_no_shape_is_refused_by_name() {
    for (shape, words) in [
        ("box.size = [1, 0, 1]", "box.size[1]"),
        ("capsule = { radius = 0, length = 1 }", "capsule.radius"),
        ("hull.file = 'flat.obj'", "flat.obj, which is not a shape"),
        ("hull.points = []", "hull"),
        ("hull.file = 'absent.stl'", "absent.stl"),
        ("clump.spheres = [[0, 0, 0, -1]]", "clump"),
        ("clump.file = 'points.csv'", "points.csv"),
        ("box = { size = [1, 1, 1], scale = [1, 2] }", "only with `fill` or `pour`"),
        ("box.size = [1, 1, 1]\nsphere.radius = 1", "cannot go with"),
        ("box.size = [1, 1, 1]\norientation = [0, 0, 0, 0]", "orientation"),
    ] {
        let desk = Desk::new(&scene(1e-3, 0.01, &body(shape, "position = [0, 0, 0]")));
        desk.write("flat.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nf 1 2 3\nf 2 3 4\n");
        desk.write("points.csv", "x,y,z\n0,0,0\n");
        desk.command("run scene.toml").expect(2, words);
    }
}

#[test]
fn fills_and_pours_use_the_room_above_a_wide_slab_and_keep_out_of_it() {
    let slab = body("box.size = [1, 1, 0.02]", "position = [0, 0, 0]\nfixed = true");
    for place in ["fill = { count = 20,", "fill = { lattice = 'cubic', count = 20,", "pour = { rate = 2e4, count = 20,"]
    {
        let grains = body("sphere.radius = 0.005", &format!("{place} min = [0, 0, -0.01], max = [0.1, 0.1, 0.1] }}"));
        let desk = Desk::new(&scene(1e-3, 2e-3, &format!("{slab}{grains}")));
        desk.run("out", "");
        let heights = desk.columns("out/final.csv", ["z"]);
        assert!(heights.len() == 21 && heights[1..].iter().all(|&[z]| z > 0.0149), "{place} {heights:?}");
        assert!(desk.summary("out")["max_overlap"].as_f64().unwrap() <= 0.01);
    }
}
