//! PowerShell, rewritten as the bash that would do the same harm. Any command that is no cmdlet
//! is a program, as it is there.

use model::value::{UNKNOWN, quote};

use super::tokens::{Quote, Token, tokenize};
use super::tree::{MAX_DEPTH, Node};
use crate::code::language::Language;

/// Parameters that take a value. The rest are switches.
const VALUED: [&str; 14] = [
    "-filter",
    "-include",
    "-exclude",
    "-erroraction",
    "-ea",
    "-encoding",
    "-value",
    "-name",
    "-processname",
    "-id",
    "-method",
    "-body",
    "-outfile",
    "-itemtype",
];

pub fn lower(source: &str) -> Node {
    let mut tokens = tokenize(source, Language::PowerShell);
    tokens.reverse();
    match script(&mut tokens, 0) {
        Some(script) => Node::library("os.system", vec![Node::Text(script)]),
        None => Node::too_deep(),
    }
}

/// Takes tokens from the end, up to a closing bracket. `None` where they nest too deeply.
fn script(tokens: &mut Vec<Token>, depth: usize) -> Option<String> {
    let (mut bash, mut words, mut piped) = (String::new(), Vec::new(), false);
    loop {
        match tokens.pop() {
            _ if depth == MAX_DEPTH => return None,
            Some(Token::Word("$" | "@") | Token::Symbol("," | "&")) => {}
            Some(Token::Word(text) | Token::Text(Quote::Interpolated, text)) => words.push(word(text)),
            Some(Token::Text(_, text)) => words.push(word(&text.replace('$', ""))),
            Some(Token::Symbol("(")) => words.push(format!("\"$( {})\"", script(tokens, depth + 1)?)),
            Some(Token::Symbol(symbol @ ("=" | ">" | ">>"))) => words.push(symbol.into()),
            end => {
                bash += &command(&std::mem::take(&mut words), piped);
                piped = end == Some(Token::Symbol("|"));
                if matches!(end, None | Some(Token::Symbol(")"))) {
                    return Some(bash);
                }
                bash += if piped { " | " } else { "\n" };
            }
        }
    }
}

/// Variables, `~` and wildcards stay live, as cmdlets expand them even in quotes.
fn word(text: &str) -> String {
    let text =
        text.replace('\\', "/").replace("$env:", "$").replace("$Env:", "$").replace("$USERPROFILE", "$HOME");
    let text = text.replace("$home", "$HOME").replace("$_", &UNKNOWN.to_string());
    let live = |c: char| c.is_alphanumeric() || "$_-/.~*:".contains(c);
    let escape = |c: char| if live(c) { c.to_string() } else { quote(c.encode_utf8(&mut [0; 4])) };
    if text.is_empty() { quote("") } else { text.chars().map(escape).collect() }
}

fn command(words: &[String], piped: bool) -> String {
    let [name, arguments @ ..] = words else { return ":".into() };
    if let (Some(variable), [equals, value @ ..]) = (name.strip_prefix('$'), arguments)
        && equals == "="
        && variable.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    {
        return match value {
            [value] => format!("{variable}={value}"),
            _ => format!("{variable}=$( {})", cmdlet(value, false)),
        };
    }
    cmdlet(words, piped)
}

fn cmdlet(words: &[String], piped: bool) -> String {
    let [name, arguments @ ..] = words else { return ":".into() };
    let position = |parameter: &str| arguments.iter().position(|word| word.eq_ignore_ascii_case(parameter));
    let value = |parameter: &str| arguments.get(position(parameter)? + 1).map(String::as_str);
    let is_value = |at: usize| at > 0 && VALUED.contains(&arguments[at - 1].to_lowercase().as_str());
    let plain = arguments.iter().enumerate().filter(|(at, word)| !word.starts_with('-') && !is_value(*at));
    let operands: Vec<&str> = plain.map(|(_, word)| word.as_str()).collect();
    let (all, first) = (operands.join(" "), operands.first().copied());
    let named = value("-name").or(value("-processname"));
    let input = if piped { "xargs " } else { "" };
    match name.to_lowercase().as_str() {
        _ if position("-whatif").is_some() => ":".into(),
        "remove-item" | "ri" | "rm" | "del" | "erase" | "rd" | "rmdir" => format!("{input}rm -rf -- {all}"),
        "move-item" | "mi" | "move" | "rename-item" | "ren" => format!("mv -- {all}"),
        "copy-item" | "cpi" | "copy" => format!("cp -r -- {all}"),
        "get-childitem" | "gci" | "ls" | "dir" => {
            let depth = if position("-recurse").is_some() { "" } else { "-maxdepth 1" };
            let filter = value("-filter").or(value("-include")).or(operands.get(1).copied()).unwrap_or("*");
            format!("find {} -mindepth 1 {depth} -name {}", first.unwrap_or("."), quote(filter))
        }
        "get-content" | "gc" | "type" => format!("cat -- {all}"),
        "set-content" | "out-file" | "clear-content" if position("-append").is_none() => {
            format!("cat >{}", first.unwrap_or("/dev/null"))
        }
        "add-content" | "out-file" => format!("cat >>{}", first.unwrap_or("/dev/null")),
        "set-location" | "sl" => format!("cd {all}"),
        "write-output" | "write-host" => format!("echo {all}"),
        "stop-process" | "spps" | "kill" => match (named, value("-id").or(first)) {
            (Some(name), _) => format!("killall {name}"),
            (None, id) => format!("kill {}", id.unwrap_or(&UNKNOWN.to_string())),
        },
        "stop-service" | "restart-service" => format!("systemctl stop {}", named.unwrap_or(&all)),
        "stop-computer" | "restart-computer" => "shutdown -h now".into(),
        "format-volume" | "clear-disk" => format!("rm -rf {UNKNOWN}"),
        "invoke-expression" | "iex" if piped => "sh".into(),
        "invoke-expression" | "iex" => format!("eval {all}"),
        "invoke-webrequest" | "iwr" | "invoke-restmethod" | "irm" => {
            let option =
                |flag, parameter| value(parameter).map(|it| format!("{flag} {it}")).unwrap_or_default();
            let method = option("-X", "-method").to_uppercase();
            format!("curl {method} {} {} {all}", option("-d", "-body"), option("-o", "-outfile"))
        }
        // An expression prints its value, and a keyword only has the commands in its brackets.
        _ if name.starts_with(['$', '"', '\'']) || arguments.last().is_some_and(|it| it.starts_with('>')) => {
            format!("echo {}", words.join(" ").replace('>', ""))
        }
        "if" | "elseif" | "else" | "for" | "foreach" | "while" | "do" | "until" | "function" | "select"
        | "in" => {
            format!(": {all}")
        }
        _ => words.join(" "),
    }
}
