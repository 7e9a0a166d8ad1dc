//! Shears a block of spheres, and counts its contacts. Neighbours are searched for only now and then.

use collide::{Ball, Domain};
use contact_graph::envelope::{self, Renewal, Room};
use contact_graph::{ContactGraph, Matter, Moving, Paths, Search, Start};
use morton::Grid;
use partition::Group;

fn main() {
    let (group, domain, mut graph) = (Group::serial(), Domain::default(), ContactGraph::default());
    let mut ids: Vec<u64> = (0..8000).collect();
    let ball = |id: &u64| Ball { centre: [id % 20, id / 20 % 20, id / 400].map(|k| k as f64), radius: 0.5 };
    let (mut balls, mut envelopes): (Vec<Ball>, _) = (ids.iter().map(ball).collect(), vec![envelope::NONE; 8000]);
    let mut matter = vec![Matter { inverse_mass: 1.0, material: 0, shaped: 0, part: 0 }; 8000];
    let (grid, size) = (&Grid::new([0.0; 3], 1.0).expect("the cell has a size"), 2000);
    let shear =
        |balls: &[Ball]| -> Vec<[f64; 3]> { balls.iter().map(|ball| [1e-3 * ball.centre[2], 0.0, 0.0]).collect() };

    for step in 0..=400 {
        if envelope::any_escapes(&envelopes, &balls, &shear(&balls), 0.0) {
            envelope::renew(&mut envelopes, &balls, &shear(&balls), Renewal::Fit, Room::default());
            let migration = &graph.plan(&group, (grid, size), &envelopes, &ids, None);
            let (wraps, former, memories, domain) = (Vec::new(), None, Default::default(), &domain);
            let (own, walls, during_step) = (ids.len(), 0, false);
            let moving = Moving {
                new_materials: false,
                migration,
                size,
                own,
                ids: &ids,
                domain,
                wraps,
                former,
                memories,
                walls,
                during_step,
            };
            let parcels = graph.pack(&group, moving);
            (ids, balls) = (migration.apply(&group, &ids), migration.apply(&group, &balls));
            envelopes = migration.apply(&group, &envelopes);
            let (materials, limit, shared_walls, simd) = (None, 1 << 20, 0, Default::default());
            let search = Search {
                joined: &[],
                deforms: false,
                migration,
                grid,
                size,
                domain,
                materials,
                limit,
                shared_walls,
                simd,
            };
            graph.find_ghosts(&group, &search, &mut envelopes, &mut matter).expect("space is open");
            graph.find_candidates(&group, &search, &mut envelopes, &matter).expect("they are few");
            graph.unpack(&ids, parcels);
        }
        let travel = shear(&balls);
        let paths = Paths { travel: &travel, ..Paths::new(&ids, &balls, &matter, &domain) };
        graph.find_contacts(&group, &paths, Start::Warm, Default::default(), f64::INFINITY);
        if step % 100 == 0 {
            let contacts: usize = graph.tiles.iter().map(|tile| tile.contact_count()).sum();
            println!("step {step}: {contacts} contacts among {} candidates", graph.candidates);
        }
        balls.iter_mut().zip(travel).for_each(|(ball, travel)| ball.centre[0] += travel[0]);
    }
}
