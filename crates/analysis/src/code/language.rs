//! The languages that are read.

use crate::database::address::ThirdSlash;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Also a Django or Flask console.
    Python,
    /// Also TypeScript.
    JavaScript,
    Mongo,
    Perl,
    /// Also a Rails console.
    Ruby,
    /// Also Laravel's tinker.
    Php,
    PowerShell,
    AppleScript,
    Awk,
}

impl Language {
    /// Returns how the language's libraries read `sqlite:///`.
    pub fn third_slash(self) -> ThirdSlash {
        if self == Self::Python { ThirdSlash::Separator } else { ThirdSlash::Root }
    }
}
