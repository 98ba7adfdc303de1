//! A world in memory, for tests and rule examples.
