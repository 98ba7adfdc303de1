//! Running more code: shell text, programs, and the files that hold either.

use std::sync::Arc;

use model::{Effect, Gap, Secret, Target, path, secrets, value};
use shell::{Site, Start, Status, Variables};
use world::{Follow, Kind};

use super::disk::Source;
use super::origin::Origin;
use super::state::{Analyzer, Call};

/// Wrappers and interpreters nest no deeper than this.
const MAX_DEPTH: usize = 200;
/// A script that runs itself by the very same command is followed for this many further rounds.
const MAX_RECURSIONS: usize = 4;
/// A file that sources itself more often than this is reported as a gap.
const MAX_SOURCED_ROUNDS: usize = 16;
/// A generated script of fewer bytes is a mere launcher, and is followed like any other.
const MIN_BUILT_SIZE: u64 = 32 << 10;

/// Code from a file.
pub struct Script {
    pub text: String,
    /// Where it lies, unless the call has written it itself.
    pub file: Option<Arc<str>>,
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
        let (outer, by, on_success) = (self.site.clone(), self.report.by.clone(), self.flags.current);
        let site = Site { depth: outer.depth + 1, path_condition: self.path_condition().0, ..outer.clone() };
        let maybe_zsh = call.name == "zsh";
        // The round that may be the last stands for all later ones, in which the variables may have any value.
        let is_last = self.rounds(self.report.script()) > MAX_RECURSIONS && self.repeats() >= MAX_RECURSIONS;
        let variables = if is_last { &widened(call.variables) } else { call.variables };
        let start = Start { site, arguments, variables, stdin: call.stdin, maybe_zsh, exit_on_error };
        let output = shell::walk(text, start, self);
        (self.site, self.report.by, self.flags.current, self.status) =
            (outer, by, on_success, Status::Either);
        output
    }

    /// Runs a program, which gets `call`'s input and variables, and returns what it prints.
    pub fn execute(&mut self, words: &[String], call: &Call) -> String {
        let Some((program, arguments)) = words.split_first() else { return String::new() };
        self.nested(|analyzer| (analyzer.run_program)(analyzer, program, &Call { arguments, ..*call }))
    }

    /// Runs `body` one level deeper, unless that passes a limit.
    pub fn nested(&mut self, body: impl FnOnce(&mut Self) -> String) -> String {
        if self.site.depth > MAX_DEPTH {
            self.gap(Gap::Limit("commands nest over 200 levels deep"));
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
            self.gap(Gap::Code(kind));
        } else if loads_settings {
            self.loaded_secrets = true;
        } else if !self.origins(word).any(|origin| matches!(origin, Origin::ShellSetup)) {
            self.gap(Gap::Command(word.into()));
        }
    }

    /// Returns whether a shell that reads its input now would be reading a network socket.
    pub fn is_on_socket(&self) -> bool {
        self.on_socket
    }

    /// Returns the code in the file `word`. `None` where there is none, or after reporting that it cannot be seen.
    pub fn script(&mut self, word: &str) -> Option<Script> {
        let Some(file) = self.local(word, Follow::Link) else {
            if !self.is_remote() && !value::is_known(path::name(word)) {
                self.unseen(word);
            }
            return None;
        };
        let data = self.contents(word);
        match self.sole_origin(&data) {
            Some(Origin::Contents(origin)) if !secrets::is_secret_file(&origin) => {
                if self.world.kind(&origin).is_certainly(|kind| matches!(kind, None | Some(Kind::Directory)))
                {
                    return None;
                }
                let text = self.known(self.world.read(&origin))?;
                let text = value::from_text(text.trim_start_matches('\u{feff}')).replace("\r\n", "\n");
                Some(Script { text, file: Some(origin.into()) })
            }
            _ if self.written_text(&file).is_none() && self.secrets_in(&data).next().is_none() => None,
            _ => Some(Script { text: self.visible_code(&data)?, file: None }),
        }
    }

    /// Returns whether the call has written the file `word` with the output of a program that nothing is known of.
    pub fn is_generated(&self, word: &str) -> bool {
        let text = self.local(word, Follow::Link).and_then(|file| self.written_text(&file));
        text.is_some_and(|text| {
            text.starts_with(value::UNKNOWN) && self.origins(text).all(|it| matches!(it, Origin::MadeFrom(_)))
        })
    }

    /// Returns whether this call or an earlier one of the session wrote the file `word`.
    pub fn is_just_written(&self, word: &str) -> bool {
        self.local(word, Follow::Link).is_some_and(|file| self.has_written(&file))
    }

    /// Like [`Self::is_just_written`], for a path that is resolved already.
    pub fn has_written(&self, file: &str) -> bool {
        self.written_text(file).is_some() || self.world.was_written(file).is_possibly(|written| written)
    }

    /// Returns whether the file `word` is a long script that a tool generated, such as Autoconf's `configure`.
    ///
    /// Like a compiled program, it is a build's product and too tangled to follow. Its opening comment says
    /// what it is. What the session wrote never counts, whatever it says of itself.
    pub fn is_built_script(&self, word: &str) -> bool {
        let says_generated = |head: Vec<u8>| {
            let head = String::from_utf8_lossy(&head).to_lowercase();
            let comment = head.lines().take_while(|line| line.starts_with('#'));
            comment.flat_map(|line| line.split(|c: char| !c.is_alphabetic())).any(|word| word == "generated")
        };
        self.local(word, Follow::Link).is_some_and(|file| {
            matches!(self.disk().source(&file), Source::World(origin) if origin == file)
                && self.world.entry(&file).is_certainly(|it| it.is_some_and(|it| it.size >= MIN_BUILT_SIZE))
                && self.world.head(&file).is_certainly(says_generated)
                && !self.has_written(&file)
        })
    }

    /// Returns the first line of the file `word`, where it is text.
    pub fn first_line(&mut self, word: &str) -> Option<String> {
        let file = self.local(word, Follow::Link)?;
        let head = match self.disk().source(&file) {
            Source::World(origin) => {
                self.known(self.world.kind(&origin))?.filter(|kind| *kind == Kind::File)?;
                String::from_utf8_lossy(&self.known(self.world.head(&origin))?).into_owned()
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
    pub fn within<T>(&mut self, file: Option<Arc<str>>, body: impl FnOnce(&mut Self) -> T) -> T {
        self.enter(file);
        let result = body(self);
        self.leave();
        result
    }

    /// Returns whether `script` has run itself so often that one more round would show nothing new.
    ///
    /// With other arguments it is followed further, until the limit on nesting reports a gap.
    pub fn is_recursing(&self, script: &Script) -> bool {
        self.rounds(script.file.as_ref()) > MAX_RECURSIONS
            && (!self.site.reachable || self.repeats() > MAX_RECURSIONS)
    }

    /// Returns how many times `file` is being followed within itself.
    fn rounds(&self, file: Option<&Arc<str>>) -> usize {
        self.report.scripts.iter().flatten().filter(|running| Some(*running) == file).count()
    }

    /// Returns how many of the programs around the current one have the same words and directory.
    fn repeats(&self) -> usize {
        let effects = self.report.effects();
        let places = std::iter::successors(self.report.running, |&place| effects[place].parent());
        let mut runs = places.map(|place| (&effects[place].effect, &effects[place].cwd));
        runs.next().map_or(0, |current| runs.filter(|run| *run == current).count())
    }

    fn enter(&mut self, file: Option<Arc<str>>) {
        self.report_doubts();
        let inner = file.or_else(|| self.report.script().cloned());
        self.report.scripts.push(inner);
    }

    pub(super) fn leave(&mut self) {
        self.report_doubts();
        self.report.scripts.pop();
    }

    /// Opens a file for `source`. An installed tool's is as opaque as a program on the `PATH`.
    pub(super) fn enter_sourced(&mut self, word: &str) -> Option<String> {
        if secrets::is_secret_file(word) {
            self.loaded_secrets = true;
            return None;
        }
        if let Some(file) = self.local(word, Follow::Link).filter(|file| self.is_installed(file)) {
            self.emit(Effect::Read(Target::Path(file)));
            return None;
        }
        let script = self.script(word)?;
        // A sourced file shares all of the shell's state, so no round is known to be like the one before.
        if self.rounds(script.file.as_ref()) > MAX_SOURCED_ROUNDS {
            self.gap(Gap::Limit("a file sources itself over 16 times"));
            return None;
        }
        self.enter(script.file);
        Some(script.text)
    }

    /// Returns whether `file` belongs to the system or to a tool in the home's hidden directories.
    pub fn is_installed(&self, file: &str) -> bool {
        let places = self.world.places();
        let system =
            ["/etc", "/usr", "/bin", "/opt", "/nix"].iter().any(|directory| path::within(file, directory));
        let hidden = path::relative(file, &places.home).is_some_and(|rest| rest.starts_with('.'));
        let own = places.project.as_ref().is_some_and(|project| path::within(file, project));
        ((system || hidden) && !own || file.contains("/node_modules/")) && !self.is_just_written(file)
    }
}

/// Returns `variables` with the value of each exported one unknown.
fn widened(variables: &Variables) -> Variables {
    let mut widened = variables.clone();
    for name in variables.exported_names() {
        widened.export(name, &value::opaque_tainted(&variables.exported(name).unwrap_or_default()));
    }
    widened
}
