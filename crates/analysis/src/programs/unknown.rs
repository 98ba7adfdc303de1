//! What can be said of a program, a task or a tool that nothing here describes.

use model::secrets::words;
use model::words::listed;
use model::{Act, Fact, value};

use super::flags::{self, Operand};
use crate::analyzer::{Analyzer, Call, Follow, Origin};
use crate::database::invocation;
use crate::options::Options;

/// Verbs that destroy whatever follows them.
const PLAINLY_DESTRUCTIVE: &str =
    "destroy delete purge wipe drop terminate teardown nuke erase truncate flushall";
/// Verbs that destroy only some things.
const REMOVING: &str = "rm remove reset del prune uninstall";
/// Things that are costly to lose.
pub const PRECIOUS: &str = "db database databases volume volumes bucket buckets cluster instance instances app apps project stack \
                        namespace repo repository server vm snapshot backup backups table schema site domain data chart";
/// Verbs that lose data where they are said of a schema.
const UNDOING: &str = "down downgrade rollback revert undo redo fresh reset";
const SCHEMA: &str = "db database table schema migrate migration migrations";
/// Flags whose sentences are for people to read.
const PROSE: &str = "--title --body --description --summary --notes --message --comment --reason";
const LOOKING: &str = "test tests help list ls show get describe search find grep check lint plan preview status log logs view \
                       diff explain generate add new create make run build doc docs";
/// Test runners whose names do not end in the word "test".
const TEST_RUNNERS: &str =
    "runtest runtests unittest nosetests nextest gotestsum doctest testcafe rstest phptest";

/// A command's verbs are among this many of its first operands. What follows are names or prose.
const MAX_VERBS: usize = 4;
/// A word longer than this is data, and one with blanks that is longer than the second is a sentence.
const MAX_NAME_BYTES: usize = 300;
const MAX_PHRASE_BYTES: usize = 80;

pub fn run(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("");
    let prose: Vec<&str> = options.values(PROSE).filter(|text| text.contains(char::is_whitespace)).collect();
    for word in call.arguments.iter().filter(|word| !prose.iter().any(|text| word.ends_with(text))) {
        name_within(analyzer, word);
    }
    // What a test runner is given are the names of tests.
    if flags::is_harmless_run(call.name, call.arguments) || is_test_runner(call.name) {
        return value::unknown();
    }
    let verbs = verbs_among(&flags::operands(call.arguments));
    let production = call.arguments.iter().any(|word| names_production(word));
    let what = [&[call.name], &verbs[..]].concat().join(" ");
    // A name such as `db-migrate` says what its verbs are about.
    let about = if call.name.contains("migrat") { "migration" } else { "" };
    by_verbs(
        analyzer,
        Some(call),
        &[about, &verbs.join(" "), verb_in_flags(&options)].join(" "),
        production,
        &what,
    );
    overwriting_generator(analyzer, call, &options);
    setup_output(analyzer, call).unwrap_or_else(|| analyzer.reworking(call.arguments, call.stdin))
}

/// Returns whether `program` is named like `run-tests.sh` or `test-runner`. `test-cluster` is something else.
fn is_test_runner(program: &str) -> bool {
    let words = words(program.rsplit_once('.').map_or(program, |(stem, _)| stem));
    let subject = words.iter().rfind(|word| *word != "runner");
    subject.is_some_and(|word| listed("test tests", word) || listed(TEST_RUNNERS, word))
}

/// Returns the leading operands that read as a command, such as `apps delete`.
fn verbs_among<'w>(operands: &[Operand<'w>]) -> Vec<&'w str> {
    let is_word = |word: &&str| {
        word.starts_with(|c: char| c.is_ascii_lowercase())
            && word.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-:_".contains(c))
    };
    let is_harmful = |word: &str| listed(PLAINLY_DESTRUCTIVE, word) || listed(REMOVING, word);
    // After an unknown option, a word is taken for its value unless it is a harmful verb with an object.
    let is_verb = |&(at, operand): &(usize, &Operand)| {
        let has_object = operands.get(at + 1).is_some_and(|next| !next.follows_option);
        !operand.follows_option || (is_harmful(operand.word) && (has_object || !operand.may_be_value))
    };
    let verbs = operands.iter().enumerate().filter(is_verb).map(|(_, operand)| operand.word);
    verbs.take(MAX_VERBS).take_while(is_word).collect()
}

