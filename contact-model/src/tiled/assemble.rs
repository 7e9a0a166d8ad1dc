//! Loads a tile: colours its contacts into batches, gives rows to its bodies, and finds which of them are split.

use fearless_simd::Level;
use maths::vector::{add, scale};

use super::general::Contacts;
use super::room::{reserve, reset, resize};
use super::round::{RUN, STEP_MASS, TRUE_MASS};
use super::tile::{Split, Tile};
use super::wide::{Eight, LANES, Real, set_lane};
use super::{Jacobian, Layout, Member, RoundRolling, Source};

/// Colours that the greedy search knows. Contacts that find none free go last, into batches of their own.
const COLOURS: usize = u64::BITS as usize;

/// A contact's class is its colour, plus this if it has a Jacobian.
const GENERAL: u8 = 128;

/// What colouring keeps of a member.
#[derive(Clone, Copy)]
struct Palette {
    used: u64,
    degree: u32,
    moves: bool,
}

/// Gives each pair the first colour that neither of its members has.
fn choose_colours(pairs: &[[u32; 2]], palettes: &mut [Palette]) -> Vec<u8> {
    let mut colours: Vec<u8> = vec![0; pairs.len()];
    for (colour, &[first, second]) in colours.iter_mut().zip(pairs) {
        let free = !(palettes[first as usize].used | palettes[second as usize].used);
        for member in [first, second] {
            let palette = &mut palettes[member as usize];
            palette.used |= free & free.wrapping_neg() & u64::from(palette.moves).wrapping_neg();
            palette.degree += 1;
        }
        *colour = free.trailing_zeros() as u8;
    }
    colours
}

impl<T: Real> Tile<T> {
    pub(super) fn load(&mut self, source: &impl Source, tile: usize, mass_unit: f64) {
        let short = source.in_short(tile);
        let jacobians = if short.is_some() { None } else { source.jacobians(tile) };
        let general = short.as_ref().map_or(&[][..], |short| &short.general);
        let palettes = self.colour(source, tile, jacobians.is_none().then_some(general));
        self.load_rows(source, tile, &palettes, mass_unit);
        self.load_contacts(source, tile, mass_unit);
        let per_unit = 1.0 / mass_unit;
        for (place, jacobian) in general {
            self.load_jacobian(*place, jacobian, per_unit);
        }
        jacobians.into_iter().flatten().enumerate().for_each(|(place, it)| self.load_jacobian(place, &it, per_unit));
        short.and_then(|short| short.rolling).into_iter().for_each(|rolling| self.load_rims(rolling, per_unit));
        self.active.reset(self.contacts.batches.len());
    }

    /// Applies this tile's warm start, and mails each shared copy's part of it and its degree.
    pub(super) fn announce(&mut self, level: Level, shared: &[u32], outbox: &mut [Eight<T>]) {
        self.apply_impulses(level);
        for (&member, message) in shared.iter().zip(outbox) {
            let row = self.row_of[member as usize] as usize;
            *message = self.current.rows[row].zip(self.free[row], T::sub);
            message.0[STEP_MASS] = T::narrow(f64::from(self.degrees[row]));
        }
    }

    /// Gives each contact a lane, among those of its colour and its kind. All are `general`, unless those are listed.
    fn colour(&mut self, source: &impl Source, tile: usize, general: Option<&[(usize, Jacobian)]>) -> Vec<Palette> {
        let unused = |member: usize| Palette { used: 0, degree: 0, moves: source.moves(tile, member) };
        let mut palettes: Vec<Palette> = (0..source.members(tile)).map(unused).collect();
        let mut classes = choose_colours(&source.pairs(tile).collect::<Vec<[u32; 2]>>(), &mut palettes);
        match general {
            Some(general) => general.iter().for_each(|&(place, _)| classes[place] += GENERAL),
            None => classes.iter_mut().for_each(|class| *class += GENERAL),
        }
        let mut counts: [u32; 256] = [0; 256];
        resize(&mut self.lane_of, classes.len());
        for (rank, &class) in self.lane_of.iter_mut().zip(&classes) {
            *rank = counts[usize::from(class)];
            counts[usize::from(class)] += 1;
        }

        // For each class, its first lane and the lanes from one contact to the next.
        let (mut lanes, mut batches): ([[u32; 2]; 256], u32) = ([[0; 2]; 256], 0);
        let Contacts { runs, spheres, .. } = &mut self.contacts;
        runs.clear();
        for kind in [0, usize::from(GENERAL)] {
            *spheres = batches as usize;
            for class in (kind..=kind + COLOURS).filter(|&class| counts[class] > 0) {
                let (spacing, run) = if class == kind + COLOURS { (LANES as u32, 1) } else { (1, RUN as u32) };
                let end = batches + (counts[class] * spacing).div_ceil(LANES as u32);
                runs.extend((batches..end).step_by(run as usize).map(|first| first..end.min(first + run)));
                (lanes[class], batches) = ([batches * LANES as u32, spacing], end);
            }
        }
        for (lane, &class) in self.lane_of.iter_mut().zip(&classes) {
            let [first, spacing] = lanes[usize::from(class)];
            *lane = first + *lane * spacing;
        }
        palettes
    }

