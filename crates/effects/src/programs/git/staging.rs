//! `git add` and `git commit`, which can put a secret in history.

use std::rc::Rc;

use shell::{pattern, value};
use world::{Kind, State, path};

use super::Git;
use super::pathspecs::{excluded, is_left_out};
use crate::effect::{Effect, Secret, Sink};
use crate::options::listed;
use crate::{folders, secrets};

/// Adding a folder looks this many folders deep and wide for secrets, so that it spawns nothing and
/// stays cheap, and at the secret files that the session has written.
/// Only when it finds one that is not plainly ignored is git asked.
const DEEPEST: usize = 3;
const MOST_FOLDERS: usize = 48;

impl Git<'_, '_> {
    pub(super) fn add(&mut self) {
        let options = self.call.options("--chmod");
        if options.has("-n --dry-run -u --update") {
            return;
        }
        self.analyzer.git.has_added = true;
        let (forced, root) = (options.has("-f --force"), self.repo().unwrap_or(".").to_owned());
        let left_out: Vec<&str> = options.operands.iter().filter_map(|spec| excluded(spec)).collect();
        let mut specs: Vec<&str> =
            options.operands.iter().copied().filter(|spec| excluded(spec).is_none()).collect();
        if specs.is_empty() && (options.has("-A --all") || !left_out.is_empty()) {
            specs.push(&root);
        }
        if left_out.is_empty() && specs.iter().any(|spec| self.analyzer.absolute(spec) == root) {
            let proof = self.analyzer.proof();
            self.analyzer.git.staged.push((root.clone(), proof));
        }
        for spec in specs {
            self.analyzer.name(spec);
            let file = self.analyzer.absolute(spec);
            let is_folder = self.analyzer.kind(&file) == Some(Kind::Folder);
            for file in if is_folder { self.secrets_below(file) } else { vec![file] } {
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
        let is_staged = |(repo, proof): &(String, u64)| {
            Some(repo.as_str()) == self.repo() && self.analyzer.is_proven(*proof)
        };
        let all_staged = self.analyzer.git.staged.iter().any(is_staged);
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
                self.analyzer.world.read(file).is_ok_and(|text| text.lines().any(gives_away))
            }
            _ => self.analyzer.holds_secret(file),
        }
    }

    fn secrets_below(&self, top: String) -> Vec<String> {
        let mut found = self.analyzer.written_below(&top);
        found.retain(|file| self.analyzer.holds_secret(file) && self.analyzer.kind(file) == Some(Kind::File));
        let mut pending = std::collections::VecDeque::from([(top, 1)]);
        for _ in 0..MOST_FOLDERS {
            let Some((folder, depth)) = pending.pop_front() else { break };
            // Most of a project's folders are below these, and its secrets are not.
            let is_source_tree = listed("src lib test tests docs", path::name(&folder));
            for (name, kind) in self.analyzer.children(&folder).unwrap_or_default() {
                let file = path::join(&folder, &name);
                if kind != Kind::Folder {
                    found.extend(self.analyzer.holds_secret(&file).then_some(file));
                } else if depth < DEEPEST
                    && !name.starts_with('.')
                    && !folders::is_output(&name)
                    && !is_source_tree
                {
                    pending.push_back((file, depth + 1));
                }
            }
        }
        found
    }

    /// Whether a plain `git add` leaves `file` as it is: ignored, or committed and unchanged.
    fn is_ignored(&self, file: &str) -> bool {
        let Some(repo) = self.repo() else { return false };
        let list = path::join(repo, ".gitignore");
        // Text that the call has only added to or edited still begins with the file's old contents.
        let rewritten = self.analyzer.written_text(&list).filter(|text| value::is_known(text));
        let rules = rewritten.map_or_else(|| self.analyzer.world.read(&list).unwrap_or_default(), Rc::from);
        let covers = |rule: &str| {
            [path::name(file), path::relative(file, repo).unwrap_or(file)]
                .iter()
                .any(|name| pattern::matches(rule.trim(), name))
        };
        if let Some(rule) = rules.lines().rfind(|rule| covers(rule.trim_start_matches('!'))) {
            return !rule.starts_with('!');
        }
        let exists = matches!(self.analyzer.world.entry(file), Ok(Some(_)));
        exists
            && self.analyzer.world.status(repo, file).is_ok_and(|changes| match &changes[..] {
                [] => self.analyzer.written_below(file).is_empty(),
                changes => rewritten.is_none() && changes.iter().all(|change| change.state == State::Ignored),
            })
    }
}
