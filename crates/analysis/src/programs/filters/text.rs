//! The filters that have no language of their own, such as `cat`, `cut` and `sort`.

use model::value::{self, NAME};

use super::streams::{input, some_lines, without_values};
use crate::analyzer::{Analyzer, Call, Origin};
use crate::options::{Options, Syntax};
use crate::programs::flags::{has_only, likeliest};

pub fn filter(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = read_options(call);
    // To `uniq` and `xxd`, a second file is where the output goes.
    let (files, second) = match (call.name, &options.operands[..]) {
        ("tr" | "envsubst", _) => (&[][..], None),
        ("uniq" | "xxd", [first, second]) => (std::slice::from_ref(first), Some(*second)),
        (_, files) => (files, None),
    };
    let mut text = input(analyzer, call, files);
    text.extend(options.values("--from-file --to-file").map(|file| analyzer.contents(file)));
    let output = match call.name {
        "cat" if !options.has("-n -b -A -e -v -t") => text,
        "head" | "tail" | "sort" | "uniq" | "shuf" | "tac" if !options.has("-c") => {
            some_lines(analyzer, &text)
        }
        "cut" if cuts_at_equals(call, &options) => without_values(analyzer, &text, &[]),
        "diff" if options.has("-q --brief") => value::unknown(),
        "tr" => translate(analyzer, &options, text),
        "base64" | "base32" | "xxd" | "zcat" | "rev"
            if options.has("-d -D --decode -r") || matches!(call.name, "zcat" | "rev") =>
        {
            analyzer.scrambled(&text) + &analyzer.tag(Origin::Unseen("decoded text"))
        }
        "base64" | "base32" | "xxd" | "od" | "hexdump" | "cut" | "fold" | "fmt" | "column" | "iconv" => {
            analyzer.scrambled(&text)
        }
        _ => value::opaque_tainted(&text),
    };
    let flagged =
        options.value("-o --output").filter(|_| matches!(call.name, "sort" | "shuf" | "base64" | "iconv"));
    match flagged.or(second).filter(|file| *file != "-") {
        Some(file) => {
            analyzer.write(file, &output);
            String::new()
        }
        None => output,
    }
}

fn read_options<'c>(call: &Call<'c>) -> Options<'c> {
    let valued = match call.name {
        "head" | "tail" => "-n -c --lines --bytes",
        "sort" => "-k -t -o -S -T --output --key --field-separator",
        "shuf" => "-n -i -o --output",
        "uniq" => "-f -s -w --skip-fields --skip-chars --check-chars",
        "cut" | "paste" => "-d -f -c -b --delimiter --fields",
        "nl" => "-b -w -s -v -n -i",
        "base64" | "fold" | "fmt" => "-w -o --output",
        "diff" => {
            "-x -X -I -U -C -F -L -S -W --exclude --label --ignore-matching-lines --from-file --to-file"
        }
        "column" => "-s -c -o",
        "xxd" => "-c -g -l -n -o -s -R -cols -groupsize -len -name -seek",
        "od" | "hexdump" | "strings" => "-A -t -N -j -l -s -n",
        "iconv" => "-f -t -o --output",
        _ => "",
    };
    let switches = if call.name == "xxd" { "-ps -postscript -plain -include -revert -bits" } else { "" };
    likeliest(call.arguments, Syntax::new(switches, valued))
}

/// Returns whether `cut` prints nothing but what stands before each line's first `=`.
fn cuts_at_equals(call: &Call, options: &Options) -> bool {
    options.value("-d --delimiter") == Some("=")
        && matches!(options.values("-f --fields").collect::<Vec<_>>()[..], ["1" | "-1" | "1-1"])
        && has_only(call.arguments, "-s -z --only-delimited --zero-terminated", "-d --delimiter -f --fields")
}

/// Returns what `tr` makes of `text`.
fn translate(analyzer: &mut Analyzer, options: &Options, text: String) -> String {
    let is_blank = |set: &&str| matches!(*set, "\\n" | "\\0" | " " | "\\r" | "\n" | "[:space:]");
    let is_quotes = |set: &&str| set.chars().all(|c| "\"'".contains(c));
    let is_known = value::is_known(&text);
    match options.operands[..] {
        _ if options.has("-c -C --complement") => analyzer.scrambled(&text),
        // Changing blanks leaves a list the same list.
        _ if options.operands.iter().all(is_blank) => {
            if is_known {
                value::unknown()
            } else {
                text
            }
        }
        _ if options.operands.iter().all(is_quotes) && !is_known => value::opaque_tainted(&text),
        _ if !is_known || options.has("-d -s") => analyzer.scrambled(&text),
        ["A-Z", "a-z"] | ["[:upper:]", "[:lower:]"] => text.to_lowercase(),
        ["a-z", "A-Z"] | ["[:lower:]", "[:upper:]"] => text.to_uppercase(),
        [from, to] if from.len() == 1 && to.len() == 1 => text.replace(from, to),
        _ => value::unknown(),
    }
}

/// Reads its input, and prints nothing of it.
pub fn digest(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("-a");
    input(analyzer, call, &options.operands);
    if options.operands.is_empty() { NAME.into() } else { value::unknown() }
}
