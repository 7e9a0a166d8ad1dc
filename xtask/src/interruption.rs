//! Never leaves a program running on its own: Ctrl-C and SIGTERM are held back until it has been stopped.
//!
//! `granular-sim` finishes its step before it heeds a signal, and one step here can take a quarter of an hour.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

struct Flags {
    /// While set, a signal ends this process at once.
    unguarded: Arc<AtomicBool>,
    signalled: Arc<AtomicBool>,
}

static FLAGS: LazyLock<Flags> = LazyLock::new(|| {
    let flags = Flags { unguarded: Arc::new(true.into()), signalled: Arc::default() };
    for signal in [SIGINT, SIGTERM] {
        let registered = flag::register_conditional_default(signal, Arc::clone(&flags.unguarded));
        registered.and_then(|_| flag::register(signal, Arc::clone(&flags.signalled))).expect("these can be handled");
    }
    flags
});

/// While it lives, a signal is only noted.
pub struct Guard(());

impl Guard {
    pub fn new() -> Self {
        FLAGS.unguarded.store(false, SeqCst);
        Self(())
    }

    pub fn is_signalled(&self) -> bool {
        FLAGS.signalled.load(SeqCst)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        FLAGS.unguarded.store(true, SeqCst);
        if self.is_signalled() {
            eprintln!("Interrupted");
            std::process::exit(130);
        }
    }
}

/// SIGKILL cannot be held back, and a run that outlived it would write over the same run of the next sweep.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub fn end_with_this_thread(command: &mut std::process::Command) {
    use rustix::process::{Signal, set_parent_process_death_signal};
    use std::os::unix::process::CommandExt;

    // SAFETY: between fork and exec this makes one system call, and neither allocates nor locks.
    unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::KILL))?)) };
}
