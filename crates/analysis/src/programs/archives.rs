//! Archivers and compressors, whose output holds whatever their input did.

use model::{Writing, path, value};

use super::filters::input;
use crate::analyzer::{Analyzer, Call, Origin};

pub fn tar(analyzer: &mut Analyzer, call: &Call) -> String {
    // The first word is a cluster of options even without its dash, and `f` may stand anywhere in it.
    let mut arguments = call.arguments.to_vec();
    if let Some(first) = arguments.first_mut().filter(|first| !first.starts_with('-')) {
        *first = format!("-{}{}", first.replace('f', ""), if first.contains('f') { "f" } else { "" });
    }
    let options = call.with_arguments(&arguments).options("-f --file -C --directory --exclude -T -X -I");
    let (archive, directory) =
        (options.value("-f --file").filter(|file| *file != "-"), options.value("-C --directory"));
    if !options.has("-c --create -r --append -u") {
        let data = input(analyzer, call, archive.as_slice());
        directory.into_iter().for_each(|directory| analyzer.name(directory));
        if options.has("-x --extract")
            && !options.has("-O --to-stdout -k --keep-old-files --skip-old-files --strip-components")
        {
            analyzer.in_directory(directory, |analyzer| unpack(analyzer, &options.operands));
        }
        return if options.has("-O --to-stdout") { value::opaque_tainted(&data) } else { value::unknown() };
    }
    let left_out: Vec<&str> = options.values("--exclude").collect();
    let data = analyzer.in_directory(directory, |analyzer| {
        value::opaque_tainted(
            &options.operands.iter().map(|file| analyzer.contents_below(file, &left_out)).collect::<String>(),
        )
    });
    let Some(archive) = archive else { return data };
    analyzer.put(archive, if options.has("-c --create") { Writing::Replace } else { Writing::Append }, &data);
    if options.has("--remove-files") {
        move_into(analyzer, &options.operands, archive);
    }
    value::unknown()
}

/// What an archive holds is not known, but for the `members` that are asked for by name.
fn unpack(analyzer: &mut Analyzer, members: &[&str]) {
    for file in members {
        analyzer.overwrite_if_file(file);
    }
}

pub fn unzip(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("-d -P");
    // Without `-o` it would ask before it replaces a file.
    if options.has("-o") && !options.has("-x -j -l -p") {
        analyzer.in_directory(options.value("-d"), |analyzer| unpack(analyzer, options.operands_from(1)));
    }
    super::name_arguments(analyzer, call)
}

/// The archive now holds the only copy of `files`.
fn move_into(analyzer: &mut Analyzer, files: &[&str], archive: &str) {
    files.iter().for_each(|file| analyzer.rename(file, &path::join(archive, path::name(file))));
}

pub fn zip(analyzer: &mut Analyzer, call: &Call) -> String {
    // Every word after `-x` is left out.
    let (included, left_out) =
        call.arguments.split_at(call.arguments.iter().take_while(|word| *word != "-x").count());
    let options = call.with_arguments(included).options("-P");
    let operands = options.operands_from(usize::from(call.name == "7z"));
    let Some((archive, files)) = operands.split_first() else { return value::unknown() };
    let left_out: Vec<&str> = left_out.iter().map(String::as_str).collect();
    let data = value::opaque_tainted(
        &files.iter().map(|file| analyzer.contents_below(file, &left_out)).collect::<String>(),
    );
    if *archive == "-" {
        return data;
    }
    if !files.is_empty() {
        analyzer.append(archive, &data);
    }
    if options.has("-m --move") {
        move_into(analyzer, files, archive);
    }
    value::unknown()
}

pub fn compress(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("-o -S");
    let unpacks = call.name == "gunzip" || options.has("-d --decompress");
    let data = value::opaque_tainted(&input(analyzer, call, &options.operands));
    if options.operands.is_empty() || options.has("-c --stdout") {
        return if unpacks { data + &analyzer.tag(Origin::Unseen("decoded text")) } else { data };
    }
    let ending = match call.name {
        "bzip2" => "bz2",
        "xz" => "xz",
        "zstd" => "zst",
        _ => "gz",
    };
    for file in options.operands.iter().filter(|file| !unpacks && value::is_known(file)) {
        let packed = format!("{file}.{ending}");
        // Without `-f` it refuses to replace an older archive.
        if options.has("-f --force") || analyzer.kind(&packed).is_none() {
            if options.has("-k --keep") {
                analyzer.copy(file, &packed)
            } else {
                analyzer.rename(file, &packed)
            }
        }
    }
    String::new()
}
