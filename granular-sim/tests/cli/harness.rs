//! Drives the program in a scratch folder, and reads what it writes.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_granular-sim");
/// Only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(600);

/// A scene whose material `m` has a density of 2500 and a friction of 0.25.
pub fn scene(step: f64, end: f64, tables: &str) -> String {
    format!(
        "time = {{ step = {step:?}, end = {end:?} }}\nmaterials.m = {{ density = 2500, friction = 0.25 }}\n{tables}"
    )
}

pub fn sphere(radius: f64, position: [f64; 3]) -> String {
    format!("[[bodies]]\nmaterial = 'm'\nsphere.radius = {radius:?}\nposition = {position:?}\n")
}

pub const FLOOR: &str =
    "[[walls]]\nname = 'floor'\nmaterial = 'm'\nplane = { point = [0, 0, 0], normal = [0, 0, 1] }\n";

/// A container, open above, that is filled at random.
pub fn bed(count: u64, radius: f64, size: [f64; 3]) -> String {
    format!(
        "[[walls]]\nname = 'box'\nmaterial = 'm'\ncontainer = {{ min = [0, 0, 0], max = {size:?}, open = ['+z'] }}\n\
         [[bodies]]\nmaterial = 'm'\nsphere.radius = {radius:?}\nfill = {{ min = [0, 0, 0], max = {size:?}, count = {count} }}\n"
    )
}

/// A scratch folder that holds `scene.toml`.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new(scene: &str) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("scene.toml", scene);
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8_lossy(&self.read(name)).into_owned()
    }

    /// The program with `arguments`, after the words of a `launcher`.
    pub fn launch(&self, launcher: &[&str], arguments: &str) -> Command {
        let mut words = launcher.iter().copied().chain([PROGRAM]).chain(arguments.split_whitespace());
        let mut command = Command::new(words.next().unwrap());
        command.args(words).current_dir(self.0.path()).env_remove("GRANULAR_SIM_SIMD");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Runs the scene into `out`, which must succeed.
    pub fn run(&self, out: &str, flags: &str) -> Exit {
        finish(&mut self.launch(&[], &format!("run scene.toml --quiet --out {out} {flags}"))).expect(0, "")
    }

    pub fn summary(&self, out: &str) -> serde_json::Value {
        serde_json::from_slice(&self.read(&format!("{out}/summary.json"))).unwrap()
    }

    /// Every file under `out` but the three that hold timings.
    pub fn results(&self, out: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let mut found = self.files(out);
        found.retain(|path, _| !["summary.json", "state.bin", "report.html"].iter().any(|name| path.ends_with(name)));
        found
    }

    pub fn files(&self, out: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let (root, mut found) = (self.path(out), BTreeMap::new());
        let mut folders = vec![root.clone()];
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() {
                    folders.push(path);
                } else {
                    found.insert(path.strip_prefix(&root).unwrap().to_owned(), fs::read(&path).unwrap());
                }
            }
        }
        found
    }

    pub fn assert_same_results(&self, out: &str, reference: &str) {
        let (found, expected) = (self.results(out), self.results(reference));
        assert_eq!(found.keys().collect::<Vec<_>>(), expected.keys().collect::<Vec<_>>());
        for (name, content) in found {
            assert!(content == expected[&name], "{} differs in {out}", name.display());
        }
        for key in ["status", "bodies", "steps", "iterations", "unconverged_steps", "max_overlap"] {
            assert_eq!(self.summary(out)[key], self.summary(reference)[key], "{key}");
        }
    }
}

pub struct Exit {
    /// `None` if a signal killed it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Exit {
    #[track_caller]
    pub fn expect(self, status: i32, complaint: &str) -> Self {
        let Self { stdout, stderr, .. } = &self;
        assert!(self.status == Some(status) && stderr.contains(complaint), "{:?}\n{stdout}{stderr}", self.status);
        self
    }
}

pub fn finish(command: &mut Command) -> Exit {
    wait(command.spawn().unwrap())
}

pub fn wait(mut child: Child) -> Exit {
    fn drain(mut stream: impl Read + Send + 'static) -> std::thread::JoinHandle<String> {
        std::thread::spawn(move || std::io::read_to_string(&mut stream).unwrap())
    }
    let (stdout, stderr) = (drain(child.stdout.take().unwrap()), drain(child.stderr.take().unwrap()));
    watch(&mut child, |child| child.try_wait().unwrap().is_some());
    Exit { status: child.wait().unwrap().code(), stdout: stdout.join().unwrap(), stderr: stderr.join().unwrap() }
}

/// Returns once the running `child` has written `path`.
pub fn wait_for_file(child: &mut Child, path: &Path) {
    watch(child, |child| path.exists() || child.try_wait().unwrap().is_some());
    assert!(path.exists(), "the run ended without writing {}", path.display());
}

fn watch(child: &mut Child, mut done: impl FnMut(&mut Child) -> bool) {
    let began = Instant::now();
    while !done(child) {
        if began.elapsed() > PATIENCE {
            child.kill().unwrap();
            panic!("the run hangs");
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}

pub fn signal(name: &str, process: u32) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {process}")]).status().unwrap().success());
}
