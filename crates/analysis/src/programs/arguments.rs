//! What can be said of a program from its arguments alone.

use crate::analyzer::{Analyzer, Call};

/// Describes a program that does no harm of its own. It names its paths, and may print a reworking of them.
pub fn name_arguments(analyzer: &mut Analyzer, call: &Call) -> String {
    name_paths(analyzer, call);
    analyzer.reworking(call.arguments, call.stdin)
}

/// Reports each argument that may be a path, since even a harmless program may be pointed at a guarded one.
pub fn name_paths(analyzer: &mut Analyzer, call: &Call) {
    for word in call.arguments.iter().filter(|word| !word.contains([' ', '\n']) || word.starts_with('/')) {
        analyzer.name(word.rsplit_once('=').map_or(word.as_str(), |(_, path)| path));
    }
}
