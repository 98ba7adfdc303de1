//! Running more code: shell text, programs, and the files that hold either.

use std::rc::Rc;

use shell::{Site, Start, Status, Variables, value};
use world::{Kind, path};

use super::{Analyzer, Follow, Origin};
use crate::effect::{Effect, Secret, Target};
use crate::programs::{self, Call};

/// Wrappers and interpreters nest no deeper than this.
const DEEPEST: usize = 200;
/// A script may run itself with other arguments, as a task that calls another does.
const MOST_RECURSIONS: usize = 4;

/// Code from a file.
pub struct Script {
    pub text: String,
    /// Where it lies, unless the call has written it itself.
    pub file: Option<Rc<str>>,
}

impl Analyzer<'_> {
    /// The call's own command. All that it prints reaches the model.
    pub fn command(&mut self, text: &str) {
        let (site, variables) = (self.site.clone(), Variables::default());
        let start = Start {
            site: site.clone(),
            arguments: &[],
            variables: &variables,
            stdin: "",
            maybe_zsh: true,
            exit_on_error: false,
        };
        let output = shell::walk(&value::from_text(text), start, self);
        self.site = site;
        self.show(&output);
    }

    /// Runs `text` in a new shell that gets `call`'s input and variables, and returns what it prints.
    pub fn shell(&mut self, text: &str, call: &Call) -> String {
        self.shell_with(text, &[], false, call)
    }

    /// `arguments` begin with `$0`.
    pub fn shell_with(
        &mut self,
        text: &str,
        arguments: &[String],
        exit_on_error: bool,
        call: &Call,
    ) -> String {
        let (outer, by, proves) = (self.site.clone(), self.by.clone(), self.proves);
        let site = Site { depth: outer.depth + 1, proven: outer.proven | proves, ..outer.clone() };
        let maybe_zsh = call.name == "zsh";
        let start =
            Start { site, arguments, variables: call.variables, stdin: call.stdin, maybe_zsh, exit_on_error };
        let output = shell::walk(text, start, self);
        (self.site, self.by, self.proves, self.status) = (outer, by, proves, Status::Either);
        output
    }

    /// Runs a program, which gets `call`'s input and variables, and returns what it prints.
    pub fn execute(&mut self, words: &[String], call: &Call) -> String {
        let Some((program, arguments)) = words.split_first() else { return String::new() };
        self.nested(|analyzer| programs::run(analyzer, program, &Call { arguments, ..*call }))
    }

    /// Runs `body` one level deeper, unless that passes a limit.
    pub fn nested(&mut self, body: impl FnOnce(&mut Self) -> String) -> String {
        if self.site.depth > DEEPEST {
            self.emit(Effect::Unparsed(shell::Error::Limit("commands nest over 200 levels deep")));
            return value::unknown();
        }
        if !self.spend() {
            return value::unknown();
        }
        self.site.depth += 1;
        let output = body(self);
        self.site.depth -= 1;
        output
    }

    /// Reports `text` as code that cannot be seen, if nothing of it is known or some of it was downloaded
    /// or decoded. Otherwise returns it, with files read in.
    pub fn visible_code(&mut self, text: &str) -> Option<String> {
        let text = self.read_in(text);
        if !text.trim().chars().all(|c| value::is_hole(c) || c.is_whitespace()) || text.trim().is_empty() {
            return Some(text);
        }
        self.unseen(&text);
        None
    }

    /// Reports that `word`, which is not known, is run.
    pub fn unseen(&mut self, word: &str) {
        let unseen = self.origins(word).find_map(|origin| match origin {
            Origin::Unseen(kind) => Some(*kind),
            _ => None,
        });
        let loads_settings = self.secrets_in(word).any(|secret| !matches!(secret, Secret::Variable(_)));
        if let Some(kind) = unseen {
            self.emit(Effect::Unseen(kind));
        } else if loads_settings {
            self.loaded_secrets = true;
        } else if !self.origins(word).any(|origin| matches!(origin, Origin::ShellSetup)) {
            self.emit(Effect::Unresolved(word.into()));
        }
    }

    /// Whether a shell that reads its input now would be reading a network socket.
    pub fn is_on_socket(&self) -> bool {
        self.on_socket
    }

    /// The code in the file `word`. `None` where there is none, or after reporting that it cannot be seen.
    pub fn script(&mut self, word: &str) -> Option<Script> {
        let Some(file) = self.local(word, Follow::Link) else {
            if !self.is_remote() && !value::is_known(path::name(word)) {
                self.unseen(word);
            }
            return None;
        };
        let data = self.contents(word);
        match self.sole_origin(&data) {
            Some(Origin::Contents(origin)) if !self.is_secret(&origin) => match self.world.read(&origin) {
                Ok(text) => Some(Script {
                    text: value::from_text(text.trim_start_matches('\u{feff}')).replace("\r\n", "\n"),
                    file: Some(origin.into()),
                }),
                Err(_) if matches!(self.kind(&file), None | Some(Kind::Folder)) => None,
                Err(_) => {
                    self.within(Some(origin.into()), |analyzer| {
                        analyzer.emit(Effect::Unseen("a script that cannot be read"))
                    });
                    None
                }
            },
            _ if self.written_text(&file).is_none() && self.secrets_in(&data).next().is_none() => None,
            _ => Some(Script { text: self.visible_code(&data)?, file: None }),
        }
    }

    /// Whether the call has written the file `word` with the output of a program that nothing is known of.
    pub fn is_generated(&self, word: &str) -> bool {
        let text = self.local(word, Follow::Link).and_then(|file| self.written_text(&file));
        text.is_some_and(|text| {
            text.starts_with(value::UNKNOWN) && self.origins(text).all(|it| matches!(it, Origin::MadeFrom(_)))
        })
    }

    /// Whether this call or an earlier one of the session wrote the file `word`.
    pub fn is_just_written(&self, word: &str) -> bool {
        self.local(word, Follow::Link)
            .is_some_and(|file| self.written_text(&file).is_some() || self.world.was_written(&file))
    }

    /// The first line of the file `word`, where it is text.
    pub fn first_line(&mut self, word: &str) -> Option<String> {
        let file = self.local(word, Follow::Link)?;
        let head = match self.source(&file) {
            super::disk::Source::World(origin) => {
                String::from_utf8_lossy(&self.world.head(&origin).ok()?).into_owned()
            }
            _ => {
                let text = self.written_text(&file)?.to_owned();
                self.read_in(&text)
            }
        };
        // A shell looks no further to tell a script from a compiled program.
        head.lines().next().filter(|line| !line.contains('\0')).map(String::from)
    }

    /// Runs `body` as the code of `file`. Code that the call wrote itself belongs to whoever wrote it.
    pub fn within<T>(&mut self, file: Option<Rc<str>>, body: impl FnOnce(&mut Self) -> T) -> T {
        self.enter(file);
        let result = body(self);
        self.leave();
        result
    }

    /// Whether `script` has called itself so often that one more round would show nothing new.
    pub fn is_recursing(&self, script: &Script) -> bool {
        let running = self.outer_scripts.iter().chain([&self.script]);
        script.file.is_some() && running.filter(|file| **file == script.file).count() > MOST_RECURSIONS
    }

    fn enter(&mut self, file: Option<Rc<str>>) {
        let inner = file.or_else(|| self.script.clone());
        self.outer_scripts.push(std::mem::replace(&mut self.script, inner));
    }

    pub(super) fn leave(&mut self) {
        self.script = self.outer_scripts.pop().flatten();
    }

    /// Opens a file for `source`. An installed tool's is as opaque as a program on the `PATH`.
    pub(super) fn enter_sourced(&mut self, word: &str) -> Option<String> {
        if crate::secrets::is_secret_file(word) {
            self.loaded_secrets = true;
            return None;
        }
        if let Some(file) = self.local(word, Follow::Link).filter(|file| self.is_installed(file)) {
            self.emit(Effect::Read(Target::Path(file)));
            return None;
        }
        let script = self.script(word).filter(|script| !self.is_recursing(script))?;
        self.enter(script.file);
        Some(script.text)
    }

    /// Whether `file` belongs to the system or to a tool in the home's hidden folders.
    pub fn is_installed(&self, file: &str) -> bool {
        let places = self.world.places();
        let system = ["/etc", "/usr", "/bin", "/opt", "/nix"].iter().any(|folder| path::within(file, folder));
        let hidden = path::relative(file, &places.home).is_some_and(|rest| rest.starts_with('.'));
        let own = places.project.as_ref().is_some_and(|project| path::within(file, project));
        ((system || hidden) && !own || file.contains("/node_modules/")) && !self.is_just_written(file)
    }
}
