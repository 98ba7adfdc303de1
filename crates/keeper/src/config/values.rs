//! The kinds of value that are checked as they are read, so that an error has its line.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::time::Duration;

use jiff::{SignedDuration, Span, SpanRelativeTo};
use serde::Deserialize;

/// Far enough for any use, and near enough to add to any time.
const MAX_LENGTH: SignedDuration = SignedDuration::from_hours(24 * 3660);

/// The name of a seat, cron, watch or export. It is safe in a path and in a tmux command.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(String);

impl TryFrom<String> for Name {
    type Error = std::io::Error;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        seats::check_name(&name).map(|()| Self(name))
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Name {
    fn borrow(&self) -> &str {
        self
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self)
    }
}

/// A length of time, such as `"90s"`, `"71 hours"` or `"30d"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct TimeSpan(pub SignedDuration);

impl TimeSpan {
    pub const fn minutes<const N: i64>() -> Self {
        Self(SignedDuration::from_mins(N))
    }

    pub fn std(self) -> Duration {
        self.0.unsigned_abs()
    }
}

impl TryFrom<String> for TimeSpan {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let length =
            text.parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
        let length =
            length.ok().filter(|length| (SignedDuration::from_secs(1)..=MAX_LENGTH).contains(length));
        length
            .map(Self)
            .ok_or_else(|| format!("`{text}` is no length of time. Write it like 90s, 15m, 2h or 30d"))
    }
}

/// Shows it in its one or two largest units.
impl fmt::Display for TimeSpan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = self.0.as_secs().max(0);
        let units = [
            (seconds / 86_400, "d"),
            (seconds / 3600 % 24, "h"),
            (seconds / 60 % 60, "m"),
            (seconds % 60, "s"),
        ];
        let largest =
            units.iter().skip_while(|(count, _)| *count == 0).take(2).filter(|(count, _)| *count > 0);
        let parts: Vec<_> = largest.map(|(count, unit)| format!("{count}{unit}")).collect();
        out.pad(&if parts.is_empty() { "0s".into() } else { parts.join(" ") })
    }
}

/// An HTTP address. It may hold a key, so only its host is ever shown.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Url(ureq::http::Uri);

impl Url {
    pub fn host(&self) -> &str {
        self.0.host().unwrap_or_default()
    }

    pub fn whole(&self) -> &ureq::http::Uri {
        &self.0
    }

    /// Appends `path` to `base`, or to the address `or` where there is no base.
    pub fn joined(base: Option<&Self>, or: &str, path: &str) -> String {
        format!("{}/{path}", base.map_or(or.into(), |base| base.0.to_string()).trim_end_matches('/'))
    }
}

impl TryFrom<String> for Url {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let url = text.parse::<ureq::http::Uri>().ok();
        let url = url.filter(|url| matches!(url.scheme_str(), Some("http" | "https")));
        url.map(Self).ok_or("this is no address: it must begin with https:// or http://, and hold no spaces")
    }
}

/// Defaults for `#[serde(default = ...)]`.
pub(super) fn yes() -> bool {
    true
}

pub(super) fn number<const N: u64>() -> u64 {
    N
}
