//! What a call ships, and whether that has passed its check.

use std::collections::HashSet;

use effects::{Act, Caused, Effect, Pushed, Target, ToolCall, Writing, folders};
use shell::value;
use world::{Check, Fact, Standing, State, World, path};

use super::Facts;
use super::runs::{among, program};
use crate::config::Ship;

/// Ends the cause of each effect that a policy's command has.
pub const FROM_POLICY: &str = " in the policy's [ship]";

/// These change no file but by a redirect or a flag, which is an effect of its own.
const LOOKING: &str = "echo printf pwd ls cat head tail wc grep rg sort uniq cut tr sed awk jq tee test [ true false \
    sleep date which command type env export set printenv whoami uname hostname dirname basename realpath stat \
    diff du df mktemp mkdir curl timeout time bash sh";
const LOOKING_IN_GIT: &str = "status log diff show fetch push remote rev-parse rev-list describe ls-files ls-remote branch tag config add";

/// The root of the tree that `folder` belongs to: its repository, else the project if that holds it.
pub fn tree_of(folder: &str, world: &dyn World) -> Option<String> {
    let (folder, places) = (effects::resolve(world, folder), world.places());
    let repo = world.repo_of(&folder).filter(|repo| !path::within(&places.home, repo));
    repo.or(places.project.as_deref().filter(|project| path::within(&folder, project))).map(String::from)
}

impl Ship {
    pub fn check_of(&self, root: &str) -> Option<Check> {
        Some(Check { root: root.into(), command: self.check.clone()?, report: self.report.clone() })
    }
}

/// The section whose chain `shutgate ship run` follows: the first that has one, so the owner's if they have.
pub fn chain_among(ships: &[Ship]) -> Option<&Ship> {
    ships.iter().find(|ship| ship.promote.is_some())
}

/// Adds the effects of the commands that the call has `shutgate ship` run, so that they are judged too.
/// Those that deploy happen in the [`Act::ShipRun`].
pub fn follow_commands(effects: &mut Vec<Caused>, ships: &[Ship], world: &dyn World) {
    for place in 0..effects.len() {
        let Effect::Act { act: act @ (Act::ShipCheck | Act::ShipRun), .. } = effects[place].effect else {
            continue;
        };
        let cause = effects[place].clone();
        let checks = ships.iter().map(|ship| (&ship.check, cause.parent));
        let steps = chain_among(ships).filter(|_| act == Act::ShipRun).into_iter().flat_map(|chain| {
            [&chain.preview, &chain.check_preview, &chain.promote].map(|step| (step, Some(place)))
        });
        let root = tree_of(&cause.cwd, world).unwrap_or_else(|| cause.cwd.to_string());
        let reports: Vec<String> =
            ships.iter().filter_map(|ship| ship.check_of(&root)?.report_file()).collect();
        for (command, parent) in checks.chain(steps) {
            let Some(command) = command else { continue };
            let first = effects.len();
            for mut inner in effects::analyze(&ToolCall::shell(command, &root), world) {
                // The last run's report is nobody's work.
                if let Effect::Write { target: Target::Path(file), how } = &mut inner.effect
                    && reports.contains(file)
                {
                    *how = Writing::Edit;
                }
                let by = [&*inner.by, FROM_POLICY].concat().into();
                let parent = inner.parent.map(|within| first + within).or(parent);
                effects.push(Caused { span: cause.span, by, parent, ..inner });
            }
        }
    }
}

pub fn ships(effect: &Effect) -> bool {
    match effect {
        Effect::Push { source, .. } => *source != Pushed::Nothing,
        Effect::Act { act, .. } => matches!(act, Act::Deploy | Act::Publish | Act::Ship),
        _ => false,
    }
}

