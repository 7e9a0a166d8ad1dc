//! Shapes as files hold them: a kind and three numbers, and a catalogue of the hulls and clumps that those refer to.

mod catalogue;

use std::fmt;

use bytemuck::{Pod, Zeroable};

pub use self::catalogue::Catalogue;
use crate::numbers::parse_finite;

/// The name of each kind, and how many numbers it has.
const KINDS: [(&str, usize); 5] = [("sphere", 0), ("box", 3), ("capsule", 2), ("hull", 2), ("clump", 2)];
const SPHERE: u64 = 0;
const BOX: u64 = 1;
const CAPSULE: u64 = 2;
const HULL: u64 = 3;
const CLUMP: u64 = 4;

/// A shape in a fixed number of bytes. The default is a sphere, whose radius is kept elsewhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ShapeCode {
    /// From 0 to 4: a sphere, a box, a capsule, a hull or a clump.
    pub kind: u64,
    /// A box's edges, a capsule's radius and length, or a hull's or clump's scale and its number in the catalogue.
    pub sizes: [f64; 3],
}

impl ShapeCode {
    /// Whether its kind is 0.
    pub fn is_sphere(&self) -> bool {
        self.kind == SPHERE
    }

    /// What all sizes of a shape share: its kind, and for a hull or a clump its number.
    pub fn family(&self) -> (u64, Option<usize>) {
        (self.kind, (self.kind >= HULL).then_some(self.sizes[1] as usize))
    }

    /// Reads what [`Display`](fmt::Display) writes, such as `box:0.2:0.1:0.06`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut words = text.split(':').map(str::trim);
        let name = words.next()?;
        let kind = KINDS.iter().position(|(known, _)| known.eq_ignore_ascii_case(name))?;
        let mut sizes = [0.0; 3];
        for size in &mut sizes[..KINDS[kind].1] {
            *size = parse_finite(words.next()?).ok()?;
        }
        words.next().is_none().then_some(Self { kind: kind as u64, sizes })
    }

    /// The same with `scale` applied to each length.
    pub fn scaled(mut self, scale: impl Fn(f64) -> f64) -> Self {
        let lengths: usize = if self.kind >= HULL { 1 } else { 3 };
        self.sizes[..lengths].iter_mut().for_each(|size| *size = scale(*size));
        self
    }
}

impl fmt::Display for ShapeCode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, count) = KINDS[self.kind as usize];
        formatter.write_str(name)?;
        self.sizes[..count].iter().try_for_each(|size| write!(formatter, ":{size}"))
    }
}

#[cfg(test)]
mod tests {
    use collide::Ball;
    use collide::Shape;
    use proptest::prelude::*;

    use super::*;
    use crate::folder::Folder;
    use crate::testing::quick;

    proptest! {
        #![proptest_config(quick(20))]

        #[test]
        fn every_shape_comes_back_from_its_text_and_catalogue(scale in 1e-9..1e6f64, [a, b, c] in prop::array::uniform3(0.2..3.0f64)) {
            let shapes = [
                Shape::sphere(a),
                Shape::cuboid([a, b, c]).unwrap(),
                Shape::capsule(a, b).unwrap(),
                Shape::hull([[0.1; 3], [a, 0.0, 0.0], [0.0, b, 0.0], [0.0, 0.0, c], [0.0; 3]]).unwrap(),
                Shape::clump([Ball { centre: [a, b, c], radius: 1.0 }, Ball { centre: [0.0; 3], radius: c }]).unwrap(),
            ]
            .map(|shape| shape.scaled(scale));
            let (folder, catalogue) = (tempfile::tempdir().unwrap(), shapes.iter().collect::<Catalogue>());
            catalogue.write(&folder.path().join(Folder::SHAPES)).unwrap();
            let read = Catalogue::beside(&folder.path().join("frames/a.csv")).unwrap();
            for shape in shapes {
                let code = ShapeCode::parse(&catalogue.code(&shape).to_string()).unwrap();
                prop_assert_eq!(read.shape(code, shape.equivalent_radius()), Ok(shape));
            }
        }
    }

    #[test]
    fn text_that_is_no_shape_is_refused() {
        for text in ["", "cube", "box:1:2", "box:1:2:3:4", "sphere:1", "capsule:1:nan", "box:1e99:1:1"] {
            assert_eq!(ShapeCode::parse(text), None, "{text}");
        }
        for text in ["box:1:0:1", "capsule:-1:1", "hull:1:0", "clump:1:-1"] {
            assert!(Catalogue::default().shape(ShapeCode::parse(text).unwrap(), 1.0).is_err(), "{text}");
        }
    }
}
