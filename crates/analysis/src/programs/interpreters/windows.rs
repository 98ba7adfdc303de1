//! PowerShell and `cmd`.

use model::words::listed;
use model::{Gap, path, value};

use super::launch::interpret;
use crate::analyzer::{Analyzer, Call};
use crate::code::Language;

/// PowerShell's parameters that take a value. Any of them may be abbreviated.
const VALUED: &str = "-executionpolicy -ep -workingdirectory -wd -windowstyle -inputformat -if -outputformat -of \
                      -configurationname -configurationfile -custompipename -settingsfile";

pub fn powershell(analyzer: &mut Analyzer, call: &Call) -> String {
    let mut rest = call.arguments;
    let mut directory = None;
    while let [word, after @ ..] = rest
        && word.len() > 1
        && word.starts_with('-')
    {
        let parameter = word.replacen("--", "-", 1).to_ascii_lowercase();
        let abbreviates = |names: &str| names.split_whitespace().any(|name| name.starts_with(&parameter));
        rest = after;
        if abbreviates("-encodedcommand -ec") {
            analyzer.gap(Gap::Code("decoded text"));
            return value::unknown();
        } else if abbreviates("-file") {
            return run(analyzer, directory, None, rest, call);
        } else if abbreviates("-command -commandwithargs -cwa") {
            break;
        } else if abbreviates(VALUED) && !listed("-i -s", &parameter) {
            let given = rest.split_off_first().map(String::as_str);
            directory =
                given.filter(|_| abbreviates("-workingdirectory -wd") && parameter != "-w").or(directory);
        } else if let Some(at) =
            rest.iter().position(|word| listed("-c -command -file", &word.to_lowercase()))
        {
            // An unknown parameter may take a value, so only a later one tells where the code is.
            rest = if rest.first().is_some_and(|next| next.starts_with('-')) { rest } else { &rest[at..] };
        }
    }
    match rest {
        [file, ..]
            if path::extension(file) == "ps1"
                && !file.contains(' ')
                && !file.contains(';')
                && rest.len() == 1 =>
        {
            run(analyzer, directory, None, rest, call)
        }
        words => {
            run(analyzer, directory, Some(words.join(" ").as_str()).filter(|text| text.len() > 1), &[], call)
        }
    }
}

fn run(
    analyzer: &mut Analyzer,
    directory: Option<&str>,
    inline: Option<&str>,
    rest: &[String],
    call: &Call,
) -> String {
    analyzer.in_directory(directory, |analyzer| interpret(analyzer, Language::PowerShell, inline, rest, call))
}

/// `cmd /c`, whose commands for deleting PowerShell knows by the same names.
pub fn cmd(analyzer: &mut Analyzer, call: &Call) -> String {
    let line = call.arguments.get(1..).unwrap_or_default().join(" ");
    let word = |word: &str| match word.to_ascii_lowercase().as_str() {
        "rd" | "rmdir" | "del" | "erase" => "rm -r".into(),
        "/s" | "/q" | "/f" => String::new(),
        _ => word.replace('\\', "/").replace("%USERPROFILE%", "$HOME"),
    };
    analyzer.shell(&line.split(' ').map(word).collect::<Vec<_>>().join(" "), call)
}
