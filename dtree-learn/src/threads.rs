//! The threads of one training. They end with it, as a macro must leave none behind in the compiler.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Barrier, Mutex};

use rayon_core::{ThreadPool, ThreadPoolBuilder, Yield};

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
pub(crate) struct Threads<'a> {
    pub count: usize,
    pub progress: Option<&'a Progress>,
    /// Whether the job is one of several tasks, so that other threads may be busy with the others.
    is_task: bool,
}

impl<'a> Threads<'a> {
    pub(crate) const ONE: Threads<'static> = Threads { count: 1, progress: None, is_task: true };

    /// Runs a job on a pool of so many threads, or of one for each core.
    pub(crate) fn run<R: Send>(
        count: Option<usize>,
        progress: Option<&'a Progress>,
        job: impl Fn(Self) -> R + Sync,
    ) -> R {
        let count =
            count.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        let on_pool =
            |pool: &ThreadPool| pool.install(|| job(Self { count, progress, is_task: false }));
        let pooled = (count > 1).then(|| {
            ThreadPoolBuilder::new().num_threads(count).build_scoped(|thread| thread.run(), on_pool)
        });
        // The system may refuse threads, as WebAssembly does.
        pooled
            .and_then(Result::ok)
            .unwrap_or_else(|| job(Self { count: 1, progress, is_task: false }))
    }

    /// The threads of each of so many tasks that run at once.
    pub(crate) fn shared_by(self, tasks: usize) -> Self {
        Self {
            count: self.count.div_ceil(tasks.max(1)),
            progress: self.progress.filter(|_| tasks == 1),
            is_task: self.is_task || tasks > 1,
        }
    }

    /// Runs a job that shares out many short tasks, with so many of the threads kept awake for
    /// them. Waking one takes longer than such a task. Within another's task it keeps none awake,
    /// since it would wait for threads that are busy, or waiting for it.
    pub(crate) fn awake<R: Send>(self, count: usize, job: impl FnOnce() -> R + Send) -> R {
        struct Finish<'a>(&'a AtomicBool);
        impl Drop for Finish<'_> {
            fn drop(&mut self) {
                self.0.store(true, Relaxed);
            }
        }
        if self.is_task || self.count.min(count) < 2 {
            return job();
        }
        // A thread that took a task first could start to wait here in the middle of it.
        let (job, is_done, all_here) = (
            Mutex::new(Some(job).into_iter()),
            AtomicBool::new(false),
            Barrier::new(rayon_core::current_num_threads()),
        );
        let results = rayon_core::broadcast(|thread| {
            all_here.wait();
            if thread.index() == 0 {
                let _finish = Finish(&is_done);
                return next(&job).map(|job| job());
            }
            while thread.index() < count && !is_done.load(Relaxed) {
                if rayon_core::yield_now() != Some(Yield::Executed) {
                    std::thread::yield_now();
                }
            }
            None
        });
        results.into_iter().flatten().next().expect("the first thread runs the job")
    }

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
        map_with(&mut vec![(); self.count], items, |(), item| {
            let result = work(item);
            self.advance(1);
            result
        })
    }
}

/// Maps the items on a thread for each of the `workers`, which hold that thread's scratch space.
/// With several, it must run within [`Threads::run`].
pub(crate) fn map_with<W: Send, T: Send, R: Send>(
    workers: &mut [W],
    items: Vec<T>,
    work: impl Fn(&mut W, T) -> R + Sync,
) -> Vec<R> {
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    let (count, workers) = (workers.len().min(items.len()), Mutex::new(workers.iter_mut()));
    let queue = Mutex::new(items.into_iter().zip(&mut results));
    repeat(count, &|| {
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

/// Runs the work so many times at once.
fn repeat(count: usize, work: &(dyn Fn() + Sync)) {
    match count {
        0 | 1 => work(),
        _ => _ = rayon_core::join(|| repeat(count / 2, work), || repeat(count - count / 2, work)),
    }
}

#[test]
fn a_task_does_not_wait_for_threads_that_are_busy_with_another() {
    let first_is_done = AtomicBool::new(false);
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(10);
    let were_in_time = Threads::run(Some(6), None, |threads| {
        let second_has_begun = Barrier::new(2);
        threads.map(vec![0, 1], |task| {
            second_has_begun.wait();
            if task == 0 {
                threads.shared_by(2).awake(3, || first_is_done.store(true, Relaxed));
            }
            while !first_is_done.load(Relaxed) && std::time::Instant::now() < deadline {
                std::thread::yield_now();
            }
            first_is_done.load(Relaxed)
        })
    });
    assert_eq!(were_in_time, [true, true]);
}
