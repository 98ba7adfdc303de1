//! `git`: what a subcommand would throw away, push or give away. Whether anything is there to be
//! lost is for the rules to ask.

mod discard;
mod pathspecs;
mod push;
mod staging;

use model::value::{self, NAME};
use model::words::listed;
use model::{Act, Discard, Effect, Gap, Secret, path};
use world::Kind;

use self::pathspecs::excluded;
use crate::analyzer::{Analyzer, Call, Follow, Origin};
use crate::options::Options;

/// One git command.
struct Git<'g, 'w> {
    analyzer: &'g mut Analyzer<'w>,
    call: &'g Call<'g>,
    place: Place,
}

#[derive(Clone, PartialEq)]
enum Place {
    Repo(String),
    /// No repository, or one that this call has only just made.
    Nothing,
    Unknown,
}

const READ_ONLY: &str = "status log diff show blame grep fetch ls-remote ls-tree rev-list describe shortlog cat-file merge-base \
    remote config tag merge pull cherry-pick revert apply am range-diff for-each-ref show-ref check-ignore help version \
    credential format-patch archive lfs notes fsck count-objects symbolic-ref name-rev diff-tree cherry sparse-checkout";

const CAN_BE_QUIET: &str = "init clone commit checkout switch fetch push pull reset worktree";

pub fn run(analyzer: &mut Analyzer, call: &Call) -> String {
    let global = Options::leading(call.arguments, "-C -c --git-dir --work-tree --namespace");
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
    let alias = global
        .values("-c")
        .find_map(|setting| setting.strip_prefix("alias.")?.strip_prefix(verb.as_str())?.strip_prefix('='));
    analyzer.blame(&format!("git {verb}"));
    // With its helper set here, `git credential` does not read the owner's store.
    let own_helper = global.values("-c").any(|setting| setting == "credential.helper=");
    if verb == "credential" && arguments.first().is_some_and(|word| word == "fill") && !own_helper {
        return analyzer.tag(Origin::Secret(Secret::Output("git credential fill".into())));
    }
    analyzer.in_directory(Some(&directory), |analyzer| {
        Git::new(analyzer, &call.with_arguments(arguments)).run(verb, alias)
    })
}

/// `patch -R` undoes edits as `git apply -R` does.
pub fn patch(analyzer: &mut Analyzer, call: &Call) -> String {
    if !call.options("-i").has("--dry-run -i") {
        Git::new(analyzer, call).run("apply", None);
    }
    super::name_arguments(analyzer, call)
}

pub fn rewrite_history(analyzer: &mut Analyzer, call: &Call) -> String {
    Git::new(analyzer, call).run("filter-repo", None)
}

impl<'g, 'w> Git<'g, 'w> {
    fn new(analyzer: &'g mut Analyzer<'w>, call: &'g Call<'g>) -> Self {
        let place_of = |directory: String| match analyzer.known(analyzer.world.repo_of(&directory)) {
            None => Place::Unknown,
            Some(repo) if analyzer.disk().in_fresh_repo(&directory, repo) => Place::Nothing,
            Some(repo) => repo.map_or(Place::Nothing, |repo| Place::Repo(repo.into())),
        };
        let place = analyzer.local(".", Follow::Link).map_or(Place::Unknown, place_of);
        Self { analyzer, call, place }
    }

    fn run(&mut self, verb: &str, alias: Option<&str>) -> String {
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
            // What has been deleted holds nothing to lose.
            "ls-files"
                if options.has("-d --deleted") && !options.has("-o -m -c --others --modified --cached") =>
            {
                return self.analyzer.fresh_name();
            }
            "diff"
                if options.has("--name-only")
                    && options.attached("--diff-filter") == Some("D")
                    && options.operands.is_empty() =>
            {
                return self.analyzer.fresh_name();
            }
            "diff"
                if options.has("--name-only")
                    && self.repo() == Some(&self.analyzer.site.cwd)
                    && !options.has("--no-index") =>
            {
                let is_path = |word: &&str| self.analyzer.kind(word).is_some();
                let revisions = options
                    .before_dashes
                    .unwrap_or_else(|| options.operands.iter().take_while(|word| !is_path(word)).count());
                let paths = options.operands_from(revisions);
                return self.tracked(
                    if paths.iter().any(|it| it.starts_with([':', '.', '/']) || !value::is_known(it)) {
                        &[]
                    } else {
                        paths
                    },
                );
            }
            "ls-files" if !options.has("-o --others -s -i --modified") => {
                return self.tracked(&options.operands);
            }
            "show" | "diff" | "log" | "blame" | "cat-file" => return self.show(verb, &options),

            "grep" if options.has("--no-index") => {
                return super::searching::grep(self.analyzer, &Call { name: "grep", ..*self.call });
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
            _ if listed(READ_ONLY, verb) || verb == "ls-files" => {}
            _ => return self.alias(verb, alias),
        }
        let is_silent = verb == "add" || (options.has("-q --quiet") && listed(CAN_BE_QUIET, verb));
        if is_silent { String::new() } else { value::unknown() }
    }

