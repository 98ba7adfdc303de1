//! Answers about the machine, which may be unknown.

use std::fmt;

/// An answer about the machine.
///
/// Unlike a `Result`, it has no `ok()`, no `unwrap_or()` and no default, because "unknown" must never
/// be read as "nothing there". A caller matches on it, or hands it up with `known!`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Fact<T> {
    Known(T),
    Unknown(Unknown),
}

/// The reason that a question has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unknown {
    /// The reason, in words for the user.
    pub why: String,
    /// Permission was denied, so a program with the same rights cannot get there either.
    pub denied: bool,
}

/// Yields a known [`Fact`]'s value, and returns an unknown one from the function, as `?` does an error.
#[macro_export]
macro_rules! known {
    ($fact:expr) => {
        match $fact {
            $crate::Fact::Known(value) => value,
            $crate::Fact::Unknown(unknown) => return $crate::FromUnknown::from_unknown(unknown),
        }
    };
}

/// A return type that can carry an unknown answer up to its caller. `Option` is not one.
pub trait FromUnknown {
    fn from_unknown(unknown: Unknown) -> Self;
}

impl<T> FromUnknown for Fact<T> {
    fn from_unknown(unknown: Unknown) -> Self {
        Fact::Unknown(unknown)
    }
}

impl<T, E: From<Unknown>> FromUnknown for Result<T, E> {
    fn from_unknown(unknown: Unknown) -> Self {
        Err(unknown.into())
    }
}

impl<T> Fact<T> {
    pub fn unknown(why: impl Into<String>) -> Self {
        Fact::Unknown(Unknown::new(why))
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Fact<U> {
        Fact::Known(change(known!(self)))
    }

    pub fn and_then<U>(self, next: impl FnOnce(T) -> Fact<U>) -> Fact<U> {
        next(known!(self))
    }

    pub fn as_ref(&self) -> Fact<&T> {
        match self {
            Fact::Known(value) => Fact::Known(value),
            Fact::Unknown(unknown) => Fact::Unknown(unknown.clone()),
        }
    }

    /// Returns whether the answer is known and passes `test`. Use it for what earns an exemption.
    pub fn is_certainly(self, test: impl FnOnce(T) -> bool) -> bool {
        match self {
            Fact::Known(value) => test(value),
            Fact::Unknown(_) => false,
        }
    }

    /// Returns whether the answer is unknown or passes `test`. Use it for what makes a call harmful.
    pub fn is_possibly(self, test: impl FnOnce(T) -> bool) -> bool {
        !self.is_certainly(|value| !test(value))
    }
}

impl<T> From<Result<T, Unknown>> for Fact<T> {
    fn from(result: Result<T, Unknown>) -> Self {
        result.map_or_else(Fact::Unknown, Fact::Known)
    }
}

/// A collection is known only if each of its items is.
impl<T, C: FromIterator<T>> FromIterator<Fact<T>> for Fact<C> {
    fn from_iter<I: IntoIterator<Item = Fact<T>>>(facts: I) -> Self {
        facts.into_iter().map(|fact| Ok(known!(fact))).collect::<Result<C, Unknown>>().into()
    }
}

impl Unknown {
    pub fn new(why: impl Into<String>) -> Self {
        Self { why: why.into(), denied: false }
    }

    /// Describes a failure to read `what`.
    pub fn unreadable(what: &str, error: &std::io::Error) -> Self {
        let denied = error.kind() == std::io::ErrorKind::PermissionDenied;
        Self { why: format!("{what} cannot be read: {error}"), denied }
    }
}

impl fmt::Display for Unknown {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.why)
    }
}

impl std::error::Error for Unknown {}

impl From<Unknown> for std::io::Error {
    fn from(unknown: Unknown) -> Self {
        Self::other(unknown)
    }
}
