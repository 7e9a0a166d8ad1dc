//! The deepest overlap among equal bodies and their walls, from geometry alone.

type Vector = [f64; 3];

/// Cells along each axis of the search grid, which wraps around.
const CELLS: i64 = 32;

#[derive(Clone, Copy)]
pub struct Pose {
    pub centre: Vector,
    /// A unit quaternion: w, x, y, z.
    pub orientation: [f64; 4],
}

#[derive(Clone, Copy)]
pub enum Shape {
    Sphere { radius: f64 },
    Brick { half: Vector },
}

impl Shape {
    /// That of the sphere of equal volume.
    fn radius(self) -> f64 {
        match self {
            Self::Sphere { radius } => radius,
            Self::Brick { half: [x, y, z] } => (6.0 * x * y * z / std::f64::consts::PI).cbrt(),
        }
    }

    fn diameter(self) -> f64 {
        match self {
            Self::Sphere { radius } => 2.0 * radius,
            Self::Brick { half } => 2.0 * dot(half, half).sqrt(),
        }
    }

    /// How far a body with these axes reaches from its centre in a unit direction.
    fn reach(self, axes: &[Vector; 3], direction: Vector) -> f64 {
        match self {
            Self::Sphere { radius } => radius,
            Self::Brick { half } => (0..3).map(|k| half[k] * dot(axes[k], direction).abs()).sum(),
        }
    }

    /// The shortest move that parts two bodies. Bricks part along a face's normal, or across an edge of each.
    fn depth(self, offset: Vector, a: &[Vector; 3], b: &[Vector; 3]) -> f64 {
        if let Self::Sphere { radius } = self {
            return 2.0 * radius - dot(offset, offset).sqrt();
        }
        let across = a.iter().flat_map(|&one| b.iter().map(move |&other| cross(one, other)));
        let directions =
            a.iter().chain(b).copied().chain(across).filter(|&direction| dot(direction, direction) > 1e-12);
        let units = directions.map(|direction| direction.map(|part| part / dot(direction, direction).sqrt()));
        units
            .map(|unit| self.reach(a, unit) + self.reach(b, unit) - dot(offset, unit).abs())
            .fold(f64::INFINITY, f64::min)
    }
}

/// As a share of the radius. The floor is z = 0, and with a `width` there are sides at 0 and at it, in x and y.
pub fn deepest(shape: Shape, width: Option<f64>, poses: &[Pose]) -> f64 {
    let axes: Vec<[Vector; 3]> = poses.iter().map(|pose| axes(pose.orientation)).collect();
    let diameter = shape.diameter();
    let mut grid: Vec<Vec<usize>> = vec![Vec::new(); CELLS.pow(3) as usize];
    let mut depth: f64 = 0.0;
    for (body, &Pose { centre: [x, y, z], .. }) in poses.iter().enumerate() {
        depth = depth.max(shape.reach(&axes[body], [0.0, 0.0, 1.0]) - z);
        for (direction, at) in [([1.0, 0.0, 0.0], x), ([0.0, 1.0, 0.0], y)] {
            depth = depth.max(width.map_or(0.0, |width| shape.reach(&axes[body], direction) - at.min(width - at)));
        }
        let [i, j, k] = [x, y, z].map(|part| (part / diameter).rem_euclid(CELLS as f64) as i64 + CELLS);
        let cell = |i: i64, j: i64, k: i64| -> usize { ((i % CELLS * CELLS + j % CELLS) * CELLS + k % CELLS) as usize };
        for near in 0..27 {
            for &other in &grid[cell(i + near % 3 - 1, j + near / 3 % 3 - 1, k + near / 9 - 1)] {
                let [u, v, w] = poses[other].centre;
                let offset = [u - x, v - y, w - z];
                if dot(offset, offset) < diameter * diameter {
                    depth = depth.max(shape.depth(offset, &axes[body], &axes[other]));
                }
            }
        }
        grid[cell(i, j, k)].push(body);
    }
    depth / shape.radius()
}

fn axes([w, x, y, z]: [f64; 4]) -> [Vector; 3] {
    [
        [1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)],
        [2.0 * (x * y - w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z + w * x)],
        [2.0 * (x * z + w * y), 2.0 * (y * z - w * x), 1.0 - 2.0 * (x * x + y * y)],
    ]
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{FRAC_PI_8, SQRT_2};

    use super::*;

    fn upright(centre: Vector) -> Pose {
        Pose { centre, orientation: [1.0, 0.0, 0.0, 0.0] }
    }

    #[test]
    fn the_grid_finds_what_a_search_of_all_pairs_does() {
        // Wider than the grid, and on both sides of zero.
        let scattered = |n: u32| upright([1, 2, 3].map(|k| f64::from(k * n * n + k).sin())).centre;
        for seed in 0..20 {
            let centres = (0..150).map(|n| scattered(150 * seed + n));
            let poses: Vec<Pose> = centres.map(|[x, y, z]| upright([60.0 * x, 4.0 * y, 5.0 + 4.0 * z])).collect();
            let distance = |a: &Pose, b: &Pose| (0..3).map(|k| (a.centre[k] - b.centre[k]).powi(2)).sum::<f64>().sqrt();
            let pairs = poses.iter().enumerate().flat_map(|(at, a)| poses[..at].iter().map(move |b| distance(a, b)));
            let expected = (1.0 - pairs.fold(1.0, f64::min)) / 0.5;
            assert!(expected > 0.0);
            assert!((deepest(Shape::Sphere { radius: 0.5 }, None, &poses) - expected).abs() < 1e-12);
        }
    }

    #[test]
    fn each_wall_counts() {
        let sphere = Shape::Sphere { radius: 1.0 };
        assert_eq!(deepest(sphere, Some(10.0), &[upright([5.0; 3])]), 0.0);
        for centre in [[5.0, 5.0, 0.75], [0.75, 5.0, 5.0], [9.25, 5.0, 5.0], [5.0, 0.75, 5.0], [5.0, 9.25, 5.0]] {
            assert_eq!(deepest(sphere, Some(10.0), &[upright(centre)]), 0.25);
        }
    }

    #[test]
    fn cubes_meet_by_faces_and_by_crossed_edges() {
        let cube = Shape::Brick { half: [1.0; 3] };
        let depth = |poses: &[Pose]| deepest(cube, None, poses) * cube.radius();
        assert!((depth(&[upright([0.0, 0.0, 5.0]), upright([0.5, 1.9, 5.5])]) - 0.1).abs() < 1e-12);
        // Turned by 45°, a cube's edge is √2 from its centre.
        let (sin, cos) = FRAC_PI_8.sin_cos();
        let turned = |z, orientation| Pose { centre: [0.0, 0.0, z], orientation };
        let crossed = |gap| [turned(5.0, [cos, sin, 0.0, 0.0]), turned(5.0 + 2.0 * SQRT_2 + gap, [cos, 0.0, sin, 0.0])];
        assert!((depth(&crossed(-0.1)) - 0.1).abs() < 1e-12);
        assert_eq!(depth(&crossed(0.01)), 0.0);
        assert!((depth(&[turned(1.0, [cos, sin, 0.0, 0.0])]) - (SQRT_2 - 1.0)).abs() < 1e-12);
    }
}
