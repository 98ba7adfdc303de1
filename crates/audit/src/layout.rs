//! Where the record's files are.

use std::path::PathBuf;

use store::Store;

pub const CURRENT: &str = "audit/current.jsonl";
pub const HEAD: &str = "audit/head";

pub fn directory(store: &Store) -> PathBuf {
    store.path("audit")
}
