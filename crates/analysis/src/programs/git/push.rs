//! `git push`.

use model::{Act, Effect, Pushed, value};

use super::{Git, Place};
use crate::programs::unknown::names_production;

impl Git<'_, '_> {
    pub(super) fn push(&mut self) {
        let options = self.call.options("-o --push-option --repo --receive-pack");
        if options.has("-n --dry-run") {
            return;
        }
        let forced = options.has("-f --force --force-with-lease -d --delete");
        if options.operand(0).is_some_and(|remote| {
            matches!(remote, "heroku" | "dokku") || (!remote.contains('/') && names_production(remote))
        }) {
            self.analyzer.act(Act::Deploy, "deploy to production");
        }
        if options.has("--mirror --all --branches --prune") {
            return self.pushes(None, forced || options.has("--mirror --prune"), Pushed::Unknown);
        }
        let mut refspecs: Vec<String> =
            options.operands_from(1).iter().flat_map(|refspec| self.analyzer.spread(refspec)).collect();
        if refspecs.is_empty() {
            refspecs.push(if options.has("--tags") { "refs/tags/" } else { "HEAD" }.into());
        }
        for refspec in &refspecs {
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

    fn pushes(&mut self, branch: Option<String>, overwrites: bool, source: Pushed) {
        self.analyzer.emit(Effect::Push { repo: self.repo().map(String::from), branch, overwrites, source });
    }
}
