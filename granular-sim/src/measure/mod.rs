//! Measures the packing, the motion and the stress in a box.
//!
//! Stress is the mean over the box, and positive in compression. A contact carries its force along the line from each
//! body's centre to the contact, and counts by the part of that line which lies in the box. Bodies add the momentum that
//! they carry relative to the mean flow. Sums are exact, so neither threads nor ranks change a bit.

mod coordination;
mod volume;

use std::array::from_fn;

use collide::Ball;
use partition::{ExactSum, Group};
use timestep::{Body, ContactForce, Partner, Stepper};

use self::coordination::Census;
use self::volume::shared_volume;
use crate::scene::{Probe, Region, Scene};

/// What a region holds after a step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reading {
    /// The free bodies whose centres are in it.
    pub bodies: u64,
    pub rattlers: u64,
    pub solid_fraction: f64,
    /// With the rattlers, and without.
    pub coordination: [f64; 2],
    /// That of the bodies' centre of mass.
    pub velocity: [f64; 3],
    /// Row i and column j hold the force along i on a unit of area across j.
    pub stress: [[f64; 3]; 3],
}

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Sums {
    volume: ExactSum,
    mass: ExactSum,
    momentum: [ExactSum; 3],
    /// Force times length, and mass times velocity squared.
    virial: [[ExactSum; 3]; 3],
}

impl Sums {
    fn add_product(&mut self, weight: f64, rows: [f64; 3], columns: [f64; 3]) {
        for (sums, row) in self.virial.iter_mut().zip(rows) {
            sums.iter_mut().zip(columns).for_each(|(sum, column)| sum.add(weight * row * column));
        }
    }
}

/// Collective.
pub(crate) fn measure(scene: &Scene, probe: &Probe, stepper: &Stepper, group: &Group) -> Reading {
    let (region, mut sums, mut census): (&Region, Sums, Census) = (&probe.region, Sums::default(), Census::new(group));
    for body in stepper.bodies().iter() {
        let Body { id, position, velocity, .. } = body;
        let radius: f64 = body.shape.equivalent_radius();
        for centre in region.images(&scene.domain, position, radius) {
            sums.volume.add(shared_volume(Ball { centre, radius }, region));
        }
        if !body.fixed && region.contains(position) {
            let mass: f64 = scene.density(body.material) * body.shape.volume();
            sums.mass.add(mass);
            sums.momentum.iter_mut().zip(velocity).for_each(|(sum, part)| sum.add(mass * part));
            sums.add_product(mass, velocity, velocity);
            census.add_body(id);
        }
    }
    // The points of a pair come together, and count as one contact.
    let mut counted: [Option<(u64, u64)>; 2] = [None; 2];
    for contact in stepper.contacts() {
        let ContactForce { body, other, arms, force, .. } = contact;
        let other: Option<u64> = if let Partner::Body(id) = other { Some(id) } else { None };
        let pair: Option<(u64, u64)> = other.map(|other| (body, other));
        for ((id, arm, sign), counted) in
            [(Some(body), arms[0], 1.0), (other, arms[1], -1.0)].into_iter().zip(&mut counted)
        {
            let Some(id) = id else { continue };
            // Beyond the arm, this allows for the bodies' sliding in the step.
            let reach: f64 = 3.0 * arm.iter().fold(0.0, |longest, part| part.abs().max(longest));
            let shares = region.images(&scene.domain, contact.position(), reach);
            let shares = shares.map(|point| region.share_of_line(point, arm.map(|part| -part)));
            if let Some(share) = shares.reduce(|a, b| a + b) {
                sums.add_product(sign * share, force, arm);
                if std::mem::replace(counted, pair) != pair || pair.is_none() {
                    census.add_contact(id);
                }
            }
        }
    }
    group.all_reduce_each(bytemuck::cast_slice_mut(std::slice::from_mut(&mut sums)), ExactSum::merge);

    let (mass, momentum): (f64, [f64; 3]) = (sums.mass.value(), sums.momentum.map(|sum| sum.value()));
    let velocity: [f64; 3] = momentum.map(|part| if mass > 0.0 { part / mass } else { 0.0 });
    let stress = |i: usize, j: usize| (sums.virial[i][j].value() - momentum[i] * velocity[j]) / region.volume();
    let [[bodies, contacts], [held, holding]]: [[u64; 2]; 2] = census.count(probe.least_contacts);
    Reading {
        bodies,
        rattlers: bodies - held,
        solid_fraction: sums.volume.value() / region.volume(),
        coordination: [contacts as f64 / bodies.max(1) as f64, holding as f64 / held.max(1) as f64],
        velocity,
        stress: from_fn(|i| from_fn(|j| stress(i, j))),
    }
}
