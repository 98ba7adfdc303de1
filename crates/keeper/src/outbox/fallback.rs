//! The ways to the owner that are left when Telegram is down or not set up.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;
use store::text::shorten;

use crate::command;
use crate::config::Url;

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_NOTICE_LENGTH: usize = 1000;

/// Posts `text` to a webhook, with mentions disabled. Slack and Mattermost read `text`, and Discord
/// `content`.
pub fn webhook(url: &Url, text: &str) -> Result<()> {
    let body = json!({
        "text": without_markup(text),
        "content": shorten(text, 1900),
        "allowed_mentions": {"parse": []},
        "message": text,
    });
    let answer =
        https::agent(TIMEOUT).post(url.whole()).content_type("application/json").send(body.to_string())?;
    ensure!(answer.status().is_success(), "{} answered {}", url.host(), answer.status());
    Ok(())
}

/// Shows a desktop notification. The text is passed as an argument, and is never part of a script.
pub fn desktop(text: &str) -> Result<()> {
    let text = store::text::visible_lines(&text[..text.floor_char_boundary(MAX_NOTICE_LENGTH)]);
    let mut notice;
    if cfg!(target_os = "macos") {
        notice = Command::new("osascript");
        let script = "on run argv\ndisplay notification (item 1 of argv) with title \"Shutgate\"\nend run";
        notice.args(["-e", script, "--", &text]);
    } else {
        notice = Command::new("notify-send");
        // It reads backslash escapes, and the desktop a subset of HTML.
        notice.args(["--", "Shutgate", &without_markup(&text).replace('\\', r"\\")]);
    }
    command::run(&mut notice, TIMEOUT)?.succeeded().map(drop)
}

pub(crate) fn without_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
