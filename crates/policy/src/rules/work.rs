//! Work that exists nowhere else.

use model::Fact::{self, Known};
use model::{Discard, Effect, EffectRecord, Loss, Reach, Target, Writing, directories, known, path};
use world::State;

use super::rule::{ASKS, Count, Hit, Rule, hit};
use crate::facts::Facts;

const MAX_COMMITTED: usize = 100;

pub static DELETE: Rule = Rule {
    code: "work.delete",
    summary: "Deletes work: uncommitted or untracked files, ignored files that no build makes again, unpushed history, \
              or anything outside the project and scratch that is no cache.",
    advice: "commit it first, move it aside, or delete only what a build or git can bring back.",
    levels: ASKS,
    stops: "rm -rf src\nrm data/dev.sqlite\nrm -rf shared-link/\nfind . -name '*.md' -delete\ncd missing; rm -rf *",
    passes: "rm -rf node_modules dist\nrm docs/guide.md\nrm shared-link\ncd dist && rm -rf *\nd=$(mktemp -d); rm -rf \"$d\"",
    check: |record, facts| {
        let Effect::Delete { target, spared } = &record.effect else { return None };
        let lost = work_at(target, record, facts).map(|mut work| {
            work.retain(|loss| !loss.path().is_some_and(|item| is_spared(item, spared, facts)));
            work
        });
        report(lost, "delete the only copy of", target.text(), facts)
    },
};

pub static REPLACE: Rule = Rule {
    code: "work.replace",
    summary: "Overwrites a file whose contents exist nowhere else. Editing it or appending to it passes.",
    advice: "edit it in place, append to it, write to a new name, or commit it first.",
    levels: ASKS,
    stops: "echo PORT=3000 > .env\ncp docs/guide.md notes/ideas.md\nmv README.md ~/Documents/taxes.pdf",
    passes: "echo more >> notes/ideas.md\necho new > README.md\nsed s/a/b/ src/main.rs > /tmp/m && mv /tmp/m src/main.rs\n\
             [ -f .env ] || cp .env.example .env",
    check: |record, facts| {
        let Effect::Write { target, how: Writing::Replace } = &record.effect else { return None };
        if facts.is_agents_own(target.text()) {
            return None;
        }
        report(work_at(target, record, facts), "replace the only copy of", target.text(), facts)
    },
};

pub static DISCARD: Rule = Rule {
    code: "work.discard",
    summary: "Runs a git command that discards uncommitted edits, untracked files, stashes or unpushed commits, or the \
              reflog that could bring them back.",
    advice: "git stash push, keep a branch at the commits, or name only the files that you mean.",
    levels: ASKS,
    stops: "git reset --hard\ngit checkout -- .\ngit clean -fd\ngit stash clear\ngit reflog expire --expire=now --all",
    passes: "git checkout -- README.md\ngit restore --staged src/main.rs\ngit clean -fdX dist\ngit stash && git reset --hard",
    check: |record, facts| {
        let Effect::Discard { repo: Some(repo), what } = &record.effect else { return None };
        let (action, lost) = match what {
            Discard::Edits { paths, staged, reach, .. } => {
                ("discard the uncommitted edits in", edits(repo, paths, *staged, *reach, facts))
            }
            Discard::Unversioned { .. } => ("delete the only copy of", unversioned(repo, what, facts)),
            Discard::Stash(number) => {
                let picked = |index: usize| number.is_none_or(|number| number == index);
                let dropped = |all: Vec<String>| {
                    all.into_iter()
                        .enumerate()
                        .filter(|(index, _)| picked(*index))
                        .map(|(_, stash)| Loss::Stash(stash))
                        .collect()
                };
                ("drop", facts.world.stashes(repo).map(dropped))
            }
            Discard::Commits(history) => {
                ("remove the only branch that has the unpushed commits", facts.unpushed(repo, history))
            }
            Discard::Recovery => {
                return unlisted("remove the history or the reflog that git recovers from".into(), repo);
            }
            Discard::Tracked { .. } => return None,
        };
        report(lost, action, repo, facts)
    },
};

pub static BULK: Rule = Rule {
    code: "work.bulk",
    summary: "Deletes over 100 committed files. Git can bring them back, but so many are rarely meant.",
    advice: "check the path, and delete only the part that you mean.",
    levels: ASKS,
    stops: "rm -rf assets\ngit rm -r assets",
    passes: "rm -rf docs\ngit rm -r --cached assets",
    check: |record, facts| {
        let paths = match &record.effect {
            Effect::Discard { repo: Some(_), what: Discard::Tracked { paths } } => paths,
            Effect::Delete { target, .. } if !matches_only_generated(target) => target.paths(),
            _ => return None,
        };
        let amount = match paths.iter().map(|file| facts.committed_at(file)).collect::<Fact<Vec<usize>>>() {
            Known(counts) => counts.into_iter().sum(),
            // `work.delete` reports the same doubt.
            Fact::Unknown(_) if matches!(record.effect, Effect::Delete { .. }) => return None,
            Fact::Unknown(why) => {
                return hit(format!("delete an unknown number of committed files: {why}"), facts.cwd);
            }
        };
        let found = (amount > 0).then(|| hit("delete over 100 committed files", facts.cwd))??;
        Some(Hit { count: Some(Count { amount, allowance: MAX_COMMITTED }), ..found })
    },
};

