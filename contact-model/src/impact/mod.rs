//! Impacts within a step, as a sequence of events among the contacts that approach.
//!
//! Only contacts that meet at one moment and share bodies act together, so a blow passes along a row and nothing
//! feels a distant impact (Smith, Kaufman, Vouga, Tamstorf and Grinspun, *Reflections on Simultaneous Impact*). Each
//! such *island* follows Poisson's law: it is stopped, and then given e times those normal impulses again, with friction
//! in both phases. Unlike Newton's law, that has an answer in a groove that locks. It can gain energy (Glocker,
//! *Energetic Consistency Conditions for Standard Impacts*), so an island expands only as far as gains none.
//!
//! An impulse at the share θ of the step moves its body for 1 − θ of it. So that part goes into the body's mean
//! velocity over the step, and the rest is kept for the step's end.

mod island;
mod response;
mod sets;

use bytemuck::{Pod, Zeroable};
use maths::vector::{Vector, add, dot, greater, lesser, scale, sub};
use smallvec::{SmallVec, smallvec};

use self::island::Row;
pub use self::response::{Response, RoundMobility};
pub use self::sets::DisjointSets;
use crate::{Mobility, Twist};

/// The error at which sweeps stop, over the fastest approach.
const TOLERANCE: f64 = 1e-5;
/// The most visits to contacts in one solve of an impact.
const IMPACT_VISITS: usize = 4000;
/// The same where a heavy body presses on a light one, which takes sweeps as the root of the ratio of their masses.
const SUPPORT_VISITS: usize = 100_000;

/// Nearly all islands are this small.
type Few<T> = SmallVec<[T; 8]>;

/// One side of impacts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Collider<M = Mobility> {
    /// Its mean velocities over the step, with the impacts so far.
    pub mean: Twist,
    /// What those impacts add at the end of the step.
    pub late: Twist,
    /// Zero if its motion is prescribed.
    pub mobility: M,
}

impl<M> Collider<M> {
    /// Its velocities after the impacts so far.
    #[inline(always)]
    fn now(&self) -> Twist {
        self.mean.plus(&self.late, 1.0)
    }

    /// Gives it a new `twist` at this `share` of the step.
    #[inline(always)]
    fn strike(&mut self, twist: &Twist, share: f64) {
        let change = twist.plus(&self.now(), -1.0);
        (self.mean, self.late) = (self.mean.plus(&change, 1.0 - share), self.late.plus(&change, share));
    }
}

/// A contact that may be struck within the step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Impact {
    /// The places of its two colliders.
    pub sides: [u32; 2],
    /// The unit normal, from the first to the second.
    pub normal: Vector,
    /// To the contact from each one's reference point.
    pub arms: [Vector; 2],
    /// The velocity of the second's surface over it, or of its periodic image, less that of the first's.
    pub belt: Vector,
    /// The change of relative velocity that forces such as gravity make in the step.
    pub pull: Vector,
    /// The speed of approach that would close it at the end of the step. It is at least 0.
    pub slack: f64,
    /// It joins a neighbour's impact if its gap is then within this, over the step's length.
    pub window: f64,
    /// A slower approach is no impact.
    pub threshold: f64,
    /// Above 0, it joins a neighbour's impact even if it does not approach, and passes that on.
    pub joins: f64,
    /// Coulomb's coefficient.
    pub friction: f64,
    /// The coefficient of restitution.
    pub restitution: f64,
    /// The largest angular impulse across the normal, over the normal impulse.
    pub rolling: f64,
    /// The same along the normal.
    pub twisting: f64,
}

/// What a contact gives its second side.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Impulse {
    /// At the contact.
    pub linear: Vector,
    /// That of rolling and twisting friction.
    pub angular: Vector,
}

impl Impulse {
    /// This plus `share` of another.
    #[inline(always)]
    #[must_use]
    pub fn plus(&self, other: &Self, share: f64) -> Self {
        Self {
            linear: add(self.linear, scale(other.linear, share)),
            angular: add(self.angular, scale(other.angular, share)),
        }
    }
}

/// A contact's way along its normal. Gaps are over the step's length.
#[derive(Clone, Copy, Debug)]
pub struct Approach {
    /// The gap at the end of the step.
    pub end_gap: f64,
    /// The speed at which it opens after the impacts so far.
    pub opening: f64,
}

