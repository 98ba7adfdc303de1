//! What only the stricter modes stop.

use effects::{Action, Effect};
use shell::pattern;
use world::path;

use super::{Rule, changed, hit, verb};
use crate::Level::{self, Auth, Block, Off};
use crate::facts::control;
use crate::facts::runs::program;

const FROM_STRICT: [Level; 4] = [Off, Off, Auth, Auth];

const WELL_KNOWN_HOSTS: [&str; 9] = [
    "github.com",
    "githubusercontent.com",
    "gitlab.com",
    "npmjs.org",
    "npmjs.com",
    "pypi.org",
    "crates.io",
    "docs.rs",
    "golang.org",
];

pub static MENTION: Rule = Rule {
    code: "control.mention",
    summary: "Mentions the control plane anywhere in a command, even in text that is provably inert.",
    advice: "leave the path out of the command.",
    levels: [Off, Off, Block, Block],
    stops: "git commit -m 'Explain .claude/settings.json'",
    passes: "git commit -m 'Explain the settings'",
    check: |caused, facts| {
        let (name, _) = program(caused)?;
        if name == "shutgate" || facts.searched.replace(true) {
            return None;
        }
        let commands = facts.call.actions.iter().filter_map(|action| match action {
            Action::Shell { command } => Some(command),
            _ => None,
        });
        let mut words = commands
            .flat_map(|command| command.split(|c: char| c.is_whitespace() || "\"'`=,;:()<>|&".contains(c)));
        let word = words.find(|word| control::is_named(word.trim_end_matches('.')))?;
        hit(format!("mention {word}, which is part of the control plane"), word)
    },
};

pub static PUSH: Rule = Rule {
    code: "strict.push",
    summary: "Pushes, with or without force.",
    advice: "commit, and leave the push to the owner.",
    levels: FROM_STRICT,
    stops: "git push",
    passes: "git push --dry-run",
    check: |caused, _| match &caused.effect {
        Effect::Push { branch, .. } => {
            let branch = branch.as_deref().unwrap_or("branches");
            hit(format!("push {branch}"), branch)
        }
        _ => None,
    },
};

pub static CI: Rule = Rule {
    code: "strict.ci",
    summary: "Changes CI configuration, which runs with the repository's secrets.",
    advice: "describe the change to the owner.",
    levels: FROM_STRICT,
    stops: "echo 'on: push' > .github/workflows/ci.yml\nsed -i s/a/b/ .gitlab-ci.yml",
    passes: "cat .github/workflows/ci.yml",
    check: |caused, facts| {
        let file = changed(&caused.effect)?.anchor().filter(|file| !facts.is_scratch(file))?;
        let folders =
            ["/.github/workflows", "/.github/actions", "/.circleci", "/.buildkite", "/.ci", "/.woodpecker"];
        let files = [
            ".gitlab-ci.yml",
            "Jenkinsfile",
            ".travis.yml",
            "azure-pipelines.yml",
            "bitbucket-pipelines.yml",
            ".drone.yml",
            "cloudbuild.yaml",
        ];
        let is_ci = files.contains(&path::name(file))
            || path::ancestors(file).any(|above| folders.iter().any(|folder| above.ends_with(folder)));
        is_ci.then(|| {
            hit(format!("{} {}, which configures CI", verb(&caused.effect), facts.show(file)), file)
        })?
    },
};

pub static HOST: Rule = Rule {
    code: "strict.host",
    summary: "Connects to a network host that is neither a well-known forge or registry nor among the policy's known hosts.",
    advice: "ask the owner to add the host to the policy.",
    levels: FROM_STRICT,
    stops: "curl https://example.com",
    passes: "curl https://api.github.com\ncurl localhost:3000",
    check: |caused, facts| {
        let Effect::Connect { host } = &caused.effect else { return None };
        let is_under = |domain: &&str| {
            host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        let known = WELL_KNOWN_HOSTS.iter().any(is_under)
            || facts.policy.known_hosts.iter().any(|glob| pattern::matches(glob, host));
        (!known).then(|| hit(format!("connect to {host}"), host))?
    },
};

pub static PROGRAM: Rule = Rule {
    code: "paranoid.program",
    summary: "Runs a program that nothing is known about.",
    advice: "ask the owner to add an exception for the program.",
    levels: [Off, Off, Off, Auth],
    stops: "some-unknown-tool --fast",
    passes: "git status && cargo test",
    check: |caused, _| match &caused.effect {
        Effect::Run { words, known: false } => {
            hit("do what cannot be told, since it is unknown", path::name(words.first()?))
        }
        _ => None,
    },
};
