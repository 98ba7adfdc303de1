//! What only the stricter modes stop.

use model::Level::{self, Auth, Block, Off};
use model::{Action, Effect, EffectRecord, path, pattern};

use super::rule::{Rule, hit, verb};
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
    check: |record, facts| {
        // The whole command is searched, so only its first program does so.
        let searches = |record: &EffectRecord| program(record).is_some_and(|(name, _)| name != "shutgate");
        if !searches(record) || facts.earlier().iter().rev().any(searches) {
            return None;
        }
        let commands = facts.call?.actions.iter().filter_map(|action| match action {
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
    check: |record, _| match &record.effect {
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
    check: |record, facts| {
        let file = record.effect.changed()?.anchor().filter(|file| !facts.is_scratch(file))?;
        let directories =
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
            || path::ancestors(file)
                .any(|above| directories.iter().any(|directory| above.ends_with(directory)));
        is_ci.then(|| {
            hit(format!("{} {}, which configures CI", verb(&record.effect), facts.show(file)), file)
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
    check: |record, facts| {
        let Effect::Connect { host } = &record.effect else { return None };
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
    check: |record, _| match &record.effect {
        Effect::Run { words, known: false, .. } => {
            hit("do what cannot be told, since it is unknown", path::name(words.first()?))
        }
        _ => None,
    },
};
