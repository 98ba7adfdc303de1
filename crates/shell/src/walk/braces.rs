//! Brace expansion: `{a,b}` and `{1..9}`.
//!
//! Where that makes too many words, the groups that can only spell part of a name become an [`Atom::Many`].
//! Alternatives such as `~`, `/`, `.env` or `--force` are always spelled out.

use super::atom::{self, Atom};

const MAX_WORDS: usize = 10_000;
const MAX_ATOMS: usize = 4_000_000;
const MAX_DEPTH: usize = 200;
/// A sequence whose numbers are padded to more digits than this is folded.
const MAX_WIDTH: usize = 255;

/// Which groups are left as an [`Atom::Many`].
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Folding {
    Nothing,
    Sequences,
    /// Also lists of alternatives that have only letters and digits.
    PlainLists,
}

/// Returns the words that `atoms` expand to; `None` where they are too many even when folded.
pub fn expand(atoms: Vec<Atom>) -> Option<Vec<Vec<Atom>>> {
    if !atoms.contains(&Atom::Bare('{')) {
        return Some(vec![atoms]);
    }
    // For each opening brace that is closed: the offsets of its commas and of its closing brace.
    let mut marks: Vec<Vec<usize>> = vec![Vec::new(); atoms.len()];
    let mut open: Vec<(usize, Vec<usize>)> = Vec::new();
    for (at, atom) in atoms.iter().enumerate() {
        match (atom, open.last_mut()) {
            (Atom::Bare('{'), _) => open.push((at, Vec::new())),
            (Atom::Bare(',' | '}'), Some((start, found))) => {
                found.push(at);
                if *atom == Atom::Bare('}') {
                    marks[*start] = std::mem::take(found);
                    open.pop();
                }
            }
            _ => {}
        }
    }
    // A list that is written out in full is never too long.
    let max_words = MAX_WORDS.max(atoms.len());
    [Folding::Nothing, Folding::Sequences, Folding::PlainLists].into_iter().find_map(|folding| {
        Braces { atoms: &atoms, marks: &marks, folding, max_words }.range(0, atoms.len(), 0)
    })
}

struct Braces<'a> {
    atoms: &'a [Atom],
    marks: &'a [Vec<usize>],
    folding: Folding,
    max_words: usize,
}

impl Braces<'_> {
    fn range(&self, mut at: usize, end: usize, depth: usize) -> Option<Vec<Vec<Atom>>> {
        let (mut words, mut size) = (vec![Vec::new()], 0);
        while at < end {
            let (choices, close) = match self.folded(at, end) {
                Some((choices, close)) => (choices, Some(close)),
                None => (self.choices(at, depth)?, self.marks[at].last().copied()),
            };
            if let (Some(close), false) = (close, choices.is_empty()) {
                size = size * choices.len() + words.len() * choices.iter().map(Vec::len).sum::<usize>();
                if words.len() * choices.len() > self.max_words || size > MAX_ATOMS {
                    return None;
                }
                words =
                    words.iter().flat_map(|word| choices.iter().map(|c| [&word[..], c].concat())).collect();
                at = close + 1;
            } else {
                size += words.len();
                words.iter_mut().for_each(|word| word.push(self.atoms[at].clone()));
                at += 1;
            }
            if size > MAX_ATOMS {
                return None;
            }
        }
        Some(words)
    }

    /// Folds the groups that follow each other from `at` into one. Returns its choices and its last brace.
    fn folded(&self, mut at: usize, end: usize) -> Option<(Vec<Vec<Atom>>, usize)> {
        let (mut pattern, mut may_be_empty) = (String::new(), true);
        while at < end
            && let Some((piece, has_empty)) = self.pattern(at)
        {
            pattern += &piece;
            may_be_empty &= has_empty;
            at = self.marks[at].last()? + 1;
        }
        if pattern.is_empty() {
            return None;
        }
        let mut choices = vec![vec![Atom::Many(pattern.into())]];
        choices.extend(may_be_empty.then(Vec::new));
        Some((choices, at - 1))
    }

    /// Returns a pattern for the group at `at` and whether it has an empty choice, if it may be folded.
    fn pattern(&self, at: usize) -> Option<(String, bool)> {
        match self.marks[at].as_slice() {
            [close] if self.folding >= Folding::Sequences => {
                Some((Sequence::parse(&self.atoms[at + 1..*close])?.pattern(), false))
            }
            [_, .., close] if self.folding == Folding::PlainLists => {
                let list = bare_text(&self.atoms[at + 1..*close], ",_")?;
                Some((format!("@({})", list.replace(',', "|")), list.split(',').any(str::is_empty)))
            }
            _ => None,
        }
    }

    /// Returns what the group that opens at `at` stands for; nothing where no group opens there.
    fn choices(&self, at: usize, depth: usize) -> Option<Vec<Vec<Atom>>> {
        match self.marks[at].as_slice() {
            [] => Some(Vec::new()),
            [close] => Sequence::parse(&self.atoms[at + 1..*close]).map_or(Some(Vec::new()), |it| it.words()),
            _ if depth > MAX_DEPTH => None,
            marks => {
                let (mut choices, mut from) = (Vec::new(), at + 1);
                for &mark in marks {
                    choices.extend(self.range(from, mark, depth + 1)?);
                    from = mark + 1;
                    if choices.len() > self.max_words {
                        return None;
                    }
                }
                Some(choices)
            }
        }
    }
}

