//! `[solver]`.

use serde_json::json;
use timestep::{Device, GpuOptions, GpuPrecision, Law, LinearSolver, Method, Preconditioner, Settings, Stopping};

use super::field::{Field, Table};
use super::keys::Kind::{Count, Flag, NonNegative, Positive, Text, Word};
use super::keys::{Keys, all_of, key, names, words};
use crate::error::Result;
use crate::wording::alternatives;

const METHODS: [(&str, Method); 6] = [
    ("auto", Method::Auto),
    ("pgj", Method::Pgj),
    ("pgs", Method::Pgs),
    ("apgd", Method::Apgd),
    ("scip", Method::Scip),
    ("pdip", Method::Pdip),
];
const LAWS: [(&str, Law); 2] = [("relaxed", Law::Relaxed), ("coulomb", Law::Coulomb)];
const STOPPING_RULES: [(&str, Stopping); 3] = [
    ("velocity", Stopping::Velocity),
    ("published-mean", Stopping::PublishedMean),
    ("published-max", Stopping::PublishedMax),
];
const PRECISIONS: [(&str, GpuPrecision); 2] = [("double", GpuPrecision::Double), ("single", GpuPrecision::Single)];
const DEVICES: [(&str, bool); 2] = [("cpu", false), ("gpu", true)];

/// The defaults are the stepper's.
pub(super) const KEYS: Keys = &[
    key("method", Word(|| words(&METHODS)), "`auto` is the fastest. `scip` and `pdip` are for tight tolerances.")
        .or(|| json!(word_for(&METHODS, Settings::default().method))),
    key("law", Word(|| words(&LAWS)), "`relaxed` is convex, and lifts a sliding body a little. `coulomb` has no lift.")
        .or(|| json!(word_for(&LAWS, Settings::default().law))),
    key("max_overlap", Positive, "The deepest overlap after a converged step, over the smaller radius.")
        .or(|| json!(Settings::default().max_overlap)),
    key("tolerance", NonNegative, "The residual to reach, a velocity. By default it follows from the scene."),
    key("max_iterations", Count(1), "In one step, all told.").or(|| json!(Settings::default().max_iterations)),
    key("device", Word(|| words(&DEVICES)), "What the solver runs on. `gpu` needs a build with that feature.")
        .or(|| json!("cpu")),
    key("stopping", Word(|| words(&STOPPING_RULES)), "The measure of the residual.")
        .or(|| json!(word_for(&STOPPING_RULES, Settings::default().stopping))),
    key("warm_start", Flag, "Start from the last step's forces.").or(|| json!(Settings::default().warm_start)),
    key("margin", NonNegative, "Take every pair within this distance, instead of those whose paths come close."),
    key("tile_size", Count(1), "Bodies in a tile."),
    all_of(GPU_KEYS),
    key("restart", Flag, "For `auto` and `apgd`: drop the momentum when it leads uphill.")
        .or(|| json!(Settings::default().restart)),
    key("omega", Positive, "For `pgj` and `pgs`: the relaxation factor."),
    key("rho", Positive, "For `pgj` and `pgs`: the share of each update that is taken.")
        .or(|| json!(Settings::default().rho)),
    key("symmetric", Flag, "For `pgs`: follow each sweep with one in reverse.")
        .or(|| json!(Settings::default().symmetric)),
    key("linear_solver", Word(|| words(LinearSolver::NAMES)), "For the Newton systems of `scip` and `pdip`.")
        .or(|| json!(word_for(LinearSolver::NAMES, Settings::default().linear_solver))),
    key("preconditioner", Word(|| words(Preconditioner::NAMES)), "For the linear solvers `cg` and `bicgstab`.")
        .or(|| json!(word_for(Preconditioner::NAMES, Settings::default().preconditioner))),
    key("predictor_corrector", Flag, "For `scip`: take Mehrotra's steps, and not those that were published.")
        .or(|| json!(Settings::default().predictor_corrector)),
    key("polish", Flag, "For `scip` and `pdip`: end with semismooth Newton steps.")
        .or(|| json!(Settings::default().polish)),
];
const GPU_KEYS: Keys = &[
    key("adapter", Text, "For a GPU: a part of its name or of its PCI address."),
    key("precision", Word(|| words(&PRECISIONS)), "For a GPU: the number type. By default `double`, if it has that."),
];
/// Keys that only some methods read.
const METHOD_KEYS: [(&str, &[&str]); 8] = [
    ("restart", &["auto", "apgd"]),
    ("omega", &["pgj", "pgs"]),
    ("rho", &["pgj", "pgs"]),
    ("symmetric", &["pgs"]),
    ("linear_solver", &["scip", "pdip"]),
    ("preconditioner", &["scip", "pdip"]),
    ("predictor_corrector", &["scip"]),
    ("polish", &["scip", "pdip"]),
];

