//! The subcommands that can throw work away.

use model::words::listed;
use model::{Discard, Fact, History, Reach, path, value};

use super::command::{Git, Place, is_on};
use super::pathspecs::{excluded, is_left_out, pathspecs_from};
use crate::analyzer::Follow;
use crate::analyzer::program_state::Saved;
use crate::options::Options;

/// With one of these, `checkout` and `restore` resolve a file that has a conflict, and overwrite any other.
const RESOLVES: &str = "--ours --theirs -2 -3 -m --merge --conflict";

impl Git<'_, '_> {
    /// Returns whether the call has certainly stashed or committed the edits, and with `untracked` those files too.
    fn is_saved(&self, untracked: bool) -> bool {
        let covers =
            |saved: &&Saved| Some(saved.repo.as_str()) == self.repo() && (saved.with_untracked || !untracked);
        self.analyzer
            .programs
            .git
            .saved
            .iter()
            .filter(covers)
            .any(|saved| self.analyzer.has_succeeded(saved.success_flag))
    }

    pub(super) fn note_saved(&mut self, with_untracked: bool, in_commit: bool) {
        let success_flag = self.analyzer.success_flag();
        if let Place::Repo(repo) = &self.place {
            self.analyzer.programs.git.saved.push(Saved {
                repo: repo.clone(),
                success_flag,
                with_untracked,
                in_commit,
            });
        }
    }

    fn discard_edits(&mut self, paths: Vec<String>, staged: bool, sweeping: bool, reach: Reach) {
        // Neither a stash nor a commit holds the edits in a submodule.
        let reach = match (reach, self.is_saved(false)) {
            (Reach::Repository, true) => return,
            (_, true) => Reach::Submodules,
            (reach, false) => reach,
        };
        self.discard(Discard::Edits { paths, staged, sweeping, reach });
    }

    pub(super) fn discard_all_edits(&mut self) {
        let reach = self.reach();
        self.discard_edits(self.repo().map(String::from).into_iter().collect(), true, true, reach);
    }

    /// Returns how far a command that updates the working tree reaches.
    fn reach(&self) -> Reach {
        let options = self.call.options("");
        let recurses = self.analyzer.programs.git.in_submodules
            || options.has("--recurse-submodules")
            || (!options.has("--no-recurse-submodules") && self.may_be_true("submodule", "", "recurse"));
        if recurses { Reach::Both } else { Reach::Repository }
    }

    /// Follows `git submodule` with `--force`, which overwrites or removes their working trees.
    pub(super) fn force_submodules(&mut self) {
        let options = self.call.options("-j --jobs --depth --reference --filter --ref-format");
        if let ["update" | "deinit", pathspecs @ ..] = &options.operands[..] {
            // Without a path it takes every submodule, wherever it is run.
            let paths = self.paths(if pathspecs.is_empty() { &[":/"] } else { pathspecs });
            let reach = if options.operands[0] == "update" { Reach::Submodules } else { Reach::Both };
            self.discard_edits(paths, true, true, reach);
        }
    }

    fn discard_named(&mut self, options: &Options, pathspecs: &[&str], staged: bool) {
        let mut paths = self.paths(pathspecs);
        let cwd = self.analyzer.local(".", Follow::Link).unwrap_or_default();
        let sweeping = paths.iter().any(|file| path::within(&cwd, file));
        let left_out: Vec<&str> = pathspecs.iter().filter_map(|spec| excluded(spec)).collect();
        let resolves = options.has(RESOLVES);
        if let Some(repo) = self.repo().filter(|_| resolves || !left_out.is_empty()) {
            let world = self.analyzer.world;
            let is_spared = |file: &String| {
                is_left_out(&left_out, file, &cwd)
                    || (resolves && world.unmerged(repo, file).is_certainly(|all| all.contains(file)))
            };
            let overwritten = |file: &String| match world.status(repo, file) {
                Fact::Known(rows) => {
                    rows.iter().map(|row| row.part_at(file).to_owned()).filter(|it| !is_spared(it)).collect()
                }
                Fact::Unknown(_) => vec![file.clone()],
            };
            // Exclusions alone stand for everything else.
            if paths.is_empty() && !left_out.is_empty() {
                paths.push(cwd.clone());
            }
            paths = paths.iter().flat_map(overwritten).collect();
        }
        let reach = self.reach();
        self.discard_edits(paths, staged, sweeping, reach);
    }

