//! Where the project and the temp folders are.

use std::os::unix::fs::PermissionsExt;

use effects::resolve;
use world::{World, path};

use super::Machine;

const SYSTEM_TEMP: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];
/// Sticky, and writable by everyone.
const SHARED_MODE: u32 = 0o1002;

pub fn project(machine: &Machine, start: &str, home: &str, temp: &[String]) -> Option<String> {
    let start = resolve(machine, start);
    let can_be_one = |folder: &&str| !path::within(home, folder) && !temp.iter().any(|temp| temp == folder);
    machine.repo_of(&start).filter(can_be_one).or(Some(start.as_str()).filter(can_be_one)).map(String::from)
}

pub fn temp_folders(machine: &Machine) -> Vec<String> {
    let mut folders = Vec::from(SYSTEM_TEMP.map(|folder| resolve(machine, folder)));
    if let Some(named) = machine.variable("TMPDIR").filter(|named| named.starts_with('/')) {
        let named = resolve(machine, named);
        if !folders.iter().any(|folder| path::within(&named, folder)) {
            folders.extend(plain_temp_folder(&named).map(String::from));
        }
    }
    folders
}

/// A project can set `TMPDIR`, so it counts only where the system evidently made it for the purpose.
fn plain_temp_folder(named: &str) -> Option<&str> {
    let is_users_own = |folder: &&str| {
        let parts: Vec<_> = folder.split('/').skip(1).collect();
        matches!(parts[..], ["private", "var", "folders", _, _, "T"] | ["run", "user", _, "tmp"])
    };
    let is_shared = |folder: &&str| {
        matches!(path::name(folder), "tmp" | "temp")
            && std::fs::metadata(folder)
                .is_ok_and(|found| found.permissions().mode() & SHARED_MODE == SHARED_MODE)
    };
    path::ancestors(named).find(is_users_own).or(Some(named).filter(is_shared))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tmpdir_counts_only_where_it_plainly_is_a_temp_folder() {
        let own = "/private/var/folders/zz/abc123/T";
        assert_eq!(plain_temp_folder(&format!("{own}/nested")), Some(own));
        for named in ["/", "/home/dev", "/home/dev/tmp", "/private/var/folders", "/etc"] {
            assert_eq!(plain_temp_folder(named), None, "{named}");
        }
    }
}
