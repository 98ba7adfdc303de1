//! Programs that only print, and whose output can be worked out.

use model::path;
use model::value::{self, JOB, NAME, UNKNOWN};
use shell::Status;
use world::Kind;

use crate::analyzer::{Analyzer, Call, Follow};
use crate::options::{Options, Syntax};

/// What `printf` prints past this size is unknown.
const MAX_PRINTED_BYTES: usize = 4 << 20;

pub fn echo(analyzer: &mut Analyzer, call: &Call) -> String {
    let is_flag = |word: &&String| {
        word.len() > 1 && word.starts_with('-') && word[1..].chars().all(|c| "neE".contains(c))
    };
    let (flags, words) = call.arguments.split_at(call.arguments.iter().take_while(is_flag).count());
    analyzer.status = Status::Succeeds;
    // zsh and dash decode escapes without `-e`, which can only bring out more lines.
    unescape(&words.join(" ")) + if flags.iter().any(|flag| flag.contains('n')) { "" } else { "\n" }
}

pub fn printf(analyzer: &mut Analyzer, call: &Call) -> String {
    let arguments = call.arguments.strip_prefix(&["--".to_owned()]).unwrap_or(call.arguments);
    let Some((format, rest)) = arguments.split_first() else { return String::new() };
    analyzer.status = Status::Succeeds;
    let (format, mut rest, mut output) = (unescape(format), rest.iter(), String::new());
    loop {
        let (left, mut chars) = (rest.len(), format.chars());
        while let Some(c) = chars.next() {
            if c != '%' {
                output.push(c);
                continue;
            }
            match chars.find(|c| !"-+ #.0123456789".contains(*c)) {
                Some('%') => output.push('%'),
                Some('b') => output.extend(rest.next().map(|word| unescape(word))),
                Some('q') => output.extend(rest.next().map(|word| value::quote(word))),
                _ => output.extend(rest.next().map(String::as_str)),
            }
        }
        if output.len() > MAX_PRINTED_BYTES {
            return value::opaque_tainted(&call.arguments.concat());
        }
        if rest.len() == 0 || rest.len() == left {
            return output;
        }
    }
}

fn unescape(text: &str) -> String {
    if !text.contains('\\') {
        return text.into();
    }
    let (mut decoded, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        let number = |digits: &str, radix, most| {
            let length =
                digits.bytes().take(most).take_while(|byte| char::from(*byte).is_digit(radix)).count();
            let code = u32::from_str_radix(&digits[..length], radix).ok().and_then(char::from_u32)?;
            Some((code, after.len() - digits.len() + length))
        };
        let (c, length) = match after.chars().next() {
            Some('n') => Some(('\n', 1)),
            Some('t') => Some(('\t', 1)),
            Some('\\') => Some(('\\', 1)),
            Some('x') => number(&after[1..], 16, 2),
            _ => number(after, 8, 3 + usize::from(after.starts_with('0'))),
        }
        .unwrap_or(('\\', 0));
        decoded.push_str(before);
        decoded.push(c);
        rest = &after[length..];
    }
    decoded + rest
}

pub fn path_part(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("--relative-to -s --suffix");
    let word = options.operand(0).unwrap_or(".");
    let trimmed = if word.len() > 1 { word.trim_end_matches('/') } else { word };
    let open = |text: &str| text.contains(|c| value::is_hole(c) && c != NAME && c != value::FRESH);
    analyzer.status = Status::Succeeds;
    let part = match call.name {
        "pwd" if !options.has("-P") => analyzer.site.cwd.to_string(),
        "dirname" if open(path::name(trimmed)) => {
            let directories = analyzer
                .spread(word)
                .iter()
                .map(|file| path::parent(file).unwrap_or(".").to_owned())
                .collect();
            if analyzer.spread(word) == [word] { value::unknown() } else { analyzer.any_of(directories) }
        }
        "dirname" => path::parent(trimmed).unwrap_or(if word == "/" { "/" } else { "." }).into(),
        "basename" if value::holes(path::name(trimmed)).any(|hole| hole != value::FRESH) => NAME.into(),
        "basename" => {
            let (name, suffix) =
                (path::name(trimmed), options.operand(1).or(options.attached("-s --suffix")));
            suffix.and_then(|suffix| name.strip_suffix(suffix)).unwrap_or(name).into()
        }
        _ => {
            analyzer.name(word);
            let resolves =
                !options.has("--relative-to") && (call.name != "readlink" || options.has("-f -e -m"));
            analyzer.status = Status::Either;
            analyzer.local(word, Follow::Link).filter(|_| resolves).unwrap_or_else(value::unknown)
        }
    };
    part + "\n"
}

