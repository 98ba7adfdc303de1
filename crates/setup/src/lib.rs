//! Registers the hook with each host, and checks that it is live.
