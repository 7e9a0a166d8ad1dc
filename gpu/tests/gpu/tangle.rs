//! Random contact problems with every kind of contact, and their solves on either back end.

use ccp_solvers::{Method, Report, Settings, iterate};
use contact_model::tiled::{
    self, BodyImpulse, Constraint, ContactSolver, Jacobian, Job, Layout, Member, OneRank, Rolling, Source, System,
    Tiling,
};
use contact_model::{SimdLevel, Turning};
use gpu::Solver;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Round,
    /// Any Jacobians, and cohesion.
    Shaped,
    Rolling,
}

/// A chain of bodies, each of which touches the next, a far one, and perhaps the belt. Every tile holds all bodies.
pub struct Tangle {
    /// The belt comes last.
    pub members: Vec<Member>,
    tiles: Vec<(Kind, Vec<(Constraint, Jacobian)>)>,
    /// Each tile's members, by name.
    names: Vec<Vec<u32>>,
    layout: Layout,
}

impl Tangle {
    /// A tile of `size` bodies for each of the `kinds`. With a `hub`, every body touches the first as well.
    pub fn new(kinds: &[Kind], size: usize, hub: bool, seed: u64) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        let mut vector = || [(); 3].map(|()| f64::from(generator.next_u32()) / 2_f64.powi(31) - 1.0);
        let (count, tiling) = (kinds.len() * size, Tiling::new(kinds.len() * size, size));
        let mass = |body: usize, draw: f64| if body % 17 == 5 { 0.0 } else { 2.0 + draw };
        let mut members: Vec<Member> =
            (0..count).map(|body| Member::new(vector(), vector(), mass(body, vector()[0]))).collect();
        members.push(Member::default());

        let (mut tiles, mut names) = (Vec::new(), Vec::<Vec<u32>>::new());
        for (tile, &kind) in kinds.iter().enumerate() {
            let own = tiling.range(tile);
            names.push(own.clone().chain((0..=count).filter(|body| !own.contains(body))).map(|x| x as u32).collect());
            let mut contacts = Vec::new();
            for body in own.filter(|&body| members[body].inverse_mass > 0.0) {
                let others = [Some(body + 1), Some(body + 7), (body % 3 == 0).then_some(count), hub.then_some(0)];
                for other in others.into_iter().flatten().filter(|&other| other <= count && other != body) {
                    let ends =
                        [body, other].map(|x| names[tile].iter().position(|&name| name == x as u32).unwrap() as u32);
                    let (direction, [gap, grip, pull]) = (vector(), vector());
                    let normal = direction.map(|x| x / direction.iter().map(|x| x * x).sum::<f64>().sqrt());
                    let mut contact = Constraint::new(ends, normal, 0.3 * gap.max(0.0), (0.3 + 0.4 * grip).max(0.0));
                    contact.impulse = normal.map(|x| 0.05 * x);
                    if other == count || kind != Kind::Round {
                        contact.drift = vector().map(|x| 0.1 * x);
                    }
                    let turning = Turning::sphere(1.0);
                    let mut jacobians = Jacobian::new([turning.lever(vector()), turning.lever(vector())]);
                    jacobians.cohesion = 0.02 * pull.max(0.0);
                    if kind == Kind::Rolling && body % 4 > 0 {
                        let radii = [0.5, 0.25 * (body % 3) as f64];
                        let mut rolling = Rolling::new([turning.twister(normal, radii); 2], 0.1);
                        rolling.drift = times(&turning.roller(normal, 0.1), vector());
                        jacobians.rolling = Some(rolling);
                    }
                    contacts.push((contact, jacobians));
                }
            }
            tiles.push((kind, contacts));
        }
        let foreign: Vec<&[u32]> = names.iter().map(|names| &names[size..count]).collect();
        Self { layout: Layout::new(tiling, &foreign, Vec::new()), members, tiles, names }
    }

    /// The same problem in other units of mass and speed. Only for round tiles.
    pub fn scaled(mut self, mass: f64, speed: f64) -> Self {
        for member in &mut self.members {
            let [velocity, rim] = [member.velocity, member.rim_velocity].map(|vector| vector.map(|x| x * speed));
            *member = Member::new(velocity, rim, member.inverse_mass / mass);
        }
        for (contact, _) in self.tiles.iter_mut().flat_map(|tile| &mut tile.1) {
            (contact.slack, contact.drift) = (contact.slack * speed, contact.drift.map(|x| x * speed));
            contact.impulse = contact.impulse.map(|x| x * mass * speed);
        }
        self
    }

    /// Makes two contacts in three springs, some of which reach their stops or their strengths.
    pub fn softened(mut self) -> Self {
        for (place, (contact, _)) in self.tiles.iter_mut().flat_map(|tile| &mut tile.1).enumerate() {
            contact.anchor(0.2 * (place % 3) as f64, 0.05);
            contact.strength = if place % 4 == 0 { 0.1 } else { f64::INFINITY };
        }
        self
    }

    /// The same problem, with the solver's answer as its warm start.
    pub fn warmed(mut self, solver: &Solver) -> Self {
        for (tile, (_, contacts)) in self.tiles.iter_mut().enumerate() {
            for (place, (contact, jacobians)) in contacts.iter_mut().enumerate() {
                contact.impulse = solver.impulse(tile, place);
                jacobians.rolling.iter_mut().for_each(|rolling| rolling.impulse = solver.rolling_impulse(tile, place));
            }
        }
        self
    }

    fn system(&self) -> System {
        let mut system = System::new(SimdLevel::best());
        system.assemble(&self.layout, self, tiled::Precision::Double, &OneRank);
        system
    }

    /// That of the warm start, by the CPU in `f64`.
    pub fn residual(&self, settings: &Settings) -> f64 {
        self.system().backend(&self.layout, &OneRank).velocity_residual(settings.law)
    }

    pub fn on_cpu(&self, settings: &Settings) -> Answer {
        let mut system = self.system();
        let report = iterate(&mut *system.backend(&self.layout, &OneRank), settings).unwrap();
        self.answer(report, &mut system)
    }

    pub fn job<'a>(&'a self, settings: &'a Settings) -> Job<'a, Self> {
        Job { layout: &self.layout, source: self, ranks: &OneRank, settings, precision: tiled::Precision::Double }
    }

    pub fn on_gpu(&self, solver: &mut Solver, settings: &Settings) -> Answer {
        let job = self.job(settings);
        let report = solver.load(&job).and_then(|()| solver.solve(&job)).unwrap_or_else(|error| panic!("{error}"));
        self.answer(report, solver)
    }

    pub fn answer(&self, report: Report, solver: &mut impl ContactSolver) -> Answer {
        let mut body_impulses = vec![BodyImpulse::default(); self.members.len() - 1];
        solver.body_impulses(&self.layout, &OneRank, &mut body_impulses);
        let changes = body_impulses.iter().zip(&self.members).flat_map(|(total, member)| {
            total.linear.into_iter().chain(total.angular.map(|x| 2.5 * x)).map(|x| x * member.inverse_mass)
        });
        Answer { report, changes: changes.collect() }
    }
}

