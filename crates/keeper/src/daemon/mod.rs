//! The keeper as a process. It [`run()`]s under the [`service`] manager, and a timer of that manager
//! [`revive`]s it if it hangs.

mod lifecycle;
mod run;
pub mod service;
pub(crate) mod stored;

pub use self::lifecycle::{down, process, revive, stop, uninstall};
pub use self::run::run;