    fn repo(&self) -> Option<&str> {
        if let Place::Repo(repo) = &self.place { Some(repo) } else { None }
    }

    fn discard(&mut self, what: Discard) {
        if self.place != Place::Nothing {
            self.analyzer.emit(Effect::Discard { repo: self.repo().map(String::from), what });
        }
    }

    fn rev_parse(&mut self, options: &Options) -> String {
        let text = match self.repo() {
            Some(repo) if options.has("--show-toplevel") => repo.into(),
            Some(repo) if options.has("--git-dir --git-common-dir --absolute-git-dir") => {
                let directory = path::join(repo, ".git");
                if self.analyzer.kind(&directory) == Some(Kind::Directory) {
                    directory
                } else {
                    return value::unknown();
                }
            }
            Some(_) if options.has("--abbrev-ref") && options.operands == ["HEAD"] => self.current_branch(),
            _ if !options.operands.is_empty() && !options.has("--abbrev-ref --git-path") => NAME.into(),
            _ => return value::unknown(),
        };
        self.analyzer.status = shell::Status::Succeeds;
        text + "\n"
    }

    /// The branches that may be checked out by now. Empty where that is not known.
    fn current_branches(&self) -> Vec<String> {
        let Some(repo) = self.repo() else { return Vec::new() };
        let mut branches = Vec::new();
        for (_, branch, success_flag) in
            self.analyzer.programs.git.switched.iter().rev().filter(|(switched, ..)| switched == repo)
        {
            branches.push(branch.clone());
            if self.analyzer.has_succeeded(*success_flag) {
                return branches;
            }
        }
        match self.analyzer.known(self.analyzer.world.branches(repo)) {
            Some(known) => branches.push(known.current.unwrap_or("HEAD".into())),
            None => branches.clear(),
        }
        branches
    }

    fn note_switch(&mut self, branch: &str) {
        let (branch, success_flag) =
            (if branch == "-" { value::unknown() } else { branch.into() }, self.analyzer.success_flag());
        if let Place::Repo(repo) = &self.place {
            self.analyzer.programs.git.switched.push((repo.clone(), branch, success_flag));
        }
    }

    fn current_branch(&self) -> String {
        if let [only] = &self.current_branches()[..] { only.clone() } else { value::unknown() }
    }

    fn show(&mut self, verb: &str, options: &Options) -> String {
        if let Some(file) = options.attached("--output") {
            self.analyzer.write(file, &value::unknown());
        }
        let prints = verb != "log" || options.has("-p --patch");
        let mut text = value::unknown();
        for (operand, after_option) in options.operands.iter().zip(&options.after_option) {
            let file = operand.rsplit(':').next().unwrap_or(operand);
            // After `--grep` or `-S` it is text to look for.
            if (*after_option && verb == "log") || excluded(operand).is_some() {
                continue;
            }
            self.analyzer.name(file);
            let untracked = || {
                verb == "diff"
                    && !options.has("--no-index")
                    && self.repo().is_some_and(|repo| {
                        self.analyzer
                            .world
                            .tracked(repo, &self.analyzer.absolute(file))
                            .is_certainly(|files| files.is_empty())
                    })
            };
            if prints
                && model::secrets::is_secret_file(file)
                && !untracked()
                && !options.has("--stat --name-only --name-status --quiet -e")
            {
                text += &self.analyzer.tag(Origin::Secret(Secret::File(self.analyzer.absolute(file))));
            }
        }
        text
    }

    /// The subcommands that run a command of the user's.
    fn nested(&mut self, options: &Options) {
        let rest = |verb: &str| {
            self.call.arguments.iter().position(|word| word == verb).map(|at| &self.call.arguments[at + 1..])
        };
        if let Some(words) = rest("foreach") {
            self.analyzer.shell(&Options::leading(words, "").rest.join(" "), self.call);
        } else if let Some(words) = rest("run").filter(|_| options.operand(0) == Some("run")) {
            self.analyzer.execute(words, self.call);
        } else if let Some(line) = options.value("-x --exec") {
            self.analyzer.shell(line, self.call);
        } else if options.operand(0) == Some("deinit") && options.has("-f --force") {
            let paths =
                self.paths(if options.operands.len() > 1 { options.operands_from(1) } else { &["."] });
            self.discard_edits(paths, true, true);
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

    fn alias(&mut self, verb: &str, given: Option<&str>) -> String {
        if !value::is_known(verb) {
            self.analyzer.gap(Gap::Command(format!("git {verb}")));
        }
        let stored = || self.analyzer.known(self.analyzer.world.git_alias(self.repo()?, verb))?;
        let Some(line) = given.map(String::from).or_else(stored) else { return value::unknown() };
        let arguments: String =
            self.call.arguments.iter().map(|word| format!(" {}", value::quote(word))).collect();
        let line = line.strip_prefix('!').map_or(format!("git {line}"), String::from);
        self.analyzer.shell(&(line + &arguments), self.call)
    }
}
