//! For agents that nobody can answer: no call that a host would stop to ask about, and none that hangs.
//! Each refusal gives the command to use. What a script on disk does is left to that script.

use model::Role;
use model::words::listed;
use model::{Effect, EffectRecord, Level, Release, Target, Writing, path, value};
use world::Kind;

use super::guard::Guard;
use crate::facts::Facts;
use crate::facts::runs::{is_listed, program, role, typed};

use crate::rules::rule::{ASKS, Hit, Rule, hit};

const MAX_GIT_SECONDS: f64 = 90.0;
const MAX_WAIT_SECONDS: f64 = 120.0;
const MAX_POLL_SECONDS: f64 = 10.0;
const MAX_SECONDS_OUTSIDE_A_JOB: f64 = 90.0 * 60.0;

const TO_A_LOG: &str = ">\"$(mktemp)\" 2>&1";

const fn lane(rule: Rule) -> Guard {
    Guard {
        rule,
        policy: "[lanes]\nalways = true",
        release: Release::Rewrite,
        only_in_lanes: true,
        is_on: |guards| guards.lanes.always || guards.lanes.subagents,
    }
}

pub static RM: Guard = lane(Rule {
    code: "lane.rm",
    summary: "Runs `rm`, which hosts stop to ask about.",
    advice: "use `shutgate rm` in the temp folder, `git rm` for committed files, and `ln -sfn` to replace a link.",
    levels: ASKS,
    stops: "rm -rf /tmp/build\nrm shared-link && ln -s docs shared-link\nfind dist -name '*.js' | xargs rm",
    passes: "shutgate rm /tmp/build\nln -sfn docs shared-link\n./scripts/build.sh",
    check: |record, facts| {
        let Role::Rm { operands } = own_role(record)? else { return None };
        let absolute =
            |word: &String| if word.starts_with('/') { word.clone() } else { path::join(&record.cwd, word) };
        let all = |test: &dyn Fn(&str) -> bool| operands.iter().all(|word| test(&absolute(word)));
        let is_link = |file: &str| facts.world.kind(file).is_certainly(|kind| kind == Some(Kind::Link));
        let is_tracked = |file: &str| {
            facts.world.repo_of(file).is_certainly(|repo| {
                repo.is_some_and(|repo| facts.world.tracked(repo, file).is_certainly(|all| !all.is_empty()))
            })
        };
        let relinks = facts.effects.iter().filter_map(role).find_map(|role| match role {
            Role::Link { operands: given }
                if operands.len() == 1 && given.last() == operands.last() && all(&is_link) =>
            {
                Some(given)
            }
            _ => None,
        });
        let files = written_operands(record, facts).map_or_else(|| typed(operands), String::from);
        let command = match relinks {
            Some(given) => format!("ln -sfn {}", typed(&given[given.len().saturating_sub(2)..])),
            None if all(&|file| is_temporary(file, facts) || !value::is_known(file)) => {
                format!("shutgate rm {files}")
            }
            None if all(&is_tracked) => format!("git rm -r {files}"),
            None if all(&|file| facts.has_output_name(file)) => format!("mv {files} \"$(mktemp -d)\""),
            None => format!(
                "leave {files} in place, and say so in your report. `shutgate rm` deletes in the temp folder."
            ),
        };
        rewrite("risk a prompt that nobody can answer", record, command)
    },
});

pub static MIXED: Guard = lane(Rule {
    code: "lane.mixed",
    summary: "Edits and deletes in one call, so that a refused deletion takes the edit with it.",
    advice: "make the edit in one call and the deletion in the next.",
    levels: ASKS,
    stops: "sed -i s/a/b/ README.md && git rm docs/guide.md\nshutgate rm /tmp/old; echo done >> README.md",
    passes: "git rm docs/guide.md && git commit -m 'Drop the guide'\nshutgate rm /tmp/old > /tmp/log",
    check: |record, facts| {
        let deletes = |record: &EffectRecord| {
            is_own(record)
                && (role(record) == Some(&Role::QuietDelete)
                    || matches!(record.effect, Effect::Delete { .. }))
        };
        let edits = |other: &EffectRecord| match &other.effect {
            Effect::Write { target: Target::Path(file), .. } => {
                is_own(other) && other.span() != record.span() && facts.in_project(file)
            }
            _ => false,
        };
        // One refusal is enough, so only the first deletion looks for edits.
        if !deletes(record) || facts.earlier().iter().rev().any(deletes) || !facts.effects.iter().any(edits) {
            return None;
        }
        let [_, deletion, _] = facts.cut_at(record)?;
        rewrite(
            "delete in a call that also edits",
            record,
            format!("take this out, and run it in a call of its own: {deletion}"),
        )
    },
});

