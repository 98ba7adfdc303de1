//! The description of one wrapper.

use crate::options::Syntax;

#[derive(Clone, Copy)]
pub struct Wrapper {
    pub syntax: Syntax<'static>,
    /// The subcommands that make it a wrapper, of which the first that fits counts. An empty one always fits.
    pub verbs: &'static [&'static str],
    pub operands: Operands,
    pub kind: Kind,
    /// Its options whose value is a line for a shell.
    pub line: &'static str,
    /// Its options whose value is the working directory.
    pub directory: &'static str,
    /// The options and first words with which it is no wrapper.
    pub unless: &'static str,
    pub shell: Shell,
    /// It hands `-m MODULE` and `FILE.py` to Python, and with one of these options a file of any name.
    pub python: Option<&'static str>,
    /// It puts secrets in the command's environment.
    pub loads_secrets: bool,
    /// Its other uses are not described, so they are judged as an unknown program's are.
    pub is_partial: bool,
}

/// The wrapper's own operands, which stand before the command.
#[derive(Clone, Copy)]
pub enum Operands {
    Count(usize),
    /// One or none.
    Optional,
    /// All words up to one of these.
    Until(&'static str),
}

/// How and where the command is run.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Plain,
    Superuser,
    /// Its first word is a package, whose name may carry a scope and a version.
    Package,
    /// Its words are joined into one line for a shell.
    Joined,
    /// Each of its words is a line for a shell.
    Lines,
    /// On a machine that is made for this one command.
    Throwaway,
    /// On another host, or in a container or a device.
    Remote,
}

/// When a wrapper that is given no command starts a shell, which then reads its input.
#[derive(Clone, Copy)]
pub enum Shell {
    Never,
    With(&'static str),
    Always,
}

/// Describes a wrapper whose command follows its options. `flags` take no value, and `valued` take one.
pub const fn options(flags: &'static str, valued: &'static str) -> Wrapper {
    Wrapper {
        syntax: Syntax::new(flags, valued),
        verbs: &[""],
        operands: Operands::Count(0),
        kind: Kind::Plain,
        line: "",
        directory: "",
        unless: "",
        shell: Shell::Never,
        python: None,
        loads_secrets: false,
        is_partial: false,
    }
}

/// Each of these sets the field of its name, or else the [`Syntax`]'s.
impl Wrapper {
    pub const fn optional(self, optional: &'static str) -> Self {
        Self { syntax: self.syntax.with_optional(optional), ..self }
    }

    pub const fn paired(self, paired: &'static str) -> Self {
        Self { syntax: self.syntax.with_paired(paired), ..self }
    }

    pub const fn permuting(self) -> Self {
        Self { syntax: self.syntax.permuting(), ..self }
    }

    pub const fn verbs(self, verbs: &'static [&'static str]) -> Self {
        Self { verbs, ..self }
    }

    pub const fn operands(self, operands: Operands) -> Self {
        Self { operands, ..self }
    }

    pub const fn kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub const fn line(self, line: &'static str) -> Self {
        Self { line, ..self }
    }

    pub const fn directory(self, directory: &'static str) -> Self {
        Self { directory, ..self }
    }

    pub const fn unless(self, unless: &'static str) -> Self {
        Self { unless, ..self }
    }

    pub const fn shell(self, shell: Shell) -> Self {
        Self { shell, ..self }
    }

    pub const fn python(self, script: &'static str) -> Self {
        Self { python: Some(script), ..self }
    }

    pub const fn loads_secrets(self) -> Self {
        Self { loads_secrets: true, ..self }
    }

    pub const fn partial(self) -> Self {
        Self { is_partial: true, ..self }
    }
}
