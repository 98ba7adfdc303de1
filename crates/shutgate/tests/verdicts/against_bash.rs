//! Scripts from a grammar are run by real bash, with only recording stubs on its `PATH`. Every command
//! that it runs must have been predicted, with unknown text where a word could not be.

use std::os::unix::fs::symlink;

use fastrand::Rng;
use model::Gap;
use model::{Effect, ToolCall, pattern, value};

use super::support::Sandbox;

const SCRIPTS: u64 = 250;

/// `pass` succeeds, `fail` fails and `say` prints two words. The analysis knows none of that.
const STUB: &str = "#!/bin/sh\nline=${0##*/}\nfor word; do line=\"$line|$word\"; done\necho \"$line\" >> \"$LOG\"\n\
                    case $0 in *fail) exit 1;; *say) echo 'p q';; esac\n";

fn word(random: &mut Rng, depth: usize) -> String {
    let plain = [
        "a",
        "'b c'",
        "\"d e\"",
        "f\\ g",
        "$x",
        "\"$x\"",
        "${y}",
        "\"$x$y\"",
        "pre$y",
        "${x:-def}",
        "\"${z:-$y}\"",
        "${x:+alt}",
        "\"${x%.*}\"",
        "${x#*/}",
        "${y/a/z}",
        "\"${list[@]}\"",
        "${list[1]}",
        "${#list[@]}",
        "\"$@\"",
        "$1",
        "$#",
        "\"$*\"",
        "{1..3}",
        "{a,b}{c,d}",
        "*.txt",
        "sub/*",
        "no*match",
        "'*'",
        "~",
        "~/x",
        "\"$PWD\"",
        "$'t\\x41'",
        "\"\"",
        "$((1 + 2))",
        "$x:h",
        "\"$y:t$x[1]\"",
        "${x:h}",
    ];
    match random.usize(..if depth > 0 { 12 } else { 8 }) {
        8 => format!("$({})", command(random, depth - 1)),
        9 => format!("\"$({})\"", command(random, depth - 1)),
        10 => format!("$(echo {})", word(random, depth - 1)),
        11 => "`say`".into(),
        _ => random.choice(plain).unwrap().into(),
    }
}

fn words(random: &mut Rng, depth: usize) -> String {
    (0..random.usize(..3)).map(|_| word(random, depth) + " ").collect()
}

fn list(random: &mut Rng, depth: usize) -> String {
    let mut text = command(random, depth);
    for _ in 0..random.usize(..3) {
        text += random.choice(["; ", "\n", " && ", " || "]).unwrap();
        text += &command(random, depth);
    }
    text
}

fn command(random: &mut Rng, depth: usize) -> String {
    let (stub, name) = (random.choice(["pass", "fail", "say"]).unwrap(), random.choice(["x", "y"]).unwrap());
    let inner = depth.saturating_sub(1);
    match random.usize(..if depth > 0 { 30 } else { 12 }) {
        0 | 1 => format!(
            "{name}={}",
            random.choice(["one.a", "dir/two", "'a b'", "", "$y", "\"$x-\"", "$(say)"]).unwrap()
        ),
        2 => format!("list=({})", words(random, 0)),
        3 => random
            .choice([
                "cd sub",
                "cd missing",
                "cd ~/project",
                "shift",
                "set -- m 'n o'",
                "unset x",
                "export x",
            ])
            .unwrap()
            .into(),
        12 => format!(
            "if {}; then {}; else {}; fi",
            list(random, inner),
            list(random, inner),
            list(random, inner)
        ),
        13 => format!("for {name} in {}; do {}; done", words(random, inner), list(random, inner)),
        14 => format!(
            "case {} in a*) {};; *) {};; esac",
            word(random, 0),
            list(random, inner),
            list(random, inner)
        ),
        15 => format!("( {} )", list(random, inner)),
        16 => format!("{{ {}; }} > /dev/null", list(random, inner)),
        17 => format!("f{depth}() {{ local y=in; {}; }}; f{depth} {}", list(random, inner), words(random, 0)),
        18 => format!("eval {}", value::quote(&list(random, inner))),
        19 => format!("/bin/bash -c {} zero {}", value::quote(&list(random, inner)), words(random, 0)),
        20 => format!("{stub} | {{ {}; }}", list(random, inner)),
        21 => format!("printf '%s\\n' k l | while read -r {name}; do {}; done", list(random, inner)),
        22 => format!("/usr/bin/env A=1 {stub} {}", words(random, inner)),
        23 => format!("echo r s | /usr/bin/xargs {stub} {}", words(random, 0)),
        24 => format!("( trap {} EXIT; {} )", value::quote(&command(random, 0)), list(random, inner)),
        25 => format!("[ -n \"${name}\" ]"),
        26 => format!("{{ {stub} <<EOF\n$({})\nEOF\n}}", command(random, 0)),
        27 => format!("for n in 1 2; do {} && break; {}; done", command(random, 0), list(random, inner)),
        28 => format!("{name}=given command {stub} {}", words(random, 0)),
        29 => format!("run={stub}; $run {}", words(random, 0)),
        _ => format!("{stub} {}", words(random, depth)),
    }
}

