//! Programs that delete, create or overwrite the files that they are given.

use model::words::listed;
use model::{Writing, value};

use super::arguments::name_arguments;
use super::filters::input;
use super::flags::{is_certainly_set, likeliest};
use crate::analyzer::{Analyzer, Call, Origin};
use crate::options::Syntax;

/// The `openssl` commands whose output holds nothing of the key or the text that they are given.
const OPENSSL_SUMMARIES: &str = "dgst md5 sha1 sha256 sha384 sha512 x509 req ca crl verify s_client rand version passwd \
    genrsa genpkey ecparam dhparam ocsp";

pub fn remove(analyzer: &mut Analyzer, call: &Call) -> String {
    let options =
        call.options(if call.name == "shred" { "-n --iterations -s --size --random-source" } else { "" });
    // On macOS, `rm` takes an option that follows an operand for one more file.
    let leading = call.arguments.iter().take_while(|word| word.starts_with('-')).count();
    let flags = if call.name == "del-cli" { call.arguments } else { &call.arguments[..leading] };
    if is_certainly_set(flags, "--help") || is_certainly_set(flags, "--dry-run") {
        return value::unknown();
    }
    match call.name {
        "gio" if !matches!(options.operand(0), Some("trash" | "remove")) => {}
        "gio" => analyzer.delete(options.operands_from(1), true),
        "shred" => options.operands.iter().for_each(|file| analyzer.write(file, &value::unknown())),
        "rm" | "grm" | "srm" | "unlink" => {
            // GNU takes any beginning of a long option.
            let recursive = options.has("-r -R") || call.arguments.iter().any(|word| word.starts_with("--r"));
            analyzer.delete(&options.operands, recursive);
        }
        _ => {
            // These expand their own globs.
            let expand =
                |word: &&str| if word.contains('*') { analyzer.glob(word) } else { vec![word.to_string()] };
            let words: Vec<String> = options.operands.iter().flat_map(expand).collect();
            analyzer.delete(&words.iter().map(String::as_str).collect::<Vec<_>>(), true);
        }
    }
    String::new()
}

/// `cmake -E` has the file commands under names of its own.
pub fn cmake(analyzer: &mut Analyzer, call: &Call) -> String {
    let [mode, verb, rest @ ..] = call.arguments else { return name_arguments(analyzer, call) };
    let start = match (mode.as_str(), verb.as_str()) {
        ("-E", "rm" | "remove") => "rm",
        ("-E", "remove_directory") => "rm -r",
        ("-E", "rename") => "mv",
        ("-E", "copy" | "copy_if_different") => "cp",
        _ => return name_arguments(analyzer, call),
    };
    analyzer
        .execute(&start.split(' ').map(String::from).chain(rest.iter().cloned()).collect::<Vec<_>>(), call)
}

pub fn create(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("-m --mode -d --date -t -r --reference");
    let mut all_certain = call.name == "mkdir";
    for word in &options.operands {
        analyzer.status = shell::Status::Either;
        match call.name {
            "mkdir" => analyzer.make_directory(word, options.has("-p --parents")),
            _ if analyzer.kind(word).is_some() => analyzer.name(word),
            _ => analyzer.append(word, ""),
        }
        all_certain &= analyzer.status == shell::Status::Succeeds;
    }
    analyzer.status = if all_certain { shell::Status::Succeeds } else { shell::Status::Either };
    String::new()
}

pub fn tee(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("");
    let how = if options.has("-a --append") { Writing::Append } else { Writing::Replace };
    for file in &options.operands {
        // Unlike `sponge`, it empties the file while the pipeline may still be reading it.
        if call.name == "tee" && how == Writing::Replace {
            analyzer.write(file, "");
        }
        analyzer.put(file, how, call.stdin);
    }
    if call.name == "tee" { call.stdin.into() } else { String::new() }
}

pub fn dd(analyzer: &mut Analyzer, call: &Call) -> String {
    let setting = |name: &str| call.arguments.iter().rev().find_map(|word| word.strip_prefix(name));
    let has =
        |name: &str, flag: &str| setting(name).is_some_and(|flags| flags.split(',').any(|it| it == flag));
    let data = value::opaque_tainted(&input(analyzer, call, setting("if=").as_slice()));
    let Some(file) = setting("of=") else { return data };
    // Without `notrunc`, the file is emptied before anything is appended.
    let appends = has("oflag=", "append") && has("conv=", "notrunc");
    analyzer.put(file, if appends { Writing::Append } else { Writing::Replace }, &data);
    String::new()
}

pub fn truncate(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = likeliest(call.arguments, Syntax::new("", "-s --size -r --reference"));
    let how = match options.value("-s --size").and_then(|size| size.chars().next()) {
        Some('+' | '>') => Writing::Append,
        Some('-') => Writing::Edit,
        _ => Writing::Replace,
    };
    options.operands.iter().for_each(|file| analyzer.put(file, how, ""));
    String::new()
}

pub fn change_mode(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = likeliest(
        call.arguments,
        Syntax::new(
            "--recursive",
            if call.name == "setfacl" { "-m -x --modify --remove --set" } else { "--reference --from" },
        ),
    );
    // A mode such as `-x` reads as an option, and then the first operand is a file already.
    let mode_is_option =
        call.name == "setfacl" || options.operands.len() == 1 || options.has("-x -w -r -i -N --reference");
    for file in options.operands_from(usize::from(!mode_is_option)) {
        analyzer.change_mode(file, options.has("-R --recursive"));
    }
    String::new()
}

/// Tools that make keys, or encrypt and decrypt.
pub fn key_tool(analyzer: &mut Analyzer, call: &Call) -> String {
    if call.name == "ssh-keygen" {
        let options = call.options("-t -b -C -N -P -f -R -F -m -s -I -n -V -a -E -O -D -M -Z -w -z");
        if !options.has("-y -l -R -F -e -i -p -c -Y -L -s -A -B -H -Q --help") {
            let default = format!("{}/.ssh/id_{}", analyzer.home(), options.value("-t").unwrap_or("ed25519"));
            analyzer.write(options.value("-f").unwrap_or(&default), &value::unknown());
        }
        return value::unknown();
    }
    // The options of `openssl` are words with one dash, and no clusters.
    let valued =
        if call.name == "openssl" { "-in -out -keyout -connect" } else { "-o --output -r --recipient -i" };
    let options = call.options(valued);
    let files: Vec<&str> =
        if call.name == "openssl" { options.values("-in").collect() } else { options.operands.clone() };
    let mut data = value::opaque_tainted(&input(analyzer, call, &files));
    let verb = options.operand(0).unwrap_or("");
    if let Some(host) = options.value("-connect") {
        analyzer.send(host, call.stdin);
    }
    // `-text` prints a key's private numbers, even beside `-noout`.
    let hides_key = options.has_whole("-noout -pubout -nokeys") && !options.has_whole("-text");
    if call.name == "openssl" && (hides_key || options.has_whole("-pubin") || listed(OPENSSL_SUMMARIES, verb))
    {
        data = value::unknown();
    } else if options.has_whole("-d --decrypt") {
        data += &analyzer.tag(Origin::Unseen("decoded text"));
    }
    let outputs: Vec<&str> =
        ["-out", "-keyout", "-o", "--output"].iter().filter_map(|flag| options.attached(flag)).collect();
    outputs.iter().for_each(|file| analyzer.write(file, &data));
    if outputs.is_empty() { data } else { String::new() }
}
