//! What agents write to people, to each other and to their later selves.

use std::collections::HashSet;

use model::words::listed;
use model::{Effect, Fact, Release, path, value};
use serde_json::Value;

use super::guard::Guard;
use crate::facts::{Facts, stamps};
use crate::lint::{Flaw, lint};
use crate::rules::rule::{ASKS, Rule, hit};
use crate::settings::paths::PathPattern;

const FLAWS_SHOWN: usize = 12;
const LABELS: [&str; 4] = ["TASK", "FILES", "BAR", "RETURN"];
/// In seconds. Clocks differ, and people round.
const LEEWAY: i64 = 180;

pub static LINT: Guard = Guard {
    policy: "[lint]\non = true\ncommands = [\"notify-team\"]",
    is_on: |guards| guards.lint.on,
    release: Release::Token,
    only_in_lanes: false,
    rule: Rule {
        code: "team.lint",
        summary: "Sends people text with stock phrases, long words, filler, heavy passive voice, jargon or dashes. \
                  A pass token releases it.",
        advice: "reword it. `shutgate lint` reads a draft on stdin and lists every flaw.",
        levels: ASKS,
        stops: "shutgate send 'We should utilize the cache'\nnote='Basically done'; notify-team --to ops \"$note\"\n\
                printf 'Done.\\nTests pass — all of them.\\n' > /tmp/note && notify-team --file /tmp/note",
        passes: "shutgate send 'The cache is on, and all tests pass.'\nshutgate send 'I renamed `utilize` to `use`.'\n\
                 echo 'Basically done'",
        check: |record, facts| {
            let Effect::Message { text } = &record.effect else { return None };
            let flaws = lint(&read_out(text), &facts.guards()?.lint);
            let mut shown: Vec<String> = flaws.iter().take(FLAWS_SHOWN).map(Flaw::to_string).collect();
            shown.extend(
                (flaws.len() > FLAWS_SHOWN).then(|| format!("and {} more", flaws.len() - FLAWS_SHOWN)),
            );
            (!flaws.is_empty())
                .then(|| hit(format!("send text that is hard to read: {}", shown.join("; ")), &*record.by))?
        },
    },
};

/// A message as its reader sees it. One for a web service comes wrapped in JSON.
fn read_out(message: &str) -> String {
    fn strings(value: &Value) -> Vec<&str> {
        match value {
            Value::String(text) => vec![text],
            Value::Array(items) => items.iter().flat_map(strings).collect(),
            Value::Object(fields) => fields.values().flat_map(strings).collect(),
            _ => Vec::new(),
        }
    }
    serde_json::from_str(message).map_or_else(|_| message.into(), |value| strings(&value).join("\n"))
}

pub static BRIEF: Guard = Guard {
    policy: "[brief]\non = true",
    is_on: |guards| guards.brief.on || guards.brief.opens_with.is_some() || !guards.brief.require.is_empty(),
    release: Release::Rewrite,
    only_in_lanes: false,
    rule: Rule {
        code: "team.brief",
        summary: "Hands work to another agent without TASK, FILES, BAR and RETURN lines, or without the policy's standing text.",
        advice: "start a line with each label: TASK (what to do), FILES (what it may change), BAR (when it is good \
                 enough) and RETURN (what to hand back).",
        levels: ASKS,
        stops: "claude -p 'Fix the parser'\nprintf 'TASK: fix the parser\\nFILES: src/\\nBAR:\\nRETURN: a diff\\n' | codex exec",
        passes: "printf 'TASK: fix the parser\\nFILES: src/\\nBAR: tests pass\\nRETURN: a diff\\n' | codex exec\nclaude --version",
        check: |record, facts| {
            let Effect::Delegate { brief } = &record.effect else { return None };
            let wanted = &facts.guards()?.brief;
            let opening = wanted.opens_with.as_deref().map(|label| label.trim_end_matches([':', ' ']));
            let filled = filled_labels(brief, &[&LABELS, opening.as_slice()].concat());
            let unfilled =
                LABELS.iter().filter(|label| wanted.on && !filled.iter().any(|(_, found)| found == *label));
            let mut lacks: Vec<String> = unfilled.map(|label| format!("a {label} line")).collect();
            if let Some(label) = opening.filter(|label| filled.first() != Some(&(0, label))) {
                lacks.push(format!("a first line \"{label}: \" with the owner's own words for the task"));
            }
            let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
            let absent = wanted
                .require
                .iter()
                .map(|text| squeezed(text))
                .filter(|text| !squeezed(brief).contains(text));
            lacks.extend(absent.map(|text| format!("the text \"{text}\"")));
            (!lacks.is_empty())
                .then(|| hit(format!("hand over a brief that lacks {}", lacks.join(", ")), &*record.by))?
        },
    },
};

