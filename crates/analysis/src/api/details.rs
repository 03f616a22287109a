//! What a report carries for its text alone.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

/// The inner results from which a report is put into words. Clones share them, and `Debug` leaves
/// them out, since they hold a whole net.
pub struct Details<T>(Arc<T>);

impl<T> Details<T> {
    pub(crate) fn new(details: T) -> Self {
        Self(Arc::new(details))
    }
}

impl<T> Clone for Details<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Deref for Details<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> fmt::Debug for Details<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}
