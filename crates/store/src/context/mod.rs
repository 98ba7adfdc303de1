//! What is kept across compaction.
