//! Work that exists nowhere else.

use effects::{Caused, Discard, Effect, Target, Writing};
use world::{Fact, Kind, State, path};

use super::{ASKS, Hit, Rule, hit, verb};
use crate::facts::{Facts, Loss};

const MOST_COMMITTED: usize = 100;

pub static DELETE: Rule = Rule {
    code: "work.delete",
    summary: "Deletes work: uncommitted or untracked files, ignored files that no build makes again, unpushed history, \
              or anything outside the project and scratch that is no cache.",
    advice: "commit it first, move it aside, or delete only what a build or git can bring back.",
    levels: ASKS,
    stops: "rm -rf src\nrm data/dev.sqlite\nrm -rf shared-link/\nfind . -name '*.md' -delete\ncd missing; rm -rf *",
    passes: "rm -rf node_modules dist\nrm docs/guide.md\nrm shared-link\ncd dist && rm -rf *\nd=$(mktemp -d); rm -rf \"$d\"",
    check: |caused, facts| {
        let Effect::Delete { target, spared } = &caused.effect else { return None };
        let loss = loss_at(target, caused, facts).map(|mut loss| {
            facts.deleted.set(facts.deleted.get() + loss.committed);
            loss.work.retain(|item| !is_spared(item, spared, facts));
            loss.work
        });
        report(loss, verb(&caused.effect), target.text(), facts)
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
    check: |caused, facts| {
        let Effect::Write { target, how: Writing::Replace } = &caused.effect else { return None };
        if facts.is_agents_own(target.text()) {
            return None;
        }
        report(loss_at(target, caused, facts).map(|loss| loss.work), "replace", target.text(), facts)
    },
};

pub static DISCARD: Rule = Rule {
    code: "work.discard",
    summary: "Has git throw away uncommitted edits, untracked files, stashes, unpushed commits or the means to recover them.",
    advice: "git stash push, keep a branch at the commits, or name only the files that you mean.",
    levels: ASKS,
    stops: "git reset --hard\ngit checkout -- .\ngit clean -fd\ngit stash clear\ngit reflog expire --expire=now --all",
    passes: "git checkout -- README.md\ngit restore --staged src/main.rs\ngit clean -fdX dist\ngit stash && git reset --hard",
    check: |caused, facts| {
        let Effect::Discard { repo: Some(repo), what } = &caused.effect else { return None };
        let (action, lost) = match what {
            Discard::Edits { paths, staged, .. } => {
                ("discard the uncommitted edits in", edits(repo, paths, *staged, facts))
            }
            Discard::Unversioned { .. } => ("delete", unversioned(repo, what, facts)),
            Discard::Stash(number) => {
                let stashes = facts.world.stashes(repo);
                (
                    "drop",
                    stashes.map(|all| {
                        number.map_or(all.clone(), |number| all.into_iter().skip(number).take(1).collect())
                    }),
                )
            }
            Discard::Commits(history) => {
                ("leave no branch at the unpushed commits", facts.world.unpushed(repo, history))
            }
            Discard::Recovery => return hit("remove the history or the reflog that git recovers from", repo),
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
    check: |caused, facts| {
        match &caused.effect {
            Effect::Discard { repo: Some(repo), what: Discard::Tracked { paths } } => {
                let count = |file: &String| match facts.world.entry(file) {
                    Ok(Some(entry)) if entry.kind == Kind::Folder => {
                        facts.world.tracked(repo, file).map_or(MOST_COMMITTED + 1, |files| files.len())
                    }
                    _ => 1,
                };
                facts.deleted.set(facts.deleted.get() + paths.iter().map(count).sum::<usize>());
            }
            // `work.delete` has counted these.
            Effect::Delete { .. } => {}
            _ => return None,
        }
        (facts.deleted.get() > MOST_COMMITTED)
            .then(|| hit("delete over 100 committed files", &facts.call.cwd))?
    },
};

fn loss_at(target: &Target, caused: &Caused, facts: &Facts) -> Fact<Loss> {
    let mut all = Loss::default();
    for file in target.paths() {
        let mut loss = facts.loss(file, false)?;
        if !loss.work.is_empty() && caused.script.as_ref().is_some_and(|script| facts.is_settled(script)) {
            // A name that cannot be worked out is not held against a project's own script either.
            loss = if matches!(target, Target::Path(_)) { facts.loss(file, true)? } else { Loss::default() };
        }
        all.work.extend(loss.work);
        all.committed += loss.committed;
    }
    Ok(all)
}

/// Whether all of `item` has been moved away already.
fn is_spared(item: &str, spared: &[String], facts: &Facts) -> bool {
    if spared.iter().any(|gone| path::within(item, gone)) {
        return true;
    }
    let all_spared = |children: &[world::Child]| {
        children.iter().all(|child| is_spared(&path::join(item, &child.name), spared, facts))
    };
    spared.iter().any(|gone| path::within(gone, item))
        && facts.world.list(item).is_ok_and(|children| all_spared(&children))
}

fn report(lost: Fact<Vec<String>>, action: &str, target: &str, facts: &Facts) -> Option<Hit> {
    match lost {
        Ok(losses) if losses.is_empty() => None,
        Ok(losses) => {
            let only_copy = if matches!(action, "delete" | "replace") { "the only copy of " } else { "" };
            Some(Hit {
                what: format!("{action} {only_copy}{}", facts.list(&losses)),
                target: target.into(),
                losses,
                rewrite: None,
            })
        }
        Err(unknown) => hit(
            format!("change {}, and what that would lose is not known: {}", facts.show(target), unknown.0),
            target,
        ),
    }
}

fn edits(repo: &str, paths: &[String], with_staged: bool, facts: &Facts) -> Fact<Vec<String>> {
    let mut lost = Vec::new();
    for file in paths {
        let is_lost = |state| matches!(state, State::Edited { staged, unstaged } if unstaged || (staged && with_staged));
        lost.extend(
            facts.status(repo, file)?.into_iter().filter(|row| is_lost(row.state)).map(|row| row.path),
        );
    }
    Ok(lost)
}

fn unversioned(repo: &str, what: &Discard, facts: &Facts) -> Fact<Vec<String>> {
    let mut lost = Vec::new();
    for (row, named) in facts.cleaned(repo, what)? {
        lost.extend(facts.work_in(repo, &row, named, false)?);
    }
    Ok(lost)
}
