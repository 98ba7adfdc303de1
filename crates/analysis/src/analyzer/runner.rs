//! The analyzer as the shell's walk sees it.

use model::{Effect, Gap, Sink, path, value};
use shell::{Command, Ran, Runner, Site, Status, Trouble};
use world::{Follow, Kind};

use super::state::{Analyzer, Call};

impl Runner for Analyzer<'_> {
    fn arrive(&mut self, site: Site) {
        self.report_doubts();
        (self.site, self.flags.current) = (site, 0);
    }

    fn spend(&mut self) -> bool {
        Analyzer::spend(self)
    }

    fn trouble(&mut self, trouble: Trouble) {
        self.emit(match trouble {
            Trouble::Unparsed(shell::Error::Syntax { problem, .. }) => {
                Effect::Unanalyzed(Gap::Syntax(problem))
            }
            Trouble::Unparsed(shell::Error::Limit(limit)) => Effect::Unanalyzed(Gap::Limit(limit)),
            Trouble::ForksWithoutEnd => Effect::ForkWithoutEnd,
        });
    }

    fn run(&mut self, command: &Command) -> Ran {
        self.status = Status::Either;
        let call = Call { name: "", arguments: &[], stdin: command.stdin, variables: command.variables };
        let output = self.execute(command.words, &call);
        self.globbed.clear();
        Ran { output, status: self.status, on_success: self.flags.current }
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

    fn may_be_none(&self, words: &[String]) -> bool {
        Analyzer::may_be_none(self, words)
    }

    fn exists(&mut self, path: &str, directory: bool) -> bool {
        self.certain_kind(path).is_some_and(|kind| !directory || kind == Kind::Directory)
    }

    fn directory(&mut self, path: &str, physical: bool) -> String {
        self.local(path, Follow::Link).filter(|_| physical).unwrap_or_else(|| self.absolute(path))
    }

    fn read(&mut self, path: &str) -> String {
        self.blame("the redirect");
        self.contents(path)
    }

    fn truncate(&mut self, path: &str) {
        self.on_socket |= path.starts_with("/dev/tcp/");
        if value::is_known(path) {
            self.overlay.truncated.extend(self.local(path, Follow::Link));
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
        if self.report.script().is_none() && !self.site.context.errors_redirected {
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
