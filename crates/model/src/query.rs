//! Sets of commits and of processes, which an effect names and the world looks up.

/// A set of commits that no remote has.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum History {
    /// Those on any local branch or `HEAD`.
    All,
    /// Those that only `branch` (or a detached `HEAD`, for `None`) holds: no other branch, no tag,
    /// and not the revision `kept`.
    OnlyOn { branch: Option<String>, kept: Option<String> },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ProcessQuery {
    Id(u32),
    /// Every member of a process group.
    Group(u32),
    ChildrenOf(u32),
    /// A regular expression over the program's name, or with `full` over its command line.
    Named {
        pattern: String,
        full: bool,
    },
    /// Every process with a TCP or UDP socket on this local port.
    Port(u16),
}
