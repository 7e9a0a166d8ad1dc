//! Commands, flags, exit statuses and the care taken with the output folder.

use granular_sim::{Example, SimdLevel};

use crate::harness::*;

fn falling() -> Desk {
    Desk::new(&scene(1e-3, 0.01, &(sphere(0.01, [0.0, 0.0, 1.0]) + FLOOR)))
}

#[test]
fn a_printed_example_runs_like_the_built_in_one() {
    let desk = falling();
    let list = desk.command("example").expect(0, "").stdout;
    for Example { name, .. } in Example::all() {
        assert!(list.contains(name));
        desk.write("mine.toml", desk.command(&format!("example {name}")).expect(0, "").stdout);
        let run = desk.command(&format!("run --example {name} --set time.end=0.002")).expect(0, "Running");
        assert!(run.stdout.contains(&format!("out/{name}")));
        desk.command("run mine.toml --set time.end=0.002 --overwrite").expect(0, "");
        desk.assert_same_results("out/mine", &format!("out/{name}"));
    }
    desk.command("example sedimentaton").expect(2, "did you mean `sedimentation`?");
}

#[test]
fn help_shows_the_first_steps_and_misuse_exits_2() {
    let desk = falling();
    assert!(desk.command("--help").expect(0, "").stdout.contains("granular-sim run --example sedimentation"));
    for misuse in [
        "",
        "run",
        "run scene.toml --example impact",
        "run scene.toml --threads 0",
        "run scene.toml --resume --overwrite",
    ] {
        desk.command(misuse).expect(2, "--help");
    }
    desk.command("run absent.toml").expect(2, "cannot read absent.toml");
    desk.command("run scene.toml --out scene.toml").expect(2, "cannot be used");
}

#[test]
fn check_describes_a_scene_and_writes_nothing() {
    let desk = Desk::new(&scene(1e-3, 0.5, &(sphere(0.5, [1.0, 2.0, 3.0]) + &sphere(1.0, [0.0, 0.0, -5.0]) + FLOOR)));
    let table = desk.command("check scene.toml --set output.every=0.1").expect(0, "behind the wall \"floor\"").stdout;
    for line in
        ["bodies  2 (2 m)", "radius  0.5 to 1", "z       -6 to 3.5", "steps   500 of 0.001", "frames  6", "memory"]
    {
        assert!(table.contains(line), "{table}");
    }
    assert_eq!(desk.results(".").len(), 1);
}

#[test]
fn bad_scenes_are_refused_by_name() {
    let desk = falling();
    let fill = |count: &str| {
        format!("bodies[0]={{material='m',sphere.radius=0.01,fill={{min=[0,0,0],max=[0.1,0.1,0.1],count={count}}}}}")
    };
    for (change, word) in [
        ("time.step=-1e-3", "step"),
        ("time.end=1e12", "1e15 steps"),
        ("solver.tolerence=1e-3", "tolerence"),
        ("materials.m.friction=nan", "friction"),
        ("bodies[0].sphere.radius=0", "radius"),
        ("bodies[0].material=sand", "sand"),
        ("bodies[0]={material='m',file='absent.csv'}", "absent.csv"),
        (&fill("200"), "200"),
        (&fill("1e15"), "memory"),
    ] {
        for command in ["run", "check"] {
            assert_eq!(desk.command(&format!("{command} scene.toml --set {change}")).expect(2, word).stdout, "");
        }
    }
    assert!(!desk.path("out").exists());
}

#[test]
fn a_scene_may_be_saved_as_windows_saves_it_and_finds_its_files_beside_it() {
    let desk = falling();
    let text = scene(1e-3, 0.01, "# 5 µm\n[[bodies]]\nmaterial = 'm'\nfile = 'one.txt'\n") + FLOOR;
    let utf16: Vec<u8> =
        format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    desk.write("elsewhere/scene.toml", utf16);
    desk.write("elsewhere/one.txt", "0 0 1 0.01");
    desk.command("run elsewhere/scene.toml --out saved").expect(0, "");
    desk.run("plain", "");
    desk.assert_same_results("saved", "plain");
}

#[test]
fn results_are_replaced_only_when_asked_and_other_files_never() {
    let desk = falling();
    std::fs::create_dir(desk.path("out")).unwrap();
    assert_eq!(desk.run("out", "--set output.every=0.002 --set output.formats=['csv','vtk']").stderr, "");
    let others = ["notes.txt", "frames/frame-0000000002.png", "frames/frame-0000000004/mine.vtu", "checkpoint/old.bin"];
    for (folder, name) in ["out", "expected"].into_iter().flat_map(|folder| others.map(|name| (folder, name))) {
        desk.write(&format!("{folder}/{name}"), "mine");
    }
    let before = desk.results("out");
    desk.command("run scene.toml --out out").expect(2, "--overwrite");
    desk.command("run scene.toml --out out --overwrite --set bodies[0]={file='absent.csv'}").expect(2, "absent.csv");
    desk.command("run scene.toml --out out --overwrite --set bodies[0]={file='out/final.csv'}")
        .expect(2, "would replace");
    assert_eq!(desk.results("out"), before);

    desk.run("out", "--overwrite --set time.end=0.005");
    desk.run("expected", "--overwrite --set time.end=0.005");
    desk.assert_same_results("out", "expected");
    assert!(others.iter().all(|name| desk.read(&format!("out/{name}")) == b"mine"));
}

