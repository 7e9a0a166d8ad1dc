//! Checks that every transport must pass. Each rank knows the whole scene, and works out the answer by brute force.

use bytemuck::{Pod, Zeroable};
use morton::{Bounds, Grid, Key};
use partition::{ExactSum, Group, Halo, Migration, Partition, Reach};

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Ball {
    pub id: u64,
    pub centre: [f64; 3],
    pub radius: f64,
    pub weight: u64,
}

impl Ball {
    pub fn key(&self) -> Key {
        Grid::new([0.0; 3], 1.0).unwrap().key(self.centre)
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.centre, self.radius)
    }
}

/// A number in [0, 1) that looks random.
pub fn noise(id: u64, stream: u64) -> f64 {
    let mix = |bits: u64| (bits ^ (bits >> 29)).wrapping_mul(0xd6e8_feb8_6659_fd93);
    (mix(mix(mix(id + 1) ^ stream)) >> 11) as f64 / (1u64 << 53) as f64
}

/// Touching balls of unit diameter on a jittered cubic lattice.
pub fn bed(side: u64) -> Vec<Ball> {
    let ball = |id| {
        let cell = [id % side, id / side % side, id / side / side];
        let centre = std::array::from_fn(|axis| cell[axis] as f64 + 0.2 * noise(id, axis as u64));
        Ball { id, centre, radius: 0.5, weight: 1 }
    };
    (0..side.pow(3)).map(ball).collect()
}

pub fn dealt_in_turn(group: &Group, balls: &[Ball]) -> Vec<Ball> {
    balls.iter().copied().skip(group.rank()).step_by(group.size()).collect()
}

pub fn plan(group: &Group, partition: &mut Partition, balls: &[Ball], granule: u64) -> Migration {
    let keys: Vec<_> = balls.iter().map(Ball::key).collect();
    let ids: Vec<_> = balls.iter().map(|ball| ball.id).collect();
    let weights: Vec<_> = balls.iter().map(|ball| ball.weight as u32).collect();
    partition.plan(group, &keys, &ids, &weights, granule)
}

/// Migrates, and compares all that the migration says with a serial sort.
pub fn migrate(group: &Group, partition: &mut Partition, ours: &[Ball], granule: u64) -> Vec<Ball> {
    let migration = plan(group, partition, ours, granule);
    let moved = migration.apply(group, ours);

    let mut sorted = group.all_gather(ours).concat();
    sorted.sort_by_cached_key(|ball| (ball.key(), ball.id));
    let cuts = migration.cuts();
    assert!(group.all_gather(cuts).iter().all(|theirs| theirs == cuts));
    assert_eq!((cuts.len(), cuts[0], cuts[group.size()]), (group.size() + 1, 0, sorted.len() as u64));
    assert!(cuts.is_sorted() && cuts[..group.size()].iter().all(|cut| cut % granule == 0), "{cuts:?}");
    assert_eq!(moved, sorted[cuts[group.rank()] as usize..cuts[group.rank() + 1] as usize]);
    for (index, ball) in ours.iter().enumerate() {
        let destination = migration.destination(index);
        assert_eq!(sorted[destination as usize], *ball);
        let owner = migration.owner(destination);
        assert!((cuts[owner]..cuts[owner + 1]).contains(&destination));
    }

    let weigh = |balls: &[Ball]| balls.iter().map(|ball| ball.weight.max(1)).sum::<u64>() as f64;
    let heaviest_tile = sorted.chunks(granule as usize).map(weigh).fold(0.0, f64::max);
    assert!(weigh(&moved) <= 1.02 * (weigh(&sorted) / group.size() as f64 + heaviest_tile), "{cuts:?}");
    moved
}

