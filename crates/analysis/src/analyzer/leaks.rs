//! Where text goes, and the secrets that go with it.

use model::words::listed;
use model::{Act, Effect, Secret, Sink, secrets, value};
use shell::Variables;

use super::disk::Source;
use super::origin::{Origin, Tagged};
use super::overlay::Change;
use super::state::Analyzer;

/// These show a file for reading, where a search or a count shows only something about it.
const VIEWERS: &str = "cat bat head tail less more nl sed Read";

impl Analyzer<'_> {
    /// Returns whether the world's file is a secret: by its name, or because the session copied one into it.
    pub fn is_secret(&self, file: &str) -> bool {
        secrets::is_secret_file(file) || secrets::is_secret_directory(file) || self.holds_copied_secret(file)
    }

    /// Where the session's notes cannot be read, any file may hold a copy.
    fn holds_copied_secret(&self, file: &str) -> bool {
        self.known(self.world.written_secrets())
            .is_none_or(|files| files.binary_search_by(|it| it.as_str().cmp(file)).is_ok())
    }

    /// Like [`Self::is_secret`], but counting what this call has copied or written there.
    pub fn holds_secret(&self, file: &str) -> bool {
        match self.disk().source(file) {
            Source::World(origin) => self.is_secret(&origin) || secrets::is_secret_file(file),
            Source::Made(Change::File { data, .. }) => {
                secrets::is_secret_file(file) || self.secrets_in(data).next().is_some()
            }
            _ => false,
        }
    }

    /// Returns the value of an environment variable. `None` where it is not known to be set.
    pub fn variable(&mut self, name: &str) -> Option<String> {
        let shouted = !name.contains(|c: char| c.is_ascii_lowercase());
        let known = self.world.variable(name).filter(|_| !self.is_remote());
        if (shouted || known.is_some()) && secrets::is_secret_setting(name, known.unwrap_or("set")) {
            return Some(self.tag(Origin::Secret(Secret::Variable(name.into()))));
        }
        match name {
            "HOME" => Some(self.home().into()),
            _ => known.map(|text| value::from_text(text).into()),
        }
    }

    /// A value that stands for the whole environment.
    pub fn environment_dump(&mut self, variables: &Variables) -> String {
        // As after `export $(cat .env)`.
        self.loaded_secrets |= variables.exported_names().any(|name| self.secrets_in(name).next().is_some());
        let holds_secret = |name: &&str| {
            variables.exported(name).is_some_and(|text| self.secrets_in(&text).next().is_some())
        };
        let names = variables.exported_names().filter(holds_secret).map(String::from).collect();
        self.tag(Origin::Environment(names))
    }

    pub fn secrets_in<'s>(&'s self, text: &'s str) -> impl Iterator<Item = Secret> + 's {
        self.origins(text).filter_map(|origin| self.secret_of(origin))
    }

    fn secret_of(&self, origin: &Origin) -> Option<Secret> {
        match origin {
            Origin::Contents(file) if self.is_secret(file) => Some(Secret::File(file.clone())),
            Origin::Secret(secret) => Some(secret.clone()),
            Origin::Environment(_) => Some(Secret::Environment),
            _ => None,
        }
    }

    /// Returns unknown text made from `text`, in which a secret need no longer follow the first `=` of its line.
    pub fn scrambled(&mut self, text: &str) -> String {
        let has_secret = self.secrets_in(text).next().is_some();
        value::opaque_tainted(text)
            + &if has_secret { self.tag(Origin::MadeFrom([].into())) } else { String::new() }
    }

    /// Returns what is left of `text` once all after each `=` is gone: no secret, if it is a list of settings.
    pub fn only_names(&self, text: &str) -> String {
        let is_scrambled = |origin: &Origin| matches!(origin, Origin::MadeFrom(files) if files.is_empty());
        let is_settings = |secret: Secret| match secret {
            Secret::File(file) => secrets::is_settings_file(&file),
            Secret::Variable(_) => false,
            Secret::Output(command) => prints_settings(&command),
            Secret::Environment => true,
        };
        if self.secrets_in(text).all(is_settings) && !self.origins(text).any(is_scrambled) {
            value::unknown()
        } else {
            value::opaque_tainted(text)
        }
    }

    /// Returns whether a dump of the environment would show a secret among the lines that `shown` picks.
    pub fn dump_shows_secret(&self, exported: &[String], shown: impl Fn(&str) -> bool) -> bool {
        let mut inherited = self.world.environment().iter();
        exported.iter().any(|name| shown(&format!("{name}=")))
            || inherited.any(|(name, text)| {
                secrets::is_secret_setting(name, text) && shown(&format!("{name}={text}"))
            })
    }

    pub fn leak(&mut self, text: &str, to: &Sink) {
        for index in value::tags(text) {
            let Some(Tagged { origin, span, by }) = self.origins.get(index) else { continue };
            if let (Origin::Environment(exported), Sink::Model | Sink::File(_)) = (origin, to)
                && !self.loaded_secrets
                && !self.dump_shows_secret(exported, |_| true)
            {
                continue;
            }
            if let Some(secret) = self.secret_of(origin) {
                // What is shown is charged to the command that read it, since printing has no place of its own.
                let (span, by) =
                    if *to == Sink::Model { (*span, by) } else { (self.site.span, &self.report.by) };
                self.report.add(Effect::Leak { secret, to: to.clone() }, &self.site, span, by.clone());
            }
        }
    }

    /// `text` reaches the model.
    pub fn show(&mut self, text: &str) {
        self.leak(text, &Sink::Model);
        for index in value::tags(text) {
            if let Some(Tagged { origin: Origin::Contents(file), span, by }) = self.origins.get(index)
                && listed(VIEWERS, by)
            {
                self.report.add(Effect::Show(file.clone()), &self.site, *span, by.clone());
            }
        }
    }

    /// `text` is bound for people.
    pub fn message(&mut self, text: &str) {
        self.leak(text, &Sink::Message);
        let text = self.read_in(text);
        self.emit(Effect::Message { text });
    }

    /// `text` hands work to another agent.
    pub fn delegate(&mut self, text: &str) {
        let brief = self.read_in(text);
        self.emit(Effect::Delegate { brief });
    }

    /// Connects to `address` (a URL or a host), and returns a value that stands for what comes back.
    pub fn fetch(&mut self, address: &str) -> String {
        self.send(address, "");
        // A variable in a URL is how many services authenticate. A file's text there is an upload.
        if self.secrets_in(address).any(|secret| !secret.is_single()) {
            self.send(address, address);
        }
        self.tag(Origin::Unseen("downloaded code"))
    }

    /// Uploads `data` to `address`, a URL or a host.
    pub fn send(&mut self, address: &str, data: &str) {
        let host = host_of(address);
        if !is_loopback(host) {
            self.emit(Effect::Connect { host: host.into() });
            self.leak(data, &Sink::Host(host.into()));
        }
    }

    /// Reports a copy of files to `host` as a way to ship them.
    pub fn ship_to(&mut self, host: &str) {
        self.act(Act::Ship, format!("copy files to {host}"));
    }

    /// `body` without the single secrets that stand in a field for logging in, as in `client_secret=$X`.
    pub fn without_logins(&self, body: &str) -> String {
        let logs_in = |at: usize, c: char| {
            let field = body[..at].trim_end_matches(['"', '\'', ' ', ':', '=']);
            let field = field.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or("");
            self.secrets_in(c.encode_utf8(&mut [0; 4])).any(|secret| secret.is_single())
                && (secrets::is_secret_name(field) || field == "key")
        };
        body.char_indices().filter(|&(at, c)| value::is_hole(c) && !logs_in(at, c)).map(|(_, c)| c).collect()
    }
}

