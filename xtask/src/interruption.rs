//! Holds Ctrl-C and SIGTERM back while a program runs, so that it is never left running on its own.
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
