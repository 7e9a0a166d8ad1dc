//! Bodies that come and go during a run. Pours and sinks act together after each step, in one exchange.

mod pour;
mod sink;

use partition::Group;
use serde::{Deserialize, Serialize};
use timestep::{Bodies, Body, Stepper};

use self::pour::Inlet;
pub(crate) use self::pour::PourState;
pub(crate) use self::sink::{Drains, Tally};
use crate::limits::Memory;
use crate::scene::Scene;
use crate::wording::{counted, short};

/// How far the scene's pours and sinks have got. The same on every rank. These names are part of a checkpoint.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Flow {
    pub pours: Vec<PourState>,
    pub sinks: Vec<Tally>,
}

impl Flow {
    pub fn new(scene: &Scene, pours: Vec<PourState>) -> Self {
        Self { pours, sinks: vec![Tally::default(); scene.sinks.len()] }
    }

    /// Removes what the `drains` caught, and pours what is due after so many `steps`. Collective.
    ///
    /// Returns the number of bodies, if the scene can change it.
    pub fn exchange(
        &mut self,
        (scene, group, memory): (&Scene, &Group, Memory),
        steps: u64,
        drains: &Drains<'_>,
        stepper: &mut Stepper,
        warn: &mut dyn FnMut(&str),
    ) -> Result<Option<u64>, String> {
        if self.pours.is_empty() && self.sinks.is_empty() {
            return Ok(None);
        }
        let (time, before): (f64, Self) = (scene.schedule.time(steps), self.clone());
        let mut arrivals: Vec<Body> = Vec::new();
        for ((index, stock, pour), state) in scene.pours().zip(&mut self.pours) {
            Inlet::new(scene, index, stock, pour).pour(state, steps, stepper, group, &mut arrivals);
            if state.poured < pour.due(time) && !std::mem::replace(&mut state.was_blocked, true) {
                warn(&scene.bodies[index].place.describe(format!(
                    "is blocked at time {}, and its bodies wait until there is room. A larger box, a lower `rate` or \
                     a `velocity` that clears the box helps",
                    short(time)
                )));
            }
        }
        let staying: u64 = group.sum(stepper.bodies().len() as u64);
        let ours: Bodies = arrivals.iter().skip(group.rank()).step_by(group.size()).cloned().collect();
        let exchanged: Result<Vec<Body>, String> = memory.admit(staying + arrivals.len() as u64).and_then(|()| {
            stepper.exchange(|body| drains.sink_of(body).is_some(), ours).map_err(|cause| cause.to_string())
        });
        let removed: Vec<Body> = exchanged.inspect_err(|_| *self = before)?;
        drains.count(&removed, &mut self.sinks, group);
        Ok(Some(group.sum(stepper.bodies().len() as u64)))
    }

    /// A warning for each pour that is behind after so many `steps`.
    pub fn arrears(&self, scene: &Scene, steps: u64) -> impl Iterator<Item = String> {
        scene.pours().zip(&self.pours).filter_map(move |((index, _, pour), state)| {
            let waiting: u64 =
                pour.due(scene.schedule.time(steps)).checked_sub(state.poured).filter(|&left| left > 0)?;
            let waiting: String = counted(waiting, "body is", "bodies are");
            Some(
                scene.bodies[index].place.describe(format!("has placed {}, and {waiting} still waiting", state.poured)),
            )
        })
    }
}
