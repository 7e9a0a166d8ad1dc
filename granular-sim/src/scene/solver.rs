//! `[solver]`.

use timestep::{Device, GpuOptions, GpuPrecision, Law, LinearSolver, Method, Preconditioner, Settings, Stopping};

use super::field::{Field, Table};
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

const COMMON_KEYS: [&str; 10] = [
    "method",
    "law",
    "max_overlap",
    "tolerance",
    "max_iterations",
    "device",
    "stopping",
    "warm_start",
    "margin",
    "tile_size",
];
const GPU_KEYS: [&str; 2] = ["adapter", "precision"];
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
    let keys: Vec<&str> = COMMON_KEYS.into_iter().chain(GPU_KEYS).chain(METHOD_KEYS.map(|(key, _)| key)).collect();
    let table: Table<'_> = field.table(&keys, &[])?;
    let mut settings = Settings::default();
    assign(&mut settings.method, table.optional("method", |field| field.choice(&METHODS, &[]))?);
    assign(&mut settings.law, table.optional("law", |field| field.choice(&LAWS, &[]))?);
    assign(&mut settings.stopping, table.optional("stopping", |field| field.choice(&STOPPING_RULES, &[]))?);
    assign(&mut settings.max_overlap, table.optional("max_overlap", Field::positive)?);
    assign(&mut settings.max_iterations, table.optional("max_iterations", Field::count)?);
    assign(&mut settings.warm_start, table.optional("warm_start", Field::flag)?);
    assign(&mut settings.restart, table.optional("restart", Field::flag)?);
    assign(&mut settings.rho, table.optional("rho", Field::positive)?);
    assign(&mut settings.symmetric, table.optional("symmetric", Field::flag)?);
    assign(
        &mut settings.linear_solver,
        table.optional("linear_solver", |field| field.choice(LinearSolver::NAMES, &[]))?,
    );
    assign(
        &mut settings.preconditioner,
        table.optional("preconditioner", |field| field.choice(Preconditioner::NAMES, &[]))?,
    );
    assign(&mut settings.predictor_corrector, table.optional("predictor_corrector", Field::flag)?);
    assign(&mut settings.polish, table.optional("polish", Field::flag)?);
    settings.tolerance = table.optional("tolerance", Field::non_negative)?;
    settings.omega = table.optional("omega", Field::positive)?;
    settings.margin = table.optional("margin", Field::non_negative)?;
    settings.tile_size = table.optional("tile_size", Field::count)?.map(|size| size.try_into().unwrap_or(usize::MAX));
    settings.device = read_device(&table)?;

    let method: &str = METHODS.iter().find(|(_, method)| *method == settings.method).map_or("", |&(word, _)| word);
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
    options.precision = table.optional("precision", |field| field.choice(&PRECISIONS, &[]))?;
    if table.optional("device", |field| field.choice(&[("cpu", false), ("gpu", true)], &[]))? == Some(true) {
        return Ok(Device::Gpu(options));
    }
    table.forbid(&GPU_KEYS, "has no effect unless `solver.device` is \"gpu\"").map(|()| Device::Cpu)
}

fn assign<T>(setting: &mut T, given: Option<T>) {
    if let Some(value) = given {
        *setting = value;
    }
}
