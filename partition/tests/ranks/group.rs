use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use partition::{CoreShare, Group, Traffic, in_process};

use crate::checks;
use crate::spy::Spy;

#[test]
fn collectives_and_channels_work_on_any_number_of_ranks() {
    for ranks in (1..=9).chain([13, 16]) {
        let results = in_process(ranks, |group| {
            checks::collectives(&group);
            checks::channels(&group);
            (group.rank(), group.ranks_on_this_machine())
        });
        assert_eq!(results, (0..ranks).map(|rank| (rank, ranks)).collect::<Vec<_>>());
    }
}

#[test]
fn a_reduction_on_512_ranks_takes_nine_messages() {
    for (sum, traffic) in in_process(512, |group| (group.sum(1), group.traffic())) {
        assert_eq!((sum, traffic.messages, traffic.bytes, traffic.collectives), (512, 9, 72, 1));
    }
}

#[test]
fn a_lone_rank_has_no_traffic() {
    let group = Group::serial();
    checks::collectives(&group);
    checks::channels(&group);
    assert_eq!(group.traffic(), Traffic::default());
}

#[test]
fn no_rank_passes_a_barrier_early() {
    let arrived = AtomicUsize::new(0);
    let seen = in_process(7, |group| {
        arrived.fetch_add(1, SeqCst);
        group.barrier();
        arrived.load(SeqCst)
    });
    assert_eq!(seen, [7; 7]);
}

#[test]
fn an_exchange_relays_no_payload() {
    in_process(8, |carrier| {
        let (spy, group) = Spy::on(carrier);
        let to = (group.rank() + 7) % 8;
        group.exchange(vec![(to, vec![0u8; 5000])]);
        assert_eq!(spy.take().into_iter().filter(|(_, bytes)| *bytes > 16).collect::<Vec<_>>(), [(to, 5000)]);
    });
}

#[test]
fn ranks_may_wait_inside_parallel_work() {
    let sums = in_process(32, |group| rayon::join(|| 1, || group.sum(1)).1);
    assert_eq!(sums, [32; 32]);
}

#[test]
fn ranks_on_one_machine_do_not_oversubscribe_it() {
    let cores = std::thread::available_parallelism().unwrap().get();
    assert_eq!(CoreShare::of(&Group::serial()).threads(), cores);
    assert_eq!(in_process(2, |group| CoreShare::of(&group).threads()), [(cores / 2).max(1); 2]);
}

#[test]
#[should_panic(expected = "the first cause")]
fn a_panic_on_one_rank_ends_all_with_its_message() {
    in_process(5, |group| {
        assert!(group.rank() != 3, "the first cause");
        group.barrier();
    });
}

#[test]
#[should_panic(expected = "waits for rank 2, which has returned")]
fn an_early_return_ends_the_ranks_that_wait_for_it() {
    in_process(5, |group| (group.rank() != 2).then(|| group.barrier()));
}

#[test]
#[should_panic(expected = "rank 1 aborted the job with code 2")]
fn an_abort_ends_all_ranks() {
    in_process(3, |group| if group.rank() == 1 { group.abort(2) } else { group.barrier() });
}

#[test]
#[should_panic(expected = "3 bytes is not a whole number of u16")]
fn a_message_of_the_wrong_type_is_not_misread() {
    let group = Group::serial();
    group.send(0, 0, &[1u8, 2, 3]);
    group.receive::<u16>(0, 0);
}
