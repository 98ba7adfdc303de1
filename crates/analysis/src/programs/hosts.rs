//! Runs a command on a host that only the program knows.

use crate::analyzer::{Analyzer, Call, RemoteContext};

/// Runs `line` on whatever host `call`'s program leads to.
pub fn remotely(analyzer: &mut Analyzer, line: &str, throwaway: bool, call: &Call) -> String {
    let host = RemoteContext { name: format!("{}'s host", call.name).into(), throwaway, mounts: Vec::new() };
    analyzer.on_remote(host, |analyzer| analyzer.shell(line, call))
}