fn times(matrix: &contact_model::Matrix, [x, y, z]: [f64; 3]) -> [f64; 3] {
    matrix.map(|row| row[0] * x + row[1] * y + row[2] * z)
}

impl Source for Tangle {
    fn members(&self, _: usize) -> usize {
        self.members.len()
    }

    fn name(&self, tile: usize, member: usize) -> usize {
        self.names[tile][member] as usize
    }

    fn moves(&self, tile: usize, member: usize) -> bool {
        self.body(tile, member).inverse_mass > 0.0
    }

    fn body(&self, tile: usize, member: usize) -> Member {
        self.members[self.names[tile][member] as usize]
    }

    fn pairs(&self, tile: usize) -> impl Iterator<Item = [u32; 2]> {
        self.contacts(tile).map(|contact| contact.members)
    }

    fn contacts(&self, tile: usize) -> impl Iterator<Item = Constraint> {
        self.tiles[tile].1.iter().map(|contact| contact.0)
    }

    fn jacobians(&self, tile: usize) -> Option<impl Iterator<Item = Jacobian>> {
        let (kind, contacts) = &self.tiles[tile];
        (*kind != Kind::Round).then(|| contacts.iter().map(|contact| contact.1))
    }
}

#[derive(PartialEq)]
pub struct Answer {
    pub report: Report,
    /// Of all the bodies' velocities and scaled spins.
    pub changes: Vec<f64>,
}

impl Answer {
    /// The largest difference of a velocity, or NaN.
    pub fn distance(&self, other: &Self) -> f64 {
        let differences = self.changes.iter().zip(&other.changes).map(|(a, b)| (a - b).abs());
        differences.max_by(f64::total_cmp).unwrap()
    }
}

pub fn settings(method: Method, tolerance: f64, max_iterations: u64) -> Settings {
    let mut settings = Settings::default();
    (settings.method, settings.tolerance, settings.max_iterations) = (method, tolerance, max_iterations);
    settings
}
