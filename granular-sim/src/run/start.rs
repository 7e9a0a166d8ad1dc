//! From a scene to the state before the first step. Nothing on disk changes here.

use granular_io::folder::Folder;
use partition::Group;
use timestep::{Bodies, Settings, SetupError, Stepper, World};

use super::RunOptions;
use crate::checkpoint::{Bookmark, Checkpoint, Identity, WallContactState};
use crate::error::{Error, Result, agree, on_root};
use crate::flow::Flow;
use crate::limits::Memory;
use crate::output::{Claim, Digest, Existing, LogMarks, Logs};
use crate::populate::{Population, populate};
use crate::scene::Scene;
use crate::wording::short;

pub(super) struct Start {
    pub stepper: Stepper,
    pub bookmark: Bookmark,
    pub resumed: bool,
    /// On rank 0.
    pub claim: Option<Claim>,
}

/// Collective.
pub(super) fn start(scene: &Scene, options: &RunOptions, folder: &Folder, warnings: &mut Vec<String>) -> Result<Start> {
    let group: &Group = &options.group;
    require_one_scene(scene, group)?;
    let claim = on_root(group, || Claim::new(folder, options.existing))?;
    let identity: Identity = on_root(group, || Identity::of(scene))?.unwrap_or_default();
    let checkpoint: Option<Checkpoint> = match options.existing {
        Existing::Resume => Checkpoint::open(&folder.join(Folder::CHECKPOINT), group)?,
        _ => None,
    };
    let resumed: bool = checkpoint.is_some();
    if options.existing == Existing::Resume && !resumed {
        agree(group, claim.as_ref().map_or(Ok(()), |claim| claim.admit_beginning(&signature(&identity))))?;
        if folder.join(Folder::START).exists() {
            warnings.push(format!("{} has no checkpoint, so the run starts from the beginning", options.out.display()));
        }
    }
    let (bodies, mut bookmark): (Bodies, Bookmark) = match checkpoint {
        Some(mut checkpoint) => {
            let accept = || {
                identity.require_same(&checkpoint.bookmark.identity, scene)?;
                require_not_past_the_end(scene, checkpoint.bookmark.totals.steps)?;
                Logs::verify(folder, checkpoint.bookmark.logs, warnings)
            };
            let logs: LogMarks = on_root(group, accept)?.unwrap_or_default();
            Memory::of(group)
                .admit(checkpoint.bodies)
                .map_err(|cause| Error::refused(format!("cannot resume: {cause}")))?;
            let mut bodies = Bodies::with_capacity(checkpoint.bodies.div_ceil(group.size() as u64) as usize);
            checkpoint.read(group, &scene.catalogue, |snapshot| bodies.push_snapshot(snapshot))?;
            (bodies, Bookmark { logs, ..checkpoint.bookmark })
        }
        None => {
            let Population { bodies, pours } = populate(scene, group, warnings)?;
            let has_zero = pours.iter().any(|pour| pour.first_id == 0) || bodies.iter().any(|body| body.id == 0);
            let ids_from_one = !group.any(has_zero);
            (bodies, Bookmark { identity, flow: Flow::new(scene, pours), ids_from_one, ..Bookmark::default() })
        }
    };
    bookmark.shaped = bookmark.shaped || scene.has_shapes(&bodies, group);
    let mut world: World = scene.world();
    for ((wall, named), state) in world.walls.iter_mut().zip(&scene.walls).zip(&bookmark.walls) {
        named.direct(bookmark.totals.steps.saturating_sub(1), wall);
        state.restore(wall);
    }
    world.wall_contacts = bookmark.wall_contacts.iter().map(WallContactState::restore).collect();
    let mut settings = scene.settings.clone();
    settings.simd = options.simd;
    if resumed {
        settings.law = bookmark.identity.law();
    }
    let stepper: Stepper = new_stepper(scene, world, bodies, settings, group, warnings)?;
    Ok(Start { stepper, bookmark, resumed, claim })
}

/// What tells a run's unfinished start from another's.
pub(super) fn signature(identity: &Identity) -> Vec<u8> {
    serde_json::to_vec(identity).expect("keys and values are JSON")
}

/// Collective.
pub(crate) fn new_stepper(
    scene: &Scene,
    world: World,
    bodies: Bodies,
    settings: Settings,
    group: &Group,
    warnings: &mut Vec<String>,
) -> Result<Stepper> {
    let stepper: Stepper = Stepper::distributed(world, bodies, settings, group.clone()).map_err(|cause| {
        let key: &str = if matches!(cause, SetupError::Gpu(_)) { "`solver.device` is \"gpu\", but " } else { "" };
        Error::refused(format!("{}: {key}{cause}", scene.name))
    })?;
    if let Some(adapter) = stepper.adapter().filter(|adapter| adapter.software) {
        warnings.push(format!(
            "the adapter {} is a software one, and no GPU: it is far slower than `solver.device = \"cpu\"`",
            adapter.name
        ));
    }
    Ok(stepper)
}

/// Ranks that read different files would part ways at some collective call, and wait for ever.
fn require_one_scene(scene: &Scene, group: &Group) -> Result<()> {
    let mut digest = Digest::default();
    scene.values.iter().for_each(|(key, value)| digest.add(format!("{key}={value}\n").as_bytes()));
    let same: bool = group.broadcast(0, vec![digest.checksum]) == [digest.checksum];
    let differs = || Error::refused(format!("{} is not the same on ranks 0 and {}", scene.name, group.rank()));
    agree(group, same.then_some(()).ok_or_else(differs))
}

fn require_not_past_the_end(scene: &Scene, steps: u64) -> Result<()> {
    if steps <= scene.schedule.steps {
        return Ok(());
    }
    let [reached, end] = [steps, scene.schedule.steps].map(|steps| short(scene.schedule.time(steps)));
    Err(Error::refused(format!("cannot resume: the checkpoint is at time {reached}, past `time.end` = {end}")))
}