    /// Reports the commits that `branch` would lose by moving to `kept`, or by going.
    fn orphan_commits(&mut self, branch: Option<&str>, kept: Option<&str>) {
        for branch in
            branch.map_or(vec![None], |word| self.analyzer.spread(word).into_iter().map(Some).collect())
        {
            let history = match &branch {
                Some(name) if !value::is_known(name) => History::All,
                _ => History::OnlyOn {
                    branch,
                    kept: kept.filter(|kept| value::is_known(kept)).map(String::from),
                },
            };
            self.discard(Discard::Commits(history));
        }
    }

    pub(super) fn reset(&mut self) {
        let options = self.call.options("");
        let kept = options.operand(0).filter(|revision| *revision != "HEAD");
        // Moving the branch takes back a commit that this call has made.
        self.analyzer.programs.git.saved.retain(|saved| kept.is_none() || !saved.in_commit);
        if !options.has("--hard") {
            return;
        }
        self.analyzer.blame("git reset --hard");
        self.discard_all_edits();
        if let Some(kept) = kept {
            for branch in self.current_branches() {
                self.orphan_commits(Some(branch.as_str()).filter(|branch| *branch != "HEAD"), Some(kept));
            }
        }
    }

    pub(super) fn checkout(&mut self, switch: bool) {
        let options =
            self.call.options("-b -B -c -C --orphan --create --force-create --conflict --pathspec-from-file");
        if is_on(&options, "-p --patch") {
            return;
        }
        let is_path = |word: &&str| {
            !switch
                && (word.contains(['*', '?']) || word.starts_with(":/") || self.analyzer.kind(word).is_some())
        };
        let revisions = match options.before_dashes {
            Some(count) => count,
            None if switch => options.operands.len(),
            None => usize::from(options.operands.first().is_some_and(|first| !is_path(first))),
        };
        let pathspecs = pathspecs_from(&options, revisions);
        if !pathspecs.is_empty() {
            return self.discard_named(&options, pathspecs, revisions > 0);
        }
        if options.has("-f --force --discard-changes") {
            self.discard_all_edits();
        }
        if let Some(branch) = options.attached("-B -C --force-create") {
            self.orphan_commits(Some(branch), options.operand(0).or(Some("HEAD")));
        }
        let branch = options.attached("-b -B -c -C --orphan --create --force-create").or(options.operand(0));
        branch.into_iter().for_each(|branch| self.note_switch(branch));
    }

    pub(super) fn restore(&mut self) {
        let options = self.call.options("-s --source --conflict --pathspec-from-file");
        let staged = is_on(&options, "-S --staged");
        if (!staged || options.has("-W --worktree")) && !is_on(&options, "-p --patch") {
            self.discard_named(&options, pathspecs_from(&options, 0), staged);
        }
    }

    pub(super) fn clean(&mut self) {
        let options = self.call.options("-e --exclude");
        if is_on(&options, "-n --dry-run") || is_on(&options, "-i --interactive") {
            return;
        }
        let mut paths = self.paths(&options.operands);
        // An empty list of names leaves it to clean everything.
        if paths.is_empty()
            || self.may_be_empty(&options.operands)
            || options.operands.iter().any(|spec| spec.contains('*'))
        {
            paths = self.paths(&["."]);
        }
        // With `-X`, what `-e` adds to the ignored files is deleted. A `!` rule may take any other back.
        let mut kept: Vec<String> = options.values("-e --exclude").map(String::from).collect();
        if options.has("-X") || kept.iter().any(|rule| rule.starts_with('!')) {
            kept.clear();
        }
        self.discard(Discard::Unversioned {
            paths,
            untracked: !options.has("-X") && !self.is_saved(true),
            ignored: options.has("-x -X"),
            directories: options.has("-d") || !options.operands.is_empty(),
            kept,
        });
    }