impl Approach {
    /// Whether [`collide`] has any use for a contact with this `window` and `threshold`.
    #[inline(always)]
    pub fn matters(self, window: f64, threshold: f64) -> bool {
        (self.opening < -threshold) & (self.end_gap < window) | self.lags(threshold)
    }

    /// Pushing a contact that opens does work, so there even a slight lag counts.
    #[inline(always)]
    fn lags(self, threshold: f64) -> bool {
        self.lag() > if self.opening > threshold { 1e-3 * threshold } else { threshold }
    }

    /// The overlap that its speed does not account for. Impacts that were found out of their order leave one.
    #[inline(always)]
    fn lag(self) -> f64 {
        (if self.opening < 0.0 { self.opening } else { 0.0 }) - self.end_gap
    }

    #[inline(always)]
    fn gap_at(self, share: f64) -> f64 {
        self.end_gap - (1.0 - share) * self.opening
    }

    /// The share of the step at which it closes faster than `threshold`, or infinity.
    #[inline(always)]
    fn moment(self, threshold: f64) -> f64 {
        let closes = self.opening < -threshold && self.end_gap < 0.0;
        if closes { greater(1.0 - self.end_gap / self.opening, 0.0) } else { f64::INFINITY }
    }
}

impl Impact {
    #[inline(always)]
    fn relative(&self, first: &Twist, second: &Twist) -> Vector {
        sub(second.at(self.arms[1]), first.at(self.arms[0]))
    }

    /// Its way, given the mean and the late velocities of each side.
    #[inline(always)]
    pub fn approach(&self, mean: [&Twist; 2], late: [&Twist; 2]) -> Approach {
        let opening = dot(self.normal, add(self.relative(mean[0], mean[1]), self.belt));
        Approach { end_gap: self.slack + opening, opening: opening + dot(self.normal, self.relative(late[0], late[1])) }
    }

    #[inline(always)]
    fn approach_of<M>(&self, bodies: &[Collider<M>]) -> Approach {
        let [a, b] = self.sides.map(|side| &bodies[side as usize]);
        self.approach([&a.mean, &b.mean], [&a.late, &b.late])
    }

    /// Its row at this `share` of the step. The free velocities are those of the middle.
    #[inline(always)]
    fn row<M: Response>(&self, bodies: &[Collider<M>], share: f64) -> Row<'_> {
        Row::new(self, bodies, add(self.belt, scale(self.pull, share - 0.5)))
    }
}

/// Takes the next impact of each body, and adds to the contacts' `impulses`. Returns whether a body changed.
///
/// Call it again, with the contacts that then [matter](Approach::matters), to let the blows pass on. An island is
/// solved until its errors are small beside its speeds, or within 1 − e times `negligible`.
pub fn collide<M: Response>(
    bodies: &mut [Collider<M>],
    contacts: &[Impact],
    impulses: &mut [Impulse],
    negligible: f64,
) -> bool {
    let struck = match (&mut *bodies, contacts) {
        ([first, second], [contact]) if contact.sides == [0, 1] => {
            collide_pair([first, second], contact, &mut impulses[0], negligible)
        }
        _ => collide_islands(bodies, contacts, impulses, negligible),
    };
    catch_up(bodies, contacts) | struck
}

/// Most groups are one contact, which is its own island.
#[inline]
fn collide_pair<M: Response>(
    pair: [&mut Collider<M>; 2],
    contact: &Impact,
    impulse: &mut Impulse,
    negligible: f64,
) -> bool {
    let bodies = [*pair[0], *pair[1]];
    let (share, moves) =
        (contact.approach_of(&bodies).moment(contact.threshold), bodies.map(|body| body.mobility.moves()));
    if share > 1.0 || moves == [false; 2] {
        return false;
    }
    let (mut rows, mut twists) = ([contact.row(&bodies, share)], [bodies[0].now(), bodies[1].now()]);
    let sides = &[0, 1][usize::from(!moves[0])..1 + usize::from(moves[1])];
    rebound(&mut rows, &bodies, sides, &mut twists, negligible);
    *impulse = impulse.plus(&rows[0].impulse, 1.0);
    sides.iter().for_each(|&side| pair[side].strike(&twists[side], share));
    true
}

