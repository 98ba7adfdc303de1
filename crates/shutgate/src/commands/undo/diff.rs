//! What restoring a copy would change. A secret is shown to nobody, since the reader may be an agent.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use machine::Machine;
use model::bytes::to_os;
use model::secrets::{is_secret_directory, is_secret_file};
use similar::TextDiff;
use store::{Store, files, text};
use undo::{Content, Holder, Manifest, Missing, Objects, is_diverted};

use super::names::shown;
use crate::terminal::STRONG;

const MAX_TEXT: u64 = 1 << 20;

pub fn show(store: &Store, machine: &Machine, copy: &Manifest) -> Result<ExitCode> {
    let (missing, objects) = (Missing::of(machine, copy), Objects::new(store));
    let (copied_secrets, mut out) = (session::all_secrets(store), anstream::stdout().lock());
    writeln!(out, "{STRONG}{}{STRONG:#}  {}", copy.id, text::visible(&copy.cause))?;
    if missing.is_empty() {
        writeln!(out, "All that it holds is in place.")?;
    }
    for item in missing.items {
        let (file, name) = (item.path.as_str(), shown(&item.path));
        let is_secret = is_secret_file(file)
            || is_secret_directory(file)
            || copied_secrets.as_ref().is_ok_and(|files| files.contains(file));
        match &item.content {
            Content::Directory { mode } => writeln!(out, "{name}: a folder, mode {mode:o}")?,
            Content::Link { target } => writeln!(out, "{name}: a link to {}", shown(target))?,
            Content::File { .. } if is_secret => writeln!(out, "{name}: a secret file, not shown")?,
            Content::File { .. } if copied_secrets.is_err() => {
                writeln!(out, "{name}: not shown, since the notes on copied secrets cannot be read")?;
            }
            Content::File { object, mode, .. } => {
                let is_plain = !is_diverted(file)
                    && Path::new(&to_os(file)).symlink_metadata().is_ok_and(|now| now.is_file());
                let now = if is_plain { text_of(to_os(file).as_ref()) } else { Some(String::new()) };
                match (now, text_of(&objects.checked(object)?)) {
                    (Some(now), Some(saved)) if now != saved => {
                        let diff = TextDiff::from_lines(&now, &saved);
                        let diff = diff
                            .unified_diff()
                            .header(&format!("{name} (now)"), &format!("{name} (saved)"))
                            .to_string();
                        write!(out, "{}", text::visible_lines(&diff))?;
                    }
                    (Some(_), Some(_)) => writeln!(out, "{name}: no line to show, mode {mode:o}")?,
                    _ => writeln!(out, "{name}: binary or large, not shown")?,
                }
            }
        }
    }
    for commit in missing.commits {
        let holder = match &commit.held_by {
            Holder::Stash(message) => format!("the stash \"{message}\""),
            Holder::Branch(name) => {
                format!("the commits of {}", name.as_deref().unwrap_or("a detached HEAD"))
            }
        };
        writeln!(out, "{}", shown(&format!("{}: {holder}, at {:.8}", commit.repo, commit.id)))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Returns a small text file's contents with secrets masked. That comes before lines are compared, since a
/// secret may span lines that a hunk would cut.
fn text_of(file: &Path) -> Option<String> {
    let text =
        String::from_utf8(files::read(file, MAX_TEXT).ok()??).ok().filter(|text| !text.contains('\0'))?;
    Some(redact::secrets(&text).into_owned())
}
