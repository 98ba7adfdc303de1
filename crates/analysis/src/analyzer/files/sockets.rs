//! Bash's paths that are network sockets.

/// Returns the host of bash's `/dev/tcp/HOST/PORT`.
pub fn socket_host(word: &str) -> Option<&str> {
    word.strip_prefix("/dev/tcp/").or_else(|| word.strip_prefix("/dev/udp/"))?.split('/').next()
}
