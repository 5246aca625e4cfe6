//! Tells whoever waits for a long training what it is, and how to shorten it.

use std::sync::mpsc::{self, RecvTimeoutError::Timeout};
use std::thread;
use std::time::Duration;

use dtree_options::Algo;

pub(crate) const PATIENCE: Duration = Duration::from_secs(4);

/// Cargo repeats the line on later builds, so it must read true then too.
pub(crate) fn advice(module: &str, algo: Option<Algo>, file: &str) -> String {
    let what = match algo {
        Some(Algo::Forest) => "a forest",
        Some(Algo::Boost) => "a boosted model",
        _ => "a tree",
    };
    format!(
        "dtree, mod {module}: training {what} on {file} takes over {} s whenever the data or the options change. \
         To wait less, set `opt-level = 3` under `[profile.dev.build-override]` (or `release`) in Cargo.toml, \
         or train once with `dtree train --out` and compile that `model`",
        PATIENCE.as_secs()
    )
}

/// Runs a job, and calls `tell` meanwhile if it takes longer than so long.
pub(crate) fn watching<R>(
    patience: Duration,
    tell: impl FnOnce() + Send,
    job: impl FnOnce() -> R,
) -> R {
    thread::scope(|scope| {
        let (_working, finished) = mpsc::channel::<()>();
        let watch = move || (finished.recv_timeout(patience) == Err(Timeout)).then(tell);
        // Where the system refuses a thread, the job goes on unwatched.
        let _ = thread::Builder::new().spawn_scoped(scope, watch);
        job()
    })
}

#[test]
fn only_a_long_job_is_spoken_of_and_while_it_runs() {
    let (sender, told) = mpsc::channel();
    let tell = || sender.send(()).unwrap();
    watching(Duration::from_secs(600), tell, || ());
    assert!(told.try_recv().is_err());
    assert!(watching(Duration::ZERO, tell, || told.recv_timeout(Duration::from_secs(600)).is_ok()));
}
