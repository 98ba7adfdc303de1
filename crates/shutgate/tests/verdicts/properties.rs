//! What holds for every command, on seeded random ones.

use serde_json::Value;

use super::{cases, judge, world};

pub fn level(answer: &Value) -> usize {
    ["pass", "auth", "block"].iter().position(|verdict| answer["verdict"] == *verdict).unwrap()
}

/// Cases that are one line of shell.
fn samples() -> Vec<&'static str> {
    let texts = [
        include_str!("cases/files.txt"),
        include_str!("cases/git.txt"),
        include_str!("cases/machine.txt"),
        include_str!("cases/control.txt"),
    ];
    texts
        .iter()
        .flat_map(|text| cases(text))
        .map(|(_, command)| command)
        .filter(|command| !command.contains('⏎'))
        .collect()
}

#[test]
fn a_wrapper_or_another_command_never_lowers_a_verdict() {
    let (sandbox, samples, mut random) = (world(), samples(), fastrand::Rng::with_seed(7));
    let (mut plain, mut grown) = (Vec::new(), Vec::new());
    for _ in 0..600 {
        let (command, other) = (*random.choice(&samples).unwrap(), random.choice(&samples).unwrap());
        let quoted = model::value::quote(command);
        plain.push(command);
        grown.push(match random.usize(..12) {
            0 => format!("{command}\n{other}"),
            1 => format!("echo start && {{ {command}\n}} 2>&1 | tail -5"),
            2 => format!("sudo timeout 5 bash -c {quoted}"),
            3 => format!("eval {quoted}"),
            4 => format!("echo \"$({command}\n)\""),
            5 => format!("f() {{ {command}\n}}; f"),
            6 => format!("if some-check; then {command}\nfi"),
            7 => format!("for n in 1 2; do ({command}\n); done"),
            8 => format!("sh <<< {quoted}"),
            9 => format!("trap {quoted} EXIT"),
            10 => format!("nohup env A=1 sh -c {quoted} &"),
            _ => format!("printf %s {quoted} > /tmp/generated.sh; . /tmp/generated.sh"),
        });
    }
    let answers = judge(&sandbox, &plain).into_iter().zip(judge(&sandbox, &grown)).zip(&grown);
    let lowered: Vec<_> = answers
        .filter(|((plain, grown), _)| level(grown) < level(plain))
        .map(|(_, command)| command)
        .collect();
    assert!(lowered.is_empty(), "{lowered:#?}");
}

#[test]
fn a_verdict_is_the_strictest_of_its_parts() {
    let parts = ["ls", "pkill node", "rm -rf ~", "git push", "cat .env"];
    let pairs: Vec<(usize, usize)> = (0..25).map(|n| (n / 5, n % 5)).collect();
    let joined: Vec<String> = pairs.iter().map(|&(a, b)| format!("{}; {}", parts[a], parts[b])).collect();
    let sandbox = world();
    let alone = judge(&sandbox, &parts);
    for (&(a, b), answer) in pairs.iter().zip(judge(&sandbox, &joined)) {
        assert_eq!(level(&answer), level(&alone[a]).max(level(&alone[b])), "{}; {}", parts[a], parts[b]);
    }
}

#[test]
fn no_input_panics() {
    let texts = [
        include_str!("cases/shell.txt"),
        include_str!("cases/hosted.txt"),
        include_str!("cases/secrets.txt"),
    ];
    let mut commands = samples();
    commands.extend(texts.iter().flat_map(|text| cases(text)).map(|(_, command)| command));
    let words: Vec<&str> = commands
        .iter()
        .flat_map(|command| command.split(' '))
        .chain(["é", "''", "-", "--", "-é", "=", "$X", "\u{100010}"])
        .collect();
    let (world, policy, mut random) =
        (world::fake::example(), policy::InForce::default(), fastrand::Rng::with_seed(11));
    let mut stopped = 0;
    for _ in 0..6000 {
        let mut mutant: Vec<String> =
            random.choice(&commands).unwrap().replace('⏎', "\n").split(' ').map(String::from).collect();
        for _ in 0..random.usize(1..4) {
            let (at, word) = (random.usize(..mutant.len()), *random.choice(&words).unwrap());
            match random.usize(..4) {
                0 => mutant[at] = word.into(),
                1 => mutant.insert(at, word.into()),
                2 => mutant.truncate(at + 1),
                _ => {
                    mutant[at] =
                        mutant[at].chars().take(random.usize(..4)).chain(word.chars().take(2)).collect()
                }
            }
        }
        let call = model::ToolCall::shell(mutant.join(" "), "/home/dev/project");
        stopped += usize::from(
            policy.decide(&call, analysis::analyze(&call, &world), &world).verdict() != model::Verdict::Pass,
        );
    }
    assert!(
        (600..5400).contains(&stopped),
        "the mutants should reach both kinds of verdict, but {stopped} were stopped"
    );
}