/// Finds the ghosts and drops some, comparing with brute force each time.
pub fn find_ghosts(group: &Group, ours: &[Ball], reach: Reach) {
    let mut halo = Halo::discover(group, ours.len(), |index| ours[index].bounds(), reach);

    let everyones = group.all_gather(ours);
    let meet = |a: &Ball, b: &Ball| {
        let (a, b) = (a.bounds(), b.bounds());
        (0..3).all(|axis| a.min[axis] <= b.max[axis] && b.min[axis] <= a.max[axis])
    };
    let taken = |taker: usize, giver: usize| {
        let in_reach = if reach == Reach::AllRanks { giver != taker } else { giver > taker };
        let near =
            everyones[giver].iter().filter(|ghost| in_reach && everyones[taker].iter().any(|own| meet(own, ghost)));
        near.map(|ghost| ghost.id).collect::<Vec<_>>()
    };
    let rank = group.rank();
    let agrees = |halo: &Halo, kept: &dyn Fn(&u64) -> bool| {
        let ghosts: Vec<_> = (0..group.size()).flat_map(|giver| taken(rank, giver)).filter(kept).collect();
        assert_eq!(halo.pull(group, |index| ours[index].id), ghosts);
        assert_eq!((halo.len(), halo.is_empty()), (ghosts.len(), ghosts.is_empty()));
        let trades = |&other: &usize| taken(rank, other).iter().chain(&taken(other, rank)).any(kept);
        assert_eq!(halo.neighbours(), (0..group.size()).filter(trades).collect::<Vec<_>>());
        ghosts
    };

    let ghosts = agrees(&halo, &|_| true);
    let kept = |id: &u64| id.is_multiple_of(3);
    halo.retain(group, &ghosts.iter().map(kept).collect::<Vec<_>>());
    agrees(&halo, &kept);
}

pub fn collectives(group: &Group) {
    let (rank, size) = (group.rank(), group.size());
    let part = |rank: usize| vec![rank as u16; rank % 3];
    let parts: Vec<_> = (0..size).map(part).collect();
    assert_eq!(group.all_gather(&part(rank)), parts);
    for root in [0, size / 2, size - 1] {
        assert_eq!(group.broadcast(root, part(rank)), part(root));
        assert_eq!(group.gather(root, &part(rank)), if rank == root { &parts[..] } else { &[] });
        let error = (rank >= root).then(|| vec![7; rank]);
        assert_eq!(group.first_error(error), Some(vec![7; root]));
        assert!(group.any(rank == root));
        let with_nan = if rank == root { f64::NAN } else { rank as f64 };
        assert!(group.max(with_nan).is_nan() && group.min(with_nan).is_nan());
    }
    group.barrier();
    assert_eq!(group.first_error(None), None);
    assert!(!group.any(false));
    assert_eq!(group.sum((rank as u64) << 33), ((size * (size - 1) / 2) as u64) << 33);
    assert_eq!((group.min(rank as f64 - 1.0), group.max(rank as f64 - 1.0)), (-1.0, size as f64 - 2.0));

    let join = |[start, end]: [usize; 2], [next, last]: [usize; 2]| {
        assert_eq!(end, next, "ranks were merged out of order");
        [start, last]
    };
    assert_eq!(group.all_reduce([rank, rank + 1], join), [0, size]);
    let terms = [1e300, 0.1, -1e300, 0.2, 3e-17, -0.3, 5.0];
    let ours: ExactSum = terms.into_iter().skip(rank).step_by(size).collect();
    assert_eq!(group.all_reduce(ours, ExactSum::merge).value(), ExactSum::from_iter(terms).value());

    let letters = |from: usize| [(from * from % size, vec![from, 1]), (0, vec![]), (from * from % size, vec![from, 2])];
    let ours = |from: usize| letters(from).into_iter().filter(|(to, _)| *to == rank).map(move |(_, data)| (from, data));
    assert_eq!(group.exchange(letters(rank).into()), (0..size).flat_map(ours).collect::<Vec<_>>());
}

pub fn channels(group: &Group) {
    let (next, last) = ((group.rank() + 1) % group.size(), (group.rank() + group.size() - 1) % group.size());
    let long = |rank: usize| (0..100_000).map(|index| index + rank).collect::<Vec<_>>();
    group.send(next, 0, &long(group.rank()));
    group.send::<u8>(next, 0, &[]);
    group.send(next, u16::MAX, &[1.5]);
    group.send(next, 0, &[9u8]);
    assert_eq!(group.sum(1), group.size() as u64);
    assert_eq!(group.receive::<f64>(last, u16::MAX), [1.5]);
    assert_eq!(group.receive::<usize>(last, 0), long(last));
    assert_eq!(group.receive::<u8>(last, 0), []);
    assert_eq!(group.receive::<u8>(last, 0), [9]);
}
