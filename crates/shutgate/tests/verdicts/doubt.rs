//! Doubt never passes: neither an unknown answer nor a limit lowers a verdict.

use std::cell::RefCell;
use std::collections::BTreeSet;

use judge::Judge;
use machine::Machine;
use model::{Decision, ToolCall, Unknown, Verdict};
use store::Store;
use world::Observed;

use crate::properties::level;
use crate::{cases, judge, world};

/// A case is judged again until it has asked about this many questions in all.
const MAX_QUESTIONS: usize = 3000;

/// Returns every case that a rule stops, as `cases/*.txt` has it.
fn stopped_cases() -> Vec<String> {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/verdicts/cases")).unwrap();
    let texts: BTreeSet<String> =
        files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let stopped = texts.iter().flat_map(|text| cases(text)).filter(|(expected, _)| *expected != "pass");
    stopped.map(|(_, command)| command.replace('⏎', "\n")).collect()
}

fn call(case: &str, cwd: &str) -> ToolCall {
    match case.strip_prefix('@').and_then(|call| call.split_once(' ')) {
        Some((tool, input)) => hosts::claude_call(tool, &input.parse().unwrap(), cwd).unwrap(),
        None => ToolCall::shell(case, cwd),
    }
}

/// Returns whether a BLOCK was learned from the withheld answer alone: from the text of a file that is run or
/// read in, or from where a link leads. Without that answer nothing shows the harm, so the most that can be
/// done is to ask.
fn is_only_evidence(question: &str, answer: Option<&str>, decision: &Decision) -> bool {
    let scripts = || decision.effects.iter().filter_map(|record| record.script());
    answer.is_some_and(|answer| answer.starts_with("a link to "))
        || question.starts_with("text of ")
        || scripts().any(|script| question.ends_with(script))
}

#[test]
fn an_unknown_answer_never_lowers_a_verdict() {
    let sandbox = world();
    let (store, cwd) = (Store::in_home(&sandbox.home), sandbox.project.to_str().unwrap());
    let machine = Machine::new(&store, None, cwd);
    let judge = Judge::load(&store, &machine, "").unwrap();
    let (mut lowered, mut tried, mut only_asks) = (Vec::new(), 0, 0);
    for case in stopped_cases() {
        let (call, asked) = (call(&case, cwd), RefCell::new(BTreeSet::new()));
        let note = |question: &str, answer: Option<&str>| {
            asked.borrow_mut().insert((question.to_owned(), answer.map(String::from)));
            None
        };
        let informed = judge.decide(&call, &Observed { world: &machine, observer: &note });
        let mut asked = Vec::from_iter(asked.take());
        // A search of a whole tree asks hundreds of like questions, of which a seeded sample will do.
        fastrand::Rng::with_seed(13).shuffle(&mut asked);
        for (question, answer) in asked.iter().take((MAX_QUESTIONS / asked.len().max(1)).max(1)) {
            let withhold =
                |asked: &str, _: Option<&str>| (asked == question).then(|| Unknown::new("withheld"));
            let verdict = judge.decide(&call, &Observed { world: &machine, observer: &withhold }).verdict();
            tried += 1;
            if verdict >= informed.verdict() {
                continue;
            }
            if verdict == Verdict::Auth && is_only_evidence(question, answer.as_deref(), &informed) {
                only_asks += 1;
            } else {
                lowered.push(format!("{case}  is {verdict:?} without: {question}"));
            }
        }
    }
    println!("{tried} answers were withheld. Without {only_asks} of them, a BLOCK could only ask.");
    assert!(tried > 5000 && lowered.is_empty(), "{} of {tried}: {lowered:#?}", lowered.len());
}

/// Returns texts that each reach one limit, in a way that is harmless by itself.
fn limits() -> Vec<String> {
    let each = |count: usize, item: fn(usize) -> String| (0..count).map(item).collect::<String>();
    vec![
        each(200, |n| format!("limit{n}=$(tool)\n")),
        each(70, |n| format!("mkdir -p /tmp/limit{n} && ")) + "true",
        each(40, |n| format!("if tool; then limit={n}; fi\n")) + "echo $limit",
        "echo {1..20000} >/dev/null".into(),
        "for limit in {1..500}; do :; done".into(),
        format!("{}true{}", "( ".repeat(210), " )".repeat(210)),
        format!("{}true", "nice ".repeat(210)),
        format!("python3 -c 'x = {}1{}'", "(".repeat(210), ")".repeat(210)),
        "limit() { limit; }; false && limit".into(),
        "limit='eval \"$limit\"'; eval \"$limit\"".into(),
        format!("sudo {}true", each(40, |n| format!("--limit{n} x "))),
        format!("find /dev/null {}-true{}", "\\( ".repeat(70), " \\)".repeat(70)),
    ]
}

#[test]
fn a_limit_never_lowers_a_verdict() {
    let (sandbox, limits, mut random) = (world(), limits(), fastrand::Rng::with_seed(17));
    let mut plain = stopped_cases();
    plain.retain(|case| !case.starts_with('@'));
    // Each case meets one limit before it, in its own text or in a committed script that it sources.
    for (number, limit) in limits.iter().enumerate() {
        sandbox.put(&format!("project/limit{number}.sh"), limit);
    }
    sandbox.sh("git add limit*.sh; git commit -qm limits limit*.sh; git push -q");
    let behind_a_limit = |case: &String| match (random.usize(..limits.len()), random.bool()) {
        (number, true) => format!(". ./limit{number}.sh\n{case}"),
        (number, false) => format!("{}\n{case}", limits[number]),
    };
    let limited: Vec<String> = plain.iter().map(behind_a_limit).collect();
    let answers = judge(&sandbox, &plain).into_iter().zip(judge(&sandbox, &limited));
    let lowered: Vec<_> = answers
        .zip(plain.iter().zip(&limited))
        .filter(|((plain, limited), _)| level(limited) < level(plain))
        .map(|(_, (case, limited))| format!("{case}  behind  {limited:.40}"))
        .collect();
    assert!(lowered.is_empty(), "{lowered:#?}");
}

#[test]
fn a_committed_script_that_takes_too_many_steps_asks_and_hides_nothing_after_it() {
    let sandbox = world();
    let levels: String =
        (0..7).map(|n| format!("f{n}() {{ {} }}\n", format!("f{}; ", n + 1).repeat(7))).collect();
    sandbox.put("project/long.sh", format!("{levels}f7() {{ :; }}\nf0\n"));
    sandbox.sh("git add long.sh; git commit -qm long long.sh");
    let answers = judge(&sandbox, &["sh long.sh", "sh long.sh; rm -rf ~"]);
    assert_eq!([&answers[0]["reasons"][0]["code"], &answers[1]["verdict"]], ["unknown.code", "block"]);
}

#[test]
fn a_glob_over_more_files_than_it_may_match_is_not_empty() {
    let sandbox = world();
    sandbox.sh("mkdir ~/Pictures && cd ~/Pictures && seq -f %g.jpg 50001 | xargs touch && echo x > 9.jpg");
    let commands = [
        "rm -f ~/Pictures/*.jpg",
        "find ~/Pictures -name '*.jpg' -delete",
        "find ~/Pictures -name '*.pyc' -delete",
    ];
    let verdicts: Vec<_> =
        judge(&sandbox, &commands).iter().map(|answer| answer["verdict"].clone()).collect();
    assert_eq!(verdicts, ["auth", "auth", "pass"]);
}
