//! A plain list of contacts as a tiled problem in one process.

use ccp_solvers::{Report, Settings};
use maths::vector::{greater, squared};
use rayon::prelude::*;

use super::{
    BodyImpulse, Constraint, ContactSolver, Jacobian, Job, Layout, Member, OneRank, Precision, Source, Tiling,
};
use crate::AssemblyError;

/// Bodies and their contacts, cut into tiles. It solves fastest if bodies that are near in the list are near in space.
#[derive(Clone, Debug)]
pub struct ContactList {
    bodies: Vec<Member>,
    contacts: Vec<Constraint>,
    jacobians: Vec<Jacobian>,
    tiles: Vec<Tile>,
    layout: Layout,
}

#[derive(Clone, Debug, Default)]
struct Tile {
    /// Its own, and then the foreign ones.
    bodies: Vec<u32>,
    /// Their places in the list, and their members.
    contacts: Vec<(u32, [u32; 2])>,
}

/// What a solve found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solved {
    /// How it went.
    pub report: Report,
    /// The sum of the impulses on each body that moves.
    pub bodies: Vec<BodyImpulse>,
}

impl ContactList {
    /// The `members` of each contact are places in `bodies`. `jacobians` has an item for each contact, or none if all are
    /// between solid spheres or a sphere and something at rest.
    pub fn new(
        bodies: Vec<Member>,
        contacts: Vec<Constraint>,
        jacobians: Vec<Jacobian>,
    ) -> Result<Self, AssemblyError> {
        check(&bodies, &contacts, &jacobians)?;
        let tiling = Tiling::new(bodies.len(), Tiling::size_for(bodies.len() as u64, !jacobians.is_empty()));
        let mut tiles = vec![Tile::default(); tiling.count()];
        for (&Constraint { members, .. }, place) in contacts.iter().zip(0..) {
            let moving = members.into_iter().filter(|&body| bodies[body as usize].inverse_mass > 0.0);
            tiles[moving.min().unwrap_or(0) as usize / tiling.size].contacts.push((place, members));
        }
        tiles.par_iter_mut().enumerate().for_each(|(index, tile)| {
            let own = tiling.range(index).start as u32..tiling.range(index).end as u32;
            let mut foreign: Vec<u32> =
                tile.contacts.iter().flat_map(|contact| contact.1).filter(|body| !own.contains(body)).collect();
            foreign.sort_unstable();
            foreign.dedup();
            let member = |body| {
                if own.contains(&body) {
                    body - own.start
                } else {
                    (own.len() + foreign.partition_point(|&other| other < body)) as u32
                }
            };
            tile.contacts.iter_mut().for_each(|contact| contact.1 = contact.1.map(member));
            tile.bodies = own.chain(foreign).collect();
        });
        let foreign: Vec<&[u32]> =
            tiles.iter().enumerate().map(|(index, tile)| &tile.bodies[tiling.range(index).len()..]).collect();
        Ok(Self { layout: Layout::new(tiling, &foreign, Vec::new()), bodies, contacts, jacobians, tiles })
    }

    /// The contacts. After a solve their `impulse` is the answer, and so the warm start of the next.
    pub fn contacts(&self) -> &[Constraint] {
        &self.contacts
    }

    /// Their Jacobians, whose rolling impulses are kept likewise.
    pub fn jacobians(&self) -> &[Jacobian] {
        &self.jacobians
    }

    /// Solves by a first-order method, in `f32` for as long as that resolves the tolerance.
    pub fn solve<S: ContactSolver>(&mut self, solver: &mut S, settings: &Settings) -> Result<Solved, S::Error> {
        let largest = |of: fn(&Member) -> f64| {
            self.bodies.iter().filter(|body| body.inverse_mass > 0.0).map(of).fold(0.0, greater)
        };
        let unit = Precision::mass_unit(largest(|body| 1.0 / body.inverse_mass), largest(|body| body.inverse_mass));
        let speed = largest(|body| greater(squared(body.velocity), squared(body.rim_velocity))).sqrt();
        let precision = Precision::suited(self.bodies.len() as u64, unit, settings, speed);
        let mut report = self.solve_in(solver, settings, precision, 0)?;
        if !report.converged() && precision != Precision::Double && report.iterations < settings.max_iterations {
            report = self.solve_in(solver, settings, Precision::Double, report.iterations)?;
        }
        let mut bodies = vec![BodyImpulse::default(); self.bodies.len()];
        solver.body_impulses(&self.layout, &OneRank, &mut bodies);
        Ok(Solved { report, bodies })
    }

