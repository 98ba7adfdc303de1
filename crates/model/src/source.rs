//! Where an effect comes from.

use std::sync::Arc;

use crate::effect::Effect;

/// An effect, and what brought it about.
#[derive(Clone, Debug, PartialEq)]
pub struct EffectRecord {
    pub effect: Effect,
    /// The program, function or tool, such as `git reset --hard`.
    pub by: Arc<str>,
    /// The working directory.
    pub cwd: Arc<str>,
    pub source: Source,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// The analysis foresaw it in a tool call.
    Call(CallSite),
    /// A running process is about to cause it.
    SystemCall { process: u32 },
}

/// The place in a tool call that causes an effect.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CallSite {
    /// The part of the call's command. It is empty for other tools.
    pub span: Span,
    /// The file on disk whose code causes it.
    pub script: Option<Arc<str>>,
    /// The host or container that it happens in, where that is not this machine.
    pub remote: Option<Arc<str>>,
    pub context: ExecContext,
    /// The index, among the call's effects, of the [`Effect::Run`] that it happens in.
    pub parent: Option<usize>,
    /// The command is one that the policy's `[ship]` section has `shutgate ship` run.
    pub from_policy: bool,
}

/// A range of bytes in a command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

/// How a command runs, as whoever waits for the shell sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ExecContext {
    pub in_background: bool,
    /// It stands in a loop that may go on for any number of rounds.
    pub repeated: bool,
    /// Its output no longer goes to the outermost shell's.
    pub output_redirected: bool,
    pub errors_redirected: bool,
}

impl EffectRecord {
    pub fn site(&self) -> Option<&CallSite> {
        match &self.source {
            Source::Call(site) => Some(site),
            Source::SystemCall { .. } => None,
        }
    }

    /// Returns the part of the command that causes it, where there is a command.
    pub fn span(&self) -> Option<Span> {
        self.site().map(|site| site.span).filter(|span| span.end > span.start)
    }

    pub fn script(&self) -> Option<&str> {
        self.site()?.script.as_deref()
    }

    pub fn remote(&self) -> Option<&str> {
        self.site()?.remote.as_deref()
    }

    pub fn parent(&self) -> Option<usize> {
        self.site()?.parent
    }

    pub fn context(&self) -> ExecContext {
        self.site().map(|site| site.context).unwrap_or_default()
    }
}