pub static GIT: Guard = lane(Rule {
    code: "lane.git",
    summary: "Has git use the network beside other commands, or without a limit of 90 s. It can hang on a prompt.",
    advice: "run it alone, as `shutgate within 90 -- git ...`.",
    levels: ASKS,
    stops: "git fetch\ntimeout 600 git pull\ngit add -A && timeout 90 git push",
    passes: "shutgate within 90 -- git push\ncd src && timeout 1m git fetch 2>&1 | tail -3\ngit commit -m fetch",
    check: |record, facts| {
        let (_, arguments) = own_program(record)?;
        if role(record) != Some(&Role::GitNetwork) || is_in_job(record, facts) {
            return None;
        }
        let around: Vec<usize> = facts.indices_around(record).chain([facts.index]).collect();
        let is_company = |(place, other): (usize, &EffectRecord)| {
            // After a `cd` that may fail, the same command is reported once for each directory.
            let is_twin = other.span() == record.span() && other.cwd != record.cwd;
            let is_in_its_words = record
                .span()
                .zip(other.span())
                .is_some_and(|(own, other)| own.start < other.start && other.end <= own.end);
            !(around.contains(&place) || is_twin || is_in_its_words)
                && program(other).is_some()
                && role(other) != Some(&Role::Print)
        };
        let what = if !is_limited(record, facts, MAX_GIT_SECONDS) {
            "use the network without a limit of 90 s"
        } else if facts.effects.iter().enumerate().any(is_company) {
            "use the network beside other commands"
        } else {
            return None;
        };
        let moved = *record.cwd != *facts.cwd;
        let directory = if moved { vec!["-C".into(), record.cwd.to_string()] } else { Vec::new() };
        let command = typed(&[&directory, arguments].concat());
        rewrite(what, record, format!("in a call of its own: shutgate within 90 -- git {command}"))
    },
});

pub static BACKGROUND: Guard = lane(Rule {
    code: "lane.background",
    summary: "Starts a background job whose output or errors still go to the host, which then waits for it.",
    advice: "send both to a file.",
    levels: ASKS,
    stops: "npm test &\nnohup npm test > /tmp/test.log &",
    passes: "npm test > /tmp/test.log 2>&1 &\n(cd src && make) &> /tmp/make.log &\nmake a & make b & wait",
    check: |record, facts| {
        let context =
            own_program(record).map(|_| record.context()).filter(|context| context.in_background)?;
        let is_inner = facts.around(record).any(|outer| outer.context().in_background);
        let waits = |later: &EffectRecord| role(later) == Some(&Role::Join);
        if context.output_redirected && context.errors_redirected
            || is_inner
            || facts.effects[facts.index..].iter().rev().any(waits)
        {
            return None;
        }
        let [before, command, after] = facts.cut_at(record)?;
        let redirects = if context.output_redirected { "2>&1" } else { TO_A_LOG };
        rewrite(
            "keep the host waiting on its output",
            record,
            format!("{before}{command} {redirects}{after}"),
        )
    },
});

pub static WAIT: Guard = lane(Rule {
    code: "lane.wait",
    summary: "Waits in the foreground for over 2 minutes, or for as long as something else takes.",
    advice: "wait in the background.",
    levels: ASKS,
    stops: "sleep 10m\ngh run watch 42\nuntil [ -f /tmp/done ]; do sleep 30; done",
    passes: "sleep 5\ntimeout 60 tail -f /tmp/log\ngh run watch 42 > /tmp/run.log 2>&1 &",
    check: |record, facts| {
        own_program(record)?;
        let waits = match role(record) {
            Some(Role::Sleep { seconds }) if record.context().repeated => *seconds >= MAX_POLL_SECONDS,
            Some(Role::Sleep { seconds }) => {
                *seconds > MAX_WAIT_SECONDS && *seconds <= MAX_SECONDS_OUTSIDE_A_JOB
            }
            role => role == Some(&Role::Follow),
        } || is_listed(&facts.guards()?.lanes.waits, record);
        let in_background = facts.world.caller().in_background
            || facts.around(record).chain([record]).any(|run| run.context().in_background);
        if !waits || in_background || is_in_job(record, facts) || is_limited(record, facts, MAX_WAIT_SECONDS)
        {
            return None;
        }
        // What follows a wait depends on it, so all of the command goes along.
        let whole = facts.cut_at(record)?.concat();
        let advice =
            format!("have the host run it in the background, or: shutgate job start -- {}", in_shell(&whole));
        rewrite("wait for long in the foreground", record, advice)
    },
});

