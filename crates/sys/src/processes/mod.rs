//! The live process table.
