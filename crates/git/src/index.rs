//! Git's index: the tracked files, each with its size and times as git last saw it unchanged.

use std::fs::{self, Metadata};
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::time::Instant;

use model::bytes::to_os;
use model::{Unknown, path};

use crate::repo::Repo;

/// Seconds and nanoseconds.
type Time = (i64, i64);

pub struct Index {
    /// The working tree's root, with a slash at its end.
    prefix: String,
    /// When the index was written.
    written: Time,
    /// As `git ls-files` printed it. It is large, so only what is asked about is copied out.
    text: String,
    /// Sorted by name.
    rows: Vec<Row>,
}

/// Where the parts of an [`Entry`] lie in the text.
struct Row {
    fields: Range<usize>,
    name: Range<usize>,
    stat: Range<usize>,
}

pub struct Entry<'a> {
    /// The path below the root.
    pub name: &'a str,
    /// The tag, mode, hash and stage.
    fields: &'a str,
    /// The lines that `--debug` adds. Where they cannot be read, nothing is concluded from them.
    stat: &'a str,
    index_written: Time,
}

impl Index {
    /// Reads the entries at or below `scope`, which is relative to the root.
    pub fn read(repo: &Repo, scope: &str, deadline: Instant) -> Result<Self, Unknown> {
        let file = fs::metadata(to_os(&path::join(&repo.directories.own, "index")));
        let written = file.map_or((0, 0), |file| (file.mtime(), file.mtime_nsec()));
        let text = repo.run(&["ls-files", "-z", "--stage", "-v", "--debug", "--", scope], deadline)?;
        let rows = rows(&text)
            .ok_or_else(|| Unknown::new(format!("git's index in {} cannot be read", repo.root)))?;
        Ok(Self { prefix: path::join(&repo.root, ""), written, text, rows })
    }

    pub fn absolute(&self, name: &str) -> String {
        [&self.prefix, name].concat().trim_end_matches('/').into()
    }

    /// Returns what is on disk for `entry`, where that is a plain file.
    pub fn file(&self, entry: &Entry) -> Option<Metadata> {
        fs::symlink_metadata(to_os(&self.absolute(entry.name))).ok().filter(Metadata::is_file)
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.entries_from("")
    }

    /// Returns the entries at or below the absolute `path`. An unmerged file has one for each side.
    pub fn entries_at<'i>(&'i self, path: &'i str) -> impl Iterator<Item = Entry<'i>> {
        let name = path::relative(path, &self.prefix).unwrap_or_default();
        let directory = if name.is_empty() { String::new() } else { path::join(name, "") };
        let at = self.entries_from(name).take_while(move |entry| entry.name == name);
        at.chain(self.entries_from(&directory).take_while(move |entry| entry.name.starts_with(&directory)))
    }

    fn entries_from<'i>(&'i self, name: &str) -> impl Iterator<Item = Entry<'i>> + use<'i> {
        let first = self.rows.partition_point(|row| self.text[row.name.clone()] < *name);
        self.rows[first..].iter().map(|row| Entry {
            name: &self.text[row.name.clone()],
            fields: &self.text[row.fields.clone()],
            stat: &self.text[row.stat.clone()],
            index_written: self.written,
        })
    }
}

/// Splits `text` into rows of the form `FIELDS\tNAME\0`, each followed by indented lines.
fn rows(text: &str) -> Option<Vec<Row>> {
    let (mut rows, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let tab = start + text[start..].find('\t')?;
        let nul = tab + text[tab..].find('\0')?;
        let mut end = nul + 1;
        while text[end..].starts_with(' ') {
            end += text[end..].find('\n')? + 1;
        }
        rows.push(Row { fields: start..tab, name: tab + 1..nul, stat: nul + 1..end });
        start = end;
    }
    // Git sorts by bytes, and a byte that is not UTF-8 sorts differently once it is encoded.
    rows.sort_by_key(|row| &text[row.name.clone()]);
    Some(rows)
}

impl<'a> Entry<'a> {
    fn field(&self, number: usize) -> &'a str {
        self.fields.split(' ').nth(number).unwrap_or_default()
    }

    /// Returns whether it is marked `assume-unchanged` or `skip-worktree`, so that `git status` leaves it out.
    pub fn is_hidden(&self) -> bool {
        self.fields.starts_with(['h', 's', 'S'])
    }

    pub fn is_submodule(&self) -> bool {
        self.field(1) == "160000"
    }

    pub fn hash(&self) -> &'a str {
        self.field(2)
    }

    pub fn is_unmerged(&self) -> bool {
        self.field(3) != "0"
    }

    /// Returns the file's size as it was in the working tree, before any filter. Git keeps its low 32 bits,
    /// and 0 where it has not looked.
    pub fn size(&self) -> Option<u32> {
        self.recorded("size: ")?.parse().ok()
    }

    pub fn has_size_of(&self, file: &Metadata) -> bool {
        self.size() == Some(file.len() as u32)
    }

    pub fn has_mode_of(&self, file: &Metadata) -> bool {
        self.field(1) == if file.mode() & 0o100 == 0 { "100644" } else { "100755" }
    }

    /// Returns whether git has to read `file` to tell that it is unchanged. Git counts in whole seconds.
    pub fn is_stale(&self, file: &Metadata) -> bool {
        let seconds = |label| self.time(label).map(|(seconds, _)| seconds);
        seconds("mtime: ") != Some(file.mtime())
            || seconds("ctime: ") != Some(file.ctime())
            || file.mtime() >= self.index_written.0
    }

    /// Returns whether `file` has not been written since git last saw it unchanged, to the nanosecond.
    /// A later write would bear a time no earlier than the index's own.
    pub fn is_untouched(&self, file: &Metadata) -> bool {
        let modified = (file.mtime(), file.mtime_nsec());
        self.has_size_of(file)
            && self.time("mtime: ") == Some(modified)
            && self.time("ctime: ") == Some((file.ctime(), file.ctime_nsec()))
            && modified < self.index_written
    }

    fn time(&self, label: &str) -> Option<Time> {
        let (seconds, nanoseconds) = self.recorded(label)?.split_once(':')?;
        Some((seconds.parse().ok()?, nanoseconds.parse().ok()?))
    }

    fn recorded(&self, label: &str) -> Option<&'a str> {
        self.stat.rsplit(['\n', '\t']).find_map(|field| field.trim_start().strip_prefix(label))
    }
}
