//! The analyzer as the shell's walk sees it.

use shell::{Command, Ran, Runner, Site, Status, Trouble, value};
use world::{Kind, path};

use super::{Analyzer, Follow};
use crate::effect::{Effect, Sink};
use crate::programs::Call;

impl Runner for Analyzer<'_> {
    fn arrive(&mut self, site: Site) {
        (self.site, self.proves) = (site, 0);
    }

    fn spend(&mut self) -> bool {
        Analyzer::spend(self)
    }

    fn trouble(&mut self, trouble: Trouble) {
        self.emit(match trouble {
            Trouble::Unparsed(error) => Effect::Unparsed(error),
            Trouble::ForksWithoutEnd => Effect::ForkWithoutEnd,
        });
    }

    fn run(&mut self, command: &Command) -> Ran {
        self.status = Status::Either;
        let call = Call { name: "", arguments: &[], stdin: command.stdin, variables: command.variables };
        let output = self.execute(command.words, &call);
        self.globbed.clear();
        Ran { output, status: self.status, proves: self.proves }
    }

    fn variable(&mut self, name: &str) -> Option<String> {
        Analyzer::variable(self, name)
    }

    fn home_of(&mut self, user: &str) -> String {
        match user {
            _ if user == path::name(self.home()) => self.home().into(),
            "root" => "/root".into(),
            _ => path::join(path::parent(self.home()).filter(|homes| *homes != "/").unwrap_or("/home"), user),
        }
    }

    fn glob(&mut self, pattern: &str) -> Vec<String> {
        Analyzer::glob(self, pattern)
    }

    fn exists(&mut self, path: &str, folder: bool) -> bool {
        self.certain_kind(path).is_some_and(|kind| !folder || kind == Kind::Folder)
    }

    fn folder(&mut self, path: &str, physical: bool) -> String {
        self.local(path, Follow::Link).filter(|_| physical).unwrap_or_else(|| self.absolute(path))
    }

    fn read(&mut self, path: &str) -> String {
        self.blame("the redirect");
        self.contents(path)
    }

    fn truncate(&mut self, path: &str) {
        self.on_socket |= path.starts_with("/dev/tcp/");
        if value::is_known(path) {
            self.disk.truncated.extend(self.local(path, Follow::Link));
        }
    }

    fn write(&mut self, path: &str, append: bool, data: &str) {
        self.blame("the redirect");
        if append { self.append(path, data) } else { Analyzer::write(self, path, data) }
    }

    fn show(&mut self, text: &str) {
        Analyzer::show(self, text);
    }

    fn trace(&mut self, text: &str) {
        // A script's variables are those of its CI, and seldom set here.
        if self.script.is_none() && !self.site.manner.errors_redirected {
            self.leak(text, &Sink::Model);
        }
    }

    fn names_in(&mut self, lines: &str) -> String {
        self.only_names(lines)
    }

    fn pipe(&mut self, data: String) -> String {
        Analyzer::pipe(self, data)
    }

    fn enter_script(&mut self, path: &str) -> Option<String> {
        self.blame("source");
        self.enter_sourced(path)
    }

    fn leave_script(&mut self) {
        self.leave();
    }

    fn spread(&mut self, word: &str) -> Vec<String> {
        Analyzer::spread(self, word)
    }

    fn gather(&mut self, words: Vec<String>) -> String {
        self.any_of(words)
    }
}
