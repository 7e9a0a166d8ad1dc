use partition::{Group, Partition, in_process};
use proptest::prelude::*;

use crate::checks::{Ball, bed, dealt_in_turn, migrate, noise, plan};
use crate::spy::Spy;

/// How the records change between two plans.
#[derive(Clone, Debug)]
struct Change {
    jump: f64,
    squeeze: f64,
    lost: f64,
    gained: u64,
    heaviest: u32,
    granule: u64,
}

fn change() -> impl Strategy<Value = Change> {
    let pick = prop::sample::select;
    let motion = (pick(vec![0.0, 0.5, 100.0]), pick(vec![1.0, 1.0, 0.1, 0.0]), pick(vec![0.0, 0.0, 0.0, 0.3, 1.0]));
    let gained = prop_oneof![Just(0), 0..5u64, 0..400u64];
    let heaviest = prop::sample::select(vec![0, 1, 12, u32::MAX]);
    (motion, gained, heaviest, prop::sample::select(vec![1, 1, 4, 4, 7, 1024])).prop_map(
        |((jump, squeeze, lost), gained, heaviest, granule)| Change { jump, squeeze, lost, gained, heaviest, granule },
    )
}

proptest! {
    #![proptest_config(crate::seeded(150))]

    #[test]
    fn every_plan_agrees_with_a_serial_sort(
        ranks in 1usize..=7,
        changes in prop::collection::vec(change(), 1..7),
        seed in 0..1u64 << 40,
    ) {
        in_process(ranks, |group| {
            let (mut partition, mut ours) = (Partition::default(), Vec::<Ball>::new());
            for (step, change) in changes.iter().enumerate() {
                let random = |id, stream: usize| noise(id, seed + (8 * step + stream) as u64);
                ours.retain(|ball| random(ball.id, 3) >= change.lost);
                let hosts = 1 + (seed as usize + step) % ranks;
                let new_ids = (0..change.gained).map(|id| u64::MAX - 1 - 1000 * step as u64 - id);
                let new_ids = new_ids.filter(|&id| (random(id, 4) * hosts as f64) as usize == group.rank());
                ours.extend(new_ids.map(|id| Ball { id, centre: [0.0; 3], radius: 0.0, weight: 0 }));
                for ball in &mut ours {
                    let moved = |axis| change.squeeze * (ball.centre[axis] + change.jump * (random(ball.id, axis) - 0.5));
                    ball.centre = std::array::from_fn(moved);
                    ball.weight = (random(ball.id, 5).powi(4) * f64::from(change.heaviest)) as u64;
                }
                ours = migrate(&group, &mut partition, &ours, change.granule);
            }
        });
    }
}

fn settled(group: &Group, balls: &[Ball], granule: u64) -> (Partition, Vec<Ball>) {
    let (mut partition, ours) = (Partition::default(), dealt_in_turn(group, balls));
    let moved = plan(group, &mut partition, &ours, granule).apply(group, &ours);
    (partition, moved)
}

#[test]
fn ordinary_migration_keeps_the_cuts_and_sends_records_to_neighbours_only() {
    // In a rod along x, neighbours on the curve are neighbours in space.
    let rod: Vec<_> =
        (0..7000).map(|id| Ball { id, centre: [50.0 + id as f64 / 10.0, 0.5, 0.5], radius: 0.5, weight: 1 }).collect();
    in_process(7, |carrier| {
        let (spy, group) = Spy::on(carrier);
        let (mut partition, mut ours) = settled(&group, &rod, 10);
        let mut leavers = 0;
        for step in 0..10 {
            ours.iter_mut().for_each(|ball| ball.centre[0] += noise(ball.id, step) - 0.5);
            spy.take();
            let before = group.traffic();
            let migration = plan(&group, &mut partition, &ours, 10);
            assert_eq!(migration.cuts(), [0, 1000, 2000, 3000, 4000, 5000, 6000, 7000]);
            assert_eq!(group.traffic().collectives - before.collectives, 4);
            assert!(spy.take().iter().all(|(_, bytes)| *bytes < 1000));
            ours = migration.apply(&group, &ours);
            for (to, bytes) in spy.take() {
                assert_eq!(to.abs_diff(group.rank()), 1);
                leavers += bytes / size_of::<Ball>();
            }
        }
        assert!((1..200).contains(&leavers), "{leavers}");
    });
}

#[test]
fn cuts_move_only_for_a_real_gain() {
    in_process(2, |group| {
        let (mut partition, mut ours) = settled(&group, &bed(10), 1);
        let mut cuts_when_the_first_half_weighs = |weight| {
            ours.iter_mut().for_each(|ball| ball.weight = if group.rank() == 0 { weight } else { 100 });
            plan(&group, &mut partition, &ours, 1).cuts().to_vec()
        };
        assert_eq!(cuts_when_the_first_half_weighs(103), [0, 500, 1000]);
        assert_eq!(cuts_when_the_first_half_weighs(200), [0, 375, 1000]);
    });
}

#[test]
fn no_rank_is_sent_all_keys_even_when_the_old_cuts_are_useless() {
    let balls = bed(40);
    let all_keys = balls.len() * 3 * size_of::<u64>();
    in_process(7, |carrier| {
        let (spy, group) = Spy::on(carrier);
        let (mut partition, mut ours) = (Partition::default(), dealt_in_turn(&group, &balls));
        let changes: [fn(f64) -> f64; 3] = [|x| x, |x| 1000.0 - x, |_| 0.0];
        for change in changes {
            ours.iter_mut().for_each(|ball| ball.centre = ball.centre.map(change));
            spy.take();
            let migration = plan(&group, &mut partition, &ours, 64);
            assert!(spy.most_received() < all_keys / 4);
            ours = migration.apply(&group, &ours);
        }
    });
}

#[test]
fn many_ranks_sort_and_forget_nothing() {
    let balls = bed(16);
    in_process(100, |group| migrate(&group, &mut Partition::default(), &dealt_in_turn(&group, &balls), 4));
}

#[test]
fn repeated_ids_neither_hang_nor_lose_records() {
    let twins = [Ball { id: 5, centre: [0.0; 3], radius: 1.0, weight: 1 }; 30];
    assert_eq!(in_process(3, |group| settled(&group, &twins, 1).1.len()), [10; 3]);
}
