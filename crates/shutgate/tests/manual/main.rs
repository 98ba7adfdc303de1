//! What a newcomer meets first: the README's examples, the demo, completions and the man page.
#![allow(clippy::unwrap_used)]

#[path = "../support/mod.rs"]
mod support;

use std::path::Path;

use support::{CLI, Sandbox, feed, stdout};

const README: &str = include_str!("../../../../README.md");

#[test]
fn the_readmes_examples_print_what_it_shows() {
    let sandbox = Sandbox::new();
    sandbox.put("project/src/main.rs", "edited\n");
    let path = format!("{}:/usr/local/bin:/usr/bin:/bin", Path::new(CLI).parent().unwrap().display());
    let blocks = README.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let examples: Vec<&str> = blocks.flat_map(|block| block.split("$ ").skip(1)).collect();
    assert!(examples.len() > 1);
    for example in examples {
        let (command, shown) = example.split_once('\n').unwrap();
        assert!(command.starts_with("shutgate check "), "only `check` is safe to run here: {command}");
        let output = sandbox.command("sh").args(["-c", command]).env("PATH", &path).output().unwrap();
        let printed = stdout(&output).replace(sandbox.home.to_str().unwrap(), "/home/dev");
        assert!(printed.starts_with(shown.trim_end()), "{command} printed\n{printed}");
    }
}

#[test]
fn every_link_in_the_docs_leads_somewhere() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let directories = [root.clone(), root.join("docs")];
    let pages = directories
        .iter()
        .flat_map(|directory| directory.read_dir().unwrap())
        .map(|entry| entry.unwrap().path());
    for page in pages.filter(|page| page.extension().is_some_and(|extension| extension == "md")) {
        let text = std::fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            assert!(
                page.with_file_name(link).exists() || link.is_empty(),
                "{} links to {link}",
                page.display()
            );
        }
    }
}

#[test]
fn the_demo_shows_each_verdict_and_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    let shown = stdout(&sandbox.cli(&["demo"]));
    let verdicts: Vec<&str> = shown
        .lines()
        .filter_map(|line| line.split_once("  "))
        .map(|(name, _)| name)
        .filter(|name| !name.is_empty())
        .collect();
    assert_eq!(
        verdicts,
        ["PASS", "PASS", "PASS", "AUTH", "AUTH", "AUTH", "AUTH", "BLOCK", "BLOCK"],
        "{shown}"
    );
    assert!(shown.lines().all(|line| line.chars().count() <= 80), "{shown}");
    assert!(!sandbox.home.join(".shutgate").exists());
}

#[test]
fn bash_completes_a_subcommand() {
    let sandbox = Sandbox::new();
    let script = stdout(&sandbox.cli(&["completions", "bash"]));
    let trial =
        "COMP_WORDS=(shutgate doc); COMP_CWORD=1; _shutgate shutgate doc shutgate; echo ${COMPREPLY[@]}";
    assert_eq!(stdout(&feed(&mut sandbox.command("bash"), script + trial)), "doctor\n");
}

#[test]
fn the_man_page_reaches_nested_subcommands() {
    let page = stdout(&Sandbox::new().cli(&["man"]));
    assert!(page.contains(".TH shutgate 1") && page.contains(".SH \"shutgate audit verify\""), "{page}");
}

#[test]
fn every_argument_of_every_command_is_explained() {
    let (sandbox, mut open) = (Sandbox::new(), vec![Vec::<String>::new()]);
    while let Some(words) = open.pop() {
        let help = stdout(&sandbox.command(support::CLI).args(&words).arg("-h").output().unwrap());
        let rows = |heading| {
            help.lines().skip_while(move |line| *line != heading).skip(1).take_while(|it| !it.is_empty())
        };
        assert!(
            rows("Arguments:").all(|row| row.trim().contains(' ') || !row.trim().starts_with(['<', '['])),
            "{help}"
        );
        let names = rows("Commands:").filter_map(|row| row.strip_prefix("  ")?.split(' ').next());
        open.extend(
            names
                .filter(|name| !["", "help"].contains(name))
                .map(|name| [&words[..], &[name.into()]].concat()),
        );
    }
}
