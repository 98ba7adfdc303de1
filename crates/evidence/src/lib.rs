//! Reads, ships and shows the record.
