//! Programs that print their input in some form, and so pass its secrets on.

use model::secrets;
use model::value::{self, NAME};

use crate::analyzer::{Analyzer, Call, Origin};
use crate::code::{self, Language};

/// The text of `files`, or the standard input where there are none.
pub fn input(analyzer: &mut Analyzer, call: &Call, files: &[&str]) -> String {
    if files.is_empty() {
        return call.stdin.into();
    }
    let text = |file: &&str| {
        if matches!(*file, "-" | "/dev/stdin") { call.stdin.into() } else { analyzer.contents(file) }
    };
    files.iter().map(text).collect()
}

/// Some of the lines of `text`. A tag stands for more than is left, which is the safe side.
pub fn some_lines(analyzer: &mut Analyzer, text: &str) -> String {
    if text.trim_end().lines().nth(1).is_none() {
        return text.into();
    }
    analyzer.any_of(text.lines().map(String::from).collect())
}

pub fn filter(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options(match call.name {
        "head" | "tail" => "-n -c --lines --bytes",
        "sort" => "-k -t -o -S -T --output",
        "shuf" => "-n -i -o",
        "uniq" => "-f -s -w",
        "cut" | "paste" => "-d -f -c -b --delimiter --fields",
        "nl" => "-b -w -s -v -n -i",
        "base64" | "fold" | "fmt" => "-w -o",
        "diff" => "-x -I -U -C --exclude --label",
        "column" => "-s -c -o",
        "od" | "xxd" | "hexdump" | "strings" => "-A -t -N -j -l -s -n",
        "iconv" => "-f -t -o",
        _ => "",
    });
    // To `uniq`, a second file is where the output goes.
    let (files, second) = match (call.name, &options.operands[..]) {
        ("tr" | "envsubst", _) => (&[][..], None),
        ("uniq", [first, second]) => (std::slice::from_ref(first), Some(*second)),
        (_, files) => (files, None),
    };
    let text = input(analyzer, call, files);
    let output = match call.name {
        "cat" if !options.has("-n -b -A -e -v -t") => text,
        "head" | "tail" | "sort" | "uniq" | "shuf" | "tac" if !options.has("-c") => {
            some_lines(analyzer, &text)
        }
        "cut"
            if options.value("-d --delimiter") == Some("=") && options.value("-f --fields") == Some("1") =>
        {
            analyzer.only_names(&text)
        }
        "diff" if options.has("-q --brief") => value::unknown(),
        // Changing blanks leaves a list the same list.
        "tr" if options
            .operands
            .iter()
            .all(|set| matches!(*set, "\\n" | "\\0" | " " | "\\r" | "\n" | "[:space:]")) =>
        {
            if value::is_known(&text) { value::unknown() } else { text }
        }
        "tr" if value::is_known(&text) && !options.has("-d -s -c") => match options.operands[..] {
            ["A-Z", "a-z"] | ["[:upper:]", "[:lower:]"] => text.to_lowercase(),
            ["a-z", "A-Z"] | ["[:lower:]", "[:upper:]"] => text.to_uppercase(),
            [from, to] if from.len() == 1 && to.len() == 1 => text.replace(from, to),
            _ => value::unknown(),
        },
        "base64" | "base32" | "xxd" | "zcat" | "rev"
            if options.has("-d -D --decode -r") || matches!(call.name, "zcat" | "rev") =>
        {
            value::opaque_tainted(&text) + &analyzer.tag(Origin::Unseen("decoded text"))
        }
        _ => value::opaque_tainted(&text),
    };
    let flagged =
        options.value("-o --output").filter(|_| matches!(call.name, "sort" | "shuf" | "base64" | "iconv"));
    match flagged.or(second) {
        Some(file) => {
            analyzer.write(file, &output);
            String::new()
        }
        None => output,
    }
}

/// Reads its input, and prints nothing of it.
pub fn digest(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("-a");
    input(analyzer, call, &options.operands);
    if options.operands.is_empty() { NAME.into() } else { value::unknown() }
}

