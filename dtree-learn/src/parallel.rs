//! Scoped threads, so that none outlives the macro call that started it.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// How far a long job has come. Another thread may read it while the job runs.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicUsize,
    planned: AtomicUsize,
}

impl Progress {
    /// Steps done and steps planned in the current stage.
    pub fn get(&self) -> (usize, usize) {
        (self.done.load(Relaxed), self.planned.load(Relaxed))
    }
}

/// The threads that a job may use, and where it reports.
#[derive(Clone, Copy)]
pub(crate) struct Crew<'a> {
    pub threads: usize,
    pub progress: Option<&'a Progress>,
}

impl Crew<'_> {
    pub(crate) const ALONE: Crew<'static> = Crew { threads: 1, progress: None };

    pub(crate) fn plan(self, steps: usize) {
        if let Some(progress) = self.progress {
            progress.done.store(0, Relaxed);
            progress.planned.store(steps, Relaxed);
        }
    }

    pub(crate) fn advance(self, steps: usize) {
        if let Some(progress) = self.progress {
            progress.done.fetch_add(steps, Relaxed);
        }
    }

    /// Runs one step of progress for each item, and returns the results in the items' order.
    pub(crate) fn map<T: Send, R: Send>(
        self,
        items: Vec<T>,
        work: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        self.plan(items.len());
        map_with(&mut vec![(); self.threads], items, |(), item| {
            let result = work(item);
            self.advance(1);
            result
        })
    }
}

/// Maps the items on a thread for each of the `workers`, which hold that thread's scratch space.
pub(crate) fn map_with<W: Send, T: Send, R: Send>(
    workers: &mut [W],
    items: Vec<T>,
    work: impl Fn(&mut W, T) -> R + Sync,
) -> Vec<R> {
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    let (count, workers) = (workers.len().min(items.len()), Mutex::new(workers.iter_mut()));
    let queue = Mutex::new(items.into_iter().zip(&mut results));
    on_threads(count, &|| {
        let Some(worker) = next(&workers) else { return };
        while let Some((item, result)) = next(&queue) {
            *result = Some(work(worker, item));
        }
    });
    results.into_iter().flatten().collect()
}

fn next<I: Iterator>(queue: &Mutex<I>) -> Option<I::Item> {
    queue.lock().expect("taking an item cannot panic").next()
}

/// Runs the work on this thread and on `count - 1` others.
fn on_threads(count: usize, work: &(dyn Fn() + Sync)) {
    std::thread::scope(|scope| {
        for _ in 1..count {
            // If the system refuses a thread, the others do its share.
            let _ = std::thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
}
