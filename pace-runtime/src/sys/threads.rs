//! Sharing work among threads.

use std::sync::{Mutex, PoisonError};

/// Fewer jobs than this do not repay starting threads.
const MIN_PARALLEL_JOBS: usize = 48;
const MAX_THREADS: usize = 8;

/// Does each job, on several threads if there are many, and gives the results in order.
pub(crate) fn in_parallel<T: Send, R: Send>(jobs: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    if jobs.len() < MIN_PARALLEL_JOBS {
        return jobs.into_iter().map(work).collect();
    }
    let mut results: Vec<Option<R>> = jobs.iter().map(|_| None).collect();
    let queue = Mutex::new(jobs.into_iter().zip(&mut results));
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let worker = || std::iter::from_fn(next).for_each(|(job, result)| *result = Some(work(job)));
    std::thread::scope(|scope| {
        for _ in 1..std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS) {
            // If no thread can be had, this one does it all.
            let _ = std::thread::Builder::new().spawn_scoped(scope, worker);
        }
        worker();
    });
    results.into_iter().flatten().collect()
}

/// Does `here` on this thread while another does `there`.
pub(crate) fn side_by_side<H, T: Send>(here: impl FnOnce() -> H, there: impl Fn() -> T + Sync) -> (H, T) {
    std::thread::scope(|scope| {
        let other = std::thread::Builder::new().spawn_scoped(scope, &there);
        let first = here();
        match other {
            Ok(other) => (first, other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
            Err(_) => (first, there()),
        }
    })
}
