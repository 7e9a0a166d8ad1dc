//! Takes the step's impacts before its solve, in rounds that pass each blow on to the next contacts.
//!
//! [`contact_model::impact`] has the law.

mod record;
mod round;
mod scan;
mod traps;

use std::collections::BTreeSet;

use contact_graph::{ContactGraph, Side};

use self::record::{Blow, record};
use self::round::{Member, Round, side_of};
use self::scan::{Among, Scan};
use crate::bodies::Bodies;
use crate::context::Context;
use crate::mechanism::Recoil;
use crate::motion::Motion;
use crate::problem::Problem;
use crate::task::Task;

/// A plastic island may be off by this share of the step's tolerance,
const NEGLIGIBLE: f64 = 0.2;
/// unless there are fewer bodies than this, which cost little.
const FEW: u64 = 500;

/// Changes the free motion by the impacts among the present contacts, and sets their forces aside in the tiles.
/// Returns whether there was any. Collective.
///
/// After the first pass of a step, `seen` has the number of each tile's plain contacts that earlier ones knew of.
pub(crate) fn take(
    context: &Context,
    bodies: &Bodies,
    motion: &mut Motion,
    graph: &mut ContactGraph,
    task: &Task,
    recoil: Option<&Recoil>,
    seen: Option<&[usize]>,
) -> bool {
    let mut shared = vec![false; if context.group.size() > 1 { bodies.len() } else { 0 }];
    graph.halo.given().for_each(|body| shared[body] = true);
    let negligible = if context.census.count < FEW { 0.0 } else { NEGLIGIBLE * task.solver.tolerance };
    let (mut points, sides) = (vec![None; graph.tiles.len()], motion.free.len() + motion.walls.len());
    let (mut woken, mut blows, mut trapped): (Option<Vec<bool>>, Vec<Vec<Blow>>, BTreeSet<u64>) = Default::default();
    motion.stirred = vec![false; sides];
    loop {
        let problem = Problem::new(context, bodies, motion, graph, task);
        let among = woken.as_deref().map_or(seen.map_or(Among::Closing, Among::From), Among::Woken);
        let candidates = Scan::new(problem, task, context.settings.max_overlap).candidates(among, &mut points);
        let outcomes = Round { problem, recoil, negligible }.take(&shared, &candidates);
        if !context.group.any(outcomes.iter().any(|outcome| outcome.has_changed)) {
            break;
        }
        let woken = woken.insert(vec![false; sides]);
        for outcome in outcomes {
            outcome.moved.iter().for_each(|moved| apply(graph, motion, moved, woken));
            trapped.extend(outcome.moved.iter().filter(|moved| moved.struck.is_trapped()).map(|moved| moved.name));
            blows.push(outcome.blows);
        }
        // A chain acts as a whole, so all its links are looked at again.
        for &name in &trapped {
            if let Some(Side::Body(body)) = side_of(graph, name) {
                woken[body] = true;
            }
        }
    }
    motion.traps |= !trapped.is_empty();
    if woken.is_some() {
        record(graph, motion, task.step, &blows);
    }
    woken.is_some()
}

/// Stores a member that this rank holds, as its own or as a ghost, and marks it for the next round.
fn apply(graph: &ContactGraph, motion: &mut Motion, &Member { name, mean, struck, .. }: &Member, woken: &mut [bool]) {
    let side = match side_of(graph, name) {
        Some(Side::Body(body)) => {
            (motion.free[body], motion.struck[body]) = (mean, struck);
            body
        }
        Some(Side::Wall(wall)) => {
            let course = &mut motion.walls[wall];
            (course.free, course.twist, course.struck) = (mean, mean, struck);
            motion.free.len() + wall
        }
        None => return,
    };
    (woken[side], motion.stirred[side]) = (true, true);
}
