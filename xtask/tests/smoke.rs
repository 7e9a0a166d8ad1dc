//! The experiments from end to end, at tiny sizes.
//!
//! Most run the program and the example that an earlier `cargo test --workspace --features granular-sim/mpi` left
//! beside `xtask`, since cargo cannot be told to build those for them. So they are ignored unless asked for.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Command};

type Row = BTreeMap<String, String>;

fn task(name: &str, out: &Path) -> Command {
    let xtask = Path::new(env!("CARGO_BIN_EXE_xtask"));
    let mut command = Command::new(xtask);
    command.arg(name).arg("--out").arg(out).arg("--binary").arg(xtask.with_file_name("granular-sim"));
    command
}

/// What a command that must succeed says on standard error.
fn said(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{said}");
    said
}

fn rows(out: &Path, file: &str, wanted: &[(&str, &str)]) -> Vec<Row> {
    let all = csv::Reader::from_path(out.join(file)).unwrap().into_deserialize::<Row>().map(Result::unwrap);
    let rows: Vec<Row> = all.filter(|row| wanted.iter().all(|&(column, value)| row[column] == value)).collect();
    assert!(!rows.is_empty(), "{file} has no row with {wanted:?}");
    rows
}

fn column(rows: &[Row], name: &str) -> Vec<f64> {
    let number = |row: &Row| row[name].parse().ok().filter(|value: &f64| value.is_finite());
    rows.iter().map(|row| number(row).unwrap_or_else(|| panic!("no {name} in {row:?}"))).collect()
}

fn all_equal(values: &[f64]) -> bool {
    values.len() > 1 && values.iter().all(|&value| value == values[0] && value > 0.0)
}

#[test]
#[ignore = "needs the program with MPI"]
fn scaling_writes_every_file_and_goes_on_where_it_stopped() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path();
    // Two ranks are then more than the cores, on any machine.
    let scaling = |more: &[&str]| said(task("scaling", out).args(["--smoke", "--cores=1", "--threads=1"]).args(more));
    scaling(&["--only=weak"]);
    assert!(out.join("table2.csv").exists() && !out.join("table1.csv").exists());
    let progress = scaling(&[]);
    assert!(progress.contains("Running table1") && !progress.contains("Running fall-2000-"), "{progress}");

    check_table1(out);
    check_ranks(out);
    let tiles = rows(out, "tiles.csv", &[("varied", "tiles")]);
    assert!(column(&tiles, "tiles").is_sorted_by(|a, b| a < b));
    assert!(column(&tiles, "contacts").iter().all(|contacts| (1250.0..6.0 * 1250.0).contains(contacts)));
    let iterations = |method| column(&rows(out, "filling.csv", &[("method", method)]), "iterations")[0];
    assert!(iterations("pdip-spike") < iterations("pgj") && iterations("apgd") < iterations("pgj"));
    let inner = |method| column(&rows(out, "filling.csv", &[("method", method)]), "inner_iterations")[0];
    assert!(inner("pdip-spike") < inner("pdip"));
    let bricks = rows(out, "bricks.csv", &[("device", "cpu")]);
    assert!(column(&bricks, "max_overlap")[0] <= 0.01 && column(&bricks, "contacts")[0] >= 400.0, "{bricks:?}");
    let gpu = &rows(out, "bricks.csv", &[("device", "gpu")])[0];
    let is_card = gpu["adapter"].starts_with("gpu: ") && !gpu["adapter"].contains("llvmpipe");
    assert!(is_card || gpu["remark"].starts_with("not run") && gpu["seconds_per_second"].is_empty(), "{gpu:?}");

    assert!(fs::read(out.join("partition.png")).unwrap().starts_with(b"\x89PNG"));
    let report = fs::read_to_string(out.join("report.html")).unwrap();
    for plot in ["table1", "table2", "strong", "weak", "tiles", "filling", "bricks", "ranks"] {
        assert!(report.contains(&fs::read_to_string(out.join(format!("{plot}.svg"))).unwrap()), "{plot}");
    }
    assert!(report.contains("Hardware: ") && report.contains("data:image/png") && !report.contains(">NaN"));

    // A run that was cut short has no record.
    let before = fs::read(out.join("table2.csv")).unwrap();
    fs::remove_file(out.join("runs/fall-4000-0.025-auto-on-2/record.json")).unwrap();
    assert_eq!(scaling(&[]).matches("Running ").count(), 1);
    assert_eq!(fs::read(out.join("table2.csv")).unwrap(), before);
    fs::remove_dir_all(out.join("runs/filling-20-1-pgj/out")).unwrap();
    assert_eq!(scaling(&[]), "Running filling-20-1-pgj\n".to_owned() + &scaling(&[]));

    // The report keeps each experiment as it was run, whatever sizes and threads a later command has.
    let results = || fs::read_to_string(out.join("results.md")).unwrap();
    let before = results();
    said(task("scaling", out).args(["--budget=0", "--threads=3"]));
    assert_eq!(results(), before);
    let refused = task("scaling", out).args(["--smoke", "--only=partition", "--ranks=3"]).output().unwrap();
    assert!(String::from_utf8(refused.stderr).unwrap().contains("--ranks is 3, but the chosen experiments run on 4"));
}

