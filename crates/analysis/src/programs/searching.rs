//! `grep` and `ls`.

use model::{Secret, path, pattern, secrets, value};
use regex_lite::RegexBuilder;
use world::Kind;

use super::filters::{input, some_lines};
use crate::analyzer::{Analyzer, Call, Follow, Origin};
use crate::options::Options;

const VALUED: &str =
    "-e --regexp -f --file -m --max-count -A -B -C --context --include --exclude --exclude-dir -d";
const VALUED_IN_RIPGREP: &str = "-e --regexp -f --file -m --max-count -A -B -C --context -g --glob --iglob -t --type -T \
                                 --type-not -r --replace -M --max-columns --max-depth -j --sort --color";

pub fn grep(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options(if call.name.ends_with("grep") { VALUED } else { VALUED_IN_RIPGREP });
    let mut patterns: Vec<&str> = options.values("-e --regexp").collect();
    let inline = usize::from(patterns.is_empty() && !options.has("-f --file --files"));
    patterns.extend(options.operands.iter().take(inline));
    let files = options.operands_from(inline);
    let mut text = input(analyzer, call, files);
    // To ripgrep, `-L` follows links.
    if options.has("-q --quiet -c --count --files-without-match") || (options.has("-L") && call.name != "rg")
    {
        return value::unknown();
    }
    if options.has("-l --files-with-matches --files") {
        let below = |file: &&str| match analyzer.kind(file) {
            Some(Kind::Directory) => path::join(file, &value::unknown()),
            _ => file.to_string(),
        };
        let names = if files.is_empty() { &["."] } else { files }.iter().map(below).collect();
        return analyzer.any_of(names);
    }
    for glob in options.values("--include -g --glob") {
        text += &search_by_name(analyzer, files.first().unwrap_or(&"."), glob);
    }
    if analyzer.secrets_in(&text).next().is_some() {
        let is_dump = analyzer.origins(&text).any(|origin| matches!(origin, Origin::Environment(_)));
        // A variable with a secret's name is one whether or not it is known to be set.
        if is_dump
            && !options.has("-v --invert-match")
            && patterns.iter().any(|pattern| secrets::hints_at_secret(pattern))
        {
            return analyzer.tag(Origin::Secret(Secret::Environment));
        }
        let only_sections = patterns == ["^\\["] && !options.has("-v --invert-match -A -B -C --context");
        if only_sections
            || options.has("-o --only-matching")
                && patterns.iter().all(|pattern| secrets::matches_only_names(pattern))
        {
            return analyzer.only_names(&text);
        }
        if shows_only_plain_settings(analyzer, &options, &patterns, &text) {
            return value::unknown();
        }
    }
    let whole_lines = files.len() < 2 && !options.has("-o --only-matching -n -H -r -R -b");
    let list = analyzer.sole_origin(&text).filter(|it| {
        matches!(it, Origin::Names(_) | Origin::Tracked { .. } | Origin::Found(..) | Origin::Matching { .. })
    });
    if let Some(list) = list.filter(|_| whole_lines && !options.has("-A -B -C --context -f --file -w -x"))
        && let Some(regex) = as_regex(call.name, &options, &patterns)
    {
        let inverted = options.has("-v --invert-match");
        return analyzer.tag(Origin::Matching { list: list.into(), regex, inverted }) + "\n";
    }
    if whole_lines && (!files.is_empty() || !text.is_empty()) {
        some_lines(analyzer, &text)
    } else {
        value::opaque_tainted(&text)
    }
}

/// `patterns` as one regular expression, where they use nothing that dialects differ in.
fn as_regex(program: &str, options: &Options, patterns: &[&str]) -> Option<String> {
    let is_extended = options.has("-E") || matches!(program, "egrep" | "rg");
    let is_usual =
        |c: char| c.is_alphanumeric() || "^$./_-*[] ".contains(c) || (is_extended && "|()?+".contains(c));
    let is_fixed = program == "fgrep" || options.has("-F --fixed-strings");
    let are_usual = patterns.iter().all(|pattern| pattern.replace("\\.", "").chars().all(is_usual));
    let case = if options.has("-i --ignore-case") { "(?i)" } else { "" };
    (are_usual && !is_fixed && !patterns.is_empty()).then(|| [case, &patterns.join("|")].concat())
}