fn collide_islands<M: Response>(
    bodies: &mut [Collider<M>],
    contacts: &[Impact],
    impulses: &mut [Impulse],
    negligible: f64,
) -> bool {
    let moves: Few<bool> = bodies.iter().map(|body| body.mobility.moves()).collect();
    let approaches: Few<Approach> = contacts.iter().map(|contact| contact.approach_of(bodies)).collect();
    let mut earliest: Few<f64> = smallvec![f64::INFINITY; bodies.len()];
    let (moves, approaches, earliest) = (&moves[..], &approaches[..], &mut earliest[..]);
    let moving = |k: usize| contacts[k].sides.into_iter().map(|side| side as usize).filter(|&side| moves[side]);
    for k in 0..contacts.len() {
        let share = approaches[k].moment(contacts[k].threshold);
        moving(k).for_each(|side| earliest[side] = lesser(earliest[side], share));
    }
    let moment = |k: usize, earliest: &[f64]| moving(k).map(|side| earliest[side]).fold(f64::INFINITY, lesser);
    let touches = |k: usize, moment: f64| moment <= 1.0 && approaches[k].gap_at(moment) <= contacts[k].window;
    let mut spreads = true;
    while std::mem::take(&mut spreads) {
        for k in (0..contacts.len()).filter(|&k| contacts[k].joins > 0.0) {
            let share = moment(k, earliest);
            for side in moving(k).filter(|_| touches(k, share)) {
                spreads |= std::mem::replace(&mut earliest[side], share) > share;
            }
        }
    }
    let moment = |k: usize| moment(k, earliest);
    let acts = |k: usize| contacts[k].joins > 0.0 || approaches[k].opening < -contacts[k].threshold;
    let due: Few<usize> = (0..contacts.len()).filter(|&k| acts(k) && touches(k, moment(k))).collect();
    let mut twists: Few<Twist> = bodies.iter().map(Collider::now).collect();
    let (mut taken, mut rows, mut sides): (Few<bool>, Few<Row<'_>>, Few<usize>) =
        (smallvec![false; bodies.len()], Few::new(), Few::new());
    let islands = DisjointSets::new(bodies.len(), due.len(), |place| moving(due[place]));
    for root in islands.roots() {
        let island = islands.items(root).map(|place| due[place]);
        let share = island.clone().map(moment).fold(1.0, lesser);
        rows.clear();
        sides.clear();
        for k in island.clone() {
            rows.push(contacts[k].row(bodies, share));
            moving(k).filter(|&side| !std::mem::replace(&mut taken[side], true)).for_each(|side| sides.push(side));
        }
        rebound(&mut rows, bodies, &sides, &mut twists, negligible);
        island.zip(&rows).for_each(|(k, row)| impulses[k] = impulses[k].plus(&row.impulse, 1.0));
        sides.iter().for_each(|&side| bodies[side].strike(&twists[side], share));
    }
    !due.is_empty()
}

/// Poisson's law for one island, whose moving bodies are `sides`.
#[inline(always)]
fn rebound<M: Response>(
    rows: &mut [Row<'_>],
    bodies: &[Collider<M>],
    sides: &[usize],
    twists: &mut [Twist],
    negligible: f64,
) {
    match rows {
        [row] if M::IS_ROUND && row.contact.rolling + row.contact.twisting == 0.0 => row.rebound_alone(bodies, twists),
        _ => rebound_by_sweeps(rows, bodies, sides, twists, negligible),
    }
}

fn rebound_by_sweeps<M: Response>(
    rows: &mut [Row<'_>],
    bodies: &[Collider<M>],
    sides: &[usize],
    twists: &mut [Twist],
    negligible: f64,
) {
    let relative = |rows: &[Row<'_>], twists: &[Twist]| -> Few<Twist> {
        rows.iter().map(|row| Twist { velocity: row.velocity(twists), spin: row.spin(twists) }).collect()
    };
    let before = relative(rows, twists);
    let speed =
        rows.iter().zip(&before).map(|(row, twist)| -dot(row.contact.normal, twist.velocity)).fold(0.0, f64::max);
    let is_chain = rows.iter().any(|row| row.contact.joins > 0.0);
    // Errors cost energy, so they must be small beside what is lost anyway. Those of a light body in a chain are
    // large ones of the heavy body behind it.
    let loss = if is_chain { 0.0 } else { rows.iter().map(|row| 1.0 - row.contact.restitution).fold(1.0, lesser) };
    let (visits, error) =
        (if is_chain { SUPPORT_VISITS } else { IMPACT_VISITS }, greater(TOLERANCE * speed, loss * negligible));
    island::solve(rows, bodies, twists, error, true, visits);
    if rows.iter().all(|row| row.contact.restitution == 0.0) {
        return;
    }
    let (compressed, stopped): (Few<Twist>, _) =
        (sides.iter().map(|&side| twists[side]).collect(), relative(rows, twists));
    let compression: Few<Impulse> = rows.iter_mut().map(|row| std::mem::take(&mut row.impulse)).collect();
    for (row, impulse) in rows.iter_mut().zip(&compression) {
        row.least = row.contact.restitution * dot(impulse.linear, row.contact.normal).max(0.0);
    }
    island::solve(rows, bodies, twists, error, true, visits);
    // An impulse does the work of its product with the mean of the velocities before and after it.
    let work =
        |impulse: &Impulse, twist: &Twist| dot(impulse.linear, twist.velocity) + dot(impulse.angular, twist.spin);
    let (mut lost, mut slope, mut curvature) = (0.0, 0.0, 0.0);
    for (k, after) in relative(rows, twists).iter().enumerate() {
        lost -= 0.5 * work(&compression[k], &before[k].plus(&stopped[k], 1.0));
        slope += work(&rows[k].impulse, &stopped[k]);
        curvature += 0.5 * work(&rows[k].impulse, &after.plus(&stopped[k], -1.0));
    }
    let share = affordable(lost.max(0.0), slope, curvature);
    for (&side, compressed) in sides.iter().zip(compressed) {
        twists[side] = compressed.plus(&twists[side].plus(&compressed, -1.0), share);
    }
    rows.iter_mut().zip(compression).for_each(|(row, first)| row.impulse = first.plus(&row.impulse, share));
}

/// The largest s up to 1 for which `slope` s + `curvature` s² is within `budget`.
fn affordable(budget: f64, slope: f64, curvature: f64) -> f64 {
    if slope + curvature <= budget {
        return 1.0;
    }
    let root = (slope * slope + 4.0 * curvature * budget).sqrt();
    let share = if slope > 0.0 { 2.0 * budget / (slope + root) } else { (root - slope) / (2.0 * curvature) };
    if share > 0.0 { share.min(1.0) } else { 0.0 }
}

/// Removes lags by moving the bodies and leaving their final velocities. The step's solve would turn them into speed.
fn catch_up<M: Response>(bodies: &mut [Collider<M>], contacts: &[Impact]) -> bool {
    let lag = |contact: &Impact| contact.approach_of(bodies).lag();
    if !contacts.iter().any(|contact| contact.approach_of(bodies).lags(contact.threshold)) {
        return false;
    }
    let mut rows: Few<Row<'_>> =
        contacts.iter().map(|contact| Row::new(contact, bodies, scale(contact.normal, -lag(contact)))).collect();
    let mut shifts: Few<Twist> = smallvec![Twist::default(); bodies.len()];
    island::solve(
        &mut rows,
        bodies,
        &mut shifts,
        1e-2 * contacts.iter().map(lag).fold(0.0, f64::max),
        false,
        IMPACT_VISITS,
    );
    for (body, shift) in bodies.iter_mut().zip(&shifts) {
        (body.mean, body.late) = (body.mean.plus(shift, 1.0), body.late.plus(shift, -1.0));
    }
    true
}

/// Solves a step's problem for a few contacts, with no rebound, to errors that are small beside `speed`.
///
/// The bodies' mean velocities hold the `impulses` so far, which it corrects. Here a `slack` may be negative.
pub fn support(bodies: &[Collider], contacts: &[Impact], impulses: &mut [Vector], speed: f64) {
    let row = |contact| Row::new(contact, bodies, add(contact.belt, scale(contact.normal, contact.slack)));
    let mut rows: Vec<Row<'_>> = contacts.iter().map(row).collect();
    rows.iter_mut().zip(&*impulses).for_each(|(row, &impulse)| row.impulse.linear = impulse);
    let mut twists: Vec<Twist> = bodies.iter().map(|body| body.mean).collect();
    island::solve(&mut rows, bodies, &mut twists, TOLERANCE * speed, true, SUPPORT_VISITS);
    impulses.iter_mut().zip(rows).for_each(|(impulse, row)| *impulse = row.impulse.linear);
}
