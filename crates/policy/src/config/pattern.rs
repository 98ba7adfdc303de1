//! The patterns that a policy is written in.

pub use regex_lite::Regex;
