//! Where the project and the temp directories are.

use std::os::unix::fs::PermissionsExt;

use model::Fact;
use model::path;
use world::{World, resolve};

const SYSTEM_TEMP: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];
/// Sticky, and writable by everyone.
const SHARED_MODE: u32 = 0o1002;

pub fn project(world: &dyn World, start: &str, home: &str, temp: &[String]) -> Option<String> {
    let start = resolve(world, start);
    let can_be_one =
        |directory: &&str| !path::within(home, directory) && !temp.iter().any(|temp| temp == directory);
    // Where the repository cannot be told, the smaller project leaves more outside it, which is guarded more.
    let repo = match world.repo_of(&start) {
        Fact::Known(repo) => repo,
        Fact::Unknown(_) => None,
    };
    repo.filter(can_be_one).or(Some(start.as_str()).filter(can_be_one)).map(String::from)
}

pub fn temp_directories(world: &dyn World) -> Vec<String> {
    let mut directories = Vec::from(SYSTEM_TEMP.map(|directory| resolve(world, directory)));
    if let Some(named) = world.variable("TMPDIR").filter(|named| named.starts_with('/')) {
        let named = resolve(world, named);
        if !directories.iter().any(|directory| path::within(&named, directory)) {
            directories.extend(plain_temp_directory(&named).map(String::from));
        }
    }
    directories
}

/// A project can set `TMPDIR`, so it counts only where the system evidently made it for the purpose.
fn plain_temp_directory(named: &str) -> Option<&str> {
    let is_users_own = |directory: &&str| {
        let parts: Vec<_> = directory.split('/').skip(1).collect();
        matches!(parts[..], ["private", "var", "folders", _, _, "T"] | ["run", "user", _, "tmp"])
    };
    let is_shared = |directory: &&str| {
        matches!(path::name(directory), "tmp" | "temp")
            && std::fs::metadata(directory)
                .is_ok_and(|found| found.permissions().mode() & SHARED_MODE == SHARED_MODE)
    };
    path::ancestors(named).find(is_users_own).or(Some(named).filter(is_shared))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tmpdir_counts_only_where_it_plainly_is_a_temp_directory() {
        let own = "/private/var/folders/zz/abc123/T";
        assert_eq!(plain_temp_directory(&format!("{own}/nested")), Some(own));
        for named in ["/", "/home/dev", "/home/dev/tmp", "/private/var/folders", "/etc"] {
            assert_eq!(plain_temp_directory(named), None, "{named}");
        }
    }
}
