//! `git push`.

use model::{Act, Effect, Pushed, pattern, value};

use super::command::{Git, Place, is_on};
use crate::options::Options;
use crate::programs::unknown::names_production;

impl Git<'_, '_> {
    pub(super) fn push(&mut self) {
        let options = self.call.options("-o --push-option --repo --receive-pack --exec --recurse-submodules");
        if is_on(&options, "-n --dry-run") {
            return;
        }
        let forced = options.has("-f --force --force-with-lease -d --delete");
        if options.operand(0).is_some_and(|remote| {
            matches!(remote, "heroku" | "dokku") || (!remote.contains('/') && names_production(remote))
        }) {
            self.analyzer.act(Act::Deploy, "deploy to production");
        }
        let mirrors =
            options.has("--mirror --prune") || (options.operands.len() < 2 && self.is_mirror(&options));
        if mirrors || options.has("--all --branches") {
            return self.pushes(None, forced || mirrors, Pushed::Unknown);
        }
        for refspec in &self.refspecs(&options, forced) {
            // A lone colon stands for every branch that both sides have.
            if let ":" | "+:" = refspec.as_str() {
                self.pushes(None, forced || refspec == "+:", Pushed::Unknown);
                continue;
            }
            let overwrites = forced || refspec.starts_with(['+', ':']);
            let source = match refspec.trim_start_matches('+').split(':').next().unwrap_or_default() {
                source if source.is_empty() || options.has("-d --delete") => Pushed::Nothing,
                source if options.has("--tags") || source.contains('*') || !value::is_known(source) => {
                    Pushed::Unknown
                }
                source => Pushed::Revision(source.into()),
            };
            let branch = refspec
                .rsplit(':')
                .next()
                .unwrap_or(refspec)
                .trim_start_matches('+')
                .trim_start_matches("refs/heads/");
            let branches =
                if matches!(branch, "HEAD" | "@") { self.current_branches() } else { vec![branch.into()] };
            if branches.is_empty() {
                self.pushes(None, overwrites && self.place != Place::Nothing, source.clone());
            }
            for branch in branches {
                self.pushes(
                    Some(branch)
                        .filter(|branch| !branch.starts_with(value::is_hole) && !branch.contains('*')),
                    overwrites,
                    source.clone(),
                );
            }
        }
    }

    /// Returns the refspecs that a push uses: those that it is given, as the configuration completes them.
    fn refspecs(&mut self, options: &Options, forced: bool) -> Vec<String> {
        let mut refspecs: Vec<String> =
            options.operands_from(1).iter().flat_map(|refspec| self.analyzer.spread(refspec)).collect();
        let configured = self.remote_settings(options, "push");
        if !refspecs.is_empty() {
            let mapped = |name: &String| configured.iter().find_map(|refspec| mapped(name, refspec));
            refspecs.extend(refspecs.iter().filter_map(mapped).collect::<Vec<_>>());
            refspecs
        } else if options.has("--tags") {
            vec!["refs/tags/".into()]
        } else if !configured.is_empty() {
            configured
        } else if forced {
            self.default_refspecs()
        } else {
            vec!["HEAD".into()]
        }
    }

    /// Returns what `push.default` may make of a push that names no branch.
    fn default_refspecs(&self) -> Vec<String> {
        let mut refspecs = vec!["HEAD".to_owned()];
        for mode in self.possible_values("push", "", "default") {
            match mode.as_str() {
                "simple" | "current" | "nothing" => {}
                "upstream" | "tracking" => {
                    for branch in self.current_branches() {
                        let upstreams = self.possible_values("branch", &branch, "merge");
                        refspecs.extend(upstreams.iter().map(|upstream| format!("HEAD:{upstream}")));
                    }
                }
                _ => refspecs.push(":".into()),
            }
        }
        refspecs
    }

    fn is_mirror(&self, options: &Options) -> bool {
        let is_mirror = |remote: &String| self.may_be_true("remote", remote, "mirror");
        self.remotes_with(options, "mirror").iter().any(is_mirror)
    }

    /// Returns all values of `remote.REMOTE.name` for the remote that is pushed to.
    fn remote_settings(&self, options: &Options, name: &str) -> Vec<String> {
        self.remotes_with(options, name)
            .iter()
            .flat_map(|remote| self.all_values("remote", remote, name))
            .collect()
    }

    /// Returns the remotes that set `name` and that may be the one pushed to.
    fn remotes_with(&self, options: &Options, name: &str) -> Vec<String> {
        let mut remotes = self.subsections("remote", name);
        if !remotes.is_empty() {
            let targets = match options.operand(0).or(options.attached("--repo")) {
                Some(remote) => vec![remote.into()],
                None => self.default_remotes(),
            };
            let may_be = |remote: &String, target: &String| {
                remote == target || !value::is_known(remote) || !value::is_known(target)
            };
            remotes.retain(|remote| targets.iter().any(|target| may_be(remote, target)));
        }
        remotes
    }

    /// Returns where a push that names no remote may go.
    fn default_remotes(&self) -> Vec<String> {
        let of_branch = |branch: &String| {
            let keys = [
                ("branch", branch.as_str(), "pushRemote"),
                ("remote", "", "pushDefault"),
                ("branch", branch, "remote"),
            ];
            let mut values =
                keys.into_iter().map(|(section, middle, name)| self.possible_values(section, middle, name));
            values.find(|values| !values.is_empty()).unwrap_or_else(|| vec!["origin".into()])
        };
        let branches = self.current_branches();
        if branches.is_empty() || !branches.iter().all(|branch| value::is_known(branch)) {
            return vec![value::unknown()];
        }
        branches.iter().flat_map(of_branch).collect()
    }

    fn pushes(&mut self, branch: Option<String>, overwrites: bool, source: Pushed) {
        self.analyzer.emit(Effect::Push { repo: self.repo().map(String::from), branch, overwrites, source });
    }
}

/// Returns what a `configured` refspec makes of a branch that is pushed by its `name` alone.
fn mapped(name: &str, configured: &str) -> Option<String> {
    let (force, refspec) = configured.strip_prefix('+').map_or(("", configured), |rest| ("+", rest));
    let (source, destination) = refspec.split_once(':').unwrap_or((refspec, refspec));
    let [name, source, destination] =
        [name, source, destination].map(|it| it.trim_start_matches("refs/heads/"));
    if name.contains(':') || name.starts_with('+') || !pattern::matches(source, name) {
        return None;
    }
    let (before, after) = source.split_once('*').unwrap_or_default();
    let starred = name.strip_prefix(before).and_then(|rest| rest.strip_suffix(after)).unwrap_or(name);
    Some(format!("{force}{name}:{}", destination.replacen('*', starred, 1)))
}
