//! `granular-sim solve`.

use ccp_solvers::fclib::Record;
use ccp_solvers::{Cones, SparseMatrix};

use crate::harness::{Desk, FLOOR, scene, sphere};
use crate::{assert_close, mass};

const IMPULSES: [&str; 3] = ["normal", "tangent1", "tangent2"];

/// A desk with `problem.hdf5`: a local problem with a friction of 0.5.
fn desk(w: &[(usize, usize, f64)], q: &[f64]) -> Desk {
    let w = SparseMatrix::from_triplets(q.len(), q.len(), w.iter().copied()).unwrap();
    let desk = Desk::new("");
    let record = Record::local(w, q.to_vec(), Cones::friction(vec![0.5; q.len() / 3]).unwrap()).unwrap();
    record.write(desk.path("problem.hdf5")).unwrap();
    desk
}

/// A ball of 1 kg hits the floor at 1 m/s, sliding at 4 m/s.
fn sliding_ball() -> Desk {
    desk(&[(0, 0, 1.0), (1, 1, 3.5), (2, 2, 3.5)], &[-1.0, 4.0, 0.0])
}

fn answer(desk: &Desk, flags: &str, status: i32, complaint: &str) -> serde_json::Value {
    let exit = desk.command(&format!("solve problem.hdf5 --json {flags}")).expect(status, complaint);
    serde_json::from_str(&exit.stdout).unwrap()
}

#[test]
fn every_method_finds_the_impulse_of_a_sliding_ball_under_both_laws() {
    let desk = sliding_ball();
    for method in ["auto", "pgj", "pgs", "apgd", "scip", "pdip", "newton"] {
        // Under the relaxed law u_n = μ u_t, so γ_n − 1 = μ (4 − 3.5 μ γ_n).
        for (law, normal) in [("coulomb", 1.0), ("relaxed", 1.6)] {
            let answer = answer(&desk, &format!("--method {method} --law {law} --threads 1 --out out.csv"), 0, "");
            assert!(answer["converged"] == true && answer["residual"].as_f64().unwrap() <= 1e-8, "{answer}");
            let [found] = desk.columns("out.csv", IMPULSES)[..] else { panic!("one contact gives one row") };
            found.into_iter().zip([normal, -0.5 * normal, 0.0]).for_each(|(a, b)| assert_close(a, b, 1e-6));
        }
    }
}

#[test]
fn a_problem_that_is_not_solved_exits_1_and_says_why() {
    let limited = answer(&sliding_ball(), "--method scip --max-iterations 1", 1, "--max-iterations");
    assert!(limited["converged"] == false && limited["iterations"] == 1, "{limited}");

    // A point between two walls that overlap.
    let w: Vec<_> = (0..6).flat_map(|i| [(i, i, 1.0), (i, (i + 3) % 6, -1.0)]).collect();
    let wedged = answer(&desk(&w, &[-1.0, 0.0, 0.0, 0.5, 0.0, 0.0]), "", 1, "no solution");
    assert_eq!(wedged["status"], "infeasible");
}

#[test]
fn bad_files_and_options_exit_2_and_write_nothing() {
    let desk = sliding_ball();
    let whole = desk.read("problem.hdf5");
    desk.write("cut.hdf5", &whole[..whole.len() / 2]);
    for (arguments, complaint) in [
        ("cut.hdf5 --out out.csv", "cut.hdf5: the file is truncated"),
        ("scene.toml --out out.csv", "scene.toml: this is not an HDF5 file"),
        ("absent.hdf5", "absent.hdf5: "),
        ("problem.hdf5 --method simplex", "possible values: auto, pgj"),
        ("problem.hdf5 --relative-tolerance -1e-3", "finite and at least 0"),
        ("problem.hdf5 --method pgs --linear-solver cg", "--linear-solver is cg; it must be auto"),
        ("problem.hdf5 --no-polish", "is for --method scip or pdip"),
        ("problem.hdf5 --out ./problem.hdf5", "it is the problem itself"),
        ("problem.hdf5 --out absent/out.csv", "its folder does not exist"),
    ] {
        desk.command(&format!("solve {arguments}")).expect(2, complaint);
    }
    assert!(!desk.path("out.csv").exists() && desk.read("problem.hdf5") == whole);
}

#[test]
fn an_exported_step_of_a_resting_column_is_solved_to_its_weights() {
    let column = [0.01, 0.03].map(|height| sphere(0.01, [0.0, 0.0, height])).concat();
    let desk =
        Desk::new(&scene(1e-3, 4e-3, &format!("output = {{ every = 2e-3, formats = ['fclib'] }}\n{FLOOR}{column}")));
    for flags in ["--set solver.method=pdip", "--overwrite --set solver.method=scip --set solver.linear_solver=cg"] {
        desk.run("out", flags);
        assert_eq!(desk.summary("out")["inner_iterations"] != 0, flags.contains("cg"));
        assert_eq!(std::fs::read_dir(desk.path("out/frames")).unwrap().count(), 2, "the start has no step");
        desk.command("solve out/frames/frame-0000000004.hdf5 --out out.csv").expect(0, "");
        let mut loads = desk.columns("out.csv", ["normal"]).concat();
        loads.sort_by(f64::total_cmp);
        assert_eq!(loads.len(), 2);
        loads.iter().zip([1.0, 2.0]).for_each(|(load, above)| assert_close(load / (mass(0.01) * 9.81e-3), above, 0.01));
    }
}
