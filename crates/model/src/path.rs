//! Absolute paths without a trailing slash. They are strings that carry any [`bytes`](crate::bytes).

pub fn join(directory: &str, name: &str) -> String {
    [directory.trim_end_matches('/'), "/", name].concat()
}

/// The directory that holds `path`; `None` for the root.
pub fn parent(path: &str) -> Option<&str> {
    match path.rsplit_once('/')? {
        (_, "") => None,
        ("", _) => Some("/"),
        (directory, _) => Some(directory),
    }
}

pub fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// Returns what follows the last dot of the name.
pub fn extension(path: &str) -> &str {
    name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// `path` and each directory above it, innermost first.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| parent(path))
}

/// `path` as seen from `directory`: empty for the directory itself, `None` outside it.
pub fn relative<'p>(path: &'p str, directory: &str) -> Option<&'p str> {
    match path.strip_prefix(directory.trim_end_matches('/'))? {
        "" => Some(""),
        rest => rest.strip_prefix('/'),
    }
}

/// Returns whether `path` is `directory` or lies below it.
pub fn within(path: &str, directory: &str) -> bool {
    relative(path, directory).is_some()
}

/// Returns whether `file` is a device, which keeps nothing that is written to it as a file would.
pub fn is_device(file: &str) -> bool {
    file.starts_with("/dev/") && !file.starts_with("/dev/shm/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_prefix_is_not_a_shared_directory() {
        assert_eq!(relative("/a/b/c", "/a"), Some("b/c"));
        assert_eq!(relative("/a", "/"), Some("a"));
        assert_eq!(relative("/a", "/a"), Some(""));
        assert_eq!(relative("/ab", "/a"), None);
    }

    #[test]
    fn ancestors_end_at_the_root() {
        assert_eq!(ancestors("/a/b").collect::<Vec<_>>(), ["/a/b", "/a", "/"]);
    }
}
