//! Pass tokens: an agent's own release from one rule, for one call of one seat.

use std::fs::File;
use std::io;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use store::{Store, files, versioned};

pub const LASTS: SignedDuration = SignedDuration::from_mins(10);
const FILE: &str = "tokens/tokens.json";
const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Token {
    pub seat: String,
    pub code: String,
    pub reason: String,
    pub time: Timestamp,
}

#[derive(Default, Serialize, Deserialize)]
struct Tokens {
    tokens: Vec<Token>,
}

/// Takes the place of the seat's earlier token for this rule, so that none can be stocked up.
pub fn issue(store: &Store, seat: &str, code: &str, reason: &str) -> io::Result<()> {
    let (_lock, mut tokens) = open(store)?;
    tokens.retain(|token| token.seat != seat || token.code != code);
    let mut reason = reason.to_owned();
    redact::in_place(&mut reason, redact::TEXT_LIMIT);
    tokens.push(Token { seat: seat.into(), code: code.into(), reason, time: Timestamp::now() });
    save(store, tokens)
}

/// Uses up the seat's token for each of `codes`, or none at all if one is missing.
pub fn spend(store: &Store, seat: &str, codes: &[&str]) -> io::Result<Option<Vec<Token>>> {
    let (_lock, tokens) = open(store)?;
    let (spent, kept): (Vec<_>, _) =
        tokens.into_iter().partition(|token| token.seat == seat && codes.contains(&token.code.as_str()));
    if !codes.iter().all(|code| spent.iter().any(|token| token.code == *code)) {
        return Ok(None);
    }
    save(store, kept)?;
    Ok(Some(spent))
}

/// Returns the lock, and the tokens that still count. A garbled file holds none.
fn open(store: &Store) -> io::Result<(File, Vec<Token>)> {
    let lock = files::lock(&store.path("tokens/lock"))?;
    let Tokens { mut tokens } = versioned::read_or_default(&store.path(FILE), VERSION, 16 << 20)?;
    tokens.retain(|token| Timestamp::now().duration_since(token.time).abs() <= LASTS);
    Ok((lock, tokens))
}

fn save(store: &Store, tokens: Vec<Token>) -> io::Result<()> {
    versioned::write(&store.path(FILE), VERSION, Tokens { tokens })
}
