//! Changes to the world between steps. Each is collective, and one that is refused changes nothing.

use contact_model::Materials;
use maths::matrix::{Matrix, times};
use maths::vector::{add, sub};

use super::Stepper;
use super::setup::agree_on_fault;
use crate::bodies::Census;
use crate::context::Context;
use crate::error::SetupError;
use crate::solver;
use crate::world::{Deformation, Joint, World};

impl Stepper {
    /// Sets the acceleration of a free body.
    pub fn set_gravity(&mut self, gravity: [f64; 3]) -> Result<(), SetupError> {
        self.context.world = self.checked(|world| world.gravity = gravity)?;
        Ok(())
    }

    /// Replaces the materials, and gives each wall its number among them. Bodies keep theirs, and contacts their forces.
    pub fn set_materials(&mut self, materials: Materials, of_walls: &[usize]) -> Result<(), SetupError> {
        let world = self.checked(|world| {
            world.materials = materials;
            world.walls.iter_mut().zip(of_walls).for_each(|(wall, &material)| wall.material = material);
        })?;
        let Self { context, bodies, .. } = self;
        agree_on_fault(&context.group, bodies.first_fault(&world))?;
        bodies.weigh(&world);
        (context.world, context.census) = (world, Census::take(&context.group, bodies));
        self.place_new_bodies(None, None)
    }

    /// Sets what deforms the cell.
    ///
    /// The bodies get the change in the mean flow, so that a new rate does not start as a jolt at the cell's faces.
    pub fn set_deformation(&mut self, deformation: Deformation) -> Result<(), SetupError> {
        let was_rigid = self.context.world.deformation.is_none();
        self.context.world = self.checked(|world| world.deformation = Some(deformation))?;
        if was_rigid {
            self.place_new_bodies(None, None)?;
        }
        let Self { context: Context { world: World { domain, .. }, .. }, bodies, .. } = self;
        let (before, mut gradient) = (*domain.gradient(), deformation.rates);
        (0..3).filter(|&k| deformation.stress[k].is_some()).for_each(|k| gradient[k][k] = before[k][k]);
        let change: Matrix = std::array::from_fn(|row| sub(gradient[row], before[row]));
        for ((twist, ball), matter) in bodies.twists.iter_mut().zip(&bodies.balls).zip(&bodies.matter) {
            if matter.inverse_mass > 0.0 {
                twist.velocity = add(twist.velocity, times(&change, sub(ball.centre, domain.middle())));
            }
        }
        *domain = domain.deformed(domain.tilt(), gradient);
        bodies.domain = *domain;
        Ok(())
    }

    /// Gives the joint at `index` in the world's joints the limits, the spring and the motor of `like`.
    ///
    /// # Panics
    /// If there is no such joint.
    pub fn drive_joint(&mut self, index: usize, like: &Joint) -> Result<(), SetupError> {
        let (World { joints, walls, .. }, &Joint { limits, spring, motor, .. }) = (&mut self.context.world, like);
        let joint = Joint { limits, spring, motor, ..joints[index] };
        joint.fault(walls.len()).map_or(Ok(()), |reason| Err(SetupError::Joint { index, reason }))?;
        joints[index] = joint;
        Ok(())
    }

    fn checked(&self, change: impl FnOnce(&mut World)) -> Result<World, SetupError> {
        let Context { world, settings, group, .. } = &self.context;
        let mut world = world.clone();
        change(&mut world);
        world.prepare()?;
        solver::check(settings, &world, group)?;
        Ok(world)
    }
}
