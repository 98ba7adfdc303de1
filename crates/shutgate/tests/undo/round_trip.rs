//! Whatever the tree, deleting it and undoing that gives back the same tree.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use fastrand::Rng;
use serde_json::json;

use crate::support::Sandbox;
use crate::{Agent, undo};

const NAMES: [&str; 9] = ["a", "a b", "a.b", "-rf", ".hidden", "naïve 名", "line\nbreak", "$(x)'\"*", "Z"];

fn grow(random: &mut Rng, directory: &Path, depth: u32) {
    fs::create_dir(directory).unwrap();
    for name in NAMES {
        let path = directory.join(name);
        match random.u32(0..9) {
            0..=2 => {
                let size = random.choice([0, 1, 100, 70_000]).unwrap();
                fs::write(&path, (0..size).map(|_| random.u8(..)).collect::<Vec<_>>()).unwrap();
                fs::set_permissions(&path, Permissions::from_mode(0o400 | random.u32(..0o1000))).unwrap();
            }
            3 => symlink(random.choice(["a", "..", "../../README.md", "/nowhere", "."]).unwrap(), path)
                .unwrap(),
            4 | 5 if depth > 0 => grow(random, &path, depth - 1),
            _ => {}
        }
    }
    fs::set_permissions(directory, Permissions::from_mode(0o700 | random.u32(..0o100))).unwrap();
}

/// Each path with its kind and mode, and its contents or target.
fn describe(path: &Path) -> Vec<(PathBuf, u32, Vec<u8>)> {
    let found = path.symlink_metadata().unwrap();
    let row = |content| (path.into(), found.permissions().mode(), content);
    if found.is_symlink() {
        return vec![row(fs::read_link(path).unwrap().into_os_string().into_encoded_bytes())];
    } else if found.is_file() {
        return vec![row(fs::read(path).unwrap())];
    }
    let mut rows: Vec<_> =
        fs::read_dir(path).unwrap().flat_map(|child| describe(&child.unwrap().path())).collect();
    rows.push(row(Vec::new()));
    rows.sort();
    rows
}

#[test]
fn delete_then_undo_gives_back_the_same_tree() {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    for seed in 0..24 {
        let (mut random, name) = (Rng::with_seed(seed), format!("tree{seed}"));
        let root = sandbox.project.join(&name);
        let make = || {
            grow(&mut random, &root, 3);
            fs::write(root.join("work"), "text").unwrap();
        };
        agent.call("Bash", json!({"command": "generator"}), make).unwrap();
        let before = describe(&root);
        agent.runs(&format!("rm -rf {name}"));
        assert!(!root.exists());
        // Half the time something else has grown in its place, and is overwritten where the names meet.
        let is_overgrown = seed % 2 == 1;
        if is_overgrown {
            grow(&mut random, &root, 3);
        }
        undo(&sandbox, &[]);
        let mut after = describe(&root);
        after.retain(|row| !is_overgrown || before.iter().any(|old| old.0 == row.0));
        assert!(after == before, "seed {seed}");
    }
}
