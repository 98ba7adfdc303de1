//! What it takes to recognise a process much later, when its id may have been reused.

use std::io;

use super::platform;
use super::table::lookup;

/// Names this boot of the machine. No other boot has the same name.
pub fn boot() -> io::Result<String> {
    platform::boot_id()
}

/// Says whether a process is gone or a zombie. In a container a zombie may never be reaped.
pub fn has_ended(id: u32) -> bool {
    lookup(id).is_ok_and(|process| process.is_none_or(|process| process.is_zombie))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_process_that_has_just_been_reaped_has_ended() {
        let mut child = std::process::Command::new("true").spawn().unwrap();
        child.wait().unwrap();
        assert!(super::has_ended(child.id()) && !super::has_ended(std::process::id()));
    }
}
