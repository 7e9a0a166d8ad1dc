//! Problems made of spheres, for the tests and the benchmarks.

use ccp_solvers::{Cones, Operator, Problem, SparseMatrix};

/// Unit spheres in a jittered cubic lattice on a floor, thrown about at random.
#[derive(Clone)]
pub struct Pile {
    pub d: SparseMatrix,
    pub inverse_mass: SparseMatrix,
    pub b: Vec<f64>,
    pub friction: Vec<f64>,
}

/// Numbers in [-1, 1), by SplitMix64.
pub fn random(mut state: u64) -> impl FnMut() -> f64 {
    move || {
        state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (z >> 11) as f64 / (1u64 << 52) as f64 - 1.0
    }
}

fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

fn unit(a: [f64; 3]) -> [f64; 3] {
    a.map(|x| x / a.iter().map(|x| x * x).sum::<f64>().sqrt())
}

impl Pile {
    /// The contacts take their coefficients from `friction` in turn.
    pub fn new(counts: [usize; 3], friction: &[f64], seed: u64) -> Self {
        let mut random = random(seed);
        let bodies = counts.iter().product::<usize>();
        let strides = [1, counts[0], counts[0] * counts[1]];
        let (mut triplets, mut contacts) = (Vec::new(), 0);
        for body in 0..bodies {
            for axis in 0..3 {
                let other = (!(body / strides[axis]).is_multiple_of(counts[axis])).then(|| body - strides[axis]);
                if other.is_none() && axis < 2 {
                    continue;
                }
                let normal = unit([0, 1, 2].map(|k| f64::from(k == axis) + 0.3 * random()));
                let tangent = unit(cross(normal, [0, 1, 2].map(|k| f64::from(k == (axis + 1) % 3))));
                for (row, direction) in [normal, tangent, cross(normal, tangent)].into_iter().enumerate() {
                    let torque = cross(direction, normal);
                    for (side, sign) in [(Some(body), 1.0), (other, -1.0)] {
                        for k in (0..3).filter(|_| side.is_some()) {
                            triplets.push((6 * side.unwrap() + k, 3 * contacts + row, sign * direction[k]));
                            triplets.push((6 * side.unwrap() + 3 + k, 3 * contacts + row, torque[k]));
                        }
                    }
                }
                contacts += 1;
            }
        }
        let d = SparseMatrix::from_triplets(6 * bodies, 3 * contacts, triplets).unwrap();
        let masses: Vec<f64> = (0..bodies).map(|_| 1.0 + 0.5 * random()).collect();
        let diagonal = (0..6 * bodies).map(|i| (i, i, if i % 6 < 3 { 1.0 } else { 2.5 } / masses[i / 6]));
        let inverse_mass = SparseMatrix::from_triplets(6 * bodies, 6 * bodies, diagonal).unwrap();
        let free: Vec<f64> = (0..6 * bodies).map(|i| 0.5 * random() - f64::from(i % 6 == 2)).collect();
        let mut b = vec![0.0; 3 * contacts];
        d.transpose().multiply(&free, &mut b);
        b.iter_mut().step_by(3).for_each(|normal| *normal += (0.3 * random()).max(0.0));
        Self { d, inverse_mass, b, friction: friction.iter().copied().cycle().take(contacts).collect() }
    }

    pub fn a(&self) -> SparseMatrix {
        self.d.transpose().product(&self.inverse_mass).product(&self.d)
    }

    pub fn cones(&self) -> Cones {
        Cones::friction(self.friction.iter().copied()).unwrap()
    }

    pub fn factors(&self) -> Problem {
        Problem::from_factors(self.d.clone(), self.inverse_mass.clone(), self.b.clone(), self.cones()).unwrap()
    }

    pub fn matrix(&self) -> Problem {
        Problem::from_matrix(self.a(), self.b.clone(), self.cones()).unwrap()
    }

    pub fn operator(&self) -> Problem {
        Problem::from_operator(Hidden(self.a()), self.b.clone(), self.cones()).unwrap()
    }
}

struct Hidden(SparseMatrix);

impl Operator for Hidden {
    fn size(&self) -> usize {
        self.0.rows()
    }

    fn apply(&self, x: &[f64], y: &mut [f64]) {
        self.0.multiply(x, y);
    }

    fn diagonal(&self) -> Vec<f64> {
        self.0.entries().filter(|entry| entry.0 == entry.1).map(|entry| entry.2).collect()
    }
}
