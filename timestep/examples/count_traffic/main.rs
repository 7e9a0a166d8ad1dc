//! Steps a falling bed on ranks that are threads of this process, and counts what each rank holds and sends.
//!
//! `count_traffic RANKS SPHERES_A_RANK` prints JSON. Each pair is the mean over the ranks and the most on any.

mod bed;
mod tally;

use std::error::Error;
use std::num::NonZeroUsize;

use morton::Bounds;
use partition::{Group, Halo, Reach};
use timestep::{Law, Method, Settings, Stepper};

use self::bed::{Bed, RADIUS, STEP};
use self::tally::{Counter, Tally};

const NAMES: [&str; 7] =
    ["spheres", "contacts", "ghosts", "neighbours", "sweep_bytes", "other_messages", "other_bytes"];
const TILES_A_RANK: usize = 16;
/// Every iteration sends the same, so a few tell all.
const ITERATIONS: u64 = 4;
/// The first step shares the bodies out by their number, and the second by their contacts.
const UNCOUNTED_STEPS: u32 = 2;

fn main() -> Result<(), Box<dyn Error>> {
    let given: Option<Vec<NonZeroUsize>> = std::env::args().skip(1).map(|word| word.parse().ok()).collect();
    let Some(&[ranks, load]) = given.as_deref() else {
        return Err("usage: count_traffic RANKS SPHERES_A_RANK, both above 0".into());
    };
    let bed = Bed::fallen()?;
    let counts = partition::in_process(ranks.get(), |group| count(&bed, load.get(), group).map_err(|e| e.to_string()));
    let counts: Vec<[f64; 7]> = counts.into_iter().collect::<Result<_, String>>()?;
    let field = |(index, name): (usize, &str)| -> String {
        let values = counts.iter().map(|rank| rank[index]);
        format!("\"{name}\": [{}, {}]", values.clone().sum::<f64>() / counts.len() as f64, values.fold(0.0, f64::max))
    };
    println!("{{{}}}", NAMES.into_iter().enumerate().map(field).collect::<Vec<String>>().join(", "));
    Ok(())
}

/// One rank's figures, in the order of [`NAMES`]. A sweep sends one message to each neighbour.
fn count(bed: &Bed, load: usize, carrier: Group) -> Result<[f64; 7], Box<dyn Error>> {
    let counter = Counter::new(carrier);
    let group = Group::new(counter.clone());
    let bodies = bed.share((load * group.size()) as u64, group.rank(), group.size());
    let mut settings = Settings::default();
    settings.law = Law::Relaxed;
    (settings.method, settings.restart, settings.warm_start) = (Method::Apgd, false, false);
    (settings.tolerance, settings.max_iterations) = (Some(0.0), ITERATIONS);
    (settings.margin, settings.max_overlap) = (Some(0.1 * RADIUS), 2.0);
    settings.tile_size = Some(load.div_ceil(TILES_A_RANK));
    let mut stepper = Stepper::distributed(bed.world.clone(), bodies, settings, group.clone())?;

    for _ in 0..UNCOUNTED_STEPS {
        stepper.step(STEP)?;
    }
    *counter.tally() = Tally::default();
    stepper.step(STEP)?;
    let Tally { sweeps: [messages, bytes], others, neighbours } = std::mem::take(&mut *counter.tally());
    let (spheres, contacts) = (stepper.bodies().len(), stepper.contacts().count());
    let [spheres, contacts, ghosts, neighbours] =
        [spheres, contacts, ghosts(&stepper, &group), neighbours.len()].map(|count| count as f64);
    let sweep_bytes = neighbours * bytes as f64 / messages.max(1) as f64;
    Ok([spheres, contacts, ghosts, neighbours, sweep_bytes, others[0] as f64, others[1] as f64])
}

/// As the stepper finds them: the bodies of later ranks whose envelopes' boxes meet those of our own.
fn ghosts(stepper: &Stepper, group: &Group) -> usize {
    let snapshots = stepper.snapshots();
    let envelopes = snapshots.iter().filter_map(|snapshot| snapshot.envelope);
    let boxes: Vec<Bounds> = envelopes.map(|envelope| Bounds::around(envelope.centre, envelope.radius)).collect();
    Halo::discover(group, boxes.len(), |index| boxes[index], Reach::HigherRanks).len()
}