#[test]
fn every_simd_level_gives_the_same_bits_and_a_bad_one_is_refused() {
    let desk = Desk::new(&scene(2.5e-3, 0.15, &bed(1200, 0.01, [0.3, 0.3, 0.2])));
    let at = |level: &str| {
        finish(desk.launch(&[], &format!("run scene.toml --out {level}")).env("GRANULAR_SIM_SIMD", level))
    };
    desk.run("best", "");
    for level in SimdLevel::available().iter().map(SimdLevel::to_string) {
        at(&level).expect(0, "");
        assert_eq!(desk.summary(&level)["simd"], level);
        desk.assert_same_results(&level, "best");
    }
    at("avx9").expect(2, "GRANULAR_SIM_SIMD is \"avx9\"");
}

#[test]
#[cfg(not(feature = "mpi"))]
fn without_the_feature_mpi_a_launch_on_several_ranks_is_refused() {
    let desk = falling();
    let on = |size: &str| {
        finish(desk.launch(&[], "run scene.toml").envs([("OMPI_COMM_WORLD_RANK", "0"), ("OMPI_COMM_WORLD_SIZE", size)]))
    };
    on("4").expect(2, "--features mpi");
    assert!(!desk.path("out").exists());
    on("1").expect(0, "");
    for harmless in ["--version", "example", "check scene.toml"] {
        finish(desk.launch(&[], harmless).envs([("PMI_RANK", "0"), ("PMI_SIZE", "4")])).expect(0, "");
    }
}

#[test]
fn a_run_in_the_shell_of_srun_is_one_process() {
    let desk = falling();
    let shell = [("STEP_ID", "0"), ("PROCID", "0"), ("STEP_NUM_TASKS", "4"), ("TASK_PID", "1"), ("PTY_PORT", "40000")];
    let variables = shell.map(|(name, value)| (format!("SLURM_{name}"), value));
    finish(desk.launch(&[], "run scene.toml --out out").envs(variables)).expect(0, "ranks 1");
}

#[test]
#[cfg(target_os = "linux")]
fn a_long_scene_needs_memory_in_proportion() {
    let bodies: String = (0..60_000).map(|k| sphere(0.0123456, [f64::from(k), 0.123456, 0.123456])).collect();
    let desk = Desk::new(&scene(1e-3, 0.0, &bodies));
    let limit = format!("ulimit -d {} && exec \"$@\"", 30 * bodies.len() / 1024);
    let table =
        finish(&mut desk.launch(&["sh", "-c", &limit, "sh"], "check scene.toml --threads 1")).expect(0, "").stdout;
    assert!(table.contains("bodies  60000"));
    desk.write("scene.toml", format!("\ngravity = [{}]", "0,".repeat(16_000_000)));
    finish(&mut desk.launch(&["sh", "-c", &limit, "sh"], "check scene.toml")).expect(2, "line 2: a scene may hold");
}

#[test]
#[cfg(not(feature = "gpu"))]
fn without_the_feature_gpu_a_scene_that_asks_for_one_is_refused() {
    let desk = falling();
    finish(&mut desk.launch(&[], "check scene.toml --set solver.device=gpu")).expect(2, "--features gpu");
}

#[test]
fn unconverged_steps_are_counted_and_warned_of_without_a_flood() {
    let column: String = (0..20).map(|level| sphere(0.01, [0.0, 0.0, 0.01 + 0.02 * f64::from(level)])).collect();
    let desk = Desk::new(&scene(1e-4, 0.03, &(column + FLOOR)));
    let warnings = desk.run("out", "--set solver.max_iterations=2 --set solver.tolerance=1e-14").stderr;
    let marked = desk.columns("out/steps.csv", ["converged"]).iter().filter(|row| row[0] == 0.0).count();
    assert!(marked > 100 && warnings.lines().count() == 4, "{marked}: {warnings}");
    assert!(warnings.contains(&format!("{marked} of 300 steps did not converge")));
    assert_eq!(desk.summary("out")["unconverged_steps"], marked);
}

#[test]
fn a_wedged_body_is_named_and_the_last_good_state_is_written() {
    let lid = "[[walls]]\nmaterial = 'm'\nplane = { point = [0, 0, 0.01], normal = [0, 0, -1] }\n";
    let desk = Desk::new(&scene(
        1e-3,
        0.1,
        &[&sphere(0.002, [1.0, 0.0, 0.005]), &sphere(0.01, [0.0, 0.0, 0.005]), FLOOR, lid].concat(),
    ));
    desk.command("run scene.toml --out out").expect(1, "body 1 is wedged");
    assert_eq!(desk.summary("out")["status"], "failed");
    assert_eq!(desk.columns("out/final.csv", ["x", "z", "vx"])[1], [0.0, 0.005, 0.0]);
}