impl Facts<'_> {
    /// Whether it is a step of `shutgate ship run`, which runs the check itself.
    pub fn is_chained(&self, caused: &Caused) -> bool {
        self.around(caused).any(|outer| matches!(outer.effect, Effect::Act { act: Act::ShipRun, .. }))
    }

    /// The trees that it ships from: the one that it runs in, and any that its arguments point into.
    pub fn shipped_trees(&self, caused: &Caused) -> Option<Vec<String>> {
        if let Effect::Push { repo: Some(repo), .. } = &caused.effect {
            return Some(vec![repo.clone()]);
        }
        let folder = if caused.remote.is_some() { &self.call.cwd } else { &*caused.cwd };
        let mut roots = vec![tree_of(Some(folder).filter(|folder| value::is_known(folder))?, self.world)?];
        let arguments =
            self.around(caused).next().and_then(program).map_or(&[][..], |(_, arguments)| arguments);
        for word in
            arguments.iter().filter_map(|word| word.rsplit('=').next()).filter(|word| value::is_known(word))
        {
            let file = if word.starts_with('/') { word.into() } else { path::join(folder, word) };
            let file = effects::resolve(self.world, &file);
            if caused.remote.is_none() && matches!(self.world.entry(&file), Ok(Some(_))) {
                roots.extend(tree_of(&file, self.world).filter(|root| !roots.contains(root)));
            }
        }
        Some(roots)
    }

    /// Why the tree of `check` may not be shipped, if it may not.
    pub fn objection(&self, check: &Check, caused: &Caused) -> Fact<Option<String>> {
        if let Some(changer) = self.changed_earlier(&check.root) {
            return Ok(Some(format!("{changer} may change it earlier in the same command")));
        }
        let clearances = self.world.clearances(check)?;
        if clearances.is_empty() {
            return Ok(Some("it has not been checked".into()));
        }
        let now = self.world.snapshot(check)?;
        let (failed, cleared): (Vec<_>, Vec<_>) = clearances
            .iter()
            .filter(|clearance| clearance.hash == now.hash)
            .partition(|clearance| matches!(clearance.standing, Standing::Failed(_)));
        if cleared.is_empty() {
            return Ok(Some(match failed.first().map(|failed| &failed.standing) {
                Some(Standing::Failed(reason)) => format!("its check failed: {reason}"),
                _ => "it has changed since it was checked".into(),
            }));
        }
        let Effect::Push { source, .. } = &caused.effect else { return Ok(None) };
        let Pushed::Revision(revision) = source else {
            return Ok(Some(
                "which commits are pushed cannot be worked out, so name one branch or tag".into(),
            ));
        };
        let commit = self.world.commit(&check.root, revision)?;
        Ok(if commit.is_none() || !cleared.iter().any(|clearance| clearance.commit == commit) {
            Some(format!("{revision} is not the commit that was checked"))
        } else if !now.edited.is_empty() {
            Some(format!("the check saw edits that are not in the commit: {}", self.list(&now.edited)))
        } else {
            None
        })
    }

    /// What may change the tree at `root` before the effect that is being judged.
    fn changed_earlier(&self, root: &str) -> Option<String> {
        let shipping = self.effects[..=self.place.get()].iter().filter(|caused| ships(&caused.effect));
        let shippers: HashSet<usize> = shipping.flat_map(|caused| self.places_around(caused)).collect();
        let changes = |(place, caused): &(usize, &Caused)| match &caused.effect {
            _ if caused.remote.is_some() => false,
            Effect::Run { .. } => !shippers.contains(place) && self.may_change(caused),
            Effect::Discard { repo, .. } => repo.as_ref().is_none_or(|repo| repo == root),
            effect => crate::rules::changed(effect)
                .is_some_and(|target| target.anchor().is_none_or(|file| self.is_shipped(file, root))),
        };
        self.earlier().iter().enumerate().find(changes).map(|(_, caused)| caused.by.to_string())
    }

    /// A project's own script was checked with the rest, so there only git's changes count: it may build.
    fn may_change(&self, run: &Caused) -> bool {
        let Some((name, arguments)) = program(run) else { return false };
        match name {
            "git" => {
                !git_verb(arguments).is_some_and(|verb| among(LOOKING_IN_GIT, verb))
                    || moves_a_name(arguments)
            }
            "shutgate" => {
                arguments.first().is_none_or(|verb| !among("ship status log pass send within", verb))
            }
            _ => !among(LOOKING, name) && !run.script.as_ref().is_some_and(|script| self.is_settled(script)),
        }
    }

    /// Whether a change to `file` is a change to the tree at `root`.
    fn is_shipped(&self, file: &str, root: &str) -> bool {
        let Some(inside) = path::relative(file, root) else { return path::within(root, file) };
        let is_ignored = self.world.status(root, file).is_ok_and(|rows| {
            rows.iter().any(|row| row.state == State::Ignored && path::within(file, &row.path))
        });
        // What does not exist yet has no row, so a build's folder is known by its name.
        let is_output = || {
            let top = inside.split('/').next().unwrap_or(inside);
            folders::is_output(top) && matches!(self.world.entry(&path::join(root, top)), Ok(None))
        };
        !is_ignored && !is_output()
    }
}

pub fn git_verb(arguments: &[String]) -> Option<&str> {
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        if among("-C -c --git-dir --work-tree", word) {
            words.next();
        } else if !word.starts_with('-') {
            return Some(word);
        }
    }
    None
}

/// `git branch -f` and `git tag -f` can point a checked name at another commit, and so can `git fetch a:b`.
fn moves_a_name(arguments: &[String]) -> bool {
    let verb = git_verb(arguments);
    let mut own = arguments.iter().skip_while(|word| Some(word.as_str()) != verb);
    match verb {
        Some("branch" | "tag") => own.any(|word| among("-f --force -M -C", word)),
        Some("fetch") => own.any(|word| word.contains(':') && !word.contains("://")),
        _ => false,
    }
}