pub fn sed(analyzer: &mut Analyzer, call: &Call) -> String {
    // `-i` takes its suffix in the same word, and on macOS in the next one.
    let in_place = |word: &String| {
        let letters =
            word.strip_prefix('-').map(|letters| letters.trim_start_matches(['n', 'E', 'r', 's', 'z', 'u']));
        letters.is_some_and(|letters| letters.starts_with(['i', 'I']) || letters.starts_with("-in-place"))
    };
    let flag = call.arguments.iter().find(|word| in_place(word));
    let is_in_place_flag = |word: &String| in_place(word) || (flag.is_some() && word.is_empty());
    let arguments: Vec<String> =
        call.arguments.iter().filter(|word| !is_in_place_flag(word)).cloned().collect();
    let options = call.with_arguments(&arguments).options("-e --expression -f --file -l");
    let mut scripts: Vec<&str> = options.values("-e --expression").collect();
    let inline = usize::from(scripts.is_empty() && !options.has("-f --file"));
    scripts.extend(options.operands.iter().take(inline));
    let files = options.operands_from(inline);
    let prints = |script: &&str| {
        !script.starts_with('s')
            || script.trim_end_matches(['}', ';', ' ', 'g', 'I']).ends_with(['p', 'P'])
            || script.contains("p;")
    };
    // With `-n`, a substitution that has no `p` leaves nothing.
    let is_silent = (options.has("-n --quiet") || flag.is_some_and(|flag| flag.starts_with("-n")))
        && !scripts.is_empty()
        && !scripts.iter().any(prints);
    if let Some(flag) = flag {
        let suffix =
            flag.split_once(if flag.starts_with("--") { '=' } else { 'i' }).map_or("", |(_, suffix)| suffix);
        edit_in_place(analyzer, files, suffix, is_silent || scripts == ["1,$d"] || scripts == ["d"]);
        return String::new();
    }
    let text = input(analyzer, call, files);
    if is_silent {
        String::new()
    } else if scripts.iter().flat_map(|script| script.split(';')).any(drops_values) {
        analyzer.only_names(&text)
    } else {
        value::opaque_tainted(&text)
    }
}

/// `suffix` is that of the copy that is kept, if any.
pub fn edit_in_place(analyzer: &mut Analyzer, files: &[&str], suffix: &str, empties: bool) {
    for file in files {
        analyzer.back_up(file, suffix);
        if empties && suffix.is_empty() { analyzer.write(file, "") } else { analyzer.edit(file) }
    }
}

/// Whether `script` is like `s/=.*//`.
pub fn drops_values(script: &str) -> bool {
    let mut chars = script.trim().chars();
    let (Some('s'), Some(delimiter)) = (chars.next(), chars.next()) else { return false };
    let [pattern, replacement, _] = chars.as_str().split(delimiter).collect::<Vec<_>>()[..] else {
        return false;
    };
    secrets::drops_values(pattern, replacement)
}

pub fn awk(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("-F -v -f -i");
    let inline = !options.has("-f");
    let program = if inline { options.operand(0).unwrap_or("") } else { "" };
    let mut files = options.operands_from(usize::from(inline)).to_vec();
    files.retain(|word| !word.contains('='));
    // One action that never prints leaves nothing.
    let is_silent = program.starts_with('{')
        && program.ends_with('}')
        && program.matches('}').count() == 1
        && !program.contains("print");
    if options.value("-i") == Some("inplace") {
        edit_in_place(analyzer, &files, "", is_silent);
    }
    let text = input(analyzer, call, &files);
    let printed =
        code::run(analyzer, Language::Awk, program, &Call { arguments: &[], stdin: &text, ..*call });
    let rest = program.replace("length($2)", "").replace("$1", "");
    let printing = rest.split_once("print").map_or("$", |(_, printing)| printing);
    if options.value("-F") == Some("=") && program.contains("$1") && !printing.contains('$') {
        return analyzer.only_names(&text);
    }
    value::opaque_tainted(&(if is_silent { printed } else { text + &printed }))
}

pub fn jq(analyzer: &mut Analyzer, call: &Call) -> String {
    let (mut words, mut given) = (Vec::new(), String::new());
    let mut arguments = call.arguments.iter();
    while let Some(word) = arguments.next() {
        match word.as_str() {
            "--arg" | "--argjson" => given.extend(arguments.nth(1).map(String::as_str)),
            "--rawfile" | "--slurpfile" => given.extend(arguments.nth(1).map(|file| analyzer.contents(file))),
            "e" | "eval" if call.name == "yq" => {}
            _ => words.push(word.clone()),
        }
    }
    let options = call.with_arguments(&words).options("--indent");
    let (filter, files) = (options.operand(0).unwrap_or("."), options.operands_from(1));
    if options.has("-i --inplace") {
        files.iter().for_each(|file| analyzer.edit(file));
        return String::new();
    }
    if matches!(filter, "env" | "$ENV") {
        return analyzer.environment_dump(call.variables);
    }
    let text = input(analyzer, call, files);
    let last = filter.rsplit('|').next().unwrap_or(filter).trim();
    let shape_only = ["keys", "keys[]", "keys_unsorted", "length", "type", "empty"].contains(&last)
        || last.starts_with("has(");
    let mut fields =
        filter.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|field| !field.is_empty());
    let plain = [
        "id",
        "title",
        "name",
        "label",
        "type",
        "category",
        "email",
        "project_id",
        "client_email",
        "version",
    ];
    let labels_only = last.starts_with('.')
        && !last.ends_with(']')
        && fields.next_back().is_some_and(|field| plain.contains(&field))
        && !last.contains(',');
    if shape_only || labels_only { value::unknown() } else { value::opaque_tainted(&(text + &given)) }
}
