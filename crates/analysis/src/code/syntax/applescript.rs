//! AppleScript, by the phrases that do harm.

use model::value::UNKNOWN;

use super::tokens::{Token, tokenize, unescape};
use super::tree::Node;
use crate::code::language::Language;

pub fn lower(source: &str) -> Node {
    let tokens = tokenize(source, Language::AppleScript);
    let mut application = "";
    let mut nodes = Vec::new();
    for line in tokens.split(|token| *token == Token::Symbol("\n")) {
        let has = |word: &str| after(line, word).is_some();
        let named = after(line, "application").or_else(|| after(line, "app"));
        if let Some([Token::Text(_, name), ..]) = named {
            application = name;
        }
        let system = |command: &str| Node::library("os.system", vec![Node::text(command)]);
        let is_system =
            matches!(application.to_lowercase().as_str(), "finder" | "system events" | "loginwindow");
        if let Some(rest) = after(line, "script").filter(|_| has("do")) {
            nodes.push(Node::library("os.system", vec![concatenation(rest)]));
        } else if let Some(rest) = after(line, "set")
            && let [Token::Word(name), Token::Word("to"), value @ ..] = rest
        {
            nodes.push(Node::name(name).assign(concatenation(value), false));
        } else if let Some(rest) =
            after(line, "delete").or_else(|| after(line, "move").filter(|_| has("trash")))
        {
            nodes.push(Node::library(
                "shutil.rmtree",
                vec![if is_system { item(rest) } else { Node::UNKNOWN }],
            ));
        } else if has("empty") && has("trash") {
            nodes.push(Node::library("shutil.rmtree", vec![Node::UNKNOWN]));
        } else if is_system && (has("restart") || has("shut") || (has("log") && has("out"))) {
            nodes.push(system("shutdown -h now"));
        } else if has("quit") {
            nodes.push(system(&format!("killall {}", model::value::quote(application))));
        }
    }
    Node::Block(nodes)
}

fn after<'t, 's>(line: &'t [Token<'s>], word: &str) -> Option<&'t [Token<'s>]> {
    let at =
        line.iter().position(|token| matches!(token, Token::Word(it) if it.eq_ignore_ascii_case(word)))?;
    Some(&line[at + 1..])
}

/// Returns the file that a phrase names by its POSIX path. Finder's other ways to name one are unknown.
fn item(phrase: &[Token]) -> Node {
    let path = phrase.iter().find_map(|token| match token {
        Token::Text(_, path) if path.starts_with('/') => Some(unescape(path)),
        _ => None,
    });
    Node::Text(path.unwrap_or_else(|| UNKNOWN.into()))
}

/// `"a" & b & quoted form of c`
fn concatenation(tokens: &[Token]) -> Node {
    let piece = |tokens: &[Token]| match tokens {
        [Token::Text(_, text), ..] | [Token::Symbol("("), Token::Text(_, text), ..] => {
            Node::Text(unescape(text))
        }
        [Token::Word("quoted"), _, _, Token::Word(name), ..] => {
            Node::library("shlex.quote", vec![Node::name(name)])
        }
        [Token::Word(name)] => Node::name(name),
        _ => Node::UNKNOWN,
    };
    Node::Join(tokens.split(|token| *token == Token::Symbol("&")).map(piece).collect())
}
