use partition::{Group, Halo, Partition, Reach, in_process};
use proptest::prelude::*;

use crate::checks::{Ball, bed, dealt_in_turn, find_ghosts, plan};
use crate::spy::Spy;

fn sorted(group: &Group, balls: &[Ball], granule: u64) -> Vec<Ball> {
    let ours = dealt_in_turn(group, balls);
    plan(group, &mut Partition::default(), &ours, granule).apply(group, &ours)
}

/// Halves make many boxes touch exactly.
fn shape() -> impl Strategy<Value = ([f64; 3], f64)> {
    let coordinate = prop_oneof![500 => (-20..20).prop_map(|halves| f64::from(halves) / 2.0), 1 => -1e9..1e9];
    let radius = prop_oneof![300 => Just(0.5), 300 => 0.0..1.0, 1 => Just(15.0), 1 => Just(f64::NAN)];
    (prop::array::uniform3(coordinate), radius)
}

proptest! {
    #![proptest_config(crate::seeded(60))]

    #[test]
    fn ghosts_are_those_of_brute_force(
        ranks in 1usize..=7,
        shapes in prop_oneof![prop::collection::vec(shape(), 0..12), prop::collection::vec(shape(), 0..1500)],
        granule in prop::sample::select(vec![1, 300]),
        in_curve_order in prop::bool::weighted(0.8),
    ) {
        let balls: Vec<_> = (0..).zip(shapes).map(|(id, (centre, radius))| Ball { id, centre, radius, weight: 1 }).collect();
        in_process(ranks, |group| {
            let ours = if in_curve_order { sorted(&group, &balls, granule) } else { dealt_in_turn(&group, &balls) };
            find_ghosts(&group, &ours, Reach::AllRanks);
            find_ghosts(&group, &ours, Reach::HigherRanks);
        });
    }
}

#[test]
fn deep_trees_and_an_endless_body_give_the_ghosts_of_brute_force() {
    let mut balls = bed(24);
    balls[7000].radius = f64::INFINITY;
    in_process(3, |group| find_ghosts(&group, &sorted(&group, &balls, 1), Reach::HigherRanks));
}

#[test]
fn strays_and_a_huge_body_add_little_traffic() {
    let traffic = |balls: &[Ball]| {
        let bytes = in_process(5, |group| {
            let ours = sorted(&group, balls, 1);
            let before = group.traffic().bytes;
            Halo::discover(&group, ours.len(), |index| ours[index].bounds(), Reach::HigherRanks);
            group.traffic().bytes - before
        });
        bytes.iter().sum::<u64>()
    };
    let mut balls = bed(48);
    let plain = traffic(&balls);
    assert!(plain < (balls.len() * size_of::<[f64; 6]>() / 3) as u64, "{plain}");
    balls[0].centre = [-1e6, 1e6, -1e6];
    balls[1].centre = [1e6, -1e6, 30.0];
    balls[2] = Ball { centre: [24.0, 24.0, 1047.0], radius: 1000.0, ..balls[2] };
    let awkward = traffic(&balls);
    assert!(awkward < plain * 5 / 4, "{awkward} against {plain}");
}

#[test]
fn pulling_and_dropping_ghosts_talks_to_neighbours_only() {
    let balls = bed(16);
    in_process(32, |carrier| {
        let (spy, group) = Spy::on(carrier);
        let ours = sorted(&group, &balls, 1);
        let mut halo = Halo::discover(&group, ours.len(), |index| ours[index].bounds(), Reach::AllRanks);
        let neighbours = halo.neighbours();
        assert!((3..=26).contains(&neighbours.len()));
        let receivers = || {
            let mut receivers: Vec<_> = spy.take().into_iter().map(|(to, _)| to).collect();
            receivers.sort();
            receivers
        };
        receivers();
        halo.pull(&group, |index| ours[index]);
        assert_eq!(receivers(), neighbours);
        halo.retain(&group, &vec![false; halo.len()]);
        assert_eq!(receivers(), neighbours);
        assert_eq!(halo.pull(&group, |index| ours[index]), []);
        assert_eq!(receivers(), []);
    });
}

#[test]
fn a_lone_rank_looks_at_no_box() {
    assert!(Halo::discover(&Group::serial(), 1000, |_| panic!("asked for a box"), Reach::AllRanks).is_empty());
}
