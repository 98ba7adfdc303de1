//! The target of a tool whose database only its own configuration tells: the command, with all that redirects it.

use model::words::listed;
use model::{Act, Resource, value};

use super::address;
use super::location::Engine;
use crate::analyzer::{Analyzer, Call};

/// A variable may choose a server or an environment if its name ends in one of these.
const PLACE_ENDINGS: &str = "ENV ENVIRONMENT STAGE PROFILE CONTEXT TARGET HOST HOSTS HOSTNAME ADDR ADDRESS SERVER \
    SERVICE PORT SOCKET URL URI DSN STRING CONNECTION ENDPOINT ENDPOINTS NODENAME DB DATABASE SCHEMA CLUSTER PROJECT \
    APP CONFIG SETTINGS";
/// And so it may if one of the parts of its name is among these.
const PLACE_PARTS: &str = "DB DATABASE DATASOURCE SETTINGS CONNECTIONSTRINGS";
/// These only choose an interpreter.
const TOOLCHAINS: &str = "VIRTUAL_ENV CONDA_DEFAULT_ENV";
/// To these `-p` is the port, and to other tools it may be the password.
const POSTGRES_TOOLS: &str = "dropdb pg_restore";

/// Reports that `call` destroys data. The target reads like the command: `RAILS_ENV=production rails db:drop`.
pub fn destroy(analyzer: &mut Analyzer, call: &Call, what: &str) {
    let mut words = Vec::new();
    // Another machine, or a file of settings that was loaded, may point the tool at any database.
    if analyzer.is_remote() || analyzer.loaded_secrets {
        words.push(value::unknown());
    }
    let mut names: Vec<&str> = call.variables.exported_names().filter(|name| chooses_place(name)).collect();
    names.sort_unstable();
    for name in names {
        words.extend(call.variables.exported(name).map(|text| format!("{name}={}", shown(&text))));
    }
    words.push(call.name.into());
    words.extend(arguments(call));
    analyzer.act_on(Act::DestroyData, what, Some(Resource::Named(words.join(" "))));
}

fn chooses_place(name: &str) -> bool {
    let name = name.to_uppercase();
    let tells = PLACE_ENDINGS.split_whitespace().any(|ending| name.ends_with(ending))
        || name.split('_').any(|part| listed(PLACE_PARTS, part));
    !value::is_known(&name) || (tells && !names_password(&name) && !listed(TOOLCHAINS, &name))
}

fn names_password(name: &str) -> bool {
    let name = name.to_lowercase();
    ["pass", "pwd", "token", "secret", "key"].iter().any(|sign| name.contains(sign))
}

/// Returns the arguments without the passwords among them.
fn arguments(call: &Call) -> Vec<String> {
    let is_short = |word: &str| word.starts_with("-p") && !listed(POSTGRES_TOOLS, call.name);
    let is_name = |key: &str| key.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let mut follows_flag = false;
    let mut words = Vec::new();
    for word in call.arguments {
        let is_password = follows_flag && !word.starts_with('-');
        // MySQL's `-p` alone prompts for the password.
        follows_flag = (word == "-p" && is_short(word) && call.name != "mysqladmin")
            || (word.starts_with('-') && is_name(word) && names_password(word) && !is_short(word));
        words.push(match word.split_once('=').filter(|(key, _)| is_name(key)) {
            _ if is_password => continue,
            _ if is_short(word) && !word.starts_with("-path") => "-p".into(),
            Some((key, _)) if !word.contains([' ', ';']) && names_password(key) => key.into(),
            Some((key, text)) if key.starts_with('-') || !word.contains([' ', ';']) => {
                format!("{key}={}", shown(text))
            }
            _ => shown(word),
        });
    }
    words
}

/// Returns an address without its password, and a plain word as it is. Any other text may hide one, and is a hole.
fn shown(text: &str) -> String {
    let is_address = text.contains([' ', ';']) || text.contains("://");
    let is_plain = |c: char| c.is_alphanumeric() || "._-:/,=[]+~".contains(c);
    match address::server(text, Engine::Other).filter(|_| is_address && !text.contains(":///")) {
        Some(server) => server.target(false),
        None if text.chars().all(is_plain) && !(text.contains('=') && names_password(text)) => text.into(),
        None => value::unknown(),
    }
}
