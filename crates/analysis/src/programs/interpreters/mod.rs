//! Shells and interpreters: finding the code that they are to run.

mod javascript;
mod launch;
mod python;
mod scripting;
mod shells;
mod windows;

pub use javascript::javascript;
pub use launch::interpret;
pub use python::python;
pub use scripting::scripting;
pub use shells::{executable, shell, switch_user};
pub use windows::{cmd, powershell};
