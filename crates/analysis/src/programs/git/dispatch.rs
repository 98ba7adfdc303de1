//! Reads git's own options, and picks what follows the subcommand.

use model::words::listed;
use model::{Act, Gap, Secret, path, value};

use super::abbreviations::spelled_out;
use super::command::Git;
use super::settings::overrides;
use crate::analyzer::{Analyzer, Call, Origin};
use crate::options::{Options, Syntax};
use crate::programs::arguments::name_arguments;
use crate::programs::searching::grep;

const GLOBAL_OPTIONS: Syntax = Syntax::new(
    "-p -P -v -h --paginate --no-pager --bare --no-replace-objects --no-lazy-fetch --no-optional-locks --no-advice \
     --literal-pathspecs --glob-pathspecs --noglob-pathspecs --icase-pathspecs --version --help",
    "-C -c --git-dir --work-tree --namespace --config-env --attr-source --super-prefix --shallow-file",
);

/// Git's own subcommands that need no closer look. Some of them write, but they stop before they would
/// overwrite uncommitted work. No alias can replace them.
const LOSES_NO_WORK: &str = "status grep fetch ls-remote ls-tree rev-list describe shortlog merge-base \
    tag merge pull cherry-pick revert apply am range-diff for-each-ref show-ref check-ignore help version \
    credential format-patch archive lfs notes fsck count-objects symbolic-ref name-rev diff-tree cherry sparse-checkout \
    bundle check-attr check-ref-format commit-tree diff-files diff-index hash-object merge-tree mktree show-branch var \
    verify-commit verify-tag write-tree";

const CAN_BE_QUIET: &str = "init clone commit checkout switch fetch push pull reset worktree";

pub fn run(analyzer: &mut Analyzer, call: &Call) -> String {
    analyzer.with_options(call.arguments, GLOBAL_OPTIONS, |analyzer, global| {
        run_subcommand(analyzer, call, global)
    })
}

/// Returns the subcommand and its arguments, for each way to read git's own options.
pub fn subcommands(arguments: &[String]) -> Vec<(&str, &[String])> {
    let readings = Options::readings(arguments, GLOBAL_OPTIONS).options;
    readings
        .iter()
        .filter_map(|global| global.rest.split_first())
        .map(|(verb, rest)| (verb.as_str(), rest))
        .collect()
}

fn run_subcommand(analyzer: &mut Analyzer, call: &Call, global: &Options) -> String {
    let Some((verb, arguments)) = global.rest.split_first() else { return value::unknown() };
    if arguments.iter().take_while(|word| *word != "--").any(|word| word == "--help")
        || arguments.first().is_some_and(|word| word == "-h")
    {
        return value::unknown();
    }
    let exported = call.variables.exported("GIT_WORK_TREE");
    let directories = global.values("-C").chain(global.value("--work-tree").or(exported.as_deref()));
    let directory = directories.fold(".".to_owned(), |so_far, next| {
        if next.starts_with(['/', value::UNKNOWN]) { next.into() } else { path::join(&so_far, next) }
    });
    analyzer.blame(&format!("git {verb}"));
    // With its helper set here, `git credential` does not read the owner's store.
    let own_helper = global.values("-c").any(|setting| setting == "credential.helper=");
    if verb == "credential" && arguments.first().is_some_and(|word| word == "fill") && !own_helper {
        return analyzer.tag(Origin::Secret(Secret::Output("git credential fill".into())));
    }
    let arguments = spelled_out(verb, arguments);
    let inherited = analyzer.programs.git.overrides.len();
    let own = overrides(global, call, analyzer.home());
    analyzer.programs.git.overrides.extend(own);
    let printed = analyzer.in_directory(Some(&directory), |analyzer| {
        Git::new(analyzer, &call.with_arguments(&arguments)).run(verb)
    });
    analyzer.programs.git.overrides.truncate(inherited);
    printed
}

/// `patch -R` undoes edits as `git apply -R` does.
pub fn patch(analyzer: &mut Analyzer, call: &Call) -> String {
    if !call.options("-i").has("--dry-run -i") {
        Git::new(analyzer, call).run("apply");
    }
    name_arguments(analyzer, call)
}

pub fn rewrite_history(analyzer: &mut Analyzer, call: &Call) -> String {
    Git::new(analyzer, call).run("filter-repo")
}

