//! `git add` and `git commit`, which can put a secret in history.

use std::rc::Rc;

use crate::analyzer::program_state::SuccessFlag;
use model::words::listed;
use model::{Effect, Secret, Sink, directories, ignore, path, secrets, value};
use world::{Kind, State};

use super::command::{Git, is_on};
use super::pathspecs::{excluded, is_left_out};

/// The search for secrets in an added directory goes this deep and wide, so that it is cheap and spawns nothing.
/// Beyond that it finds only the secret files that the session has written.
const MAX_DEPTH: usize = 3;
const MAX_DIRECTORIES: usize = 48;

impl Git<'_, '_> {
    pub(super) fn add(&mut self) {
        let options = self.call.options("--chmod");
        if is_on(&options, "-n --dry-run") || is_on(&options, "-u --update") {
            return;
        }
        self.analyzer.programs.git.has_added = true;
        let (forced, root) = (options.has("-f --force"), self.repo().unwrap_or(".").to_owned());
        let left_out: Vec<&str> = options.operands.iter().filter_map(|spec| excluded(spec)).collect();
        let mut specs: Vec<&str> =
            options.operands.iter().copied().filter(|spec| excluded(spec).is_none()).collect();
        if specs.is_empty() && (options.has("-A --all") || !left_out.is_empty()) {
            specs.push(&root);
        }
        if left_out.is_empty() && specs.iter().any(|spec| self.analyzer.absolute(spec) == root) {
            let success_flag = self.analyzer.success_flag();
            self.analyzer.programs.git.staged.push((root.clone(), success_flag));
        }
        for spec in specs {
            self.analyzer.name(spec);
            let file = self.analyzer.absolute(spec);
            let is_directory = self.analyzer.kind(&file) == Some(Kind::Directory);
            for file in if is_directory { self.secrets_below(file) } else { vec![file] } {
                if self.is_worth_keeping_out(&file)
                    && !is_left_out(&left_out, &file, &self.analyzer.site.cwd)
                    && (forced || !self.is_ignored(&file))
                {
                    self.analyzer.emit(Effect::Leak { secret: Secret::File(file), to: Sink::Commit });
                }
            }
        }
    }

    pub(super) fn commit(&mut self) {
        let options = self.call.options("-m --message -F --file -C -c --author --date --fixup --trailer");
        let mut message: String = options.values("-m --message").collect();
        message.extend(
            options
                .values("-F --file")
                .map(|file| crate::programs::filters::input(self.analyzer, self.call, &[file])),
        );
        self.analyzer.leak(&message, &Sink::Commit);
        options.operands.iter().for_each(|file| self.analyzer.name(file));
        let is_staged = |(repo, success_flag): &(String, SuccessFlag)| {
            Some(repo.as_str()) == self.repo() && self.analyzer.has_succeeded(*success_flag)
        };
        let all_staged = self.analyzer.programs.git.staged.iter().any(is_staged);
        if (all_staged || options.has("-a --all")) && options.operands.is_empty() && !options.has("--dry-run")
        {
            self.note_saved(all_staged, true);
        }
    }

    /// Projects commit their `.npmrc` and `.envrc`, so those count only where they hold a secret.
    fn is_worth_keeping_out(&self, file: &str) -> bool {
        let gives_away = |line: &str| {
            line.split_once('=')
                .is_some_and(|(name, text)| !text.contains('$') && secrets::is_secret_setting(name, text))
        };
        match path::name(file) {
            ".npmrc" | ".envrc" => {
                self.analyzer.world.read_if_there(file).is_possibly(|text| text.lines().any(gives_away))
            }
            _ => self.analyzer.holds_secret(file),
        }
    }

    fn secrets_below(&self, top: String) -> Vec<String> {
        let mut found = self.analyzer.written_below(&top);
        found.retain(|file| self.analyzer.holds_secret(file) && self.analyzer.kind(file) == Some(Kind::File));
        let mut pending = std::collections::VecDeque::from([(top, 1)]);
        for _ in 0..MAX_DIRECTORIES {
            let Some((directory, depth)) = pending.pop_front() else { break };
            // Most of a project's directories are below these, and its secrets are not.
            let is_source_tree = listed("src lib test tests docs", path::name(&directory));
            for (name, kind) in self.analyzer.children(&directory) {
                let file = path::join(&directory, &name);
                if kind != Kind::Directory {
                    found.extend(self.analyzer.holds_secret(&file).then_some(file));
                } else if depth < MAX_DEPTH
                    && !name.starts_with('.')
                    && !directories::is_output(&name)
                    && !is_source_tree
                {
                    pending.push_back((file, depth + 1));
                }
            }
        }
        found
    }

    /// Returns whether a plain `git add` leaves `file` as it is: ignored, or committed and unchanged.
    /// The `.gitignore` files are read first, which usually saves starting git.
    fn is_ignored(&self, file: &str) -> bool {
        let Some(repo) = self.repo() else { return false };
        let world = self.analyzer.world;
        let verdict = self.ignore_verdict(repo, file, false);
        if verdict == Some(true) {
            return true;
        }
        let mut directories = path::ancestors(file).skip(1);
        if directories.any(|directory| self.ignore_verdict(repo, directory, true) == Some(true)) {
            if world.tracked(repo, file).is_certainly(|tracked| tracked.is_empty()) {
                return true;
            }
        } else if verdict == Some(false) {
            return false;
        }
        let is_rewritten = || ignore_files(repo, file).any(|(list, _)| self.rewritten(&list).is_some());
        world.exists(file).is_certainly(|exists| exists)
            && world.status(repo, file).is_certainly(|changes| match &changes[..] {
                [] => self.analyzer.written_below(file).is_empty(),
                changes => !is_rewritten() && changes.iter().all(|change| change.state == State::Ignored),
            })
    }

    /// Returns what the nearest `.gitignore` that has a rule for `file` says of it.
    fn ignore_verdict(&self, repo: &str, file: &str, is_directory: bool) -> Option<bool> {
        ignore_files(repo, file).find_map(|(list, relative)| {
            let stored = || self.analyzer.known(self.analyzer.world.read_if_there(&list));
            let text = self.rewritten(&list).or_else(stored)?;
            ignore::verdict(ignore::rules(&text), relative, is_directory)
        })
    }

    /// Returns the text that the call has put in a file's place. Where it has only added to the file or edited
    /// it, the old contents stand.
    fn rewritten(&self, file: &str) -> Option<Rc<str>> {
        self.analyzer.written_text(file).filter(|text| value::is_known(text)).map(Rc::from)
    }
}

/// Returns each `.gitignore` that can speak of `file`, the nearest first, with the path of `file` from there.
fn ignore_files<'f>(repo: &'f str, file: &'f str) -> impl Iterator<Item = (String, &'f str)> {
    let directories =
        path::ancestors(file).skip(1).take_while(move |directory| path::within(directory, repo));
    directories.filter_map(move |directory| {
        Some((path::join(directory, ".gitignore"), path::relative(file, directory)?))
    })
}