pub fn mktemp(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("-p --suffix");
    let template = options.operand(0).unwrap_or("tmp.");
    let directory = match options.attached("-p --tmpdir") {
        Some(directory) => Some(directory.to_owned()),
        None => {
            (options.operands.is_empty() || options.has("-t --tmpdir")).then(|| analyzer.temp_directory())
        }
    };
    let (stem, suffix) = template.rsplit_once("XXX").unwrap_or((template, ""));
    let name = [stem.trim_end_matches('X'), &analyzer.fresh_name(), suffix].concat();
    let file = directory.map_or(name.clone(), |directory| path::join(&directory, &name));
    let parent = path::parent(&file).unwrap_or(".");
    if analyzer.local(parent, Follow::Link).is_some() && analyzer.kind(parent) != Some(Kind::Directory) {
        analyzer.status = Status::Fails;
        return String::new();
    }
    if options.has("-d --directory") {
        analyzer.make_directory(&file, false);
    } else if !options.has("-u --dry-run") {
        analyzer.write(&file, "");
    }
    analyzer.status = Status::Succeeds;
    file + "\n"
}

/// Prints where programs are. Without `-v`, `command` runs one instead.
pub fn which(analyzer: &mut Analyzer, call: &Call) -> String {
    let locate = |names: &[String]| names.iter().map(|name| format!("{UNKNOWN}/{name}\n")).collect();
    if call.name != "command" {
        return locate(Options::leading(call.arguments, "").rest);
    }
    analyzer.with_options(call.arguments, Syntax::new("-p -V -v", ""), |analyzer, options| {
        if options.has("-v -V") { locate(options.rest) } else { analyzer.execute(options.rest, call) }
    })
}

/// `printenv` and the builtins that print variables.
pub fn environment(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = Options::leading(call.arguments, "");
    if !options.rest.is_empty() {
        let value = |name: &String| call.variables.exported(name).or_else(|| analyzer.variable(name));
        return options
            .rest
            .iter()
            .map(value)
            .map(|text| text.unwrap_or_else(value::unknown) + "\n")
            .collect();
    }
    if options.has("-i -f -F") { value::unknown() } else { analyzer.environment_dump(call.variables) }
}

pub fn simple(analyzer: &mut Analyzer, call: &Call) -> String {
    let format = call.arguments.iter().find(|word| word.starts_with('+')).map_or("", String::as_str);
    let text = match call.name {
        "yes" => "y".into(),
        "jobs" => JOB.into(),
        "uuidgen" => analyzer.fresh_name(),
        // A time to the second names nothing that is there already.
        "date" if ["%s", "%S", "%N", "%T"].iter().any(|unit| format.contains(unit)) => analyzer.fresh_name(),
        "date" if !format.is_empty() => formatted_time(&format[1..]),
        "whoami" if !analyzer.is_remote() => analyzer.variable("USER").unwrap_or(NAME.into()),
        _ => NAME.into(),
    };
    text + "\n"
}

/// What `strftime` makes of `format`.
pub fn formatted_time(format: &str) -> String {
    let mut pieces = format.split('%');
    let start = pieces.next().unwrap_or("").to_owned();
    pieces.fold(start, |text, piece| text + &NAME.to_string() + piece.get(1..).unwrap_or(""))
}
