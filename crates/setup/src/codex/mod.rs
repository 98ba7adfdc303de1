//! Codex silently skips a hook that its `config.toml` does not trust. It also never shows a hook what the
//! model types into a terminal, so `setup` switches those terminals off.

mod config;
mod hook;
mod server;
mod trust;

pub use self::config::Config;
pub use self::trust::{forget, our_hooks};
