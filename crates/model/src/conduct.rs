//! How a program behaves, as far as the team guards and the ship gate care.

/// What the analysis has read from a program's arguments, so that no rule has to read them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conduct {
    pub changes: Changes,
    pub role: Option<Role>,
}

/// What a program may change besides the files that its other effects name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Changes {
    Nothing,
    /// It may write any file, as a build does.
    #[default]
    Files,
    /// It may change tracked files, or the commit that a name stands for.
    Repository,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    /// It is `rm`, which hosts stop to ask about.
    Rm {
        operands: Vec<String>,
    },
    /// It deletes in a way that hosts do not ask about.
    QuietDelete,
    /// It makes a link, from its last two operands.
    Link {
        operands: Vec<String>,
    },
    /// It is git, and uses the network.
    GitNetwork,
    AddWorktree {
        path: String,
    },
    Sleep {
        seconds: f64,
    },
    /// It ends the command that it runs after this long.
    TimeLimit {
        seconds: f64,
    },
    /// It waits for as long as something else takes, as `tail -f` does.
    Follow,
    /// It waits for the shell's background jobs.
    Join,
    /// It runs its command as a job, which outlives the call.
    Job,
    /// It only prints or trims text.
    Print,
}
