//! What a session is told when it starts, or starts again after a compaction.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use approval::panic;
use hosts::{Host, Source};
use jiff::{SignedDuration, Timestamp};
use model::secrets::{is_secret_directory, is_secret_file};
use store::{files, text};
use world::Session as _;

use super::event::Context;
use crate::context::directory::{Alarm, Directory};

/// How many start hooks share what is handed back in Claude Code, which shows only a preview of a hook's
/// text past 10,000 characters.
pub const PARTS: usize = 8;
const PART_BYTES: usize = 7500;
/// The room for warnings, which go in front of the first part.
const WARNINGS_BYTES: usize = 2000;
/// These three fit into the parts, with their headings and each part's slack.
const STATE_BYTES: usize = 40_000;
const CHECKPOINT_BYTES: usize = 13_000;
const MEMORY_BYTES: usize = 3000;
/// A part ends at a line's end, if one is this near.
const SLACK: usize = 250;
const MAX_FILE_BYTES: u64 = 16 << 20;
/// The command of `shutgate` that prints the MCP servers that cannot start.
pub const SERVERS_COMMAND: &str = "broken-servers";

impl Context<'_> {
    pub fn start(&self, source: Source) -> io::Result<String> {
        let directory = self.directory();
        let mut warnings = Vec::from_iter(self.read(&directory.failure()).map(|note| note.trim().to_owned()));
        warnings.extend(panic::window(self.store).or_else(panic::Window::from_variables).map(|window| {
            format!(
                "A panic window is open, so every call passes until {:.0}: {}",
                window.until, window.reason
            )
        }));
        warnings.extend(self.broken_servers());
        let mut said: String =
            warnings.iter().map(|line| format!("shutgate: {}\n", text::visible(line))).collect();
        redact::in_place(&mut said, WARNINGS_BYTES);
        match source {
            Source::Compaction => {
                Alarm::rearm(self.session)?;
                said += &self.handed_back(1);
            }
            Source::New | Source::Clear if self.settings().is_some_and(|it| it.compaction.hand_on_digest) => {
                said += &self
                    .section("The last session here", &directory.digest(), |text| head(text, PART_BYTES));
            }
            _ => {}
        }
        Ok(said)
    }

    /// Part `number`, counted from 1, of what a compaction would have lost. Each hook works out the whole.
    pub fn handed_back(&self, number: usize) -> String {
        let directory = self.directory();
        let whole = [
            self.section("Your state, as last written", &directory.state(), |text| head(text, STATE_BYTES)),
            self.section("Checkpoint", &directory.checkpoint(self.session), |text| {
                tail(text, CHECKPOINT_BYTES)
            }),
            self.memory_file(&directory)
                .map(|file| self.section("The day's memory", &file, |text| tail(text, MEMORY_BYTES)))
                .unwrap_or_default(),
        ];
        let whole = whole.concat();
        let is_split = self.payload.sender == Host::Claude || whole.is_empty();
        let parts = if is_split { split(&whole) } else { vec![&*whole] };
        let Some(part) = parts.get(number.wrapping_sub(1)) else { return String::new() };
        format!("shutgate: kept across the compaction, part {number} of {}\n{part}", parts.len())
    }

    /// Returns the latest file whose date is today's somewhere, since the hook carries no time zones.
    fn memory_file(&self, directory: &Directory) -> Option<PathBuf> {
        [14, 0, -12].into_iter().find_map(|hours| {
            let name =
                (Timestamp::now() + SignedDuration::from_hours(hours)).strftime("memory/%F.md").to_string();
            // Claude Code keeps a project's memory beside its transcripts.
            let hosts = || Some(Path::new(self.payload.transcript.as_ref()?).with_file_name(&name));
            directory.either(&name).or_else(hosts).filter(|file| file.is_file())
        })
    }

    fn section(&self, title: &str, file: &Path, fit: impl Fn(&str) -> &str) -> String {
        let Some(text) = self.read(file).filter(|text| !text.trim().is_empty()) else { return String::new() };
        let shown = fit(&text);
        let cut = if shown.len() < text.len() {
            ", of which only this much fits: read it for the rest"
        } else {
            ""
        };
        format!("\n=== {title} ({}{cut}) ===\n{}\n", file.display(), shown.trim_end())
    }

    /// Reads a Markdown file, unless it is a link to a secret: the agent can write these files.
    fn read(&self, file: &Path) -> Option<String> {
        let real = file.canonicalize().ok()?;
        let name = real.to_str()?;
        let is_secret = is_secret_file(name)
            || is_secret_directory(name)
            || self.machine.written_secrets().is_possibly(|files| files.iter().any(|file| file == name));
        if is_secret || model::path::extension(name) != "md" {
            return None;
        }
        let bytes = files::read(&real, MAX_FILE_BYTES).ok()??;
        Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
    }

    /// Lists the MCP servers that cannot start. It runs `shutgate` for that, since the code that reads every
    /// host's settings would make the hook larger and slower to start.
    fn broken_servers(&self) -> Vec<String> {
        let ask = || {
            let mut cli = Command::new(std::env::current_exe()?.with_file_name("shutgate"));
            cli.arg(SERVERS_COMMAND).env("HOME", self.store.home()).current_dir(&self.payload.cwd);
            sys::children::output(&mut cli, Duration::from_secs(2), 1 << 20)
        };
        let printed = ask().map(|output| output.stdout).unwrap_or_default();
        String::from_utf8_lossy(&printed).lines().map(String::from).collect()
    }
}

fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

fn split(mut text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    while !text.is_empty() {
        let most = head(text, PART_BYTES);
        let line_end = most.rfind('\n').filter(|end| most.len() < text.len() && end + SLACK > PART_BYTES);
        let part;
        (part, text) = text.split_at(line_end.map_or(most.len(), |end| end + 1));
        parts.push(part);
    }
    parts
}
