//! A progress bar, shown only at a terminal and only once the work has taken a while.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError::Timeout};
use std::time::Duration;

use dtree_learn::Progress;
use indicatif::{ProgressBar, ProgressStyle};

pub(crate) fn showing<R>(stage: &'static str, work: impl FnOnce(Option<&Progress>) -> R) -> R {
    if !io::stderr().is_terminal() {
        return work(None);
    }
    let (progress, (working, finished)) = (&Progress::default(), mpsc::channel::<()>());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let goes_on = |milliseconds| {
                finished.recv_timeout(Duration::from_millis(milliseconds)) == Err(Timeout)
            };
            if !goes_on(500) {
                return;
            }
            let style = ProgressStyle::with_template("{spinner} {msg} {wide_bar} {elapsed}")
                .expect("the template is valid");
            let bar = ProgressBar::new(1).with_style(style).with_message(stage);
            while goes_on(100) {
                let (done, planned) = progress.get();
                bar.set_length(planned.max(1) as u64);
                bar.set_position(done as u64);
                bar.tick();
            }
            bar.finish_and_clear();
        });
        let _working = working;
        work(Some(progress))
    })
}
