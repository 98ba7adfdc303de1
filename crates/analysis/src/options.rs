//! The one option reader.
//!
//! Lists of flags are written as one string, such as `"-o --output"`.

use model::words::listed;

/// A program's arguments, split into options and operands.
pub struct Options<'w> {
    given: Vec<Given<'w>>,
    pub operands: Vec<&'w str>,
    /// For each operand, whether it stands right after an option that might have taken it as its value.
    pub after_option: Vec<bool>,
    /// How many operands stand before `--`, where there is one.
    pub before_dashes: Option<usize>,
    /// What [`Options::leading`] left unread.
    pub rest: &'w [String],
}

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

    fn read(mut rest: &'w [String], valued: &str, stop: bool) -> Self {
        let mut options = Self {
            given: Vec::new(),
            operands: Vec::new(),
            after_option: Vec::new(),
            before_dashes: None,
            rest: &[],
        };
        let mut open = false;
        while let [word, after @ ..] = rest {
            let is_option = word.len() > 1 && word.starts_with('-') && options.before_dashes.is_none();
            if !is_option && stop {
                break;
            }
            rest = after;
            if !is_option {
                options.operands.push(word);
                options.after_option.push(std::mem::take(&mut open));
            } else if word == "--" {
                options.before_dashes = Some(options.operands.len());
                open = false;
            } else {
                let (name, mut value, wants) = split(word, valued);
                let next = rest.first().map(String::as_str);
                if wants && value.is_none() {
                    (value, rest) = (next, rest.get(1..).unwrap_or_default());
                }
                open = value.is_none();
                options.given.push(Given { name, value, next });
            }
        }
        options.rest = rest;
        options
    }

    /// Whether one of `flags` is given, alone or as a letter of a cluster such as `-rf`.
    pub fn has(&self, flags: &str) -> bool {
        let clustered = |given: &Given, flag: &str| {
            letter(flag).is_some_and(|c| is_cluster(given.name) && given.name.contains(c))
        };
        self.has_whole(flags)
            || self.given.iter().any(|given| flags.split(' ').any(|flag| clustered(given, flag)))
    }

    /// Whether one of `flags` is given as a word of its own, and not switched off by its value.
    pub fn has_whole(&self, flags: &str) -> bool {
        self.given
            .iter()
            .any(|given| listed(flags, given.name) && !matches!(given.value, Some("false" | "none")))
    }

    /// The values of `flags`. For a flag that is not known to take one, that is the word after it.
    pub fn values<'s>(&'s self, flags: &'s str) -> impl Iterator<Item = &'w str> + 's {
        self.named(flags).filter_map(|given| given.value.or(given.next))
    }

    fn named<'s>(&'s self, flags: &'s str) -> impl Iterator<Item = &'s Given<'w>> {
        self.given.iter().filter(move |given| {
            let mut letters = flags.split(' ').filter_map(letter);
            listed(flags, given.name)
                || (given.value.is_some()
                    && is_cluster(given.name)
                    && letters.any(|c| given.name.ends_with(c)))
        })
    }

    pub fn value(&self, flags: &str) -> Option<&'w str> {
        self.values(flags).last()
    }

    /// Like [`Self::value`], but never a guess: the flag is known to take it, or it stands after a `=`.
    pub fn attached(&self, flags: &str) -> Option<&'w str> {
        self.named(flags).find_map(|given| given.value)
    }

    pub fn operand(&self, index: usize) -> Option<&'w str> {
        self.operands.get(index).copied()
    }

    pub fn operands_from(&self, index: usize) -> &[&'w str] {
        self.operands.get(index..).unwrap_or_default()
    }
}

/// An option's name, the value written into its word, and whether it takes one.
fn split<'w>(word: &'w str, valued: &str) -> (&'w str, Option<&'w str>, bool) {
    let (name, value) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
    if listed(valued, name) && name.len() > 2 {
        return (name, value, true);
    }
    if !word.starts_with("--") {
        let takes_value = |c: char| valued.split(' ').any(|flag| letter(flag) == Some(c));
        let mut letters = word.char_indices().skip(1).take_while(|(_, c)| c.is_ascii_alphanumeric());
        if let Some((at, _)) = letters.find(|&(_, c)| takes_value(c)) {
            let (name, value) = word.split_at(at + 1);
            return (name, Some(value).filter(|value| !value.is_empty()), true);
        }
    }
    (name, value, false)
}

fn letter(flag: &str) -> Option<char> {
    match flag.as_bytes() {
        [b'-', letter] => Some(char::from(*letter)),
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
}
