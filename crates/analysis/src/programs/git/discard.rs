//! The subcommands that can throw work away.

use crate::analyzer::program_state::Saved;
use crate::analyzer::program_state::SuccessFlag;
use model::Fact;
use model::words::listed;
use model::{Discard, History, path, value};

use super::pathspecs::{excluded, is_left_out};
use super::{Git, Place};
use crate::analyzer::Follow;
use crate::options::Options;

impl Git<'_, '_> {
    /// Whether the call has certainly stashed or committed the edits, and with `untracked` those files too.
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

    pub(super) fn discard_edits(&mut self, paths: Vec<String>, staged: bool, sweeping: bool) {
        if !self.is_saved(false) {
            self.discard(Discard::Edits { paths, staged, sweeping });
        }
    }

    pub(super) fn discard_all_edits(&mut self) {
        self.discard_edits(self.repo().map(String::from).into_iter().collect(), true, true);
    }

    fn discard_named(&mut self, pathspecs: &[&str], staged: bool) {
        let mut paths = self.paths(pathspecs);
        let cwd = self.analyzer.local(".", Follow::Link).unwrap_or_default();
        let sweeping = paths.iter().any(|file| path::within(&cwd, file));
        let left_out: Vec<&str> = pathspecs.iter().filter_map(|spec| excluded(spec)).collect();
        if let Some(repo) = self.repo().filter(|_| !left_out.is_empty()) {
            // Only exclusions stand for everything else.
            let changed = |file: &String| match self.analyzer.world.status(repo, file) {
                Fact::Known(rows) => rows.iter().map(|row| row.part_at(file).to_owned()).collect(),
                Fact::Unknown(_) => vec![file.clone()],
            };
            paths = if paths.is_empty() { changed(&cwd) } else { paths.iter().flat_map(changed).collect() };
            paths.retain(|file| !is_left_out(&left_out, file, &cwd));
        }
        self.discard_edits(paths, staged, sweeping);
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
        if !options.has("--hard --har") {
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
        let options = self.call.options("-b -B -c -C --orphan --create --force-create");
        if options.has("-p --patch --ours --theirs -m --merge") {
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
        let pathspecs = options.operands_from(revisions);
        if !pathspecs.is_empty() {
            return self.discard_named(pathspecs, revisions > 0);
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
        let options = self.call.options("-s --source");
        let staged = options.has("-S --staged");
        if (!staged || options.has("-W --worktree")) && !options.has("-p --patch --ours --theirs") {
            self.discard_named(&options.operands, staged);
        }
    }

    pub(super) fn clean(&mut self) {
        let options = self.call.options("-e --exclude");
        if options.has("-n --dry-run -i --interactive") {
            return;
        }
        let mut paths = self.paths(&options.operands);
        // An empty list of names leaves it to clean everything.
        if paths.is_empty() || options.operands.iter().any(|spec| spec.contains('*')) {
            paths = self.paths(&["."]);
        }
        // With `-X`, what `-e` adds to the ignored files is deleted.
        let kept = options.values("-e --exclude").filter(|_| !options.has("-X"));
        self.discard(Discard::Unversioned {
            paths,
            untracked: !options.has("-X") && !self.is_saved(true),
            ignored: options.has("-x -X"),
            directories: options.has("-d") || !options.operands.is_empty(),
            kept: kept.map(|glob| glob.trim_matches('/').into()).collect(),
        });
    }

    pub(super) fn stash(&mut self) {
        let options = self.call.options("-m --message");
        let repo = self.repo().unwrap_or_default().to_owned();
        let own = self.analyzer.programs.git.stashed.iter().rposition(|(stashed, _)| *stashed == repo);
        match options.operand(0).filter(|_| options.before_dashes != Some(0)).unwrap_or("push") {
            verb @ ("push" | "save") => {
                let untracked = options.has("-u --include-untracked -a --all");
                self.analyzer.programs.git.stashed.push((repo, untracked));
                if (verb == "save" || options.operands.iter().all(|word| *word == verb))
                    && !options.has("-k --keep-index -p -S --staged")
                {
                    self.note_saved(untracked, false);
                }
            }
            verb @ ("pop" | "apply") => {
                let success_flag = self.analyzer.success_flag();
                self.analyzer.programs.git.saved.retain(|saved| saved.repo != repo);
                match own {
                    Some(at) if verb == "pop" => drop(self.analyzer.programs.git.stashed.remove(at)),
                    _ if verb == "apply" && options.operands.len() == 1 => {
                        self.analyzer.programs.git.applied.push((repo, success_flag))
                    }
                    None if verb == "pop" => self.analyzer.programs.git.renumbered.push(repo),
                    _ => {}
                }
            }
            verb @ ("drop" | "clear") => {
                let number = options
                    .operand(1)
                    .map_or(Ok(0), |name| name.trim_start_matches("stash@{").trim_end_matches('}').parse());
                let number = number.ok().filter(|_| verb == "drop");
                let applied = |(applied, success_flag): &(String, SuccessFlag)| {
                    *applied == repo && self.analyzer.has_succeeded(*success_flag)
                };
                let was_applied = number == Some(0) && self.analyzer.programs.git.applied.iter().any(applied);
                let on_top = own.filter(|_| number.unwrap_or(0) == 0);
                // Once the call has changed the list, a number no longer says which of the world's stashes goes.
                let renumbered = self.analyzer.programs.git.renumbered.contains(&repo) || own.is_some();
                let number = number.filter(|_| on_top.is_some() || !renumbered);
                self.analyzer.programs.git.applied.retain(|(applied, _)| *applied != repo);
                if on_top.is_none() {
                    self.analyzer.programs.git.renumbered.push(repo.clone());
                }
                if was_applied {
                    return;
                }
                // The call's own stash holds what is uncommitted now.
                if let Some(at) = on_top {
                    let (paths, untracked) = (vec![repo], self.analyzer.programs.git.stashed.remove(at).1);
                    self.discard(Discard::Edits { paths: paths.clone(), staged: true, sweeping: true });
                    self.discard(Discard::Unversioned {
                        paths,
                        untracked,
                        ignored: false,
                        directories: true,
                        kept: Vec::new(),
                    });
                }
                self.discard(Discard::Stash(number));
            }
            _ => {}
        }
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
        let options = self.call.options("");
        let forced = options.has("-f --force");
        if options.has("-n --dry-run --cached") {
            return;
        }
        if verb == "mv" {
            // Without `-f` it replaces nothing.
            let start = ["mv", if forced { "-f" } else { "-n" }];
            let words = start.iter().chain(&options.operands).map(|word| word.to_string());
            self.analyzer.execute(&words.collect::<Vec<_>>(), self.call);
        } else {
            let paths = self.paths(&options.operands);
            if forced {
                self.discard_edits(paths.clone(), true, false);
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
        if harmless || options.has("--dry-run --analyze --version") {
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