/// Returns the text of `atoms`, if they are all unquoted letters, digits or one of `signs`.
fn bare_text(atoms: &[Atom], signs: &str) -> Option<String> {
    let is_plain =
        |atom: &Atom| matches!(atom, Atom::Bare(c) if c.is_ascii_alphanumeric() || signs.contains(*c));
    atoms.iter().all(is_plain).then(|| atom::flatten(atoms, str::to_owned))
}

/// `{1..9}`, `{a..z}` or `{01..99..2}`.
struct Sequence {
    from: i64,
    to: i64,
    step: u64,
    letters: bool,
    width: usize,
}

impl Sequence {
    fn parse(atoms: &[Atom]) -> Option<Self> {
        let text = bare_text(atoms, ".+-")?;
        let (first, last, step) = match text.split("..").collect::<Vec<_>>()[..] {
            [first, last] => (first, last, 1),
            [first, last, step] => (first, last, step.parse::<i64>().ok()?),
            _ => return None,
        };
        let letter = |text: &str| match text.as_bytes() {
            [c] if c.is_ascii_alphabetic() => Some(i64::from(*c)),
            _ => None,
        };
        let letters = letter(first).zip(letter(last));
        let (from, to) = letters.or(first.parse().ok().zip(last.parse().ok()))?;
        let padded = [first, last].iter().any(|end| end.len() > 1 && end.starts_with('0'));
        let width = if padded { first.len().max(last.len()) } else { 0 };
        Some(Self { from, to, step: step.unsigned_abs().max(1), letters: letters.is_some(), width })
    }

    /// Returns `None` where they are too many.
    fn words(&self) -> Option<Vec<Vec<Atom>>> {
        let Self { from, to, step, letters, width } = *self;
        let count = from.abs_diff(to) / step;
        let word = |index: u64| {
            let n = i128::from(from) + i128::from(index * step) * if from <= to { 1 } else { -1 };
            let text = if letters { char::from(n as u8).into() } else { format!("{n:0width$}") };
            vec![Atom::Quoted(text.into())]
        };
        (count < MAX_WORDS as u64 && width <= MAX_WIDTH).then(|| (0..=count).map(word).collect())
    }

    /// Returns a pattern that matches at least every word.
    fn pattern(&self) -> String {
        let [low, high] = [self.from.min(self.to), self.from.max(self.to)].map(|end| char::from(end as u8));
        if self.letters { format!("[{low}-{high}]") } else { "+([-0-9])".into() }
    }
}