/// Returns whether a `command` that prints secrets prints them as `NAME=value` lines.
fn prints_settings(command: &str) -> bool {
    let marks = "env dotenv dotenvx --kv --shell -s user-secrets infisical inject";
    command.split([' ', '=']).any(|word| listed(marks, word) || secrets::is_settings_file(word))
}

/// Returns the host in a URL, or in `user@host:path`.
pub fn host_of(address: &str) -> &str {
    let (host, _) = split_url(address);
    match host.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next().unwrap_or(bracketed),
        None => host.split(':').next().unwrap_or(host),
    }
}

/// Returns a URL's host with its port, and all that follows them.
pub fn split_url(address: &str) -> (&str, &str) {
    // In `example.com/?next=http://localhost`, what stands before the `://` is no scheme.
    let after_scheme = address.split_once("://").filter(|(scheme, _)| !scheme.contains(['/', '?', '#']));
    let rest = after_scheme.map_or(address, |(_, rest)| rest);
    let (authority, route) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    (authority.rsplit('@').next().unwrap_or(authority), route)
}

pub fn is_loopback(host: &str) -> bool {
    let numeric = host.parse::<std::net::IpAddr>().is_ok_and(|ip| ip.is_loopback() || ip.is_unspecified());
    numeric || host == "localhost" || host.ends_with(".localhost")
}