    fn load_rows(&mut self, source: &impl Source, tile: usize, palettes: &[Palette], mass_unit: f64) {
        let row = |body: Member| -> Eight<T> {
            let ([vx, vy, vz], [sx, sy, sz]) = (body.velocity, body.rim_velocity);
            let inverse_mass = body.inverse_mass * mass_unit;
            Eight([vx, vy, vz, sx, sy, sz, inverse_mass, inverse_mass].map(T::narrow))
        };
        let rows: usize = 1 + palettes.iter().filter(|palette| palette.degree > 0).count();
        reserve(&mut self.free, rows);
        reserve(&mut self.degrees, rows);
        reserve(&mut self.row_of, palettes.len());
        // Any mass will do for the idle lanes, but with none their step length would be infinite.
        self.free.push(row(Member::new([0.0; 3], [0.0; 3], 1.0 / mass_unit)));
        self.degrees.push(0);
        for (member, palette) in palettes.iter().enumerate() {
            self.row_of.push(if palette.degree > 0 { self.free.len() as u32 } else { 0 });
            if palette.degree > 0 {
                self.free.push(row(source.body(tile, member)));
                self.degrees.push(palette.degree);
            }
        }
    }

    #[inline(never)]
    fn load_contacts(&mut self, source: &impl Source, tile: usize, mass_unit: f64) {
        let Self { contacts, current, row_of, lane_of, .. } = self;
        let batches: usize = contacts.runs.last().map_or(0, |run| run.end as usize);
        // Idle lanes have no normal, no slack and no friction, so their impulses stay 0.
        resize(&mut contacts.batches, batches);
        resize(&mut current.impulses, batches);
        for last in contacts.runs.iter().map(|run| run.end as usize - 1) {
            (contacts.batches[last], current.impulses[last]) = Default::default();
        }
        reset(&mut contacts.arms, batches - contacts.spheres);
        contacts.rims.clear();
        contacts.rollers.clear();
        contacts.held.clear();
        contacts.strengths.clear();
        current.rolls.clear();
        let per_unit = 1.0 / mass_unit;
        let (batches, impulses, row_of) = (&mut contacts.batches[..], &mut current.impulses[..], &row_of[..]);
        let (lane_of, strengths, count): (&[u32], _, _) = (lane_of, &mut contacts.strengths, batches.len());
        let count: usize = source.contacts(tile).fold(
            0,
            #[inline(always)]
            move |place, contact| {
                let lane = lane_of[place] as usize;
                let (index, lane) = (lane / LANES, lane % LANES);
                let batch = &mut batches[index];
                batch.rows[0][lane] = row_of[contact.members[0] as usize];
                batch.rows[1][lane] = row_of[contact.members[1] as usize];
                batch.spring.compliance.0[lane] = T::narrow(contact.compliance * mass_unit);
                batch.spring.reach.0[lane] = T::narrow(contact.reach);
                set_lane(&mut batch.offset, lane, add(contact.drift, scale(contact.normal, contact.slack)));
                batch.friction.0[lane] = T::narrow(contact.friction);
                set_lane(&mut batch.normal, lane, contact.normal);
                set_lane(&mut impulses[index], lane, contact.impulse.map(|part| part * per_unit));
                if contact.strength < f64::INFINITY {
                    strengths.resize(count, Eight([T::narrow(f64::INFINITY); LANES]));
                    strengths[index].0[lane] = T::narrow(contact.strength * per_unit);
                }
                place + 1
            },
        );
        assert_eq!(count, lane_of.len(), "each pair has a contact");
    }