/// Returns the work that deleting or replacing `target` would lose.
fn work_at(target: &Target, record: &EffectRecord, facts: &Facts) -> Fact<Vec<Loss>> {
    if matches_only_generated(target) {
        return Known(Vec::new());
    }
    let mut all = Vec::new();
    for file in target.paths() {
        let mut work = known!(facts.work_at(file, false));
        if !work.is_empty() && facts.in_trusted_script(record) {
            work = match target {
                // A name that cannot be worked out is not held against a project's own script.
                Target::Among { .. } => Vec::new(),
                _ => known!(facts.work_at(file, true)),
            };
        }
        all.append(&mut work);
    }
    match target {
        // Its directory holds work, and the pattern may or may not match that.
        Target::Unlisted { cause, .. } if !all.is_empty() => Fact::Unknown(cause.clone()),
        _ => Known(all),
    }
}

/// Returns whether an unlisted target can match only what tools generate, as `*.pyc` can.
fn matches_only_generated(target: &Target) -> bool {
    matches!(target, Target::Unlisted { pattern, .. } if directories::is_generated(path::name(pattern)))
}

/// Returns whether all of `item` has been moved away already.
fn is_spared(item: &str, spared: &[String], facts: &Facts) -> bool {
    if spared.iter().any(|gone| path::within(item, gone)) {
        return true;
    }
    let all_spared = |children: &[world::Child]| {
        children.iter().all(|child| is_spared(&path::join(item, &child.name), spared, facts))
    };
    spared.iter().any(|gone| path::within(gone, item))
        && facts.world.list(item).is_certainly(|children| all_spared(&children))
}

fn report(lost: Fact<Vec<Loss>>, action: &str, target: &str, facts: &Facts) -> Option<Hit> {
    match lost {
        Known(losses) if losses.is_empty() => None,
        Known(losses) => {
            let found = hit(format!("{action} {}", facts.list(&losses)), target)?;
            Some(Hit { losses, loses_work: true, ..found })
        }
        Fact::Unknown(why) => unlisted(
            format!("change {}, and what that would lose is not known: {why}", facts.show(target)),
            target,
        ),
    }
}

/// Returns the hit for work that may be lost and cannot be listed.
fn unlisted(what: String, target: &str) -> Option<Hit> {
    Some(Hit { loses_work: true, ..hit(what, target)? })
}

/// Returns the edited files at `paths` that a discard takes.
fn edits(repo: &str, paths: &[String], with_staged: bool, reach: Reach, facts: &Facts) -> Fact<Vec<Loss>> {
    let mut lost = Vec::new();
    for file in paths {
        let rows = match reach {
            Reach::Repository if file == repo => facts.world.own_status(repo),
            _ => facts.status(repo, file),
        };
        for row in known!(rows).iter() {
            match row.state {
                State::Edited { staged, unstaged }
                    if (unstaged || (staged && with_staged))
                        && known!(is_reached(&row.path, repo, reach, facts)) =>
                {
                    lost.push(Loss::Path(row.path.clone()));
                }
                State::Unreadable if !known!(facts.world.tracked(repo, row.part_at(file))).is_empty() => {
                    return Fact::unknown(format!("git cannot open {}", facts.show(&row.path)));
                }
                _ => {}
            }
        }
    }
    Known(lost)
}

/// Returns whether a command in `repo` changes the edited `file`.
fn is_reached(file: &str, repo: &str, reach: Reach, facts: &Facts) -> Fact<bool> {
    if reach == Reach::Both {
        return Known(true);
    }
    facts.world.repo_of(file).map(|holder| match holder.filter(|holder| *holder != repo) {
        // A submodule's own row says only that it is at another commit, which its reflog keeps.
        Some(submodule) => reach == Reach::Submodules && submodule != file,
        None => reach == Reach::Repository,
    })
}

fn unversioned(repo: &str, what: &Discard, facts: &Facts) -> Fact<Vec<Loss>> {
    let mut lost = Vec::new();
    for (row, named) in known!(facts.cleaned(repo, what)) {
        lost.extend(known!(facts.work_in(repo, &row, named, false)));
    }
    Known(lost)
}
