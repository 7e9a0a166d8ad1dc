//! Materials, and the surface between two of them.

/// How two bodies act on each other where they touch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// Coulomb's coefficient μ.
    pub friction: f64,
    /// Newton's coefficient, from 0 to 1: the speed of rebound over that of approach.
    pub restitution: f64,
    /// The largest torque against rolling, over the normal force and the reduced radius r₁ r₂ / (r₁ + r₂).
    pub rolling_friction: f64,
    /// The same against spin about the normal. If unset, it is the rolling friction.
    pub twisting_friction: Option<f64>,
    /// The force that pulls the two apart.
    pub cohesion: f64,
    /// The normal force at which a contact yields, over π r² of the smaller body.
    pub strength: Option<f64>,
}

impl Surface {
    /// A surface with this friction, and no restitution, rolling friction or cohesion.
    pub fn new(friction: f64) -> Self {
        Self {
            friction,
            restitution: 0.0,
            rolling_friction: 0.0,
            twisting_friction: None,
            cohesion: 0.0,
            strength: None,
        }
    }

    /// The twisting friction in force.
    #[inline]
    pub fn twisting(&self) -> f64 {
        self.twisting_friction.unwrap_or(self.rolling_friction)
    }

    /// Whether it resists rolling or twisting.
    #[inline]
    pub fn bears_torque(&self) -> bool {
        self.rolling_friction > 0.0 || self.twisting() > 0.0
    }

    /// Whether it neither pulls nor yields, whatever its friction against sliding, rolling and twisting.
    #[inline]
    pub fn has_only_friction(&self) -> bool {
        self.cohesion == 0.0 && self.strength.is_none()
    }

    /// Whether its contacts between spheres need no [`Jacobian`](crate::tiled::Jacobian).
    #[inline]
    pub fn is_plain(&self) -> bool {
        !self.bears_torque() && self.cohesion == 0.0
    }

    /// The smaller of each coefficient.
    #[must_use]
    pub fn smaller(&self, other: &Self) -> Self {
        Self {
            friction: self.friction.min(other.friction),
            restitution: self.restitution.min(other.restitution),
            rolling_friction: self.rolling_friction.min(other.rolling_friction),
            twisting_friction: (self.twisting_friction.or(other.twisting_friction))
                .map(|_| self.twisting().min(other.twisting())),
            cohesion: self.cohesion.min(other.cohesion),
            strength: self.strength.into_iter().chain(other.strength).reduce(f64::min),
        }
    }

    fn validate(&self) -> Result<(), MaterialError> {
        let ranges = [
            ("friction", self.friction, f64::MAX, "at least 0"),
            ("restitution", self.restitution, 1.0, "from 0 to 1"),
            ("rolling_friction", self.rolling_friction, f64::MAX, "at least 0"),
            ("twisting_friction", self.twisting(), f64::MAX, "at least 0"),
            ("cohesion", self.cohesion, f64::MAX, "at least 0"),
        ];
        if let Some(value) = self.strength.filter(|strength| !(strength.is_finite() && *strength > 0.0)) {
            return Err(MaterialError::Range { key: "strength", value, rule: "above 0" });
        }
        match ranges.into_iter().find(|&(_, value, most, _)| !(0.0..=most).contains(&value)) {
            Some((key, value, _, rule)) => Err(MaterialError::Range { key, value, rule }),
            None => Ok(()),
        }
    }
}

/// What a body or a wall is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Mass over volume.
    pub density: f64,
    /// Its surface against itself.
    pub surface: Surface,
}

impl Material {
    /// A material with this density and friction.
    pub fn new(density: f64, friction: f64) -> Self {
        Self { density, surface: Surface::new(friction) }
    }
}

/// Materials, numbered from 0, and the surface of every pair. Unless set, that takes the smaller of each coefficient.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Materials {
    materials: Vec<Material>,
    /// The lower triangle, row by row.
    surfaces: Vec<Surface>,
}

impl Materials {
    /// No materials.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a material, and returns its number.
    pub fn add(&mut self, material: Material) -> Result<usize, MaterialError> {
        if !(material.density.is_finite() && material.density > 0.0) {
            return Err(MaterialError::Range { key: "density", value: material.density, rule: "above 0" });
        }
        material.surface.validate()?;
        self.materials.push(material);
        self.surfaces.extend(self.materials.iter().map(|other| other.surface.smaller(&material.surface)));
        Ok(self.materials.len() - 1)
    }

    /// Sets the surface between two materials.
    pub fn set_pair(&mut self, first: usize, second: usize, surface: Surface) -> Result<(), MaterialError> {
        surface.validate()?;
        if first.max(second) >= self.materials.len() {
            return Err(MaterialError::Unknown { material: first.max(second), count: self.materials.len() });
        }
        self.surfaces[triangle_index(first, second)] = surface;
        Ok(())
    }

    /// The material of this number.
    pub fn get(&self, material: usize) -> Option<&Material> {
        self.materials.get(material)
    }

    /// The surface between two materials.
    ///
    /// # Panics
    /// If either is unknown.
    #[inline]
    pub fn surface(&self, first: usize, second: usize) -> &Surface {
        &self.surfaces[triangle_index(first, second)]
    }

    /// The surface of every pair, once.
    pub fn surfaces(&self) -> impl Iterator<Item = &Surface> {
        self.surfaces.iter()
    }
}

#[inline]
fn triangle_index(first: usize, second: usize) -> usize {
    let (row, column) = (first.max(second), first.min(second));
    row * (row + 1) / 2 + column
}

/// Why a material or a pair was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MaterialError {
    /// A coefficient lies outside its range.
    #[error("{key} is {value}; it must be finite and {rule}")]
    #[non_exhaustive]
    Range {
        /// The field's name.
        key: &'static str,
        /// Its value.
        value: f64,
        /// What it must be.
        rule: &'static str,
    },
    /// A pair names a material that was never added.
    #[error("there is no material {material}; {count} have been added")]
    #[non_exhaustive]
    Unknown {
        /// The number given.
        material: usize,
        /// How many there are.
        count: usize,
    },
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_takes_the_smaller_friction_unless_it_is_set() {
        let mut materials = Materials::new();
        let [a, b, c] = [0.5, 0.2, 0.9].map(|friction| materials.add(Material::new(1.0, friction)).unwrap());
        materials.set_pair(c, b, Surface::new(0.7)).unwrap();
        let friction = |first, second| materials.surface(first, second).friction;
        assert_eq!([friction(a, b), friction(c, a), friction(b, c), friction(c, c)], [0.2, 0.5, 0.7, 0.9]);
    }

    #[test]
    fn bad_coefficients_are_refused_by_name() {
        let refusal =
            |density, friction| Materials::new().add(Material::new(density, friction)).unwrap_err().to_string();
        assert!(refusal(0.0, 0.1).starts_with("density is 0"));
        assert!(refusal(1.0, f64::NAN).starts_with("friction is NaN"));
        assert!(Materials::new().set_pair(0, 0, Surface::new(0.1)).is_err());
    }
}
