//! Real ranks under Open MPI. Each test starts `mpirun` on this same program, and asks it for that one test.

#[path = "ranks/checks.rs"]
mod checks;

use std::process::{Command, Output};
use std::time::{Duration, Instant};

use partition::{CoreShare, Group, Mpi, MpiError, Partition, Reach, launched_ranks};

const IS_RANK: &str = "PARTITION_TEST_RANK";

/// On a rank, runs `body` and exits. Otherwise launches the ranks, and returns how the job ended.
fn launch(ranks: usize, transport: &str, binding: &str, body: impl FnOnce()) -> Output {
    if std::env::var_os(IS_RANK).is_some() {
        body();
        println!("rank is done");
        std::process::exit(0);
    }
    let flags = format!(
        "-n {ranks} --timeout 120 --oversubscribe --bind-to {binding} --mca pml ob1 --mca btl self,{transport} \
         --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1"
    );
    // Jobs that start together would race to make the same scratch folder.
    let scratch = tempfile::tempdir().unwrap();
    Command::new("mpirun")
        .args(flags.split_whitespace())
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap(), "--nocapture"])
        .envs([IS_RANK, "OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"].map(|name| (name, "1")))
        .env("TMPDIR", scratch.path())
        .output()
        .expect("cannot run mpirun")
}

fn with_mpi(body: impl FnOnce(Group)) -> impl FnOnce() {
    || body(Mpi::start().unwrap().group())
}

fn assert_passed(job: Output, ranks: usize) {
    let (stdout, stderr) = (String::from_utf8_lossy(&job.stdout), String::from_utf8_lossy(&job.stderr));
    assert!(job.status.success(), "{stdout}\n{stderr}");
    assert_eq!(stdout.matches("rank is done").count(), ranks, "{stdout}");
}

fn passes(ranks: usize, transport: &str, body: impl FnOnce(Group)) {
    assert_passed(launch(ranks, transport, "none", with_mpi(body)), ranks);
}

/// Returns the exit status and the error output.
fn fails(ranks: usize, body: impl FnOnce(Group)) -> (Option<i32>, String) {
    let job = launch(ranks, "vader", "none", with_mpi(body));
    (job.status.code(), String::from_utf8_lossy(&job.stderr).into())
}

#[test]
fn messages_migration_and_ghosts_work_on_one_to_four_ranks() {
    for (ranks, transport) in [(1, "vader"), (2, "vader"), (3, "vader"), (4, "vader"), (3, "tcp")] {
        passes(ranks, transport, |group| {
            assert_eq!(launched_ranks(), Some((group.rank(), group.size())));
            assert_eq!(group.ranks_on_this_machine(), group.size());
            assert_eq!(Mpi::start().unwrap_err(), MpiError::AlreadyStarted);
            checks::collectives(&group);
            checks::channels(&group);
            let (mut partition, mut ours) = (Partition::default(), checks::dealt_in_turn(&group, &checks::bed(14)));
            for step in 0..3 {
                ours.iter_mut().for_each(|ball| ball.centre[step] += checks::noise(ball.id, 9));
                ours = checks::migrate(&group, &mut partition, &ours, 16);
                checks::find_ghosts(&group, &ours, Reach::AllRanks);
            }
        });
    }
}

#[test]
fn messages_of_any_length_arrive_whole() {
    passes(2, "vader", |group| {
        for words in [1 << 23, (1 << 24) + 5, 3, 9000, 700, 20_000] {
            if group.rank() == 0 {
                group.send(1, 0, &(0..words).collect::<Vec<u64>>());
            } else {
                assert!(group.receive::<u64>(0, 0).into_iter().eq(0..words));
            }
            group.barrier();
        }
    });
}

#[test]
fn a_long_message_travels_while_its_sender_computes() {
    passes(2, "tcp", |group| {
        let arrived = std::env::temp_dir().join("arrived");
        if group.rank() == 1 {
            assert_eq!(group.receive::<u8>(0, 0).len(), 1 << 22);
            return std::fs::write(arrived, "").unwrap();
        }
        group.send(1, 0, &vec![0u8; 1 << 22]);
        let start = Instant::now();
        while !arrived.exists() {
            assert!(start.elapsed() < Duration::from_secs(60), "the message is stuck");
            std::thread::sleep(Duration::from_millis(5));
        }
    });
}

#[test]
fn threads_may_share_a_group_and_leave_messages_unread() {
    passes(2, "vader", |group| {
        let other = 1 - group.rank();
        std::thread::scope(|scope| {
            for channel in 0..3 {
                let group = &group;
                scope.spawn(move || {
                    for round in 0..50 {
                        group.send(other, channel, &[channel + round; 5000]);
                        assert_eq!(group.receive::<u16>(other, channel), [channel + round; 5000]);
                    }
                });
            }
        });
        group.send(other, 9, &vec![0u8; 1 << 20]);
    });
}

#[test]
fn a_panic_on_any_thread_of_one_rank_ends_the_job_with_one_message() {
    let (status, errors) = fails(3, |group| {
        if group.rank() == 1 {
            std::thread::spawn(|| panic!("the first cause"));
        }
        group.receive::<u8>((group.rank() + 1) % 3, 0);
    });
    assert_eq!((status, errors.matches("panicked").count()), (Some(101), 1), "{errors}");
    assert!(errors.contains("the first cause"), "{errors}");
}

#[test]
fn an_early_return_ends_the_job() {
    let (status, errors) = fails(2, |group| {
        if group.rank() == 0 {
            group.barrier();
        }
    });
    assert!(status == Some(101) && errors.contains("waits for rank 1, which has finished"), "{status:?} {errors}");
}

#[test]
fn an_abort_sets_the_status_of_the_job() {
    let (status, errors) = fails(4, |group| if group.rank() == 2 { group.abort(2) } else { group.barrier() });
    assert_eq!(status, Some(2), "{errors}");
}

#[test]
#[cfg(target_os = "linux")]
fn binding_to_one_core_is_noticed() {
    let body = with_mpi(|group| {
        let share = CoreShare::of(&group);
        assert_eq!(share.threads(), 1);
        println!("warned: {}", share.warning(Some(2)).is_some());
    });
    let job = launch(1, "vader", "hwthread", body);
    if std::thread::available_parallelism().unwrap().get() > 1 {
        assert!(String::from_utf8_lossy(&job.stdout).contains("warned: true"), "{job:?}");
    }
    assert_passed(job, 1);
}

#[test]
#[allow(unsafe_code)]
fn a_host_lends_part_of_its_ranks_and_goes_on() {
    use mpi::traits::{AsRaw, Communicator, CommunicatorCollectives};

    let host = || {
        // SAFETY: with MPI not running, the handle is never read.
        assert_eq!(unsafe { Mpi::attach(0) }.unwrap_err(), MpiError::NotRunning);
        let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Serialized).unwrap();
        let world = universe.world();
        let half = world.split_by_color(mpi::topology::Color::with_value(world.rank() % 2)).unwrap();
        // SAFETY: `half` is live, and only this thread calls MPI.
        let guest = unsafe { Mpi::attach(mpi::ffi::RSMPI_Comm_c2f(half.as_raw())) }.unwrap();
        assert_eq!(guest.group().sum(world.rank() as u64), [2, 4][world.rank() as usize % 2]);
        checks::channels(&guest.group());
        drop(guest);
        half.barrier();
    };
    assert_passed(launch(4, "vader", "none", host), 4);
}
