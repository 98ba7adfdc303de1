//! Tells the agent, twice between compactions, how full its context is.

use std::path::{Path, PathBuf};
use std::{env, io};

use hosts::Host;
use hosts::transcript_tail::usage;
use store::{Store, files};

use super::event::Context;
use crate::context::directory::{self, Alarm};

const CLAUDE_WINDOW: u64 = 200_000;
/// Unless it is told to, Claude Code uses no more of a larger window.
const CLAUDE_MAX_WINDOW: u64 = 400_000;
/// What it keeps free for the summary, and then as a margin.
const CLAUDE_SUMMARY: u64 = 20_000;
const CLAUDE_MARGIN: u64 = 13_000;
const MAX_SETTINGS_BYTES: u64 = 4 << 20;

impl Context<'_> {
    pub fn meter(&self) -> io::Result<String> {
        let (host, notice) = (self.payload.sender, &self.payload.notice);
        let is_metered = matches!(host, Host::Claude | Host::Codex) && !notice.subagent;
        let Some(transcript) = self.payload.transcript.as_ref().filter(|_| is_metered) else {
            return Ok(String::new());
        };
        let told = directory::window(self.session, notice.window)?;
        let Some(usage) = usage(transcript.as_ref())? else { return Ok(String::new()) };
        let settings = self.settings().unwrap_or_default().compaction;
        let project = self.machine.places().project.as_deref().unwrap_or(&self.payload.cwd);
        // A count above the usual window shows that the model has a larger one.
        let window = usage.window.or(told).or((usage.tokens > CLAUDE_WINDOW).then_some(CLAUDE_MAX_WINDOW));
        let point = settings.at_tokens.or_else(|| compaction_point(self.store, host, project, window));
        let Some(percent) = point.and_then(|point| usage.tokens.saturating_mul(100).checked_div(point))
        else {
            return Ok(String::new());
        };
        let is_past = |threshold: u32| percent >= threshold.into();
        // A jump past both thresholds uses up both, and speaks once.
        let nudges =
            is_past(settings.nudge_percent.min(settings.warn_percent)) && Alarm::Nudge.sound(self.session)?;
        let warns = is_past(settings.warn_percent) && Alarm::Warning.sound(self.session)?;
        if !nudges && !warns {
            return Ok(String::new());
        }
        let directory = self.directory();
        directory.create()?;
        let advice = match directory.state().display() {
            state if warns => format!("Compaction is near. Rewrite {state} now, before anything else"),
            state => format!("From now on keep {state} current"),
        };
        Ok(format!(
            "shutgate: the context is at {percent}% of the point where it is compacted. {advice}: the goal, what \
             is done, decisions and their reasons, and the next steps. It is handed back whole after compaction."
        ))
    }
}

/// Returns the number of tokens at which `host` compacts by itself in `project`, given the `window` that it reports.
pub fn compaction_point(store: &Store, host: Host, project: &str, window: Option<u64>) -> Option<u64> {
    let directory =
        |variable, name| env::var_os(variable).map_or_else(|| store.home().join(name), PathBuf::from);
    let local = Path::new(project);
    match host {
        Host::Claude => {
            let number = |name| env::var(name).ok()?.parse::<u64>().ok().filter(|&number| number > 0);
            let files = [
                local.join(".claude/settings.local.json"),
                local.join(".claude/settings.json"),
                directory("CLAUDE_CONFIG_DIR", ".claude").join("settings.json"),
            ];
            let set = || setting(&files, "autoCompactWindow", |text| serde_json::from_str(text).ok());
            let most = number("CLAUDE_CODE_AUTO_COMPACT_WINDOW").or_else(set).unwrap_or(CLAUDE_MAX_WINDOW);
            let room = window.unwrap_or(CLAUDE_WINDOW).min(most).checked_sub(CLAUDE_SUMMARY)?;
            let share = number("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE").unwrap_or(100).min(100);
            Some(room.checked_sub(CLAUDE_MARGIN)?.min(room / 100 * share))
        }
        Host::Codex => {
            let files =
                [local.join(".codex/config.toml"), directory("CODEX_HOME", ".codex").join("config.toml")];
            let set = setting(&files, "model_auto_compact_token_limit", |text| toml::from_str(text).ok());
            // It reports 95% of the model's window, and compacts at 90%.
            set.into_iter().chain(window.map(|window| window / 95 * 90)).min()
        }
        _ => None,
    }
}

/// Returns the number under `key` in the first of `files` that has one. Few do, so few are parsed.
fn setting(files: &[PathBuf], key: &str, parse: fn(&str) -> Option<serde_json::Value>) -> Option<u64> {
    files.iter().find_map(|file| {
        let text = String::from_utf8(files::read(file, MAX_SETTINGS_BYTES).ok()??)
            .ok()
            .filter(|text| text.contains(key))?;
        parse(text.trim_start_matches('\u{feff}'))?[key].as_u64()
    })
}
