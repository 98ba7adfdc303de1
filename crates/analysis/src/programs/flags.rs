//! Reads the flags of a program whose options are not all listed.
//!
//! A flag that makes a call harmless counts only where it is certainly a flag. In `--title --help` it may
//! be the title, and then the command runs.

use model::words::listed;

use crate::options::{Options, Syntax};

/// Options that take no value in the programs that have them.
const SWITCHES: &str = "all all-features all-namespaces atomic auto auto-approve cascade check ci clean cleanup-tag \
    confirm create-namespace debug delete destroy detach diff draft dry-run dryrun execute fake force frozen \
    generate-notes global hard install json latest local locked minify now offline prebuilt prerelease prod \
    production provenance prune public purge push quiet recursive release remote remove-orphans seed silent snapshot \
    squash staged system user verbose volumes wait workspace workspaces yes accept-data-loss become exact-timestamps";
/// The first words of options that only switch something on or off.
const SWITCH_PREFIXES: &str = "no skip allow ignore force keep delete disable enable non";
const SHORT_SWITCHES: &str = "aAdDfgPqrRsvVxy";

const DRY_RUNS: &str = "--dry-run --dryrun -dry-run --what-if --whatif --pretend --simulate --noop";
/// These ignore a flag that they do not know, so only their own spelling of a dry run holds them back.
const IGNORE_UNKNOWN_FLAGS: &str = "npm pnpm yarn bun";
/// To these, `-h` means "halt".
const HALT_ON_H: &str = "shutdown halt poweroff reboot";
/// To these, `help` is a name like any other, or one task of several.
const NO_HELP_VERB: &str = "dropdb pg_dropcluster userdel deluser usermod passwd chsh lvremove vgremove pvremove rake \
    mvn mvnw gradle gradlew sbt mysqladmin ansible ansible-playbook pacman yay paru dpkg rpm crontab";

/// Returns whether the word after `word` may be its value.
pub fn may_take_value(word: &str) -> bool {
    let name = word.trim_start_matches('-');
    if !word.starts_with('-') || name.is_empty() || name.contains('=') {
        return false;
    }
    let has_prefix = name.split_once('-').is_some_and(|(first, _)| listed(SWITCH_PREFIXES, first));
    !(listed(SWITCHES, name) || has_prefix || (!word.starts_with("--") && are_short_switches(name)))
}

fn are_short_switches(letters: &str) -> bool {
    letters.chars().all(|letter| SHORT_SWITCHES.contains(letter))
}

/// A word that is no option.
pub struct Operand<'w> {
    pub word: &'w str,
    /// It stands right after an option that has no value attached.
    pub follows_option: bool,
    /// That option is not known to be a switch.
    pub may_be_value: bool,
}

pub fn operands(arguments: &[String]) -> Vec<Operand<'_>> {
    let (before, after) = split_at_dashes(arguments);
    let mut found = Vec::new();
    for (previous, word) in with_previous(before).filter(|(_, word)| !is_option(word)) {
        let follows_option = is_option(previous) && !previous.contains('=');
        found.push(Operand { word, follows_option, may_be_value: may_take_value(previous) });
    }
    found.extend(after.iter().map(|word| Operand { word, follows_option: false, may_be_value: false }));
    found
}

fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

/// Returns the words before `--` and those after it.
fn split_at_dashes(arguments: &[String]) -> (&[String], &[String]) {
    match arguments.iter().position(|word| word == "--") {
        Some(at) => (&arguments[..at], &arguments[at + 1..]),
        None => (arguments, &[]),
    }
}

/// Pairs each word with the one before it.
fn with_previous(words: &[String]) -> impl Iterator<Item = (&str, &str)> {
    let words = words.iter().map(String::as_str);
    std::iter::once("").chain(words.clone()).zip(words)
}

