//! `shapes.jsonl` holds harmless, hard scripts, and whether bash 5.2 called `canary` in each.
#![allow(clippy::expect_used, clippy::unwrap_used)]

mod names;

use names::Names;
use serde_json::Value;
use shutgate_shell::syntax::Form;
use shutgate_shell::{Error, parse};

fn shapes() -> Vec<(String, bool)> {
    let rows = include_str!("shapes.jsonl").lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    rows.map(|row| (row["command"].as_str().unwrap().into(), row["runs_canary"] == true)).collect()
}

fn shows_canary(script: &str) -> Result<bool, Error> {
    parse(script).map(|list| Names::of(&list).iter().any(|name| name == "canary"))
}

#[test]
fn shows_the_canary_exactly_where_bash_runs_it() {
    let mut wrong = shapes();
    wrong.retain(|(script, runs)| shows_canary(script) != Ok(*runs));
    assert_eq!(wrong, []);
}

#[test]
fn no_context_hides_a_canary() {
    let contexts = ["{ @\n}", "echo \"$( @\n)\"", "cat <( @\n)", "a=(${x:-$( @\n)})", "cat <<Z\n$( @\n)\nZ"];
    // Bash too reads these differently when nested: a body without an end swallows the closer, and a
    // here-document joins continued lines before anything else.
    let fits = |script: &str| !script.ends_with("<<EOF\nabc") && !script.contains("\\\n");
    for (script, _) in shapes().into_iter().filter(|(script, runs)| *runs && fits(script)) {
        for context in contexts {
            let nested = context.replace('@', &script);
            assert_eq!(shows_canary(&nested), Ok(true), "{nested}");
        }
    }
}

#[test]
fn takes_the_reading_of_other_shells_where_it_runs_more() {
    for script in ["!(canary)", "echo ${ canary; }", "echo ${(f)\"$(canary)\"}", "echo `a (b\ncanary`"] {
        assert_eq!(shows_canary(script), Ok(true), "{script}");
    }
    assert!(matches!(parse("echo $(cat <<E)\ncanary\nE"), Err(Error::Limit(_))));
}

#[test]
fn errors_name_the_problem_and_its_place() {
    for (script, problem, at) in [
        ("echo 'a", "a single quote is never closed", 5),
        ("echo \"a", "a double quote is never closed", 5),
        ("echo `a", "a backtick is never closed", 5),
        ("echo $(a", "expected `)`, found end of input", 8),
        ("if a; then b; done", "expected `fi`, found `done`", 14),
        ("a && ", "expected a command, found end of input", 5),
        ("a;; b", "unexpected `;;`", 1),
        ("echo a (b)", "unexpected `(`", 7),
        ("cat <a>\n", "expected a word after the redirection, found end of line", 7),
        ("a\0b", "the command holds a NUL byte", 1),
    ] {
        assert_eq!(parse(script).unwrap_err(), Error::Syntax { problem: problem.into(), at }, "{script}");
    }
}

#[test]
fn spans_are_byte_ranges() {
    let script = "é; A=1 rm 'ü x' >out  # note";
    let list = parse(script).unwrap();
    let command = &list[1].first.commands[0];
    let Form::Simple { words, .. } = &command.form else { panic!("{command:?}") };
    let spans = [command.span, words[1].span, command.redirects[0].span];
    assert_eq!(spans.map(|span| &script[span.start..span.end]), ["A=1 rm 'ü x' >out", "'ü x'", ">out"]);
}

#[test]
fn nesting_stops_at_the_limit_within_a_small_stack() {
    let forms = [
        ("echo \"$(", ")\""),
        ("a=\"$(", ")\""),
        ("a[\"$(", ")\"]=1"),
        ("a >\"$(", ")\""),
        ("cat <(", ")"),
        ("( ", " )"),
        ("f() { ", "; }"),
        ("if a; then ", "; fi"),
        ("for a in b; do ", "; done"),
        ("case a in a) ", ";; esac"),
        ("\"${a/b/", "}\""),
        ("$((", "))"),
        ("$[", "]"),
        ("coproc ", ""),
    ];
    let check = move || {
        for (open, close) in forms {
            let nest = |depth| format!("{}a{}", open.repeat(depth), close.repeat(depth));
            assert!(parse(&nest(199)).is_ok(), "{open}");
            assert!(matches!(parse(&nest(201)), Err(Error::Limit(_))), "{open}");
            assert!(matches!(parse(&open.repeat(20_000)), Err(Error::Limit(_))), "{open}");
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn size_stops_at_the_limit() {
    assert!(parse(&"{".repeat(1 << 20)).is_ok());
    assert!(matches!(parse(&"a".repeat((1 << 20) + 1)), Err(Error::Limit(_))));
}

#[test]
fn text_that_would_be_read_again_and_again_is_refused() {
    let ambiguous = format!("{}a{}", "$((".repeat(60), ") )".repeat(60));
    let unclosed = format!("cat <<E\n{}", "$(a ".repeat(150) + &"b ".repeat(20_000));
    for script in [ambiguous, unclosed] {
        assert!(matches!(parse(&script), Err(Error::Limit(_))));
    }
}

#[test]
fn no_input_panics() {
    let shapes: Vec<Vec<char>> = shapes().iter().map(|(script, _)| script.chars().collect()).collect();
    let noise: Vec<char> = "\\\n\t '\"`$(){}[]<>|&;#=!-é\u{100000}".chars().collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..30_000 {
        let mut script = random.choice(&shapes).unwrap().clone();
        for _ in 0..random.usize(1..5) {
            let at = random.usize(..=script.len());
            let end = random.usize(at..=script.len().min(at + 2));
            let insert = match random.u8(..8) {
                0 => random.choice(&shapes).unwrap().clone(),
                1 => vec!['\\', '\n'],
                _ => vec![*random.choice(&noise).unwrap()],
            };
            script.splice(at..end, insert);
        }
        let script: String = script.into_iter().collect();
        match parse(&script) {
            Ok(list) => drop(Names::of(&list)),
            Err(Error::Syntax { at, .. }) => assert!(script.is_char_boundary(at), "{script:?}"),
            Err(Error::Limit(_)) => {}
        }
    }
}