#[test]
fn every_command_that_bash_runs_was_predicted() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir sub ../stubs; touch a.txt 'b c.txt' sub/d.txt");
    sandbox.put("stubs/stub.txt", STUB);
    sandbox.sh("install -m 755 ../stubs/stub.txt ../stubs/stub");
    let (stubs, log) = (sandbox.home.join("stubs"), sandbox.home.join("log"));
    ["pass", "fail", "say"].iter().for_each(|name| symlink("stub", stubs.join(name)).unwrap());
    let (home, project) = (sandbox.home.to_str().unwrap(), sandbox.project.to_str().unwrap());
    let mut world = world::fake::Fake::empty().directory(&format!("{project}/sub"));
    for file in ["a.txt", "b c.txt", "sub/d.txt", "README.md", "src/main.rs"] {
        world = world.file(&format!("{project}/{file}"), "");
    }

    let (mut ran, mut exact) = (0, 0);
    for seed in 0..SCRIPTS {
        let script =
            format!("HOME={home}; x=start.a; y=; list=(u v)\n{}", list(&mut Rng::with_seed(seed), 3));
        sandbox.put("log", "");
        sandbox
            .command("/bin/bash")
            .args(["-c", &script])
            .env("PATH", &stubs)
            .env("LOG", &log)
            .output()
            .unwrap();
        let effects = analysis::analyze(&ToolCall::shell(&script, project), &world);
        let run = |record: &model::EffectRecord| match &record.effect {
            Effect::Run { words, .. } => Some(words.join("|")),
            Effect::Unanalyzed(Gap::Command(_)) => Some(value::unknown()),
            Effect::Unanalyzed(gap @ (Gap::Syntax(_) | Gap::Limit(_))) => {
                panic!("seed {seed}: {gap:?} in\n{script}")
            }
            _ => None,
        };
        let predicted: Vec<String> = effects.iter().filter_map(run).collect();
        for line in sandbox.read("log").lines() {
            // Unknown text may be any number of words, so word boundaries count only without it.
            let covers = |guess: &String| {
                let squeezed = |text: &str| text.replace(['|', ' '], "");
                !value::is_known(guess)
                    && pattern::matches(&pattern::escape(&squeezed(guess)), &squeezed(line))
            };
            let is_exact = predicted.iter().any(|guess| guess == line);
            assert!(
                is_exact || predicted.iter().any(covers),
                "seed {seed}: bash ran {line}\n{script}\npredicted {predicted:#?}"
            );
            (ran, exact) = (ran + 1, exact + usize::from(is_exact));
        }
    }
    assert!(ran > 500 && exact * 4 > ran * 3, "only {exact} of {ran} commands were predicted word for word");
}

/// Returns the words of each command that `script` is predicted to run.
fn predictions(script: &str) -> Vec<Vec<String>> {
    let world = world::fake::Fake::empty().file("/work/Screen Shot.png", "").file("/work/My Notes/a.md", "");
    let words = |record: model::EffectRecord| match record.effect {
        Effect::Run { words, .. } => Some(words),
        Effect::Unanalyzed(gap) => panic!("{gap:?} in {script:.200}"),
        _ => None,
    };
    analysis::analyze(&ToolCall::shell(script, "/work"), &world).into_iter().filter_map(words).collect()
}

#[test]
fn a_value_with_blanks_is_also_one_word_as_in_zsh() {
    for (script, word) in [
        ("d='My Notes'; tool $d", "My Notes"),
        ("tool ${d:-My Notes}", "My Notes"),
        ("d='My Notes'; tool $d/*", "My Notes/a.md"),
        ("d='My Notes'; for f in $d/*.md; do tool \"$f\"; done", "My Notes/a.md"),
        ("d='My Notes'; all=($d); tool \"${all[@]}\"", "My Notes"),
        ("d='My Notes'; cd $d && tool *", "a.md"),
        ("for f in *.png; do tool $f; done", "Screen Shot.png"),
        ("o='--out=My File'; tool $o", "--out=My File"),
    ] {
        assert!(predictions(script).contains(&vec!["tool".into(), word.into()]), "{script}");
    }
    for script in ["run='tool -a -b'; $run", "flags='-a -b'; tool $flags"] {
        assert_eq!(predictions(script), [["tool", "-a", "-b"]], "{script}");
    }
}

#[test]
fn escapes_give_exact_bytes() {
    for (word, bytes) in [
        (r"$'caf\xe9'", &b"caf\xe9"[..]),
        (r"$'caf\351é'", b"caf\xe9\xc3\xa9"),
        (r"$'\303\xa9\é'", r"é\é".as_bytes()),
        (r"$'\U00100000'", b"\xf4\x80\x80\x80"),
    ] {
        assert_eq!(predictions(&format!("tool {word}")), [["tool", &model::bytes::encode(bytes)]]);
    }
}

#[test]
fn any_number_of_variables_is_followed() {
    let settings: String = (0..5000).map(|n| format!("v{n}=a{n}; [ -e x ] && v{n}=b{n}\n")).collect();
    assert_eq!(predictions(&(settings + "tool $v4321")).len(), 2);
}
