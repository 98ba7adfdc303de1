//! Locks that outlive a failed request.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks `mutex`, even where a thread has panicked with it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
