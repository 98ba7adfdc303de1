//! How a working tree differs from its last commit.

use std::fs;
use std::rc::Rc;

use model::{Unknown, path};
use world::{Change, State};

use super::run::Repo;

/// Git is kept out of submodules, where it would obey their configuration. They are asked separately.
const STATUS: [&str; 7] = [
    "status",
    "--porcelain=v1",
    "-z",
    "--untracked-files=normal",
    "--ignored=matching",
    "--no-renames",
    "--ignore-submodules=dirty",
];
const SUBMODULE_MODE: &str = "160000";
const EDITED: State = State::Edited { staged: false, unstaged: true };

pub struct Tree {
    prefix: String,
    /// Sorted by path.
    changes: Vec<Change>,
    /// As `git ls-files` printed it. It is large, so only what is asked about is copied out.
    index: String,
    /// Where each row of `index` starts and ends.
    rows: Vec<std::ops::Range<usize>>,
}

/// One row of the index.
struct Tracked<'a> {
    tag: &'a str,
    mode: &'a str,
    hash: &'a str,
    name: &'a str,
}

impl<'a> Tracked<'a> {
    fn parse(row: &'a str) -> Self {
        let (fields, name) = row.split_once('\t').unwrap_or_default();
        let mut fields = fields.split(' ');
        let mut field = || fields.next().unwrap_or_default();
        Self { tag: field(), mode: field(), hash: field(), name }
    }
}

impl Tree {
    pub fn read(repo: &Repo, scope: &str) -> Result<Self, Unknown> {
        let outside = || Unknown::new(format!("{scope} is outside {}", repo.root));
        let pathspec = match path::relative(scope, &repo.root).ok_or_else(outside)? {
            "" => vec![],
            relative => vec!["--", relative],
        };
        let index = repo.query(&[&["ls-files", "-z", "--stage", "-v"], &*pathspec].concat())?;
        let filters = repo.without_filters()?;
        let filters: Vec<&str> = filters.iter().map(String::as_str).collect();
        let status = repo.query(&[&*filters, &STATUS, &pathspec].concat())?;

        let (index, status) = std::thread::scope(|threads| {
            let index = threads.spawn(|| index.output());
            let status = status.output();
            (index.join().unwrap_or_else(|_| Err(Unknown::new("git's index cannot be read"))), status)
        });
        let index = index?;
        let mut start = 0;
        let rows =
            index.match_indices('\0').map(|(end, _)| std::mem::replace(&mut start, end + 1)..end).collect();
        let mut tree = Self { prefix: path::join(&repo.root, ""), changes: Vec::new(), index, rows };
        tree.changes = tree.hidden_edits(repo)?;
        for row in status?.split_terminator('\0') {
            let (code, name) =
                row.split_at_checked(3).ok_or(Unknown::new(format!("git status printed {row}")))?;
            tree.changes.push(Change { path: tree.absolute(name), state: state(code.as_bytes()) });
        }
        tree.sort();
        Ok(tree)
    }

    fn sort(&mut self) {
        self.changes.sort_by(|a, b| a.path.cmp(&b.path));
    }

    fn absolute(&self, name: &str) -> String {
        [&self.prefix, name.trim_end_matches('/')].concat()
    }

    fn row(&self, range: &std::ops::Range<usize>) -> Tracked<'_> {
        Tracked::parse(&self.index[range.clone()])
    }

    /// The rows that are not plain files in their usual state, which are few.
    fn unusual(&self) -> impl Iterator<Item = Tracked<'_>> {
        self.rows.iter().filter(|row| !self.index[row.start..].starts_with("H 10")).map(|row| self.row(row))
    }

    /// Edits to files marked `assume-unchanged` or `skip-worktree`, which `git status` leaves out.
    fn hidden_edits(&self, repo: &Repo) -> Result<Vec<Change>, Unknown> {
        let is_file = |name| fs::symlink_metadata(self.absolute(name)).is_ok_and(|found| found.is_file());
        let marked: Vec<_> =
            self.unusual().filter(|row| matches!(row.tag, "h" | "s" | "S") && is_file(row.name)).collect();
        let mut edits = Vec::new();
        for rows in marked.chunks(1000) {
            let names = rows.iter().map(|row| row.name);
            let hashes = repo
                .run(&["hash-object", "--no-filters", "--"].into_iter().chain(names).collect::<Vec<_>>())?;
            let edited = rows.iter().zip(hashes.lines()).filter(|(row, hash)| row.hash != *hash);
            edits.extend(edited.map(|(row, _)| Change { path: self.absolute(row.name), state: EDITED }));
        }
        Ok(edits)
    }

    /// The roots of the submodules that are checked out.
    pub fn submodules(&self) -> Vec<String> {
        let roots =
            self.unusual().filter(|row| row.mode == SUBMODULE_MODE).map(|row| self.absolute(row.name));
        let is_checked_out = |root: &String| {
            fs::symlink_metadata(root).is_ok_and(|found| found.is_dir())
                && fs::metadata(path::join(root, ".git")).is_ok()
        };
        roots.filter(is_checked_out).collect()
    }

    pub fn absorb(&mut self, submodule: &Tree) {
        self.changes.extend_from_slice(&submodule.changes);
        self.sort();
    }

    /// The rows at or below `path`; where it has none of its own, also that of the nearest directory above.
    pub fn changes_at(&self, path: &str) -> Rc<[Change]> {
        let from = |path: &str| &self.changes[self.changes.partition_point(|change| *change.path < *path)..];
        let nearest =
            path::ancestors(path).find(|above| from(above).first().is_some_and(|row| row.path == *above));
        let at =
            nearest.into_iter().flat_map(|above| from(above).iter().take_while(move |row| row.path == above));
        let directory = path::join(path, "");
        let below = from(&directory).iter().take_while(|row| row.path.starts_with(&directory));
        at.chain(below).cloned().collect()
    }

    pub fn tracked_at(&self, path: &str) -> Rc<[String]> {
        let name = path::relative(path, &self.prefix).unwrap_or_default();
        let directory = if name.is_empty() { String::new() } else { path::join(name, "") };
        let from = |name: &str| {
            let first = self.rows.partition_point(|row| self.row(row).name < name);
            self.rows[first..].iter().map(|row| self.row(row).name)
        };
        let at = from(name).take_while(|found| *found == name);
        let below = from(&directory).take_while(|found| found.starts_with(&directory));
        let mut files: Vec<_> = at.chain(below).map(|name| self.absolute(name)).collect();
        // An unmerged file has a row for each side.
        files.dedup();
        files.into()
    }
}

fn state(code: &[u8]) -> State {
    match code {
        [b'?', ..] => State::Untracked,
        [b'!', ..] => State::Ignored,
        [b' ' | b'D', b'D', ..] | [b'D', b' ', ..] => State::Deleted,
        [staged, unstaged, ..] => {
            State::Edited { staged: *staged != b' ', unstaged: !b" D".contains(unstaged) }
        }
        _ => EDITED,
    }
}