impl Git<'_, '_> {
    fn run(&mut self, verb: &str) -> String {
        let options = self.call.options("");
        match verb {
            "reset" => self.reset(),
            "checkout" | "switch" => self.checkout(verb == "switch"),
            "restore" => self.restore(),
            "clean" => self.clean(),
            "stash" => self.stash(),
            "branch" => return self.branch(),
            "rm" | "mv" => self.remove_or_move(verb),
            "worktree" => self.worktree(),
            "clone" | "init" => self.create(verb),
            "push" => self.push(),
            "subtree" if options.operands.contains(&"push") => self.analyzer.act(Act::Ship, "push a subtree"),
            "add" | "stage" => self.add(),
            "commit" => self.commit(),
            "rev-parse" => return self.rev_parse(&options),
            "ls-files" => return self.ls_files(&options),
            "diff" => return self.diff(&options),
            "show" | "log" | "blame" | "cat-file" => return self.show(verb, &options),
            "config" => self.config(),
            "remote" => self.remote(),
            "grep" if options.has("--no-index") => {
                return grep(self.analyzer, &Call { name: "grep", ..*self.call });
            }
            // `git diff | git apply -R` undoes the edits.
            "apply"
                if options.has("-R --reverse")
                    && !options.has("--check --cached")
                    && self.call.stdin.starts_with(value::UNKNOWN) =>
            {
                self.discard_all_edits()
            }
            "rebase" => {
                // Given a second name, it checks that branch out first.
                if let [_, branch] = self.call.options("--onto -x --exec -s -X").operands[..] {
                    self.note_switch(branch);
                }
                self.nested(&options);
            }
            "submodule" | "bisect" => self.nested(&options),
            "reflog" | "gc" | "prune" | "filter-repo" | "filter-branch" | "update-ref" | "read-tree"
            | "checkout-index" => {
                self.maintenance(verb, &options);
            }
            _ if listed(LOSES_NO_WORK, verb) => {}
            _ => return self.alias(verb),
        }
        let is_silent = verb == "add" || (options.has("-q --quiet") && listed(CAN_BE_QUIET, verb));
        if is_silent { String::new() } else { value::unknown() }
    }

    /// Follows the subcommands that run a command of the user's, or that reach into submodules.
    fn nested(&mut self, options: &Options) {
        let rest = |verb: &str| {
            self.call.arguments.iter().position(|word| word == verb).map(|at| &self.call.arguments[at + 1..])
        };
        if let Some(words) = rest("foreach") {
            let outer = std::mem::replace(&mut self.analyzer.programs.git.in_submodules, true);
            self.analyzer.shell(&Options::leading(words, "").rest.join(" "), self.call);
            self.analyzer.programs.git.in_submodules = outer;
        } else if let Some(words) = rest("run").filter(|_| options.operand(0) == Some("run")) {
            self.analyzer.execute(words, self.call);
        } else if let Some(line) = options.value("-x --exec") {
            self.analyzer.shell(line, self.call);
        } else if options.has("-f --force") {
            self.force_submodules();
        }
    }

    fn create(&mut self, verb: &str) {
        let options = self
            .call
            .options("-b --branch --depth -o --origin -c --config --reference --template --initial-branch");
        let from = options.operand(0).filter(|_| verb == "clone");
        let named = from.map(|url| path::name(url.trim_end_matches('/')).trim_end_matches(".git"));
        let directory = options.operand(usize::from(verb == "clone")).or(named).unwrap_or(".");
        if let Some(url) = from.filter(|url| url.contains(':')) {
            self.analyzer.fetch(url);
        }
        if self.analyzer.kind(&path::join(directory, ".git")).is_none() {
            self.analyzer.make_directory(&path::join(directory, ".git"), true);
        }
        if verb == "clone" {
            self.analyzer.status = shell::Status::Either;
        }
    }

    fn alias(&mut self, verb: &str) -> String {
        if !value::is_known(verb) || self.has_unread_settings() {
            self.analyzer.gap(Gap::Command(format!("git {verb}")));
        }
        let (call, meanings) = (self.call, self.alias_meanings(verb));
        if meanings.is_empty() {
            return value::unknown();
        }
        let arguments: String =
            call.arguments.iter().map(|word| format!(" {}", value::quote(word))).collect();
        self.analyzer.each_reading(&meanings, |analyzer, meaning| {
            let line = meaning.strip_prefix('!').map_or(format!("git {meaning}"), String::from);
            analyzer.shell(&(line + &arguments), call)
        })
    }
}
