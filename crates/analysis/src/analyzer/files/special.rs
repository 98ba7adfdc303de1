//! Paths that are no ordinary files.

/// Returns the host of bash's `/dev/tcp/HOST/PORT`.
pub fn socket_host(word: &str) -> Option<&str> {
    word.strip_prefix("/dev/tcp/").or_else(|| word.strip_prefix("/dev/udp/"))?.split('/').next()
}

/// Returns whether `file` is a device, which keeps nothing that is written to it as a file would.
pub fn is_device(file: &str) -> bool {
    file.starts_with("/dev/") && !file.starts_with("/dev/shm/")
}
