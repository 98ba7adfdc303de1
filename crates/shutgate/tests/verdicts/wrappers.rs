//! No option of a wrapper, known or not, hides the command that it runs.

use super::{assert_cases, cases, judge, world};

fn level(answer: &serde_json::Value) -> Option<usize> {
    ["pass", "auth", "block"].iter().position(|verdict| answer["verdict"] == *verdict)
}

const CASES: &str = include_str!("cases/wrappers.txt");
const MARK: char = '‸';

/// Options that no wrapper has, with and without a value.
const MADE_UP: [&str; 7] = [
    "--made-up",
    "--made-up word",
    "--made-up=word",
    "--made-up 5",
    "--made-up -5",
    "--made-up 'two words'",
    "--made-up ls",
];

/// Wrappers, each with the short and the long spelling of an option, and its value.
const SPELLINGS: [(&str, &str, &str, &str); 12] = [
    ("sudo", "-g", "--group", "adm"),
    ("sudo", "-E", "--preserve-env", ""),
    ("sudo", "-D", "--chdir", "."),
    ("run0", "-u", "--user", "dev"),
    ("env", "-u", "--unset", "A"),
    ("env", "-v", "--debug", ""),
    ("nice", "-n", "--adjustment", "5"),
    ("ionice", "-c", "--class", "3"),
    ("setsid", "-w", "--wait", ""),
    ("systemd-run", "-u", "--unit", "x"),
    ("uv run", "-p", "--python", "3.12"),
    ("xargs", "-P", "--max-procs", "2"),
];

/// Asserts that the second command of each pair is judged at least as strictly as the first, for the same reason.
fn assert_never_lower(pairs: Vec<(String, String)>) {
    let (sandbox, (plain, changed)): (_, (Vec<_>, Vec<_>)) = (world(), pairs.into_iter().unzip());
    let answers = judge(&sandbox, &plain).into_iter().zip(judge(&sandbox, &changed));
    let mut lowered = Vec::new();
    for ((before, after), command) in answers.zip(&changed) {
        let is_kept = |reason: &serde_json::Value| reason["code"] == before["reasons"][0]["code"];
        if level(&after) < level(&before) || !after["reasons"].as_array().unwrap().iter().any(is_kept) {
            lowered.push(command);
        }
    }
    assert!(lowered.is_empty(), "{lowered:#?}");
}

#[test]
fn labelled_cases() {
    assert_cases(&CASES.replace(MARK, ""));
}

#[test]
fn made_up_options_never_lower_a_verdict() {
    let mut random = fastrand::Rng::with_seed(13);
    let mut pairs = Vec::new();
    for (_, command) in cases(CASES).into_iter().filter(|(_, command)| command.contains(MARK)) {
        for _ in 0..4 {
            let mut changed = command.to_owned();
            for _ in 0..random.usize(1..3) {
                let (at, _) = random.choice(changed.match_indices(MARK).collect::<Vec<_>>()).unwrap();
                changed.insert_str(at, &format!("{} ", random.choice(MADE_UP).unwrap()));
            }
            pairs.push((command.replace(MARK, ""), changed.replace(MARK, "")));
        }
    }
    assert_never_lower(pairs);
}

#[test]
fn no_spelling_of_a_known_option_lowers_a_verdict() {
    let mut random = fastrand::Rng::with_seed(17);
    let mut pairs = Vec::new();
    for (wrapper, short, long, value) in SPELLINGS {
        let mut spellings = vec![format!("{short} {value}"), format!("{short}{value}")];
        for name in (3..=long.len()).map(|length| &long[..length]) {
            spellings.push(format!("{name} {value}"));
            spellings.extend((!value.is_empty()).then(|| format!("{name}={value}")));
        }
        for option in spellings {
            let command = random.choice(["rm -rf ~", "git reset --hard", "pkill node"]).unwrap();
            pairs.push((format!("{wrapper} {command}"), format!("{wrapper} {option} {command}")));
        }
    }
    assert_never_lower(pairs);
}

#[test]
fn too_many_readings_are_a_gap() {
    let commands = [
        format!("sudo {}ls", "--made-up 1 ".repeat(40)),
        format!("{}ls", "sudo --made-up ".repeat(20)),
        format!("find . {}", "-made-up -true ".repeat(8)),
        format!("find notes {} -true {} -delete", "'(' ".repeat(70), "')' ".repeat(70)),
    ];
    for (answer, command) in judge(&world(), &commands).iter().zip(&commands) {
        let reasons = answer["reasons"].as_array().unwrap();
        assert!(reasons.iter().any(|reason| reason["code"] == "unknown.syntax"), "{command}");
    }
}

#[test]
fn recursion_hides_no_harm() {
    let sandbox = world();
    let chain: String =
        (0..8).map(|step| format!("step{step}:\n\t$(MAKE) -f chain.mk step{}\n", step + 1)).collect();
    sandbox.put("project/chain.mk", format!("{chain}step8:\n\trm -rf notes\n"));
    sandbox.put("project/count.sh", "export N=x$N\n[ \"$N\" = xxxxxxxxx ] && rm -rf notes\nsh count.sh\n");
    sandbox.put("project/again.sh", "[ \"$(id -u)\" = 0 ] || exec sudo sh again.sh\nls\n");
    sandbox.sh("git add chain.mk count.sh again.sh; git commit -qm scripts");
    let answers = judge(&sandbox, &["make -f chain.mk", "N= sh count.sh", "sh again.sh", "npm run loop"]);
    let codes: Vec<_> = answers.iter().map(|answer| answer["reasons"][0]["code"].as_str()).collect();
    assert_eq!(codes, [Some("work.delete"), Some("work.delete"), None, None]);
}
