//! What a running kernel shares with its caller: threads, progress and cancellation.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result};

const TICKS_PER_TARGET: f64 = 1e9;

/// Lends a thread pool to kernels, counts their progress and lets another thread stop them.
#[derive(Debug)]
pub struct Control {
    pool: ThreadPool,
    cancelled: AtomicBool,
    ticks: AtomicU64,
}

impl Control {
    pub fn new(threads: usize) -> Result<Self> {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        Ok(Self {
            pool: pool.map_err(|error| Error::Threads(error.to_string()))?,
            cancelled: AtomicBool::new(false),
            ticks: AtomicU64::new(0),
        })
    }

    /// Runs `work` so that its rayon iterators use this pool.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    /// Records that `targets` more targets (a fraction, usually) are done, and fails once the run
    /// is cancelled. Kernels call it at least every 100 ms.
    pub fn advance(&self, targets: f64) -> Result<()> {
        let ticks = (targets * TICKS_PER_TARGET) as u64;
        self.ticks.fetch_add(ticks, Relaxed);
        self.check()
    }

    /// Fails once the run is cancelled. It writes nothing, so inner loops can afford it.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) {
            return Err(Error::Cancelled);
        }
        Ok(())
    }

    /// The number of targets done so far.
    pub fn done(&self) -> f64 {
        self.ticks.load(Relaxed) as f64 / TICKS_PER_TARGET
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }
}
