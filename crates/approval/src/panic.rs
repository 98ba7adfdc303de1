//! The panic window, in which every call passes.
//!
//! `~/.shutgate/panic` is a symbolic link whose target is the text `VERSION SINCE UNTIL REASON`, with
//! times in epoch seconds. A short link takes no disk block, so a window can be opened on a full disk.

use std::os::unix::fs::symlink;
use std::{fs, io};

use audit::{EventKind, Record, Severity, backlog};
use jiff::{SignedDuration, Timestamp};
use store::{Store, files};

pub const MAX_LENGTH: SignedDuration = SignedDuration::from_hours(4);
pub const UNTIL_VARIABLE: &str = "SHUTGATE_PANIC_UNTIL";
pub const REASON_VARIABLE: &str = "SHUTGATE_PANIC_REASON";

const FILE: &str = "panic";
const VERSION: &str = "1";
/// The longest targets that macOS allows, and that ext4 keeps without a block.
const LINK_LENGTHS: [usize; 2] = [1000, 59];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    pub until: Timestamp,
    pub reason: String,
}

impl Window {
    fn is_open(&self, now: Timestamp) -> bool {
        now < self.until && self.until.duration_since(now) <= MAX_LENGTH
    }

    /// Returns the open window that this process's variables describe, whoever may have set them.
    pub fn from_variables() -> Option<Self> {
        let until =
            Timestamp::from_millisecond(std::env::var(UNTIL_VARIABLE).ok()?.trim().parse().ok()?).ok()?;
        let reason = std::env::var(REASON_VARIABLE).ok().filter(|reason| !reason.trim().is_empty())?;
        Some(Self { until, reason }).filter(|window| window.is_open(Timestamp::now()))
    }
}

/// Returns the open window, if there is one. One that has expired is removed, and its end recorded.
pub fn window(store: &Store) -> Option<Window> {
    let (since, window) = parse(fs::read_link(store.path(FILE)).ok()?.to_str()?)?;
    let now = Timestamp::now();
    if now >= window.until && fs::remove_file(store.path(FILE)).is_ok() {
        let ended = Record::event(EventKind::PanicOff, Severity::Info, "the panic window expired");
        backlog::record_or_keep(store, &ended.with_detail("until", window.until.to_string()));
    }
    // The start is checked too, or a window that is too long would open as its end drew near.
    (window.is_open(now) && window.until.duration_since(since) <= MAX_LENGTH).then_some(window)
}

fn parse(text: &str) -> Option<(Timestamp, Window)> {
    let mut fields = text.strip_prefix(VERSION)?.strip_prefix(' ')?.splitn(3, ' ');
    let mut time = || Timestamp::from_second(fields.next()?.parse().ok()?).ok();
    let (since, until) = (time()?, time()?);
    Some((since, Window { until, reason: fields.next()?.into() }))
}

/// Opens a window of `length`, or of [`MAX_LENGTH`] if that is less, in place of any other.
pub fn open(store: &Store, length: SignedDuration, reason: &str) -> io::Result<Window> {
    let since = Timestamp::now().as_second();
    let until = Timestamp::from_second(since + length.min(MAX_LENGTH).as_secs()).map_err(io::Error::other)?;
    let text = format!("{VERSION} {since} {} {}", until.as_second(), redact::secrets(reason));
    let draft = store.path("panic.new");
    files::create_directory(&store.path(""))?;
    let _ = fs::remove_file(&draft);
    let link = |length| symlink(&text[..text.floor_char_boundary(length)], &draft);
    link(LINK_LENGTHS[0]).or_else(|_| link(LINK_LENGTHS[1]))?;
    fs::rename(draft, store.path(FILE))?;

    let opened =
        Record::event(EventKind::PanicOn, Severity::Error, format!("a panic window was opened: {reason}"));
    backlog::record_or_keep(
        store,
        &opened.with_detail("until", until.to_string()).with_detail("reason", reason),
    );
    Ok(Window { until, reason: reason.into() })
}

/// Closes the window, and says whether one was open.
pub fn close(store: &Store) -> io::Result<bool> {
    let was_open = window(store).is_some();
    files::remove_if_there(&store.path(FILE))?;
    if was_open {
        let closed = Record::event(EventKind::PanicOff, Severity::Info, "the panic window was closed");
        backlog::record_or_keep(store, &closed);
    }
    Ok(was_open)
}
