//! The built-in rules. Each has its code, its reason, its advice, its level in each mode, its examples and
//! its check in one place. The examples run as tests, and the reference is generated from them.

mod control;
pub mod guards;
mod hosted;
mod machine;
mod secrets;
mod strict;
mod unknown;
mod vital;
mod work;

use std::collections::HashSet;

use effects::{Act, Caused, Discard, Effect, Sink, Target, ToolCall, Writing};
use shell::value;
use world::World;

use crate::config::Mode;
use crate::facts::Facts;
use crate::{Decision, Finding, Level, Note, Policy, Release};

pub struct Rule {
    pub code: &'static str,
    /// What it stops, and why that matters.
    pub summary: &'static str,
    /// What to do instead.
    pub advice: &'static str,
    /// In `light`, `balanced`, `strict` and `paranoid`.
    levels: [Level; 4],
    /// Commands that it stops in the example world, in the mildest mode that has it on. One per line.
    /// A call to an MCP tool is written as `SERVER/TOOL {input}`.
    pub stops: &'static str,
    /// Near misses that pass there.
    pub passes: &'static str,
    check: fn(&Caused, &Facts) -> Option<Hit>,
}

const BLOCKS: [Level; 4] = [Level::Block; 4];
const ASKS: [Level; 4] = [Level::Auth; 4];
const ASKS_UNLESS_LIGHT: [Level; 4] = [Level::Warn, Level::Auth, Level::Auth, Level::Auth];

pub static RULES: &[&Rule] = &[
    &control::PLANE,
    &control::PERSON,
    &control::UNHOOK,
    &vital::FOLDER,
    &vital::DISK,
    &vital::PROCESSES,
    &secrets::UPLOAD,
    &unknown::UNPARSED,
    &work::DELETE,
    &work::REPLACE,
    &work::DISCARD,
    &work::BULK,
    &unknown::TARGET,
    &unknown::CODE,
    &machine::SIGNAL,
    &machine::SERVICE,
    &machine::SURFACE,
    &hosted::BRANCH,
    &hosted::SETTINGS,
    &hosted::DEPLOY,
    &hosted::DATA,
    &hosted::RESOURCE,
    &hosted::REMOTE,
    &hosted::TELEGRAM,
    &secrets::TRANSFER,
    &secrets::SHOW,
    &secrets::COMMIT,
    &strict::MENTION,
    &strict::PUSH,
    &strict::CI,
    &strict::HOST,
    &strict::PROGRAM,
];

/// The rules of the modes, and then the guards'.
pub fn all() -> impl Iterator<Item = &'static Rule> + Clone {
    RULES.iter().copied().chain(guards::GUARDS.iter().map(|guard| &guard.rule))
}

impl Rule {
    /// A guard has it once it is on.
    pub fn level(&self, mode: Mode) -> Level {
        self.levels[mode as usize]
    }

    /// Who lets it through where no policy speaks of that.
    pub fn release(&self) -> Release {
        guards::find(self.code).map_or(Release::Person, |guard| guard.release)
    }
}

impl Policy {
    /// How hard `rule` bites before levels are tailored. With a ship gate, no mode lets a deploy go unasked.
    pub(crate) fn level_by_mode(&self, rule: &Rule) -> Level {
        let is_gated = rule.code == hosted::DEPLOY.code && !self.ships.is_empty();
        rule.level(if is_gated { self.mode.max(Mode::Balanced) } else { self.mode })
    }
}

/// What a rule has found.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Hit {
    /// Completes "... would".
    what: String,
    target: String,
    losses: Vec<String>,
    /// A command that does the same job harmlessly. Nobody is asked then.
    rewrite: Option<String>,
}

fn hit(what: impl Into<String>, target: impl Into<String>) -> Option<Hit> {
    Some(Hit { what: what.into(), target: target.into(), ..Hit::default() })
}

/// The hit for an effect that is one of `acts`.
fn act_hit(caused: &Caused, acts: &[Act]) -> Option<Hit> {
    match &caused.effect {
        Effect::Act { act, what } if acts.contains(act) => hit(what, &*caused.by),
        _ => None,
    }
}

/// Puts each effect to every rule that is `wanted`.
pub fn apply(
    call: &ToolCall,
    effects: &[Caused],
    policy: &Policy,
    world: &dyn World,
    wanted: impl Fn(&Rule) -> bool,
) -> Decision {
    let facts = Facts::new(call, policy, world).with_effects(effects);
    let mut rules: Vec<&Rule> = RULES.iter().copied().filter(|rule| wanted(rule)).collect();
    if let Some(settings) = &policy.guards {
        rules.extend(guards::holding(settings, world));
    }
    let (mut decision, mut seen) = (Decision::default(), None::<HashSet<_>>);
    for (place, caused) in effects.iter().enumerate() {
        facts.place.set(place);
        for &rule in &rules {
            let Some(hit) = (rule.check)(caused, &facts) else { continue };
            // What cannot be worked out in a project's own script is not held against whoever runs it.
            if rule.code.starts_with("unknown.")
                && caused.script.as_ref().is_some_and(|script| facts.is_settled(script))
            {
                continue;
            }
            let elsewhere = caused.remote.is_some()
                && rule.levels == BLOCKS
                && !is_local(&caused.effect)
                && guards::find(rule.code).is_none();
            let rule = if elsewhere { &hosted::REMOTE } else { rule };
            // A message lists only the first few losses, so it alone does not tell two hits apart.
            if seen.get_or_insert_default().insert((rule.code, hit.clone())) {
                decision.findings.push(finding(rule, hit, caused, &facts));
            }
            // Once an effect is blocked, nothing more is worth saying or asking about it.
            if rule.levels == BLOCKS || elsewhere {
                break;
            }
        }
        decision.notes.extend(notes(&caused.effect));
    }
    decision.findings.sort_by_key(|finding| std::cmp::Reverse(finding.level));
    decision.notes.dedup();
    decision
}

