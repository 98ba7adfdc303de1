//! `awk`. What its programs delete, write and run is followed in [`crate::code`].

use model::value;
use model::words::listed;

use super::awk_program::{Printed, printed};
use super::streams::{edit_in_place, input, without_values};
use crate::analyzer::{Analyzer, Call};
use crate::code::{self, Language};
use crate::options::Syntax;
use crate::programs::flags::likeliest;

const SYNTAX: Syntax = Syntax::new(
    "",
    "-F --field-separator -v --assign -f --file -E --exec -e --source -i --include -l --load -W",
);
const PROGRAM_FILES: &str = "-f --file -E --exec";

pub fn awk(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = likeliest(call.arguments, SYNTAX);
    let mut pieces: Vec<&str> = options.values("-e --source").collect();
    let is_inline = pieces.is_empty() && !options.has(PROGRAM_FILES);
    pieces.extend(options.operand(0).filter(|_| is_inline));
    let program = pieces.join("\n");
    let operands = options.operands_from(usize::from(is_inline));
    let files: Vec<&str> = operands.iter().copied().filter(|word| assignment(word).is_none()).collect();
    let variables: Vec<(&str, &str)> =
        options.values("-v --assign").chain(operands.iter().copied()).filter_map(assignment).collect();
    let values_of =
        |names: &'static str| variables.iter().filter(move |(name, _)| listed(names, name)).map(|it| it.1);

    let separators: Vec<&str> = options.values("-F --field-separator").chain(values_of("FS")).collect();
    let shown = match separators[..] {
        _ if options.has(PROGRAM_FILES) || values_of("RS FPAT FIELDWIDTHS").next().is_some() => {
            Printed::Lines
        }
        [] | [_] => printed(&program, separators.first().copied()),
        _ => Printed::Lines,
    };
    if options.values("-i --include").any(|library| listed("inplace inplace.awk", library)) {
        let suffix = values_of("inplace::suffix INPLACE_SUFFIX").next_back().unwrap_or("");
        edit_in_place(analyzer, &files, suffix, matches!(shown, Printed::Nothing));
    }
    let text = input(analyzer, call, &files);
    let mut output =
        code::run(analyzer, Language::Awk, &program, &Call { arguments: &[], stdin: &text, ..*call });
    // The evaluator takes any field for the whole input, so only what it prints from elsewhere counts.
    output.retain(|c| value::tag_index(c).is_none() || !text.contains(c));
    output += &match shown {
        Printed::Nothing => String::new(),
        Printed::Names(mask) => without_values(analyzer, &text, &Vec::from_iter(&mask)),
        Printed::Lines => analyzer.scrambled(&text),
    };
    value::opaque_tainted(&output)
}

/// Returns the name and the value of a word such as `n=1`. `./n=1` is a file.
fn assignment(word: &str) -> Option<(&str, &str)> {
    word.split_once('=')
        .filter(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || "_:".contains(c)))
}
