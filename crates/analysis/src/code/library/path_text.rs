//! Paths as text.

use model::value::{self, NAME};

/// Adds `part` to `path`, or starts over where it is absolute.
pub fn join(path: &mut String, part: &str) {
    if part.starts_with('/') {
        path.clear();
    }
    concatenate(path, part);
}

pub fn concatenate(path: &mut String, part: &str) {
    if !path.is_empty() && !path.ends_with('/') && !part.is_empty() {
        path.push('/');
    }
    path.push_str(part);
}

pub fn parent(path: &str) -> String {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/".into(),
        Some((directory, _)) => directory.into(),
        None if path.contains(value::UNKNOWN) => value::unknown(),
        None => ".".into(),
    }
}

pub fn name(path: &str) -> String {
    model::path::name(path.trim_end_matches('/')).replace(value::UNKNOWN, &NAME.to_string())
}