    pub(super) fn branch(&mut self) -> String {
        let options = self.call.options("");
        let forced = options.has("-f --force");
        if options.has("--show-current") {
            return self.current_branch() + "\n";
        }
        // A remote-tracking branch can be fetched again.
        if options.has("-r --remotes") {
            return value::unknown();
        }
        if options.has("-D") || (forced && options.has("-d --delete")) {
            options.operands.iter().for_each(|branch| self.orphan_commits(Some(branch), None));
        } else if options.has("-M -C") {
            self.orphan_commits(
                options.operands.last().copied(),
                Some(if options.operands.len() > 1 { options.operands[0] } else { "HEAD" }),
            );
        } else if let (true, Some(branch)) = (forced, options.operand(0)) {
            self.orphan_commits(Some(branch), options.operand(1).or(Some("HEAD")));
        }
        if let (true, [name]) = (options.has("-m -M --move"), &options.operands[..]) {
            self.note_switch(name);
        }
        value::unknown()
    }

    pub(super) fn remove_or_move(&mut self, verb: &str) {
        let options = self.call.options("--pathspec-from-file");
        let forced = options.has("-f --force");
        if is_on(&options, "-n --dry-run") || is_on(&options, "--cached") {
            return;
        }
        if verb == "mv" {
            // Without `-f` it replaces nothing.
            let start = ["mv", if forced { "-f" } else { "-n" }];
            let words = start.iter().chain(&options.operands).map(|word| word.to_string());
            self.analyzer.execute(&words.collect::<Vec<_>>(), self.call);
        } else {
            let paths = self.paths(pathspecs_from(&options, 0));
            if forced {
                self.discard_edits(paths.clone(), true, false, Reach::Both);
            }
            if forced && self.analyzer.programs.git.has_added && !self.is_saved(true) {
                let (paths, kept) = (paths.clone(), Vec::new());
                self.discard(Discard::Unversioned {
                    paths,
                    untracked: true,
                    ignored: false,
                    directories: true,
                    kept,
                });
            }
            self.discard(Discard::Tracked { paths });
        }
    }

    pub(super) fn worktree(&mut self) {
        let options = self.call.options("-b -B --reason");
        match options.operands[..] {
            ["add", directory, ..] => self.analyzer.make_directory(&path::join(directory, ".git"), true),
            // Without `--force`, git itself refuses to remove a worktree that holds changes.
            ["remove", directory] if options.has("-f --force") => {
                let known = self
                    .repo()
                    .and_then(|repo| self.analyzer.known(self.analyzer.world.worktrees(repo)))
                    .unwrap_or_default();
                let by_name = known.iter().skip(1).find(|tree| path::name(tree) == directory);
                self.analyzer.delete(&[by_name.map_or(directory, String::as_str)], true);
            }
            _ => {}
        }
        self.analyzer.status = shell::Status::Either;
    }

    pub(super) fn maintenance(&mut self, verb: &str, options: &Options) {
        let at_once = |flags| options.attached(flags).is_some_and(|age| listed("now all 0", age));
        let harmless = match (verb, options.operand(0)) {
            ("read-tree", _) => false,
            _ if options.has("-n") => true,
            ("reflog", Some("expire")) => !at_once("--expire --expire-unreachable"),
            ("reflog", action) => !matches!(action, Some("delete" | "drop")),
            ("gc", _) => !at_once("--prune"),
            _ => false,
        };
        if harmless || is_on(options, "--dry-run") || options.has("--analyze --version") {
            return;
        }
        match verb {
            "update-ref" => match options.operand(0) {
                Some("refs/stash") => self.discard(Discard::Stash(None)),
                Some(name) if name.starts_with("refs/heads/") => {
                    self.orphan_commits(
                        name.strip_prefix("refs/heads/"),
                        options.operand(1).filter(|_| !options.has("-d")),
                    );
                }
                _ => {}
            },
            "read-tree" | "checkout-index" => {
                if options.has("-f --force") || (options.has("--reset") && options.has("-u")) {
                    self.discard_all_edits();
                }
            }
            _ => self.discard(Discard::Recovery),
        }
    }
}