/// What a search of `directory` shows where its name filter `glob` picks out secret files.
pub fn search_by_name(analyzer: &mut Analyzer, directory: &str, glob: &str) -> String {
    let name = path::name(glob).replace('*', "");
    if glob.starts_with('!') || !secrets::is_secret_file(&name) {
        return String::new();
    }
    let picked = analyzer.glob(&path::join(&pattern::escape(directory), path::name(glob)));
    let mut picked =
        [picked, analyzer.glob(&path::join(&pattern::escape(directory), &format!(".{}", path::name(glob))))]
            .concat();
    picked.retain(|file| !value::is_known(file) || analyzer.kind(file).is_some());
    picked.iter().map(|file| analyzer.contents(file)).collect()
}

/// Whether a search of settings asks for plain ones by name, and would find no secret among them.
fn shows_only_plain_settings(analyzer: &Analyzer, options: &Options, patterns: &[&str], text: &str) -> bool {
    let pattern = patterns.join("|").replace("\\|", "|").replace("\\(", "(").replace("\\)", ")");
    let names: Vec<&str> =
        pattern.split('|').map(|name| name.trim_matches(['^', '(', ')', '=', '$'])).collect();
    let plain = |name: &&str| {
        name.len() > 1
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
            && !secrets::hints_at_secret(name)
    };
    if !names.iter().all(plain) || options.has("-v --invert-match -A -B -C --context") {
        return false;
    }
    let Ok(search) = RegexBuilder::new(&pattern).case_insensitive(options.has("-i --ignore-case")).build()
    else {
        return false;
    };
    let gives_away = |line: &str| {
        let (name, setting) = line.split_once('=').unwrap_or(("secret", line));
        search.is_match(line)
            && !line.starts_with('#')
            && secrets::is_secret_setting(name.trim(), setting.trim())
    };
    analyzer.origins(text).all(|origin| match origin {
        Origin::Environment(exported) => {
            !analyzer.dump_shows_secret(exported, |name| search.is_match(&format!("{name}=")))
        }
        Origin::Contents(file) if analyzer.kind(file) == Some(Kind::File) => {
            analyzer.world.read(file).is_certainly(|text| !text.lines().any(gives_away))
        }
        // What cannot be looked into is plain only where whole names are asked for.
        Origin::Contents(_) | Origin::Secret(_) => {
            names.iter().all(|name| name.chars().all(|c| !c.is_ascii_lowercase()) && !name.ends_with('_'))
        }
        _ => true,
    })
}

pub fn sizes(analyzer: &mut Analyzer, call: &Call) -> String {
    call.options("").operands.iter().for_each(|word| analyzer.list(word));
    value::unknown()
}

pub fn ls(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("-I --ignore");
    options.operands.iter().for_each(|word| analyzer.list(word));
    if options.operands.iter().all(|word| analyzer.certain_kind(word).is_some()) {
        analyzer.status = shell::Status::Succeeds;
    }
    if options.has("-l -R -a -A -s -i -g -o -F -m") {
        return value::unknown();
    }
    let words = if options.operands.is_empty() { vec!["."] } else { options.operands.clone() };
    let name = |word: &&str| match analyzer.local(word, Follow::Link) {
        Some(directory) if !options.has("-d") && analyzer.kind(&directory) == Some(Kind::Directory) => {
            analyzer.tag(Origin::Names(directory))
        }
        // A glob that has matched nothing.
        Some(file) if word.contains('*') && analyzer.kind(&file).is_none() => analyzer.any_of(Vec::new()),
        _ => word.to_string(),
    };
    words.iter().map(name).map(|name| name + "\n").collect()
}
