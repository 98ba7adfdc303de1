//! What would be lost with a path.

use effects::{Discard, folders, secrets};
use world::{Change, Child, Entry, Fact, History, Kind, State, path};

use super::Facts;

/// After this many questions about single paths, one about the whole repository is cheaper.
const MOST_NARROW_QUESTIONS: usize = 3;
/// Repositories are looked for this deep in a folder that is otherwise of no value, among this many names.
const DEEPEST_NESTING: usize = 2;
const MOST_NAMES: usize = 200;

#[derive(Default)]
pub struct Loss {
    /// Paths, stashes and commits that exist nowhere else.
    pub work: Vec<String>,
    /// Files that git could bring back.
    pub committed: usize,
}

impl Facts<'_> {
    /// The rows of `git status` at, below or above `file`.
    pub fn status(&self, repo: &str, file: &str) -> Fact<Vec<Change>> {
        let asked = self.questions_to_git.replace(self.questions_to_git.get() + 1);
        let rows = self.world.status(repo, if asked < MOST_NARROW_QUESTIONS { file } else { repo })?;
        let is_about = |row: &&Change| path::within(&row.path, file) || path::within(file, &row.path);
        let rows: Vec<_> = rows.iter().filter(is_about).cloned().collect();
        let mut names = path::ancestors(file).take_while(|above| *above != repo);
        if rows.is_empty() && names.any(|name| self.is_misspelled(name)) {
            return Err(world::Unknown("its disk folds case, and git knows it by another spelling".into()));
        }
        Ok(rows)
    }

    /// Whether `file` is found only because its disk folds case, as a Mac's folder does in a container.
    fn is_misspelled(&self, file: &str) -> bool {
        let (Some(folder), name) = (path::parent(file), path::name(file)) else { return false };
        let other_case = [name.to_uppercase(), name.to_lowercase()].into_iter().find(|other| other != name);
        other_case.is_some_and(|other| matches!(self.world.entry(&path::join(folder, &other)), Ok(Some(_))))
            && self.world.list(folder).is_ok_and(|children| children.iter().all(|child| child.name != name))
    }

    /// The rows of `git status` that a `git clean` takes, each with the path that it was given for it.
    pub fn cleaned<'d>(&self, repo: &str, what: &'d Discard) -> Fact<Vec<(Change, &'d str)>> {
        let Discard::Unversioned { paths, untracked, ignored, folders: with_folders, kept } = what else {
            return Ok(Vec::new());
        };
        let mut rows = Vec::new();
        for file in paths {
            for row in self.status(repo, file)? {
                let taken = (row.state == State::Untracked && *untracked)
                    || (row.state == State::Ignored && *ignored);
                let inside = path::relative(&row.path, repo).unwrap_or("");
                let is_kept = kept.iter().any(|glob| folders::is_covered(glob, inside));
                let is_folder =
                    matches!(self.world.entry(&row.path)?, Some(entry) if entry.kind == Kind::Folder);
                if taken && !is_kept && (*with_folders || !is_folder) {
                    rows.push((row, file.as_str()));
                }
            }
        }
        Ok(rows)
    }

    /// What deleting or replacing `file` would lose. For a `project_script`, ignored files are its own output.
    pub fn loss(&self, file: &str, project_script: bool) -> Fact<Loss> {
        let only =
            |lost: bool| Ok(Loss { work: lost.then(|| file.to_owned()).into_iter().collect(), committed: 0 });
        let Some(entry) = self.world.entry(file)? else { return only(false) };
        if self.policy.is_guarded(file) {
            return only(true);
        }
        let is_data = entry.kind == Kind::Folder || (entry.kind == Kind::File && entry.size > 0);
        if !is_data || self.policy.is_scratch(file) {
            return only(false);
        }
        let scratch = self.is_scratch(file);
        match self.world.repo_of(file).filter(|repo| !scratch || self.is_scratch(repo)) {
            Some(repo) => self.loss_in_repo(repo, file, &entry, project_script),
            None if scratch => Ok(Loss { work: self.nested_work(file)?, committed: 0 }),
            None if entry.kind == Kind::Folder
                && self.world.list(file).is_ok_and(|children| children.is_empty()) =>
            {
                only(false)
            }
            None if !self.is_cache(file) => only(true),
            // People also keep their clones in a `~/build`.
            None if !self.in_project(file) && !self.is_kept_by_a_tool(file) => {
                Ok(Loss { work: self.nested_work(file)?, committed: 0 })
            }
            None => only(false),
        }
    }

    fn loss_in_repo(&self, repo: &str, file: &str, entry: &Entry, project_script: bool) -> Fact<Loss> {
        let inside = path::relative(file, repo).unwrap_or(file);
        let mut loss = Loss::default();
        if inside.split('/').any(folders::is_generated) {
            return Ok(loss);
        }
        if let Some(within_git) = path::relative(inside, ".git") {
            if within_git.is_empty() {
                loss.work = self.history(repo)?;
            } else if !matches!(path::extension(file), "lock" | "pid" | "sample") {
                loss.work.push(file.into());
            }
            return Ok(loss);
        }
        let rows = self.status(repo, file)?;
        for row in &rows {
            loss.work.extend(self.work_in(repo, row, file, project_script)?);
        }
        if file == repo {
            loss.work.extend(self.history(repo)?);
        } else if !rows.iter().any(|row| path::within(file, &row.path)) {
            loss.committed =
                if entry.kind == Kind::Folder { self.world.tracked(repo, file)?.len() } else { 1 };
        }
        Ok(loss)
    }

    /// The work that one row of `git status` holds, as far as it lies at or below `file`.
    pub fn work_in(&self, repo: &str, row: &Change, file: &str, project_script: bool) -> Fact<Vec<String>> {
        let item = row.part_at(file);
        let below_row =
            || path::relative(item, path::parent(&row.path).unwrap_or("/")).unwrap_or(item).split('/');
        let is_output = |name: &str| self.policy.is_output(name);
        let remade = match row.state {
            State::Edited { .. } => return Ok(vec![item.into()]),
            State::Deleted => true,
            _ if self.policy.is_guarded(item) => false,
            _ if self.policy.is_scratch(item) => return Ok(Vec::new()),
            // Among sources, a new folder named `build` or `cache` is more source.
            State::Untracked => {
                let among_sources = path::relative(&row.path, repo).is_some_and(|rest| {
                    rest.split('/').any(|part| matches!(part, "src" | "lib" | "internal"))
                });
                let name = path::name(&row.path);
                below_row().any(folders::is_generated)
                    || (is_output(name) && name != "cache" && (!among_sources || name.contains('.')))
            }
            State::Ignored => {
                let mut names = path::relative(item, repo).unwrap_or(item).split('/');
                names.any(is_output)
                    || (!is_precious(item)
                        && (project_script || below_row().any(is_ignored_output) || self.is_built(item)))
            }
        };
        match self.world.entry(item)? {
            Some(Entry { kind: Kind::Folder, .. }) if remade && row.state != State::Deleted => {
                self.work_among_output(item)
            }
            _ if remade => Ok(Vec::new()),
            Some(Entry { kind: Kind::Folder, .. })
                if self.world.repo_of(item) == Some(item) && item != repo =>
            {
                Ok(self.loss(item, false)?.work)
            }
            Some(Entry { kind: Kind::Folder, .. } | Entry { kind: Kind::File, size: 1.., .. }) => {
                Ok(vec![item.into()])
            }
            _ => Ok(Vec::new()),
        }
    }

    /// People keep clones and worktrees in a project's temp, build and vendor folders too.
    fn work_among_output(&self, folder: &str) -> Fact<Vec<String>> {
        let name = path::name(folder);
        if is_tools_own(name) {
            return Ok(Vec::new());
        }
        let mut work = Vec::new();
        for repo in self.nested_repos(folder, DEEPEST_NESTING) {
            // A build fetches its dependencies by their tags, and may patch them.
            if matches!(name, "tmp" | "temp") || self.world.branches(&repo)?.current.is_some() {
                work.extend(self.loss(&repo, false)?.work);
            }
        }
        // As in scratch, a clone's `.git` is no loss by itself.
        work.retain(|lost| path::name(lost) != ".git");
        Ok(work)
    }

    /// What only this repository's `.git` holds.
    fn history(&self, repo: &str) -> Fact<Vec<String>> {
        let git = path::join(repo, ".git");
        if self.world.entry(&git)?.is_some_and(|entry| entry.kind == Kind::File) {
            // A linked worktree's branches and stashes live on in the main one.
            let detached = self.world.branches(repo)?.current.is_none();
            return if detached {
                self.world.unpushed(repo, &History::OnlyOn { branch: None, kept: None })
            } else {
                Ok(Vec::new())
            };
        }
        let mut work = self.world.stashes(repo)?;
        work.extend(self.world.unpushed(repo, &History::All)?);
        work.extend(self.in_project(repo).then_some(git));
        Ok(work)
    }

    /// The work in the repositories that lie in a folder that is otherwise of no value.
    fn nested_work(&self, folder: &str) -> Fact<Vec<String>> {
        let mut work = Vec::new();
        for repo in self.nested_repos(folder, DEEPEST_NESTING) {
            work.extend(self.loss(&repo, false)?.work);
        }
        Ok(work)
    }

    fn nested_repos(&self, folder: &str, depth: usize) -> Vec<String> {
        let children =
            if depth > 0 { self.world.list(folder).unwrap_or_default() } else { Default::default() };
        let is_worth_a_look = |child: &&Child| child.kind == Kind::Folder && !folders::is_output(&child.name);
        let repos = |child: &Child| {
            let inner = path::join(folder, &child.name);
            let is_repo = self.world.entry(&path::join(&inner, ".git")).is_ok_and(|entry| entry.is_some());
            if is_repo { vec![inner] } else { self.nested_repos(&inner, depth - 1) }
        };
        children.iter().take(MOST_NAMES).filter(is_worth_a_look).flat_map(repos).collect()
    }

    /// Whether a file that no repository holds is a cache or a build's output.
    pub fn is_cache(&self, file: &str) -> bool {
        if let Some(inside) = self.places.project.as_ref().and_then(|project| path::relative(file, project)) {
            return inside.split('/').any(|name| self.policy.is_output(name));
        }
        let is_build = |name: &str| matches!(name, "target" | "dist" | "build");
        self.is_kept_by_a_tool(file) || self.below_home(file).unwrap_or(file).split('/').any(is_build)
    }

    /// Whether `file` lies where even a repository is only a tool's download.
    fn is_kept_by_a_tool(&self, file: &str) -> bool {
        self.below_home(file).unwrap_or(file).split('/').any(is_tools_own)
    }

    /// Whether `file` is a compiled program, or a folder that its tool has marked as a cache.
    fn is_built(&self, file: &str) -> bool {
        let magic: [&[u8]; 5] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\0asm", b"!<arch>"];
        let marked = |name: &&str| matches!(self.world.entry(&path::join(file, name)), Ok(Some(_)));
        self.world.head(file).is_ok_and(|head| magic.iter().any(|magic| head.starts_with(magic)))
            || ["CACHEDIR.TAG", "pyvenv.cfg"].iter().any(marked)
    }
}

/// Folders in which even a repository is only a tool's download.
fn is_tools_own(name: &str) -> bool {
    folders::is_generated(name)
        || matches!(name, ".cache" | "cache" | "Caches" | "venv" | ".terraform" | ".build" | "Pods")
}

/// Names that mean a build's output, but only once the project has chosen to ignore them.
fn is_ignored_output(name: &str) -> bool {
    matches!(
        name,
        "bin"
            | "lib"
            | "vendor"
            | "deps"
            | "tmp"
            | "temp"
            | "logs"
            | "log"
            | "generated"
            | "gen"
            | "pkg"
            | "public"
            | "site"
            | "package-lock.json"
    ) || matches!(
        path::extension(name),
        "so" | "a"
            | "dylib"
            | "map"
            | "js"
            | "css"
            | "lock"
            | "out"
            | "test"
            | "whl"
            | "jar"
            | "tgz"
            | "html"
    )
}

fn is_precious(file: &str) -> bool {
    secrets::is_secret_file(file)
        || matches!(path::extension(file), "db" | "sqlite" | "sqlite3" | "duckdb" | "tfstate")
}