#[test]
#[ignore = "needs the program"]
fn the_report_marks_crowded_threads_and_those_that_stand_in_for_ranks() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path();
    let threads = std::thread::available_parallelism().unwrap().get() + 1;
    let mut scaling = task("scaling", out);
    scaling.args(["--smoke", "--only=strong", "--only=table1", &format!("--threads={threads}")]);
    said(scaling.env("PATH", out));
    said(task("scaling", out).arg("--budget=0"));
    let results = fs::read_to_string(out.join("results.md")).unwrap();
    assert!(results.contains(&format!("later version; threads: {threads}")) && results.contains('†'), "{results}");
    assert!(rows(out, "strong.csv", &[("cores", "2")])[0]["remark"].starts_with("threads stand in for ranks"));
}

fn check_table1(out: &Path) {
    for method in ["apgd", "scip"] {
        for row in rows(out, "table1.csv", &[("method", method)]).chunks(1) {
            let met = column(row, "residual")[0] <= column(row, "tolerance")[0];
            assert_eq!(met, row[0]["converged"] == "1", "{row:?}");
        }
        // Centimetres and grams make each part of the published rule tighter.
        let [metres, centimetres] = ["m", "cm"].map(|unit| {
            let solver = if method == "scip" { "cg" } else { "" };
            let cell = [("version", "later"), ("linear_solver", solver), ("saved_time", "0.3"), ("unit", unit)];
            rows(out, "table1.csv", &[&cell[..], &[("method", method)]].concat())
        });
        assert_eq!(column(&metres, "tolerance"), [1e-1, 1e-2, 1e-3, 1e-4]);
        assert_eq!(column(&metres, "contacts"), column(&centimetres, "contacts"));
        let [metres, centimetres] = [metres, centimetres].map(|rows| column(&rows, "iterations"));
        assert!(
            metres.is_sorted() && metres[0] < metres[3] && metres[0] < centimetres[0],
            "{metres:?} {centimetres:?}"
        );
    }
    assert!(column(&rows(out, "table1.csv", &[("method", "auto")]), "max_overlap").iter().all(|&depth| depth <= 0.01));
}

fn check_ranks(out: &Path) {
    for method in ["apgd", "auto"] {
        let strong = rows(out, "strong.csv", &[("method", method)]);
        assert_eq!(column(&strong, "ranks"), [1.0, 2.0]);
        assert!(all_equal(&column(&strong, "iterations")) && all_equal(&column(&strong, "contacts")), "{strong:?}");
        assert!(column(&strong, "detection_seconds")[0] > 0.0 && column(&strong, "resolution_seconds")[0] > 0.0);
        assert!(
            strong[1]["remark"].contains("not a speed measurement") && strong[1]["resolution_efficiency"].is_empty()
        );
        assert_eq!(column(&rows(out, "weak.csv", &[("method", method)]), "spheres"), [2000.0, 4000.0]);
        assert!(rows(out, "projection.csv", &[("method", method)])[0]["remark"].starts_with("a projection"));
    }
    let traffic = rows(out, "ranks.csv", &[]);
    let [few, many] = column(&traffic, "neighbours_max")[..] else { panic!("{traffic:?}") };
    assert!(few == 1.0 && (2.0..=7.0).contains(&many), "{traffic:?}");
    assert!(column(&traffic, "ghosts_mean").iter().all(|ghosts| (1.0..500.0).contains(ghosts)), "{traffic:?}");
    assert!(column(&traffic, "sweep_bytes_mean").iter().all(|&bytes| bytes > 0.0));
}

/// It claims 100 s, and leaves two spheres a tenth of a radius deep in each other and then apart.
const MOCK_LAMMPS: &str = r"#!/bin/sh
echo gran/hooke/history
[ -e bodies.data ] || exit 0
printf '%s\n' '0.02 0.02 0.02' '0.02 0.02 0.039' '0.02 0.02 0.02' '0.02 0.02 0.05' > frames.txt
printf 'Loop time of 101\nOutput | 1\n'
";

#[test]
#[ignore = "needs the program"]
fn compare_judges_the_peers_that_it_finds_and_names_the_others() {
    let folder = tempfile::tempdir().unwrap();
    let (out, mock) = (folder.path().join("out"), folder.path().join("lmp"));
    write_script(&mock, MOCK_LAMMPS);
    let mut compare = task("compare", &out);
    let said = said(
        compare.args(["--only=lammps", "--only=clarabel", "--race=settling", "--spheres=2"]).env("PATH", folder.path()),
    );
    assert!(said.contains("Left out Clarabel: cannot run python3"), "{said}");

    let [ours, theirs] = ["granular-sim", "LAMMPS"].map(|program| rows(&out, "settling.csv", &[("program", program)]));
    let figures = ["worst_overlap", "final_overlap", "mean_height"].map(|name| column(&theirs, name)[0]);
    assert_eq!(figures, [0.1, 0.0, 0.035]);
    assert_eq!(column(&theirs, "seconds") == [100.0], theirs[0]["remark"].is_empty(), "{theirs:?}");
    assert!(column(&ours, "worst_overlap")[0] <= 0.01 && (0.0099..0.021).contains(&column(&ours, "mean_height")[0]));
    assert!(fs::read_to_string(out.join("report.html")).unwrap().contains("Clarabel: cannot run"));
}

