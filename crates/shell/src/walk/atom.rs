//! The pieces that a word is made of while it is expanded.

use std::rc::Rc;

use model::value;

/// A value that has grown past this, as `x=$x$x` soon does, is unknown.
pub const MAX_VALUE_BYTES: usize = 4 << 20;

/// A piece of a word once its parameters and substitutions are replaced.
#[derive(Clone, Debug, PartialEq)]
pub enum Atom {
    Bare(char),
    Quoted(Rc<str>),
    /// The result of an unquoted expansion, which is still split and globbed.
    Loose(Rc<str>),
    /// An unquoted variable, which bash splits and globs, and zsh does not.
    Variable(Rc<str>),
    /// Braces with too many words to list, none of which has a slash. It holds a pattern that matches them.
    Many(Rc<str>),
    /// The gap between two elements of an array.
    Gap,
}

/// Returns `atoms` as one string, with `quoted` applied to the quoted pieces.
pub fn flatten(atoms: &[Atom], quoted: fn(&str) -> String) -> String {
    let mut flat = String::new();
    for atom in atoms {
        match atom {
            Atom::Bare(c) => flat.push(*c),
            Atom::Quoted(text) => flat.push_str(&quoted(text)),
            Atom::Loose(text) | Atom::Variable(text) => flat.push_str(text),
            Atom::Many(_) => flat.push(value::NAME),
            Atom::Gap => flat.push(' '),
        }
        if flat.len() > MAX_VALUE_BYTES {
            flat = value::opaque_tainted(&flat);
        }
    }
    flat
}

/// Returns `text` as if it were written without quotes.
pub fn bare(text: &str) -> impl Iterator<Item = Atom> {
    text.chars().map(Atom::Bare)
}
