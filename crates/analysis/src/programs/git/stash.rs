//! `git stash`.

use model::{Discard, Reach};

use super::command::Git;
use crate::analyzer::program_state::SuccessFlag;

impl Git<'_, '_> {
    pub(super) fn stash(&mut self) {
        let options = self.call.options("-m --message --pathspec-from-file");
        let repo = self.repo().unwrap_or_default().to_owned();
        let own = self.analyzer.programs.git.stashed.iter().rposition(|(stashed, _)| *stashed == repo);
        match options.operand(0).filter(|_| options.before_dashes != Some(0)).unwrap_or("push") {
            verb @ ("push" | "save") => {
                let untracked = options.has("-u --include-untracked -a --all");
                self.analyzer.programs.git.stashed.push((repo, untracked));
                if (verb == "save" || options.operands.iter().all(|word| *word == verb))
                    && !options.has("-k --keep-index -p --patch -S --staged --pathspec-from-file")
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
                    self.discard(Discard::Edits {
                        paths: paths.clone(),
                        staged: true,
                        sweeping: true,
                        reach: Reach::Repository,
                    });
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
}