pub(super) fn read(field: &Field<'_>) -> Result<Settings> {
    let table = field.table()?;
    let mut settings = Settings::default();
    assign(&mut settings.method, table.optional("method", |field| field.choice(&METHODS))?);
    assign(&mut settings.law, table.optional("law", |field| field.choice(&LAWS))?);
    assign(&mut settings.stopping, table.optional("stopping", |field| field.choice(&STOPPING_RULES))?);
    settings.max_overlap = table.or_default("max_overlap", Field::positive)?;
    settings.max_iterations = table.or_default("max_iterations", Field::count)?;
    settings.warm_start = table.or_default("warm_start", Field::flag)?;
    settings.restart = table.or_default("restart", Field::flag)?;
    settings.rho = table.or_default("rho", Field::positive)?;
    settings.symmetric = table.or_default("symmetric", Field::flag)?;
    assign(&mut settings.linear_solver, table.optional("linear_solver", |field| field.choice(LinearSolver::NAMES))?);
    assign(
        &mut settings.preconditioner,
        table.optional("preconditioner", |field| field.choice(Preconditioner::NAMES))?,
    );
    settings.predictor_corrector = table.or_default("predictor_corrector", Field::flag)?;
    settings.polish = table.or_default("polish", Field::flag)?;
    settings.tolerance = table.optional("tolerance", Field::non_negative)?;
    settings.omega = table.optional("omega", Field::positive)?;
    settings.margin = table.optional("margin", Field::non_negative)?;
    settings.tile_size = table.optional("tile_size", Field::count)?.map(|size| size.try_into().unwrap_or(usize::MAX));
    settings.device = read_device(&table)?;

    let method = word_for(&METHODS, settings.method);
    for (key, readers) in METHOD_KEYS.iter().filter(|(_, readers)| !readers.contains(&method)) {
        table.forbid(&[key], format!("has no effect on the method `{method}`; it is for {}", alternatives(readers)))?;
    }
    settings.validate().map_err(|error| {
        // The error's sentence begins with its key.
        table.get(error.key()).unwrap_or(field).place.refuse(error.to_string().trim_start_matches(error.key()).trim())
    })?;
    Ok(settings)
}

fn read_device(table: &Table<'_>) -> Result<Device> {
    let mut options = GpuOptions::default();
    options.adapter = table.optional("adapter", Field::text)?.map(str::to_owned);
    options.precision = table.optional("precision", |field| field.choice(&PRECISIONS))?;
    if table.optional("device", |field| field.choice(&DEVICES))? == Some(true) {
        return Ok(Device::Gpu(options));
    }
    table.forbid(&names(GPU_KEYS), "has no effect unless `solver.device` is \"gpu\"").map(|()| Device::Cpu)
}

fn word_for<T: PartialEq>(choices: &[(&'static str, T)], meaning: T) -> &'static str {
    choices.iter().find(|(_, known)| *known == meaning).map_or("", |&(word, _)| word)
}

fn assign<T>(setting: &mut T, given: Option<T>) {
    if let Some(value) = given {
        *setting = value;
    }
}
