//! The one option reader.
//!
//! Lists of flags are written as one string, such as `"-o --output"`.
//!
//! [`Options::new`] and [`Options::leading`] take an unlisted option for a flag. That will not do where the
//! operands say what is run, as the option's value would be taken for the command. There, describe the program
//! with a [`Syntax`] and use `Analyzer::with_options`, which follows every possible reading.

use std::collections::VecDeque;

use model::words::listed;

/// One list of arguments is read in at most this many ways.
pub const MAX_READINGS: usize = 32;

/// The options that a program is known to have. Any other may or may not take a value.
#[derive(Clone, Copy)]
pub struct Syntax<'s> {
    flags: &'s str,
    valued: &'s str,
    optional: &'s str,
    paired: &'s str,
    last: &'s str,
    permutes: bool,
}

impl<'s> Syntax<'s> {
    /// Describes options that end at the first operand. `flags` take no value, and `valued` take one.
    pub const fn new(flags: &'s str, valued: &'s str) -> Self {
        Self { flags, valued, optional: "", paired: "", last: "", permutes: false }
    }

    /// Adds short options that take a value only within their own word, as in `xargs -i%`.
    pub const fn with_optional(self, optional: &'s str) -> Self {
        Self { optional, ..self }
    }

    /// Adds options that take two values, of which only the first can be asked for.
    pub const fn with_paired(self, paired: &'s str) -> Self {
        Self { paired, ..self }
    }

    /// Names the options after which all words are left unread, as after `env -S TEXT`.
    pub const fn ending_at(self, last: &'s str) -> Self {
        Self { last, ..self }
    }

    pub const fn valued(self) -> &'s str {
        self.valued
    }

    /// Lets options stand among the operands.
    pub const fn permuting(self) -> Self {
        Self { permutes: true, ..self }
    }

    /// Returns the likeliest meaning of an option's word, and whether that is certain.
    fn meaning(self, word: &'s str) -> (Meaning<'s>, bool) {
        let (name, value) = split_value(word);
        let takes_value = |name| listed(self.valued, name) || listed(self.paired, name);
        let whole = |name| Meaning { name, value, takes_value: takes_value(name) };
        if listed(self.paired, word) || (name.len() > 2 && (listed(self.flags, name) || takes_value(name))) {
            return (whole(name), true);
        }
        if word.starts_with("--") {
            let full = self.expansion(name).unwrap_or(name);
            return (whole(full), value.is_some() || name.starts_with("--no-"));
        }
        let mut all_known = true;
        for (at, c) in word.char_indices().skip(1).take_while(|(_, c)| c.is_ascii_alphanumeric()) {
            let takes_value = has_letter(self.valued, c);
            if takes_value || has_letter(self.optional, c) {
                let (name, value) = word.split_at(at + 1);
                let value = Some(value).filter(|value| !value.is_empty());
                return (Meaning { name, value, takes_value }, all_known);
            }
            all_known &= has_letter(self.flags, c) || c.is_ascii_digit();
        }
        let has_value = value.is_some() || word.ends_with(|c: char| c.is_ascii_digit());
        let is_plain = word[1..].chars().all(|c| c.is_ascii_alphanumeric());
        (Meaning { name, value, takes_value: false }, (all_known && is_plain) || has_value)
    }

    /// Returns the one long option that `name` abbreviates.
    fn expansion(self, name: &str) -> Option<&'s str> {
        let known = self.flags.split(' ').chain(self.valued.split(' '));
        let mut longer = known.filter(|option| name.len() > 2 && option.starts_with(name));
        longer.next().filter(|_| longer.next().is_none())
    }

    /// Returns whether the rest is read in the same way whether or not `word` is some option's value.
    fn is_skippable(self, word: &'s str) -> bool {
        is_option(word) && word != "--" && !self.meaning(word).0.wants_next()
    }
}

/// What one option's word says.
#[derive(Clone, Copy)]
struct Meaning<'w> {
    name: &'w str,
    /// The value that is written into the word.
    value: Option<&'w str>,
    takes_value: bool,
}

impl Meaning<'_> {
    fn wants_next(self) -> bool {
        self.takes_value && self.value.is_none()
    }
}

/// The ways in which one list of arguments can be read, the likeliest first.
pub struct Readings<'w> {
    pub options: Vec<Options<'w>>,
    /// There are more ways than these.
    pub is_cut_short: bool,
}

/// A program's arguments, split into options and operands.
#[derive(Clone)]
pub struct Options<'w> {
    given: Vec<Given<'w>>,
    pub operands: Vec<&'w str>,
    /// For each operand, whether it stands right after an option that might have taken it as its value.
    pub after_option: Vec<bool>,
    /// How many operands stand before `--`, where there is one.
    pub before_dashes: Option<usize>,
    /// What [`Options::leading`] left unread.
    pub rest: &'w [String],
    /// The last word that was read is an option without a value.
    is_open: bool,
}

