//! Brace expansion: `{a,b}` and `{1..9}`.

use super::expand::Atom;

const MAX_WORDS: usize = 10_000;
const MAX_ATOMS: usize = 4_000_000;
const DEEPEST: usize = 200;

/// `None` where the result would pass a limit.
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
    Braces { atoms: &atoms, marks }.range(0, atoms.len(), 0)
}

struct Braces<'a> {
    atoms: &'a [Atom],
    marks: Vec<Vec<usize>>,
}

impl Braces<'_> {
    fn range(&self, mut at: usize, end: usize, depth: usize) -> Option<Vec<Vec<Atom>>> {
        let (mut words, mut size) = (vec![Vec::new()], 0);
        while at < end {
            let choices = self.choices(at, depth)?;
            if let (Some(close), false) = (self.marks[at].last(), choices.is_empty()) {
                size = size * choices.len() + words.len() * choices.iter().map(Vec::len).sum::<usize>();
                if words.len() * choices.len() > MAX_WORDS || size > MAX_ATOMS {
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

    /// What the group that opens at `at` stands for; nothing where no group opens there.
    fn choices(&self, at: usize, depth: usize) -> Option<Vec<Vec<Atom>>> {
        match self.marks[at].as_slice() {
            [] => Some(Vec::new()),
            [close] => sequence(&self.atoms[at + 1..*close]),
            _ if depth > DEEPEST => None,
            marks => {
                let (mut choices, mut from) = (Vec::new(), at + 1);
                for &mark in marks {
                    choices.extend(self.range(from, mark, depth + 1)?);
                    from = mark + 1;
                    if choices.len() > MAX_WORDS {
                        return None;
                    }
                }
                Some(choices)
            }
        }
    }
}

fn sequence(atoms: &[Atom]) -> Option<Vec<Vec<Atom>>> {
    let bare = |atom: &Atom| if let Atom::Bare(c) = atom { *c } else { ' ' };
    let text: String = atoms.iter().take(64).map(bare).collect();
    let (first, last, step) = match text.split("..").collect::<Vec<_>>()[..] {
        [first, last] => (first, last, Some(1)),
        [first, last, step] => (first, last, step.parse::<i64>().ok()),
        _ => return Some(Vec::new()),
    };
    let letter =
        |text: &str| matches!(text.as_bytes(), [c] if c.is_ascii_alphabetic()).then(|| text.as_bytes()[0]);
    let letters = letter(first).zip(letter(last)).map(|(from, to)| (i64::from(from), i64::from(to)));
    let Some(((from, to), step)) = letters.or(first.parse().ok().zip(last.parse().ok())).zip(step) else {
        return Some(Vec::new());
    };
    let step = step.unsigned_abs().max(1);
    let count = from.abs_diff(to) / step;
    if count >= MAX_WORDS as u64 {
        return None;
    }
    let padded = [first, last].iter().any(|end| end.len() > 1 && end.starts_with('0'));
    let width = if padded { first.len().max(last.len()) } else { 0 };
    let item = |index: u64| {
        let n = i128::from(from) + i128::from(index * step) * if from <= to { 1 } else { -1 };
        let text = if letters.is_some() { char::from(n as u8).into() } else { format!("{n:0width$}") };
        vec![Atom::Quoted(text.into())]
    };
    Some((0..=count).map(item).collect())
}