/// The labels that have text after or below them, each with its place among the lines that are not blank.
fn filled_labels<'l>(brief: &str, labels: &[&'l str]) -> Vec<(usize, &'l str)> {
    let (mut filled, mut open) = (Vec::new(), None);
    for (place, line) in brief.lines().filter(|line| !line.trim().is_empty()).enumerate() {
        // Markdown may dress a label up as a heading, an item or bold text.
        let line = line.trim_start_matches(|c: char| !c.is_alphabetic() && !value::is_hole(c));
        let labelled = labels.iter().find_map(|&label| {
            let (start, rest) = line.split_at_checked(label.len())?;
            let rest = rest.trim_start_matches(['*', '_', ' ']).trim_end();
            (start.eq_ignore_ascii_case(label) && (rest.is_empty() || rest.starts_with(':')))
                .then_some((label, rest))
        });
        open = labelled.map(|(label, _)| (place, label)).or(open);
        let text = labelled.map_or(line, |(_, rest)| rest);
        if text.contains(|c: char| !c.is_whitespace() && !":*_-".contains(c)) {
            filled.extend(open.take());
        }
    }
    filled
}

pub static TIME: Guard = Guard {
    policy: "[future_time]\non = true",
    is_on: |guards| guards.future_time.on,
    release: Release::Rewrite,
    only_in_lanes: false,
    rule: Rule {
        code: "team.time",
        summary: "States a UTC time over 3 minutes ahead, in a message or in a state or memory file, without wording \
                  it as a plan. Such a time was guessed.",
        advice: "take the time from `date -u`, or word it as a plan, with \"will\", \"due\" or \"by\".",
        levels: ASKS,
        stops: "echo '12:40 UTC tests pass' >> STATE.md\nshutgate send 'Deployed at 2026-05-02T09:00Z'",
        passes: "echo '12:02 UTC tests pass' >> STATE.md\necho 'Will deploy at 12:40 UTC' >> STATE.md\n\
                 echo '12:40 UTC' > src/fixture.txt",
        check: |record, facts| {
            let (text, file) = match &record.effect {
                Effect::Message { text } => (text, None),
                Effect::Text { file, text } if is_state(file, facts) => (text, Some(file)),
                _ => return None,
            };
            // A file that is written again whole is not held to what it said already.
            let old = match file.map(|file| facts.world.read(file)) {
                Some(Fact::Known(old)) => old,
                Some(Fact::Unknown(_)) | None => "".into(),
            };
            let (old, now): (HashSet<&str>, _) = (old.lines().collect(), facts.world.now());
            let mut new = text.lines().zip(1..).filter(|(line, _)| !old.contains(line));
            let (stamp, line) = new.find_map(|(line, number)| {
                Some((stamps::stated(line, now).find(|stamp| stamp.ahead > LEEWAY)?, number))
            })?;
            let place = file.map_or("a message".into(), |file| facts.show(file));
            let (minutes, now) = (stamp.ahead / 60, jiff::Timestamp::from_second(now).ok()?);
            let what = format!(
                "put {} in {place} (line {line}), which is {minutes} minutes ahead: it is now {now}",
                stamp.text
            );
            hit(what, file.map_or(&*record.by, |file| file))
        },
    },
};

fn is_state(file: &str, facts: &Facts) -> bool {
    let name = path::name(file).to_ascii_lowercase();
    let is_note = listed("md txt", path::extension(&name));
    let mut patterns = facts.guards().into_iter().flat_map(|guards| &guards.future_time.paths);
    listed("state.md memory.md handoff.md", &name)
        || is_note && (file.contains("/memory/") || file.contains("/memories/"))
        || facts.below_home(file).is_some_and(|rest| path::within(rest, ".local/state/shutgate"))
        || patterns
            .any(|pattern| PathPattern::new(pattern, facts.world).is_some_and(|paths| paths.covers(file)))
}