/// Returns whether `flag` is certainly given, and is not switched off by its value or by a later flag.
pub fn is_certainly_set(arguments: &[String], flag: &str) -> bool {
    let (words, _) = split_at_dashes(arguments);
    let mut is_set = false;
    for (at, (previous, word)) in with_previous(words).enumerate() {
        let (name, value) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        if name == flag || is_in_cluster(word, flag) {
            let is_off = match value {
                Some(value) => is_off(value) || !model::value::is_known(value),
                None => words.get(at + 1).is_some_and(|next| next == "false"),
            };
            is_set = !is_off && (is_set || !may_take_value(previous));
        } else if name.strip_prefix("--no-").is_some_and(|name| flag.strip_prefix("--") == Some(name)) {
            is_set = false;
        }
    }
    is_set
}

fn is_off(value: &str) -> bool {
    value.is_empty() || listed("false f none no off 0", &value.to_ascii_lowercase())
}

/// Returns whether `word` is a cluster such as `-vn` that holds the short `flag`, after nothing but switches.
fn is_in_cluster(word: &str, flag: &str) -> bool {
    flag.len() == 2
        && is_short_cluster(word)
        && word[1..].split_once(&flag[1..]).is_some_and(|(before, _)| are_short_switches(before))
}

/// Returns whether `word` is a few short options. A longer word with one dash is an option of its own.
pub fn is_short_cluster(word: &str) -> bool {
    word.len() < 6 && word.starts_with('-') && !word.starts_with("--")
}

/// Returns whether `program` would only print its help.
pub fn asks_for_help(program: &str, arguments: &[String]) -> bool {
    let is_help = |operand: Option<&Operand>| operand.is_some_and(|it| it.word == "help" && !it.may_be_value);
    let operands = operands(arguments);
    let ends_in_h = arguments.last().is_some_and(|last| last == "-h") && is_certainly_set(arguments, "-h");
    is_certainly_set(arguments, "--help")
        || is_certainly_set(arguments, "-help")
        || (ends_in_h && !listed(HALT_ON_H, program))
        || (is_help(operands.first()) && !listed(NO_HELP_VERB, program))
        || (program == "aws" && is_help(operands.last()))
}

/// Returns whether `program` would only print its help, or say what it would do.
pub fn is_harmless_run(program: &str, arguments: &[String]) -> bool {
    let dry_runs = if listed(IGNORE_UNKNOWN_FLAGS, program) { "--dry-run" } else { DRY_RUNS };
    asks_for_help(program, arguments) || dry_runs.split(' ').any(|flag| is_certainly_set(arguments, flag))
}

/// Reads the options of a program that, like GNU's, takes them anywhere and in any unambiguous abbreviation.
/// One that `syntax` does not list is taken for a flag.
pub fn likeliest<'w>(arguments: &'w [String], syntax: Syntax<'w>) -> Options<'w> {
    let mut readings = Options::readings(arguments, syntax.permuting()).options.into_iter();
    readings.next().unwrap_or_else(|| Options::new(arguments, ""))
}

/// Returns whether every option among `arguments` is one of `switches`, or one of `valued` with its value.
pub fn has_only(arguments: &[String], switches: &str, valued: &str) -> bool {
    let mut words = split_at_dashes(arguments).0.iter();
    while let Some(word) = words.next() {
        let (name, has_value) = match word.split_once('=') {
            _ if !is_option(word) => continue,
            Some((name, _)) if word.starts_with("--") => (name.to_owned(), true),
            None if word.starts_with("--") => (word.clone(), false),
            _ => match word.char_indices().skip(1).find(|(_, c)| !listed(switches, &format!("-{c}"))) {
                Some((at, letter)) => (format!("-{letter}"), at + letter.len_utf8() < word.len()),
                None => continue,
            },
        };
        if listed(valued, &name) {
            if !has_value {
                words.next();
            }
        } else if !listed(switches, &name) {
            return false;
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(String::from).collect()
    }

    #[test]
    fn a_value_is_not_taken_for_an_option() {
        assert!(has_only(&words("-ie -z -e-z --regexp -z x -- -z"), "-i", "-e --regexp"));
        assert!(!has_only(&words("-iz x"), "-i", "-e"));
        assert!(!has_only(&words("-ex --null-data"), "-i", "-e"));
    }
}
