//! `grep` and `ls`.

use model::secrets::{self, Dialect, Regex};
use model::{Secret, path, pattern, value};
use world::Kind;

use super::filters::{input, some_lines};
use super::flags::has_only;
use crate::analyzer::{Analyzer, Call, Follow, Origin};
use crate::options::Options;

const VALUED: &str = "-e --regexp -f --file -m --max-count -A --after-context -B --before-context -C --context \
    --include --exclude --exclude-dir --exclude-from -d --directories -D --devices --label --binary-files --group-separator";
const VALUED_IN_RIPGREP: &str = "-e --regexp -f --file -m --max-count -A --after-context -B --before-context -C --context \
    -g --glob --iglob -t --type -T --type-not --type-add -r --replace -M --max-columns --max-depth -j --threads --sort \
    --color --colors -E --encoding --pre --ignore-file --max-filesize --context-separator";
/// With no other options than these, a search prints only from the lines that its patterns match.
const PLAIN_SWITCHES: &str = "-E -F -G -P -i -n -N -H -h -I -a -s -r -R -o -u -w -x --extended-regexp --fixed-strings \
    --perl-regexp --pcre2 --ignore-case --line-number --no-line-number --with-filename --no-filename --no-heading --text \
    --no-messages --recursive --only-matching --word-regexp --line-regexp --color --colour --hidden --no-ignore --line-buffered";
const PLAIN_VALUED: &str = "-e --regexp -m --max-count --include --exclude --exclude-dir -g --glob";
/// With no other options than these, a search of a list picks exactly the items that its patterns match, or do not.
const LIST_SWITCHES: &str =
    "-E -F -G -P -i -v -a -s --extended-regexp --fixed-strings --ignore-case --invert-match --color";

/// `ls` is known to succeed only for this many operands, since each costs a look at the disk.
const MAX_PROBED_OPERANDS: usize = 4;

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
    for glob in options.values("--include -g --glob --iglob") {
        for directory in if files.is_empty() { &["."] } else { files } {
            text += &search_by_name(analyzer, directory, glob);
        }
    }
    let search = || Search::new(call, &options, &patterns);
    if analyzer.secrets_in(&text).next().is_some() {
        let is_dump = analyzer.origins(&text).any(|origin| matches!(origin, Origin::Environment(_)));
        // A variable with a secret's name is one whether or not it is known to be set.
        if is_dump
            && !options.has("-v --invert-match")
            && patterns.iter().any(|pattern| secrets::hints_at_secret(pattern))
        {
            return analyzer.tag(Origin::Secret(Secret::Environment));
        }
        if let Some(search) = search().filter(|_| has_only(call.arguments, PLAIN_SWITCHES, PLAIN_VALUED)) {
            let only_matches = options.has("-o --only-matching");
            if (only_matches && search.regexes.iter().all(Regex::matches_only_names))
                || shows_only_sections(analyzer, &search, &text)
            {
                return analyzer.only_names(&text);
            }
            if shows_only_plain_settings(analyzer, &search, &text) {
                return value::unknown();
            }
        }
    }
    let whole_lines = files.len() < 2 && !options.has("-o --only-matching -n -H -r -R -b");
    let list = analyzer.sole_origin(&text).filter(|it| {
        matches!(it, Origin::Names(_) | Origin::Tracked { .. } | Origin::Found(..) | Origin::Matching { .. })
    });
    if let Some(list) = list.filter(|_| whole_lines && has_only(call.arguments, LIST_SWITCHES, "-e --regexp"))
        && let Some(regex) = search().map(|search| search.as_regex())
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

/// The patterns of a search, all of them understood.
struct Search {
    regexes: Vec<Regex>,
    ignores_case: bool,
}

impl Search {
    fn new(call: &Call, options: &Options, patterns: &[&str]) -> Option<Self> {
        let dialect = match call.name {
            name if name == "fgrep" || options.has("-F --fixed-strings") => Dialect::Fixed,
            name if !name.ends_with("grep") || options.has("-P --perl-regexp") => Dialect::Perl,
            name if name == "egrep" || options.has("-E --extended-regexp") => Dialect::Extended,
            _ => Dialect::Basic,
        };
        let regexes: Vec<Regex> =
            patterns.iter().map(|pattern| Regex::parse(pattern, dialect)).collect::<Option<_>>()?;
        // `ag` ignores case unless a pattern has a capital.
        let is_smart = call.name == "ag" && !patterns.concat().contains(char::is_uppercase);
        (!regexes.is_empty())
            .then(|| Self { regexes, ignores_case: is_smart || options.has("-i --ignore-case") })
    }

    /// Returns the patterns as one expression for `regex_lite`.
    fn as_regex(&self) -> String {
        let patterns: Vec<String> = self.regexes.iter().map(Regex::to_string).collect();
        [if self.ignores_case { "(?i)" } else { "" }, &patterns.join("|")].concat()
    }
}

/// Returns what a search of `directory` shows where its name filter `glob` picks out secret files.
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

/// Returns whether a search of settings finds only the headers of their sections, such as `[default]`.
fn shows_only_sections(analyzer: &Analyzer, search: &Search, text: &str) -> bool {
    let begin_so = |anchored| search.regexes.iter().all(|regex| regex.begins_with_bracket(anchored));
    let is_no_setting = |line: &str| !line.contains('[') || line.trim_start().starts_with('[');
    let has_brackets_only_in_headers = |origin: &Origin| matches!(origin, Origin::Contents(file) if analyzer.world.read(file).is_certainly(|text| text.lines().all(is_no_setting)));
    begin_so(true) || (begin_so(false) && analyzer.origins(text).all(has_brackets_only_in_headers))
}

/// Returns whether a search of settings asks for plain ones by name, and would find no secret among them.
fn shows_only_plain_settings(analyzer: &Analyzer, search: &Search, text: &str) -> bool {
    let Some(names) = search.regexes.iter().map(Regex::names).collect::<Option<Vec<_>>>() else {
        return false;
    };
    let names = names.concat();
    if names.iter().any(|name| name.len() < 2 || secrets::hints_at_secret(name)) {
        return false;
    }
    let Ok(search) = regex_lite::Regex::new(&search.as_regex()) else { return false };
    let gives_away = |line: &str| {
        search.is_match(line)
            && match line.split_once('=') {
                Some((name, setting)) => secrets::is_secret_setting(name.trim(), setting.trim()),
                None => !line.starts_with('#'),
            }
    };
    analyzer.origins(text).all(|origin| match origin {
        Origin::Environment(exported) => !analyzer.dump_shows_secret(exported, |line| search.is_match(line)),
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
    if options.operands.len() <= MAX_PROBED_OPERANDS
        && options.operands.iter().all(|word| analyzer.certain_kind(word).is_some())
    {
        analyzer.status = shell::Status::Succeeds;
    }
    if options.has("-l -R -a -A -s -i -g -o -F -m") {
        return value::unknown();
    }
    let words = if options.operands.is_empty() { vec!["."] } else { options.operands.clone() };
    let lists_directories = !options.has("-d");
    let name = |word: &&str| {
        let is_glob = word.contains('*');
        let file = if lists_directories || is_glob { analyzer.local(word, Follow::Link) } else { None };
        match file.map(|file| (analyzer.kind(&file), file)) {
            Some((Some(Kind::Directory), directory)) if lists_directories => {
                analyzer.tag(Origin::Names(directory))
            }
            // A glob that has matched nothing.
            Some((None, _)) if is_glob => analyzer.any_of(Vec::new()),
            _ => word.to_string(),
        }
    };
    words.iter().map(name).map(|name| name + "\n").collect()
}