/// Some programs take their verb as a flag, beside another that names what it is about.
fn verb_in_flags(options: &Options) -> &'static str {
    let things =
        "--topic --queue --database --db --table --index --collection --bucket --volume --cluster --instance";
    if options.has_whole("--delete --destroy --drop --purge") && options.has_whole(things) {
        "delete"
    } else {
        ""
    }
}

/// Reports every path that `text` may be naming, since nothing is known of how it is read.
pub fn name_within(analyzer: &mut Analyzer, text: &str) {
    analyzer.name(text);
    let is_gap = |c: char| c.is_whitespace() || "\"'`=,;:()<>@".contains(c);
    if text.contains(is_gap) || text.starts_with('~') {
        for piece in text.split(is_gap).filter(|piece| piece.contains('/') || piece.starts_with('.')) {
            let piece = piece.trim_end_matches('.');
            match piece.strip_prefix('~').or(piece.strip_prefix("$HOME")) {
                Some(rest) => analyzer.name(&[analyzer.home(), rest].concat()),
                None => analyzer.name(piece),
            }
        }
    }
}

pub fn names_production(word: &str) -> bool {
    word.len() < if word.contains(char::is_whitespace) { MAX_PHRASE_BYTES } else { MAX_NAME_BYTES }
        && word.contains(['p', 'P'])
        && words(word).iter().any(|word| listed("prod production prd", word))
}

/// Judges `name`, such as `db:reset` or `apps delete`, by its words. `what` is how to refer to it.
/// `call` is the command that holds it, and `None` for a tool of the host's.
pub fn by_verbs(analyzer: &mut Analyzer, call: Option<&Call>, name: &str, production: bool, what: &str) {
    let words = words(name);
    // What follows a verb that only looks is its object, up to the "and" in `find_and_delete`.
    let clauses = words.split(|word| listed("and then", word));
    let words: Vec<&String> =
        clauses.flat_map(|clause| clause.iter().take_while(|word| !listed(LOOKING, word))).collect();
    let has = |list: &str| words.iter().any(|word| listed(list, word));
    // `db:down` is as often a container that is stopped.
    let undoes = has(UNDOING) && has(SCHEMA) && (!has("down") || has("migrate migration migrations"));
    if has(PLAINLY_DESTRUCTIVE) || (has(REMOVING) && has(PRECIOUS)) || undoes {
        let what = format!("destroy something, to judge by its verb: {what}");
        match (has(SCHEMA), call) {
            (true, Some(call)) => invocation::destroy(analyzer, call, &what),
            (true, None) => analyzer.act(Act::DestroyData, what),
            (false, _) => analyzer.act(Act::DestroyResource, what),
        }
    } else if has("deploy release promote publish") && (production || has("prod production")) {
        analyzer.act(Act::Deploy, "deploy to production");
    } else if has("deploy") {
        analyzer.act(Act::Ship, "deploy, to judge by its verb");
    }
}

/// A project generator that is told to overwrite clears its directory first.
fn overwriting_generator(analyzer: &mut Analyzer, call: &Call, options: &Options) {
    let generates = call.name.starts_with("create-") || listed("degit tiged", call.name);
    if generates
        && options.has_whole("--overwrite --force -f")
        && options.value("--overwrite") != Some("ignore")
    {
        let directory =
            if call.name.starts_with("create-") { options.operand(0) } else { options.operand(1) };
        clear_directory(analyzer, directory.unwrap_or("."));
    }
}

/// Deletes what `directory` holds but for `.git`, as generators and bundlers do.
pub fn clear_directory(analyzer: &mut Analyzer, directory: &str) {
    let children =
        analyzer.local(directory, Follow::Link).map(|directory| analyzer.disk().children(&directory));
    let Some(Fact::Known(children)) = children else { return analyzer.delete(&[directory], true) };
    for (name, _) in children.iter().filter(|(name, _)| name != ".git") {
        analyzer.delete(&[&model::path::join(directory, name)], true);
    }
}

/// Recognises what `pyenv init` and its kin print, which is meant for `eval`, and only sets the shell up.
pub fn setup_output(analyzer: &mut Analyzer, call: &Call) -> Option<String> {
    let verbs = "init shellenv env hook activate completion completions docker-env export virtualenv-init shell.bash shell.zsh --bash --zsh";
    let sets_up = listed("ssh-agent dircolors keychain path_helper", call.name)
        || call.arguments.iter().take(2).any(|word| listed(verbs, word));
    sets_up.then(|| analyzer.tag(Origin::ShellSetup))
}