/// In each frame two grains lie a tenth of a radius deep in each other, 0.05 from the back wall.
const MOCK_COLLAPSE: &str = r"#!/bin/sh
echo gran/hooke/history
[ -e bodies.data ] || exit 0
for frame in $(seq 31); do printf '%s\n' 'ITEM: ATOMS' '0.05 0.01 0.001 0.001' '0.05 0.01 0.0029 0.001'; done > frames.txt
printf 'Loop time of 101\nOutput | 1\n'
";

#[test]
#[ignore = "needs the program"]
fn compare_measures_a_flow_in_both_programs() {
    let folder = tempfile::tempdir().unwrap();
    let (out, mock) = (folder.path().join("out"), folder.path().join("lmp"));
    write_script(&mock, MOCK_COLLAPSE);
    said(task("compare", &out).args(["--only=lammps", "--race=collapse", "--lammps"]).arg(&mock));
    let [ours, theirs] = ["granular-sim", "LAMMPS"].map(|program| rows(&out, "flows.csv", &[("program", program)]));
    assert_eq!(["worst_overlap", "answer"].map(|name| column(&theirs, name)[0]), [0.1, 50.0]);
    // The real LAMMPS gives 85 mm.
    assert!(
        column(&ours, "worst_overlap")[0] <= 0.01 && (79.0..91.0).contains(&column(&ours, "answer")[0]),
        "{ours:?}"
    );
}

const FAILING_PROGRAM: &str = r#"#!/bin/sh
[ "$1" = run ] || exit 0
echo 'error: no room'
exit 1
"#;

#[test]
fn a_failure_stays_in_the_report_and_is_tried_once_in_each_sweep() {
    let folder = tempfile::tempdir().unwrap();
    let (program, out) = (folder.path().join("program"), folder.path().join("out"));
    write_script(&program, FAILING_PROGRAM);
    let sweep = |budget: &str| {
        let mut sweep = Command::new(env!("CARGO_BIN_EXE_xtask"));
        sweep.args(["scaling", "--smoke", "--only=table1", "--launcher=true", budget, "--binary"]).arg(&program);
        let output = sweep.arg("--out").arg(&out).output().unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap().matches("Running ").count())
    };
    // Every cell needs the fall of its version of the paper.
    assert_eq!([sweep("--budget=10"), sweep("--budget=10"), sweep("--budget=0")], [(false, 2), (false, 2), (true, 0)]);
    assert!(rows(&out, "table1.csv", &[])[0]["remark"].starts_with("not run: failed: no room"));
}

/// A program whose runs only note a request to end. It says its process id to the test through a pipe.
const DEAF_PROGRAM: &str = r#"#!/bin/sh
[ "$1" = run ] || exit 0
trap 'touch "$0.asked"' TERM
echo $$ > "$0.pipe"
while :; do sleep 0.1; done
"#;

/// The sweep, and the process id of its run.
fn deaf_sweep(folder: &Path) -> (Child, String) {
    let (program, pipe) = (folder.join("program"), folder.join("program.pipe"));
    write_script(&program, DEAF_PROGRAM);
    said(Command::new("mkfifo").arg(&pipe));
    let mut sweep = Command::new(env!("CARGO_BIN_EXE_xtask"));
    sweep.args(["scaling", "--only=tiles", "--launcher=true", "--binary"]).arg(&program).current_dir(folder);
    (sweep.spawn().unwrap(), fs::read_to_string(pipe).unwrap().trim().to_owned())
}

fn signal(name: &str, id: &str) -> bool {
    Command::new("sh").args(["-c", "kill -s $0 $1", name, id]).output().unwrap().status.success()
}

#[test]
fn an_interrupted_sweep_leaves_nothing_running() {
    let folder = tempfile::tempdir().unwrap();
    let (mut sweep, run) = deaf_sweep(folder.path());
    signal("TERM", &sweep.id().to_string());
    assert_eq!(sweep.wait().unwrap().code(), Some(130));
    assert!(!signal("0", &run), "the run goes on");
    assert!(folder.path().join("program.asked").exists(), "a launcher would have had no chance to end its ranks");
}

#[test]
#[cfg(target_os = "linux")]
fn a_killed_sweep_leaves_nothing_running() {
    let folder = tempfile::tempdir().unwrap();
    let (mut sweep, run) = deaf_sweep(folder.path());
    sweep.kill().unwrap();
    sweep.wait().unwrap();
    // In a container nobody may wait for an orphan, which then stays a zombie.
    let ended = (0..600).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        fs::read_to_string(format!("/proc/{run}/status")).ok().is_none_or(|status| status.contains("zombie"))
    });
    if !ended {
        signal("KILL", &run);
        panic!("the run goes on");
    }
}

fn write_script(path: &Path, text: &str) {
    fs::write(path, text).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}
