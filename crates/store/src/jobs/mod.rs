//! Jobs and their journals.
