//! A jostling block of spheres on a floor, described to the tiled system.

use contact_model::SimdLevel;
use contact_model::tiled::{Constraint, Layout, Member, OneRank, Precision, Source, System, Tiling};

pub struct Random(pub u64);

impl Random {
    /// Uniform in [−1, 1).
    pub fn next(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 11) as f64 / (1_u64 << 52) as f64 - 1.0
    }

    pub fn vector(&mut self) -> [f64; 3] {
        [self.next(), self.next(), self.next()]
    }
}

pub fn unit(vector: [f64; 3]) -> [f64; 3] {
    vector.map(|part| part / vector.iter().map(|part| part * part).sum::<f64>().sqrt())
}

/// The floor is the body after the last sphere.
pub struct Pile {
    pub bodies: Vec<Member>,
    pub contacts: Vec<Constraint>,
    pub layout: Layout,
    members: Vec<Vec<u32>>,
    by_tile: Vec<Vec<Constraint>>,
}

impl Pile {
    pub fn new(side: u32, tile_size: usize, seed: u64) -> Self {
        let (mut random, floor) = (Random(seed), side.pow(3));
        let mut bodies: Vec<_> =
            (0..floor).map(|_| Member::new(random.vector(), random.vector(), 2.0 + random.next())).collect();
        bodies.push(Member::default());
        let mut contacts = Vec::new();
        for body in 0..floor {
            for axis in 0..3 {
                let stride = side.pow(axis);
                let last = body / stride % side == side - 1;
                let mut normal = random.vector().map(|part| 0.2 * part);
                normal[axis as usize] = 1.0;
                if !last || axis == 2 {
                    let members = [body, if last { floor } else { body + stride }];
                    contacts.push(Constraint::new(
                        members,
                        unit(normal),
                        random.next().max(0.0),
                        (0.3 + 0.4 * random.next()).max(0.0),
                    ));
                }
            }
        }

        let tiling = Tiling::new(floor as usize, tile_size);
        let mut members: Vec<Vec<u32>> =
            (0..tiling.count()).map(|tile| tiling.range(tile).map(|body| body as u32).collect()).collect();
        let mut by_tile = vec![Vec::new(); tiling.count()];
        for contact in &contacts {
            let members = &mut members[contact.members[0] as usize / tile_size];
            if contact.members[1] != floor && !members.contains(&contact.members[1]) {
                members.push(contact.members[1]);
            }
        }
        for contact in &contacts {
            let (tile, mut local) = (contact.members[0] as usize / tile_size, *contact);
            local.members = contact.members.map(|body| {
                members[tile].iter().position(|&known| known == body).unwrap_or(members[tile].len()) as u32
            });
            by_tile[tile].push(local);
        }
        let foreign: Vec<&[u32]> =
            members.iter().enumerate().map(|(tile, all)| &all[tiling.range(tile).len()..]).collect();
        Self { layout: Layout::new(tiling, &foreign, Vec::new()), bodies, contacts, members, by_tile }
    }

    pub fn system(&self, simd: SimdLevel, precision: Precision) -> System {
        let mut system = System::new(simd);
        system.assemble(&self.layout, self, precision, &OneRank);
        system
    }
}

impl Source for Pile {
    fn members(&self, tile: usize) -> usize {
        self.members[tile].len() + 1
    }

    fn name(&self, tile: usize, member: usize) -> usize {
        self.members[tile].get(member).map_or(self.bodies.len(), |&body| body as usize)
    }

    fn moves(&self, tile: usize, member: usize) -> bool {
        member < self.members[tile].len()
    }

    fn body(&self, tile: usize, member: usize) -> Member {
        self.members[tile].get(member).map_or(Member::default(), |&body| self.bodies[body as usize])
    }

    fn pairs(&self, tile: usize) -> impl Iterator<Item = [u32; 2]> {
        self.by_tile[tile].iter().map(|contact| contact.members)
    }

    fn contacts(&self, tile: usize) -> impl Iterator<Item = Constraint> {
        self.by_tile[tile].iter().copied()
    }
}
