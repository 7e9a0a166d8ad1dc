//! Plainly written scenes mean what they say.

use crate::assert_close;
use crate::harness::{Desk, FLOOR, bed, scene, sphere};

const R: f64 = 0.01;
const ON_STEEL: &str = "materials.steel = { density = 7800, friction = 0.5 }\n\
    [[walls]]\nname = 'floor'\nmaterial = 'steel'\nplane = { point = [0, 0, 0], normal = [0, 0, 1] }\n";
const LIVELY: &str = "--set materials.m.rolling_friction=0.1 --set materials.m.restitution=0.6";

#[test]
fn a_wall_leaves_to_the_grain_what_it_does_not_say() {
    let rolling = sphere(R, [0.0, 0.0, R]) + "velocity = [1, 0, 0]\nspin = [0, 100, 0]\n";
    let twisting = sphere(R, [2.0, 0.0, R]) + "spin = [0, 0, 30]\n";
    let falling = sphere(R, [1.0, 0.0, R]) + "velocity = [0, 0, -2]\n";
    let desk = Desk::new(&scene(1e-3, 0.1, &format!("{ON_STEEL}{rolling}{falling}{twisting}")));
    let stated = "--set materials.steel.rolling_friction=0.02 --set materials.steel.restitution=0";
    for (out, flags, rolling, restitution) in [("silent", "", 0.1, 0.6), ("stated", stated, 0.02, 0.0)] {
        desk.run(out, &format!("{LIVELY} {flags}"));
        let bodies = desk.columns(&format!("{out}/final.csv"), ["vx", "wz", "vz"]);
        assert_close(bodies[0][0], 1.0 - 5.0 / 7.0 * rolling * 0.981, 2e-3);
        assert_close(bodies[2][1], 30.0 - 2.5 * rolling * 0.981 / R, 0.2);
        assert_close(bodies[1][2], f64::max(2.0 * restitution - 0.981, 0.0), 0.02);
    }
}

#[test]
fn check_prints_the_coefficients_of_each_pair_that_can_meet() {
    let ball = sphere(R, [1.0, 0.0, R]).replace("'m'", "'steel'");
    let desk = Desk::new(&scene(1e-3, 0.1, &format!("{ON_STEEL}{}{ball}", sphere(R, [0.0, 0.0, R]))));
    let printed = desk
        .command(&format!("check scene.toml {LIVELY} --set materials.m.twisting_friction=0.05"))
        .expect(0, "")
        .stdout;
    let line = |pair: &str, [friction, restitution, rolling, twisting]: [f64; 4]| {
        format!(
            "pair    {pair}: friction {friction}, restitution {restitution}, rolling_friction {rolling}, \
             twisting_friction {twisting}, cohesion 0"
        )
    };
    let (lively, dull, steel) = ([0.25, 0.6, 0.1, 0.05], [0.25, 0.0, 0.0, 0.0], [0.5, 0.0, 0.0, 0.0]);
    let pairs = [
        ("m on m", lively),
        ("m on steel", dull),
        ("m on wall floor", lively),
        ("steel on steel", steel),
        ("steel on wall floor", steel),
    ];
    assert_eq!(
        printed.lines().filter(|line| line.starts_with("pair")).collect::<Vec<_>>(),
        pairs.map(|(pair, given)| line(pair, given))
    );
}

const FLAP: &str = "[[walls]]\nname = 'flap'\nmaterial = 'm'\npivot = [0, 0, 0.29]\n\
    mesh = { vertices = [[0, -1, 0.29], [0.3, -1, 0.29], [0.3, 1, 0.29], [0, 1, 0.29]], faces = [[0, 1, 2, 3]] }\n\
    free = { mass = 2, slides = [], turns = ['y'] }\n";

#[test]
fn walls_csv_follows_a_flap_that_swings_onto_the_floor_also_through_a_restart() {
    let desk = Desk::new(&scene(5e-4, 0.4, &format!("{FLOOR}{FLAP}{}", sphere(R, [2.0, 0.0, R]))));
    assert_eq!(desk.run("whole", "").stderr, "");
    let rows = desk.columns("whole/walls.csv", ["z", "qw", "qy", "wy"]);
    for &[z, w, y, spin] in rows.iter().skip(1).step_by(2).take(400) {
        // Its centre has fallen by half its length times the sine of its turn.
        assert_close(spin, (3.0 * 9.81 / 0.3 * 2.0 * w * y).sqrt(), 0.02);
        assert_eq!(z, 0.29);
    }
    let [_, w, y, spin] = rows[rows.len() - 1];
    assert_close(2.0 * w * y, 0.29 / 0.3, 1e-4);
    assert_close(spin, 0.0, 1e-2);

    desk.run("parts", "--set time.end=0.3");
    desk.run("parts", "--resume");
    desk.assert_same_results("parts", "whole");
}

#[test]
fn a_run_is_resumed_under_the_law_that_it_began_with() {
    let desk = Desk::new(&scene(2e-3, 0.2, &bed(60, R, [0.08, 0.08, 0.2])));
    desk.run("whole", "--set solver.law=relaxed");
    desk.run("parts", "--set solver.law=relaxed --set time.end=0.1");
    desk.command("run scene.toml --out parts --resume --set solver.law=coulomb")
        .expect(2, "`solver.law` was \"relaxed\"");
    desk.run("parts", "--resume");
    desk.assert_same_results("parts", "whole");
}

#[test]
fn fills_and_pours_keep_clear_of_a_wall_across_a_periodic_face() {
    let tables = "gravity = [0, 0, 0]\nperiodic.x = [0, 0.1]\n[[walls]]\nmaterial = 'm'\n\
        mesh = { vertices = [[0.002, -1, -1], [0.002, 1, -1], [0.002, 1, 1], [0.002, -1, 1]], faces = [[0, 1, 2, 3]] }\n\
        [[bodies]]\nmaterial = 'm'\nsphere.radius = 0.01\nfill = { min = [0, 0, 0], max = [0.1, 0.2, 0.1], count = 100 }\n\
        [[bodies]]\nmaterial = 'm'\nsphere.radius = 0.01\npour = { min = [0, 0, 0.2], max = [0.1, 0.3, 0.4], rate = 1e5, count = 90 }\n";
    let desk = Desk::new(&scene(1e-3, 1e-3, tables));
    desk.run("out", "");
    let places = desk.columns("out/final.csv", ["x"]);
    assert!(places.len() == 190 && places.iter().all(|[x]| (0.012 - 1e-9..=0.092 + 1e-9).contains(x)));
}

#[test]
fn a_free_container_lands_with_its_box() {
    let cup = "[[walls]]\nname = 'cup'\nmaterial = 'steel'\nfree.mass = 1\n\
        container = { min = [0, 0, 0.1], max = [0.1, 0.1, 0.2], open = ['+z'] }\n";
    let desk = Desk::new(&scene(1e-3, 0.4, &format!("{ON_STEEL}{cup}{}", sphere(R, [0.05, 0.05, 0.12]))));
    desk.run("out", "");
    assert_close(desk.columns("out/final.csv", ["z"])[0][0], R, 2e-4);
    assert_close(desk.columns("out/walls.csv", ["z"]).last().unwrap()[0], 0.04, 2e-4);
}
