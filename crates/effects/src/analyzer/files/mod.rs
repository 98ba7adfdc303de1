//! The operations on files, one kind to a module.

mod deleting;
mod moving;
mod reading;
mod writing;

/// The host of bash's `/dev/tcp/HOST/PORT`.
fn socket_host(word: &str) -> Option<&str> {
    word.strip_prefix("/dev/tcp/").or_else(|| word.strip_prefix("/dev/udp/"))?.split('/').next()
}

/// Whether `file` is a device, which keeps nothing that is written to it as a file would.
fn is_device(file: &str) -> bool {
    file.starts_with("/dev/") && !file.starts_with("/dev/shm/")
}