/// Whether an effect from inside a container lands on this machine, through a mounted folder.
fn is_local(effect: &Effect) -> bool {
    let target = if let Effect::Read(target) = effect { Some(target) } else { changed(effect) };
    target.is_some_and(|target| target.anchor().is_some())
}

/// The target that an effect changes.
pub(crate) fn changed(effect: &Effect) -> Option<&Target> {
    match effect {
        Effect::Write { target, .. } | Effect::Delete { target, .. } | Effect::ChangeMode { target, .. } => {
            Some(target)
        }
        Effect::Empty(target) | Effect::Move(target) => Some(target),
        _ => None,
    }
}

/// What an effect does to its target, as a verb.
fn verb(effect: &Effect) -> &'static str {
    match effect {
        Effect::Read(_) => "read",
        Effect::Write { how: Writing::Replace, .. } => "replace",
        Effect::Write { .. } => "write to",
        Effect::Delete { .. } => "delete",
        Effect::Empty(_) => "empty",
        Effect::Move(_) => "move",
        Effect::ChangeMode { .. } => "change the owner or mode of",
        _ => "be given",
    }
}

fn finding(rule: &Rule, hit: Hit, caused: &Caused, facts: &Facts) -> Finding {
    let script =
        caused.script.as_ref().map(|script| format!(" in {}", facts.show(script))).unwrap_or_default();
    let remote = caused.remote.as_ref().map(|host| format!(" on {host}")).unwrap_or_default();
    Finding {
        code: rule.code.into(),
        level: facts.policy.level_by_mode(rule),
        message: value::display(&format!("{}{script}{remote} would {}", caused.by, hit.what)).into(),
        release: if hit.rewrite.is_some() { Release::Rewrite } else { rule.release() },
        advice: hit.rewrite.unwrap_or_else(|| rule.advice.into()),
        target: value::display(&hit.target).into(),
        losses: hit.losses,
        span: Some(caused.span).filter(|span| span.end > span.start),
    }
}

fn notes(effect: &Effect) -> impl Iterator<Item = Note> {
    let one = std::slice::from_ref;
    let (note, files): (fn(String) -> Note, &[String]) = match effect {
        Effect::Show(file) => (Note::Read, one(file)),
        Effect::Write { target: Target::Path(file), .. } => (Note::Written, one(file)),
        Effect::Discard { what: Discard::Edits { sweeping: false, paths, .. }, .. } => (Note::Written, paths),
        Effect::Leak { to: Sink::File(file), .. } => (Note::Secret, one(file)),
        _ => (Note::Read, &[]),
    };
    let files = files.iter().filter(|file| value::is_known(file) && !file.starts_with("/dev/"));
    // `git add` looks for secrets only so deep, but finds any that is noted.
    let is_secret = move |file: &&String| {
        matches!(effect, Effect::Write { .. }) && effects::secrets::is_secret_file(file)
    };
    files.clone().cloned().map(note).chain(files.filter(is_secret).cloned().map(Note::Secret))
}

#[cfg(test)]
mod tests {
    use effects::Action;
    use world::fake::{Conditions, PROJECT};

    use super::*;
    use crate::config::{InForce, Layer, Layers};

    fn call(example: &str) -> ToolCall {
        let tool = example.split_once(' ').and_then(|(tool, input)| {
            let (server, name) = tool.split_once('/')?;
            Some(Action::Other { server: Some(server.into()), name: name.into(), input: input.parse().ok()? })
        });
        let shell = ToolCall::shell(example, PROJECT);
        ToolCall { actions: tool.map_or(shell.actions, |tool| vec![tool]), ..shell }
    }

    #[test]
    fn every_example_holds() {
        let world = world::fake::example().file("/home/dev/.ssh/config", "Host backup\n");
        let mut world = (0..101)
            .fold(world, |world, n| world.committed(&format!("/home/dev/project/assets/{n}.svg"), "x"));
        world.conditions = Conditions {
            now: "2026-05-01T12:00Z".parse::<jiff::Timestamp>().unwrap().as_second(),
            free_disk: 3 << 30,
            spent: 20.0,
            keeper_has_telegram: true,
            checked: vec![PROJECT.into()],
            ..Conditions::default()
        };
        let mut wrong = Vec::new();
        for rule in all() {
            let modes = [Mode::Balanced, Mode::Strict, Mode::Paranoid];
            let mode = modes.into_iter().find(|&mode| rule.level(mode) > Level::Off).unwrap();
            let section = guards::find(rule.code).map_or("", |guard| guard.policy);
            let layer = Layer::parse(format!("mode = '{}'\n{section}", mode.name()).as_bytes()).unwrap();
            let in_force = Layers { approved: layer.clone(), edited: layer, ..Layers::default() }
                .in_force(&[""], &world);
            let judge = |example: &str| in_force.judge(&call(example.trim()), &world).findings;
            let fires_unasked = |example: &&str| {
                let findings = InForce::default().judge(&call(example.trim()), &world).findings;
                !section.is_empty() && findings.iter().any(|found| found.code == rule.code)
            };
            wrong.extend(rule.stops.lines().filter(fires_unasked));
            assert!(!rule.stops.is_empty() && !rule.passes.is_empty(), "{} needs examples", rule.code);
            wrong.extend(
                rule.stops
                    .lines()
                    .filter(|command| !judge(command).iter().any(|found| found.code == rule.code)),
            );
            wrong.extend(rule.passes.lines().filter(|command| !judge(command).is_empty()));
        }
        assert_eq!(wrong, [""; 0]);
    }
}
