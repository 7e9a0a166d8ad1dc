//! The kernel of spheres that resist rolling against the general one, which is given their Jacobians.

use ccp_solvers::{Law, Method, Settings};
use contact_model::tiled::*;
use contact_model::{Resistance, SimdLevel, Turning};
use maths::vector::{normalise, scale, squared, sub};
use proptest::prelude::*;

use crate::seeded;

/// One tile, with each body's radius.
struct Spheres {
    bodies: Vec<(Member, f64)>,
    contacts: Vec<(Constraint, Resistance)>,
    in_short: bool,
}

impl Spheres {
    fn radii(&self, contact: &Constraint) -> ([f64; 2], f64) {
        let [a, b] = contact.members.map(|member| self.bodies[member as usize].1);
        ([a, b], a * b / (a + b))
    }

    fn solve(&self, settings: &Settings) -> Vec<BodyImpulse> {
        let layout = &Layout::new(Tiling::new(self.bodies.len(), self.bodies.len()), &[&[]], Vec::new());
        let job = Job { layout, source: self, ranks: &OneRank, settings, precision: Precision::Double };
        let (mut system, mut sums) = (System::new(SimdLevel::best()), vec![BodyImpulse::default(); self.bodies.len()]);
        system.load(&job).unwrap();
        assert!(system.solve(&job).unwrap().converged());
        system.body_impulses(layout, &OneRank, &mut sums);
        sums
    }
}

impl Source for Spheres {
    fn members(&self, _: usize) -> usize {
        self.bodies.len()
    }

    fn name(&self, _: usize, member: usize) -> usize {
        member
    }

    fn moves(&self, _: usize, _: usize) -> bool {
        true
    }

    fn body(&self, _: usize, member: usize) -> Member {
        self.bodies[member].0
    }

    fn pairs(&self, _: usize) -> impl Iterator<Item = [u32; 2]> {
        self.contacts.iter().map(|(contact, _)| contact.members)
    }

    fn contacts(&self, _: usize) -> impl Iterator<Item = Constraint> {
        self.contacts.iter().map(|&(contact, _)| contact)
    }

    fn jacobians(&self, _: usize) -> Option<impl Iterator<Item = Jacobian>> {
        Some(self.contacts.iter().map(|(contact, resistance)| {
            let (([a, b], rolling), normal) = (self.radii(contact), contact.normal);
            let mut jacobian = Jacobian::new([a, -b].map(|arm| Turning::sphere(arm.abs()).lever(scale(normal, arm))));
            let maps = [a, b].map(|own| Turning::sphere(own).twister(normal, resistance.radii.map(|it| it * rolling)));
            jacobian.rolling = Some(Rolling::new(maps, resistance.friction));
            jacobian
        }))
    }

    /// Every third keeps its Jacobian, so that the tile has both kinds.
    fn in_short(&self, tile: usize) -> Option<Short<impl Iterator<Item = RoundRolling>>> {
        let short = |(contact, resistance): &(Constraint, Resistance)| {
            let (radii, rolling) = self.radii(contact);
            RoundRolling::new(radii.map(|own| rolling / own), *resistance)
        };
        let general = self.jacobians(tile)?.enumerate().step_by(3).collect();
        self.in_short.then(|| Short { general, rolling: Some(self.contacts.iter().map(short)) })
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn spheres_of_any_sizes_get_the_same_impulses_from_both_kernels(
        bodies in prop::collection::vec(prop::array::uniform7(-1.0..1.0_f64), 12),
        touches in prop::collection::vec((0..12_u32, 1..12_u32, prop::array::uniform6(-1.0..1.0_f64)), 5..20),
        method in prop::sample::select(&[Method::Auto, Method::Apgd, Method::Pgs][..]),
    ) {
        let body = |[x, y, z, a, b, c, size]: [f64; 7]| {
            let radius = 1.0 + 0.5 * size;
            (Member::new([x, y, z], [a, b, c], radius.powi(-3)), radius)
        };
        let contact = |(first, offset, [x, y, z, friction, rolling, twisting]): (u32, u32, [f64; 6])| {
            let (members, normal) = ([first, (first + offset) % 12], normalise([x, y, z]).unwrap().0);
            let resistance = Resistance::new(0.4 * rolling.max(0.0), 0.4 * twisting.max(0.0), 1.0);
            (Constraint::new(members, normal, 0.1, 0.5 + 0.4 * friction), resistance)
        };
        let (bodies, contacts) = (bodies.into_iter().map(body).collect(), touches.into_iter().map(contact).collect());
        let short = Spheres { bodies, contacts, in_short: true };

        // The relaxed problem is convex, so its velocities are unique.
        let mut settings = Settings::default();
        (settings.law, settings.tolerance, settings.max_iterations) = (Law::Relaxed, 1e-10, 1_000_000);
        let got = short.solve(&{
            let mut own = settings.clone();
            own.method = method;
            own
        });
        for (got, wanted) in got.iter().zip(Spheres { in_short: false, ..short }.solve(&settings)) {
            prop_assert!(squared(sub(got.linear, wanted.linear)) + squared(sub(got.angular, wanted.angular)) < 1e-12);
        }
    }
}