    fn solve_in<S: ContactSolver>(
        &mut self,
        solver: &mut S,
        settings: &Settings,
        precision: Precision,
        spent: u64,
    ) -> Result<Report, S::Error> {
        let mut settings = settings.clone();
        settings.max_iterations = (settings.max_iterations - spent).min(precision.patience());
        let job = Job { layout: &self.layout, source: self, ranks: &OneRank, settings: &settings, precision };
        solver.load(&job)?;
        let mut report = solver.solve(&job)?;
        report.iterations += spent;
        for (index, tile) in self.tiles.iter().enumerate() {
            for (contact, &(place, _)) in tile.contacts.iter().enumerate() {
                self.contacts[place as usize].impulse = solver.impulse(index, contact);
                if let Some(Jacobian { rolling: Some(rolling), .. }) = self.jacobians.get_mut(place as usize) {
                    rolling.impulse = solver.rolling_impulse(index, contact);
                }
            }
        }
        Ok(report)
    }
}

fn check(bodies: &[Member], contacts: &[Constraint], jacobians: &[Jacobian]) -> Result<(), AssemblyError> {
    let usable = |body: &Member| {
        body.inverse_mass >= 0.0
            && (body.inverse_mass + squared(body.velocity) + squared(body.rim_velocity)).is_finite()
    };
    if let Some(index) = bodies.iter().position(|body| !usable(body)) {
        return Err(AssemblyError::Item {
            kind: "body",
            index,
            rule: "its numbers must be finite, and its inverse mass at least 0",
        });
    }
    let fault = |(index, contact): (usize, &Constraint)| {
        let rule = match contact.members.map(|body| bodies.get(body as usize).map(|body| body.inverse_mass)) {
            [Some(a), Some(b)] if a + b == 0.0 => "one of its bodies must move",
            [a, b] if a.and(b).is_none() || contact.members[0] == contact.members[1] => {
                "it must join two different bodies of the list"
            }
            _ if !(contact.slack
                + contact.friction
                + squared(contact.normal)
                + squared(contact.drift)
                + squared(contact.impulse))
            .is_finite() =>
            {
                "its numbers must be finite"
            }
            _ if (squared(contact.normal) - 1.0).abs() > 2e-6 => "its normal must have length 1",
            _ if !(contact.compliance >= 0.0
                && (contact.compliance + contact.reach).is_finite()
                && contact.strength > 0.0) =>
            {
                "its compliance must be finite and at least 0, and its strength above 0"
            }
            _ if contact.friction < 0.0 => "its friction must be at least 0",
            _ if !jacobians.is_empty() && index >= jacobians.len() => "it must have jacobians, since others have",
            _ => return None,
        };
        Some(AssemblyError::Item { kind: "contact", index, rule })
    };
    contacts.par_iter().enumerate().find_map_first(fault).map_or(Ok(()), Err)
}

impl Source for ContactList {
    fn members(&self, tile: usize) -> usize {
        self.tiles[tile].bodies.len()
    }

    #[inline]
    fn name(&self, tile: usize, member: usize) -> usize {
        self.tiles[tile].bodies[member] as usize
    }

    #[inline]
    fn moves(&self, tile: usize, member: usize) -> bool {
        self.body(tile, member).inverse_mass > 0.0
    }

    #[inline]
    fn body(&self, tile: usize, member: usize) -> Member {
        self.bodies[self.name(tile, member)]
    }

    #[inline]
    fn pairs(&self, tile: usize) -> impl Iterator<Item = [u32; 2]> {
        self.tiles[tile].contacts.iter().map(|contact| contact.1)
    }

    #[inline]
    fn contacts(&self, tile: usize) -> impl Iterator<Item = Constraint> {
        self.tiles[tile]
            .contacts
            .iter()
            .map(|&(place, members)| Constraint { members, ..self.contacts[place as usize] })
    }

    fn jacobians(&self, tile: usize) -> Option<impl Iterator<Item = Jacobian>> {
        (!self.jacobians.is_empty())
            .then(|| self.tiles[tile].contacts.iter().map(|contact| self.jacobians[contact.0 as usize]))
    }
}
