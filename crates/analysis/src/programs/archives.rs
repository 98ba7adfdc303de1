//! Archivers and compressors, whose output holds whatever their input did.

use model::{Writing, path, value};

use super::arguments::name_arguments;
use super::filters::input;
use super::flags::likeliest;
use crate::analyzer::{Analyzer, Call, Origin};
use crate::options::Syntax;

const TAR: Syntax = Syntax::new(
    "--create --append --update --extract --get --list --to-stdout --keep-old-files --skip-old-files --remove-files",
    "-f --file -C --directory --exclude -T --files-from -X --exclude-from -I --use-compress-program -b -g -H \
     --strip-components --transform --owner --group --mode --mtime --format --to-command",
);

pub fn tar(analyzer: &mut Analyzer, call: &Call) -> String {
    let arguments = with_dashes(call.arguments);
    let options = likeliest(&arguments, TAR);
    for command in options.values("--to-command") {
        analyzer.shell(command, call);
    }
    let (archive, directory) =
        (options.value("-f --file").filter(|file| *file != "-"), options.value("-C --directory"));
    if !options.has("-c --create -r --append -u --update") {
        let data = input(analyzer, call, archive.as_slice());
        directory.into_iter().for_each(|directory| analyzer.name(directory));
        if options.has("-x --extract --get")
            && !options.has("-O --to-stdout -k --keep-old-files --skip-old-files --strip-components")
        {
            analyzer.in_directory(directory, |analyzer| unpack(analyzer, &options.operands));
        }
        return if options.has("-O --to-stdout") { value::opaque_tainted(&data) } else { value::unknown() };
    }
    let left_out: Vec<&str> = options.values("--exclude").collect();
    let names: String =
        options.values("-T --files-from").map(|list| input(analyzer, call, &[list])).collect();
    let files: Vec<&str> = options.operands.iter().copied().chain(names.lines()).collect();
    let data = analyzer.in_directory(directory, |analyzer| {
        value::opaque_tainted(
            &files.iter().map(|file| analyzer.contents_below(file, &left_out)).collect::<String>(),
        )
    });
    let Some(archive) = archive.map(|archive| analyzer.absolute(archive)) else {
        if options.has("--remove-files") {
            analyzer.in_directory(directory, |analyzer| analyzer.delete(&files, true));
        }
        return data;
    };
    let archive = archive.as_str();
    analyzer.put(archive, if options.has("-c --create") { Writing::Replace } else { Writing::Append }, &data);
    if options.has("--remove-files") {
        analyzer.in_directory(directory, |analyzer| move_into(analyzer, &files, archive));
    }
    value::unknown()
}

/// Rewrites the old form `tar cfC a.tar dir`, in which the values follow all the letters, with dashes.
fn with_dashes(arguments: &[String]) -> Vec<String> {
    let Some((letters, rest)) =
        arguments.split_first().filter(|(first, _)| !first.starts_with('-') && value::is_known(first))
    else {
        return arguments.to_vec();
    };
    let (mut words, mut rest) = (Vec::new(), rest.iter().cloned());
    for letter in letters.chars() {
        words.push(format!("-{letter}"));
        if "fCTXIbgH".contains(letter) {
            words.extend(rest.next());
        }
    }
    words.extend(rest);
    words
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
    name_arguments(analyzer, call)
}

/// The archive now holds the only copy of `files`.
fn move_into(analyzer: &mut Analyzer, files: &[&str], archive: &str) {
    files.iter().for_each(|file| analyzer.rename(file, &path::join(archive, path::name(file))));
}

pub fn zip(analyzer: &mut Analyzer, call: &Call) -> String {
    // The words between `-x` and the next option are left out.
    let (mut included, mut left_out, mut excludes) = (Vec::new(), Vec::new(), false);
    for word in call.arguments {
        if word.starts_with('-') {
            excludes = word == "-x" || word == "--exclude";
        }
        if excludes { left_out.push(word.as_str()) } else { included.push(word.clone()) }
    }
    let options = call.with_arguments(&included).options(if call.name == "7z" {
        ""
    } else {
        "-P --password -b -n -t -Z"
    });
    let operands = options.operands_from(usize::from(call.name == "7z"));
    let Some((archive, files)) = operands.split_first() else { return value::unknown() };
    let data = value::opaque_tainted(
        &files.iter().map(|file| analyzer.contents_below(file, &left_out)).collect::<String>(),
    );
    if *archive == "-" {
        return data;
    }
    if !files.is_empty() {
        analyzer.append(archive, &data);
    }
    let moves = if call.name == "7z" { options.has_whole("-sdel") } else { options.has("-m --move") };
    if moves {
        move_into(analyzer, files, archive);
    }
    value::unknown()
}

pub fn compress(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = likeliest(
        call.arguments,
        Syntax::new("--decompress --uncompress --stdout --to-stdout --force --keep", "-o -S --suffix"),
    );
    let unpacks = call.name == "gunzip" || options.has("-d --decompress --uncompress");
    let data = value::opaque_tainted(&input(analyzer, call, &options.operands));
    if options.operands.is_empty() || options.has("-c --stdout --to-stdout") {
        return if unpacks { data + &analyzer.tag(Origin::Unseen("decoded text")) } else { data };
    }
    let ending = match call.name {
        "bzip2" => "bz2",
        "xz" => "xz",
        "zstd" => "zst",
        _ => "gz",
    };
    if options.has("-f --force") {
        let unpacked =
            options.operands.iter().filter_map(|file| file.strip_suffix(ending)?.strip_suffix('.'));
        match options.value("-o") {
            Some(file) => analyzer.write(file, &data),
            None => unpacked.filter(|_| unpacks).for_each(|file| analyzer.overwrite_if_file(file)),
        }
    }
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