#[derive(Clone)]
struct Given<'w> {
    /// As written, without its value: `--force`, `-auto-approve` or `-rf`.
    name: &'w str,
    value: Option<&'w str>,
    /// The word after it, which is its value if it takes one after all.
    next: Option<&'w str>,
}

impl<'w> Options<'w> {
    /// Options may stand anywhere. Those in `valued` take a value.
    pub fn new(words: &'w [String], valued: &str) -> Self {
        Self::read(words, valued, false)
    }

    /// Options end at the first operand, as they do for a wrapper.
    pub fn leading(words: &'w [String], valued: &str) -> Self {
        Self::read(words, valued, true)
    }

    /// Reads `words` in every way that `syntax` leaves open: an unknown option as a flag, and as taking a value.
    pub fn readings(words: &'w [String], syntax: Syntax<'w>) -> Readings<'w> {
        let mut readings = Readings { options: Vec::new(), is_cut_short: false };
        let mut pending = VecDeque::from([Self::unread(words)]);
        while let Some(mut options) = pending.pop_front() {
            while let Some(word) = options.next_option(!syntax.permutes) {
                let (meaning, is_certain) = syntax.meaning(word);
                let matters = |next: &'w String| meaning.wants_next() || !syntax.is_skippable(next);
                if !is_certain && options.rest.first().is_some_and(matters) {
                    if readings.options.len() + pending.len() + 1 < MAX_READINGS {
                        // As an option that nothing is known of, it has no name to be asked for by.
                        let mut other = options.clone();
                        other.add(Meaning { name: "--", value: None, takes_value: !meaning.wants_next() });
                        pending.push_back(other);
                    } else {
                        readings.is_cut_short = true;
                    }
                }
                options.add(meaning);
                if listed(syntax.paired, meaning.name) {
                    options.rest.split_off_first();
                }
                if is_one_of(meaning.name, syntax.last) {
                    break;
                }
            }
            readings.options.push(options);
        }
        readings
    }

    fn unread(rest: &'w [String]) -> Self {
        Self {
            given: Vec::new(),
            operands: Vec::new(),
            after_option: Vec::new(),
            before_dashes: None,
            rest,
            is_open: false,
        }
    }

    fn read(words: &'w [String], valued: &str, stop: bool) -> Self {
        let mut options = Self::unread(words);
        while let Some(word) = options.next_option(stop) {
            options.add(split(word, valued));
        }
        options
    }

    /// Reads up to the next option and returns its word. With `stop`, an operand ends the options.
    fn next_option(&mut self, stop: bool) -> Option<&'w str> {
        loop {
            let (word, after) = self.rest.split_first()?;
            let is_operand = !is_option(word) || self.before_dashes.is_some();
            if is_operand && stop {
                return None;
            }
            self.rest = after;
            let was_open = std::mem::take(&mut self.is_open);
            if is_operand {
                self.operands.push(word);
                self.after_option.push(was_open);
            } else if word == "--" {
                self.before_dashes = Some(self.operands.len());
            } else {
                return Some(word);
            }
        }
    }

    /// Records the option that was just read, and takes the next word if that is its value.
    fn add(&mut self, meaning: Meaning<'w>) {
        let next = self.rest.first().map(String::as_str);
        let value = if meaning.wants_next() {
            self.rest.split_off_first().map(String::as_str)
        } else {
            meaning.value
        };
        self.is_open = value.is_none();
        self.given.push(Given { name: meaning.name, value, next });
    }

    /// Returns whether one of `flags` is given, alone or as a letter of a cluster such as `-rf`.
    pub fn has(&self, flags: &str) -> bool {
        let in_cluster =
            |given: &Given| is_cluster(given.name) && given.name.contains(|c| has_letter(flags, c));
        self.has_whole(flags) || self.given.iter().any(in_cluster)
    }

    /// Returns whether each option that is given is one of `flags`, or a cluster of them.
    pub fn has_only(&self, flags: &str) -> bool {
        let is_known = |name: &str| listed(flags, name) || name.chars().skip(1).all(|c| has_letter(flags, c));
        self.given.iter().all(|given| is_known(given.name))
    }

    /// Returns whether one of `flags` is given as a word of its own, and not switched off by its value.
    pub fn has_whole(&self, flags: &str) -> bool {
        self.given
            .iter()
            .any(|given| listed(flags, given.name) && !matches!(given.value, Some("false" | "none")))
    }

    /// Returns the values of `flags`. For a flag that is not known to take one, that is the word after it.
    pub fn values<'s>(&'s self, flags: &'s str) -> impl Iterator<Item = &'w str> + 's {
        self.named(flags).filter_map(|given| given.value.or(given.next))
    }

    fn named<'s>(&'s self, flags: &'s str) -> impl Iterator<Item = &'s Given<'w>> {
        self.given.iter().filter(move |given| {
            if given.value.is_some() { is_one_of(given.name, flags) } else { listed(flags, given.name) }
        })
    }

    pub fn value(&self, flags: &str) -> Option<&'w str> {
        self.values(flags).last()
    }

    /// Like [`Self::value`], but never a guess: the flag is known to take it, or it stands after a `=`.
    pub fn attached(&self, flags: &str) -> Option<&'w str> {
        self.all_attached(flags).next()
    }

    pub fn all_attached<'s>(&'s self, flags: &'s str) -> impl Iterator<Item = &'w str> + 's {
        self.named(flags).filter_map(|given| given.value)
    }

    pub fn operand(&self, index: usize) -> Option<&'w str> {
        self.operands.get(index).copied()
    }

    pub fn operands_from(&self, index: usize) -> &[&'w str] {
        self.operands.get(index..).unwrap_or_default()
    }
}

fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

fn split_value(word: &str) -> (&str, Option<&str>) {
    word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)))
}

/// Returns what an option's word says, where only those in `valued` take a value.
fn split<'w>(word: &'w str, valued: &str) -> Meaning<'w> {
    let (name, value) = split_value(word);
    if listed(valued, name) && name.len() > 2 {
        return Meaning { name, value, takes_value: true };
    }
    if !word.starts_with("--") {
        let mut letters = word.char_indices().skip(1).take_while(|(_, c)| c.is_ascii_alphanumeric());
        if let Some((at, _)) = letters.find(|&(_, c)| has_letter(valued, c)) {
            let (name, value) = word.split_at(at + 1);
            return Meaning { name, value: Some(value).filter(|value| !value.is_empty()), takes_value: true };
        }
    }
    Meaning { name, value, takes_value: false }
}

/// Returns whether `name` is one of `flags`, or a cluster that ends in one.
fn is_one_of(name: &str, flags: &str) -> bool {
    listed(flags, name) || (is_cluster(name) && name.ends_with(|c| has_letter(flags, c)))
}

fn has_letter(flags: &str, c: char) -> bool {
    flags.split(' ').any(|flag| letter(flag) == Some(c))
}

fn letter(flag: &str) -> Option<char> {
    match flag.as_bytes() {
        [b'-', letter] if *letter != b'-' => Some(char::from(*letter)),
        _ => None,
    }
}

fn is_cluster(name: &str) -> bool {
    !name[1..].contains('-')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(String::from).collect()
    }

    #[test]
    fn clusters_values_and_dashes() {
        let words = words("-sSXDELETE a --out=x -o y -auto-approve --dry-run=false -- -z");
        let options = Options::new(&words, "-X -o --out -auto-approve-all");
        assert!(options.has("-S") && !options.has("-D") && !options.has("--dry-run"));
        assert_eq!(options.value("-X"), Some("DELETE"));
        assert_eq!(options.values("-o --out").take(2).collect::<Vec<_>>(), ["x", "y"]);
        assert_eq!(options.operands, ["a", "-z"]);
    }

    #[test]
    fn a_wrapper_leaves_its_command_alone() {
        let words = words("-u dev rm -rf x");
        assert_eq!(Options::leading(&words, "-u").rest, &words[2..]);
    }

    const SUDO: Syntax = Syntax::new("-E --login", "-u --user --chdir");

    fn commands(line: &str) -> Vec<String> {
        let words = words(line);
        Options::readings(&words, SUDO).options.iter().map(|options| options.rest.join(" ")).collect()
    }

    #[test]
    fn known_options_have_one_reading() {
        assert_eq!(commands("-Eu dev --login --new=1 --no-new -5 rm x"), ["rm x"]);
    }

    #[test]
    fn an_unknown_option_is_read_both_ways() {
        assert_eq!(commands("--a 1 -b 2 rm"), ["1 -b 2 rm", "2 rm", "rm"]);
        assert_eq!(commands("--a -u rm x"), ["x", "rm x"]);
        assert_eq!(commands("-xu rm x"), ["x", "rm x"]);
    }

    #[test]
    fn an_abbreviation_keeps_its_meaning() {
        let words = words("--chd /srv rm");
        assert_eq!(Options::readings(&words, SUDO).options[0].attached("--chdir"), Some("/srv"));
    }

    #[test]
    fn readings_that_are_left_out_are_owned_up_to() {
        let words = words(&"--a 1 ".repeat(MAX_READINGS));
        let readings = Options::readings(&words, SUDO);
        assert!(readings.is_cut_short && readings.options.len() == MAX_READINGS);
    }
}