    #[inline(never)]
    fn load_rims(&mut self, rolling: impl Iterator<Item = RoundRolling>, per_unit: f64) {
        let Self { contacts, current, lane_of, .. } = self;
        reset(&mut contacts.rims, contacts.spheres);
        if current.rolls.is_empty() {
            reset(&mut current.rolls, contacts.batches.len());
        }
        let (batches, rims, rolls) = (&contacts.batches[..], &mut contacts.rims[..], &mut current.rolls[..]);
        let lane_of: &[u32] = lane_of;
        rolling.enumerate().for_each(
            #[inline(always)]
            |(place, rolling)| {
                let (index, lane) = (lane_of[place] as usize / LANES, lane_of[place] as usize % LANES);
                let (impulse, compliance) =
                    (scale(rolling.impulse, per_unit), batches[index].spring.compliance.0[lane]);
                let Some(rims) = rims.get_mut(index) else { return };
                rims.set(lane, &rolling, scale(impulse, compliance.widen()));
                rims.cohesion.0[lane] = T::narrow(rolling.cohesion * per_unit);
                set_lane(&mut rolls[index], lane, impulse);
            },
        );
    }

    #[inline(always)]
    fn load_jacobian(&mut self, place: usize, jacobians: &Jacobian, per_unit: f64) {
        let (batch, lane) = (self.lane_of[place] as usize / LANES, self.lane_of[place] as usize % LANES);
        let index: usize = batch - self.contacts.spheres;
        let arms = &mut self.contacts.arms[index];
        arms.maps.iter_mut().zip(&jacobians.maps).for_each(|(maps, map)| maps.set(lane, map));
        set_lane(&mut arms.yields, lane, jacobians.yields[1].map(f64::from));
        arms.cohesion.0[lane] = T::narrow(jacobians.cohesion * per_unit);
        if jacobians.yields[0] != [true; 3] {
            self.contacts.held.resize(self.contacts.arms.len(), Default::default());
            set_lane(&mut self.contacts.held[index], lane, jacobians.yields[0].map(|yields| f64::from(!yields)));
        }
        let Some(rolling) = &jacobians.rolling else { return };
        if self.contacts.rollers.is_empty() {
            reset(&mut self.contacts.rollers, self.contacts.arms.len());
            reset(&mut self.current.rolls, self.contacts.batches.len());
        }
        let rollers = &mut self.contacts.rollers[index];
        rollers.maps.iter_mut().zip(&rolling.maps).for_each(|(maps, map)| maps.set(lane, map));
        set_lane(&mut rollers.drift, lane, rolling.drift);
        rollers.friction.0[lane] = T::narrow(rolling.friction);
        set_lane(&mut self.current.rolls[batch], lane, rolling.impulse.map(|part| part * per_unit));
    }

    /// Reads the messages of [`announce`](Self::announce): finds the split rows, and completes the warm start.
    pub(super) fn meet_siblings(&mut self, level: Level, layout: &Layout, tile: usize, inbox: &[Eight<T>]) {
        let (shared, row_of): (&[u32], &[u32]) = (&layout.tile(tile).shared, &self.row_of);
        reserve(&mut self.splits, shared.iter().filter(|&&member| row_of[member as usize] != 0).count());
        self.sources.clear();
        for (slot, &member) in shared.iter().enumerate() {
            let row = self.row_of[member as usize];
            if row == 0 || self.free[row as usize].0[TRUE_MASS].widen() == 0.0 {
                continue;
            }
            let (first, own) = (self.sources.len(), self.degrees[row as usize]);
            let (mut degree, mut roots): (u32, f64) = (0, 0.0);
            for &sibling in layout.siblings(layout.tile(tile).first_slot + slot) {
                let contacts = inbox[sibling as usize].0[STEP_MASS].widen() as u32;
                self.sources.extend((contacts > 0).then_some(sibling));
                degree += contacts;
                roots += f64::from(contacts).sqrt();
            }
            if degree == own {
                self.sources.truncate(first);
                continue;
            }
            self.splits.push(Split {
                start: self.free[row as usize],
                row,
                slot: slot as u32,
                sources: first as u32..self.sources.len() as u32,
                degree,
                share: T::narrow(f64::from(own).sqrt() / roots),
                weight: T::narrow(1.0),
            });
        }
        // This also adds the degrees to the step masses, which are set before the first sweep.
        self.unmerged = true;
        self.merge(level, inbox);
        self.previous.copy_from(&self.current);
    }
}