pub static JOB: Guard = Guard {
    policy: "[lanes]\nalways = true\nlong = [\"make soak\"]",
    ..lane(Rule {
        code: "lane.job",
        summary: "May run for over 90 minutes outside a job. Hosts stop even background commands after two hours.",
        advice: "start it with `shutgate job start`.",
        levels: ASKS,
        stops: "timeout 3h python3 train.py\nmake soak > /tmp/soak.log 2>&1 &",
        passes: "shutgate job start -- timeout 3h python3 train.py\ntimeout 1h make soak",
        check: |record, facts| {
            own_program(record)?;
            let is_long = matches!(role(record), Some(Role::Sleep { seconds } | Role::TimeLimit { seconds }) if *seconds > MAX_SECONDS_OUTSIDE_A_JOB)
                || is_listed(&facts.guards()?.lanes.long, record);
            if !is_long || is_in_job(record, facts) || is_limited(record, facts, MAX_SECONDS_OUTSIDE_A_JOB) {
                return None;
            }
            let command = format!("shutgate job start -- {}", in_shell(facts.cut_at(record)?[1]));
            rewrite("perhaps run for over 90 minutes", record, command)
        },
    })
};

pub static TEMP: Guard = lane(Rule {
    code: "lane.temp",
    summary: "Keeps a script or a worktree only in the temp folder, which a reboot empties.",
    advice: "keep it in the project or under ~/.local/state/shutgate/.",
    levels: [Level::Warn; 4],
    stops: "echo 'make all' > /tmp/run.sh\ngit worktree add -b topic /tmp/topic",
    passes: "echo 'make all' > scripts/run.sh\necho done > /tmp/run.log\ngit worktree add ../topic",
    check: |record, facts| {
        let (kind, file) = match (&record.effect, own_role(record)) {
            (Effect::Write { target: Target::Path(file), how: Writing::Create }, _) => (
                "script",
                Some(file).filter(|file| {
                    is_own(record) && listed("sh bash py js mjs ts rb", path::extension(file))
                })?,
            ),
            (_, Some(Role::AddWorktree { path })) if path.starts_with('/') => ("worktree", path),
            _ => return None,
        };
        is_temporary(file, facts)
            .then(|| hit(format!("keep the {kind} {file} only in the temp folder"), file))?
    },
});

fn rewrite(what: &str, record: &EffectRecord, command: String) -> Option<Hit> {
    Some(Hit { rewrite: Some(command), ..hit(what, &*record.by)? })
}

/// Returns whether the agent wrote it, to happen on this machine.
fn is_own(record: &EffectRecord) -> bool {
    record.site().is_some_and(|site| site.script.is_none() && site.remote.is_none() && !site.from_policy)
}

fn is_temporary(file: &str, facts: &Facts) -> bool {
    let file = world::resolve(facts.world, file);
    facts.is_scratch(&file) && !facts.in_project(&file)
}

fn own_program(record: &EffectRecord) -> Option<(&str, &[String])> {
    program(record).filter(|_| is_own(record))
}

/// Returns what follows the flags of a plain `rm`, as the agent typed it: with its variables and globs.
fn written_operands<'c>(record: &EffectRecord, facts: &Facts<'c>) -> Option<&'c str> {
    let mut rest = facts.cut_at(record)?[1].strip_prefix("rm ")?.trim_start();
    while rest.starts_with('-') {
        rest = rest.split_once(' ')?.1.trim_start();
    }
    Some(rest)
}

/// `command` as one program with its arguments.
fn in_shell(command: &str) -> String {
    let is_simple = !command.contains(|c| ";&|<>(){}=\n".contains(c));
    if is_simple { command.into() } else { format!("bash -c {}", value::quote(command)) }
}

fn own_role(record: &EffectRecord) -> Option<&Role> {
    role(record).filter(|_| is_own(record))
}

fn is_in_job(record: &EffectRecord, facts: &Facts) -> bool {
    facts.around(record).any(|outer| role(outer) == Some(&Role::Job))
}

/// Returns whether a program around it ends it within `max_seconds`.
fn is_limited(record: &EffectRecord, facts: &Facts, max_seconds: f64) -> bool {
    facts
        .around(record)
        .any(|outer| matches!(role(outer), Some(Role::TimeLimit { seconds }) if *seconds <= max_seconds))
}
