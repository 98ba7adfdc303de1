//! The desktop dialog. Its default is Deny, and only an explicit choice counts as an answer.
//!
//! A project can set the hook's variables. So the program comes from a system directory, never from `PATH`,
//! and gets only the variables that lead it to the display.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use sys::children::Watched;

use super::prompt::{PromptLimits, render_prompt};
use crate::requests::{Choice, Request};

const DIRECTORIES: [&str; 3] = ["/usr/bin", "/bin", "/run/current-system/sw/bin"];
const DISPLAYS: [&str; 2] = ["DISPLAY", "WAYLAND_DISPLAY"];
const DESKTOP: [&str; 3] = ["XAUTHORITY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"];

const ONCE: &str = "Allow once";
const SESSION: &str = "Allow for this session";
const DENY: &str = "Deny";

/// By itself zenity exits 1 both for a no and for a display that is gone, so it is given codes of its own.
const ZENITY_YES: i32 = 10;
/// Also for the extra button, which only its printed label tells from a no.
const ZENITY_NO: i32 = 11;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Toolkit {
    Osascript,
    Zenity,
    Kdialog,
}

pub struct Program {
    toolkit: Toolkit,
    path: PathBuf,
}

pub struct Dialog {
    toolkit: Toolkit,
    child: Watched,
    closes: Instant,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Chose(Choice),
    Unanswered,
    NotShown,
}

impl Program {
    /// Returns the dialog program, where there is a display for it.
    pub fn find(only: Option<&str>) -> Option<Self> {
        let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        // A macOS desktop sets these for the programs that it starts.
        let toolkits: &[_] =
            if cfg!(target_os = "macos") && ["__CFBundleIdentifier", "XPC_SERVICE_NAME"].iter().any(is_set) {
                &[(Toolkit::Osascript, "osascript")]
            } else if DISPLAYS.iter().any(is_set) {
                &[(Toolkit::Zenity, "zenity"), (Toolkit::Kdialog, "kdialog")]
            } else {
                return None;
            };

        let directories = only.map_or(DIRECTORIES.to_vec(), |directory| vec![directory]);
        toolkits.iter().find_map(|&(toolkit, name)| {
            let path = directories
                .iter()
                .map(|directory| Path::new(directory).join(name))
                .find(|path| path.is_file())?;
            Some(Self { toolkit, path })
        })
    }

    pub fn show(self, request: &Request, limit: Duration) -> io::Result<Dialog> {
        let title = format!("Shutgate: allow request {}?", request.id);
        // Our own first line keeps the text from being read as an option, or by Qt as HTML.
        let text =
            format!("An agent needs your approval.\n\n{}", render_prompt(request, PromptLimits::DIALOG));

        // The hook closes it in time. This is for a hook that was killed.
        let seconds = limit.as_secs() + 5;
        let mut command = Command::new(self.path);
        command.env_clear().env("LC_ALL", "C.UTF-8").current_dir("/");
        command
            .envs(DISPLAYS.iter().chain(&DESKTOP).filter_map(|name| Some((name, std::env::var_os(name)?))));
        match self.toolkit {
            Toolkit::Osascript => {
                let show = format!(
                    "button returned of (display dialog (item 1 of words_) with title \"{title}\" with icon caution \
                     buttons {{\"{ONCE}\", \"{SESSION}\", \"{DENY}\"}} default button \"{DENY}\" \
                     giving up after {seconds})"
                );
                command.args(["-e", "on run words_", "-e", &show, "-e", "end run", &text])
            }
            Toolkit::Zenity => command
                .env("ZENITY_OK", ZENITY_YES.to_string())
                .envs(
                    ["ZENITY_CANCEL", "ZENITY_ESC", "ZENITY_EXTRA"].map(|name| (name, ZENITY_NO.to_string())),
                )
                .args(["--question", "--no-markup", "--default-cancel", "--width=640"])
                .args(["--title", &title, "--text", &text, "--timeout", &seconds.to_string()])
                .args(["--ok-label", ONCE, "--extra-button", SESSION, "--cancel-label", DENY]),
            Toolkit::Kdialog => command
                .args(["--title", &title, "--default", DENY, "--menu", &text.replace('\\', "\\\\")])
                .args([DENY, DENY, ONCE, ONCE, SESSION, SESSION]),
        };
        let child =
            Watched::spawn(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()))?;
        Ok(Dialog { toolkit: self.toolkit, child, closes: Instant::now() + limit })
    }
}

impl Dialog {
    /// Returns how it ended, once it has.
    pub fn end(&mut self) -> Option<End> {
        let code = match self.child.status() {
            Ok(Some(status)) => status.code(),
            Ok(None) => return (Instant::now() >= self.closes).then_some(End::Unanswered),
            Err(_) => None,
        };
        let choice = match (self.toolkit, code) {
            (Toolkit::Zenity, Some(ZENITY_YES)) => Some(Choice::Once),
            (Toolkit::Zenity, Some(ZENITY_NO)) => self.printed_choice().or(Some(Choice::Deny)),
            (Toolkit::Kdialog, Some(1)) => Some(Choice::Deny),
            (_, Some(0)) => self.printed_choice(),
            _ => None,
        };
        Some(choice.map_or(End::NotShown, End::Chose))
    }

    fn printed_choice(&mut self) -> Option<Choice> {
        let printed = self.child.stdout(Instant::now() + Duration::from_secs(1), 1024).ok()?;
        let labels = [(ONCE, Choice::Once), (SESSION, Choice::Session), (DENY, Choice::Deny)];
        labels
            .into_iter()
            .find(|(label, _)| label.as_bytes() == printed.trim_ascii())
            .map(|(_, choice)| choice)
    }
}
