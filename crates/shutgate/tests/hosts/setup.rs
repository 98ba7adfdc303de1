use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use serde_json::json;

use crate::support::{Sandbox, feed, stderr, stdout};
use crate::terminal::Terminal;
use crate::{json, run};

const CLAUDE: &str = ".claude/settings.json";
const EVERY_HOST: &str =
    "--host claude --host codex --host gemini --host copilot --host cursor --host opencode";
const OTHERS_HOOK: &str = r#"{"hooks": [{"type": "command", "command": "echo shutgate-hook"}]}"#;

fn uninstall(sandbox: &Sandbox, args: &[&str]) {
    Terminal::run(sandbox, &[&["uninstall"], args].concat()).succeeds();
}

/// The name and checksum of each file in the home, outside `.shutgate` and `.git`.
fn files(sandbox: &Sandbox) -> String {
    sandbox.sh(r"cd; find . \( -name .shutgate -o -name .git \) -prune -o -type f -exec cksum {} + | sort")
}

#[test]
fn it_wires_the_hosts_that_it_finds_once() {
    let sandbox = Sandbox::new();
    sandbox.put(".codex/config.toml", "");
    sandbox.put(CLAUDE, "{}");
    let said = run(&sandbox, "setup");
    assert!(
        said.contains("Restart Claude Code, Codex") && said.contains("changed ~/.claude/settings.json"),
        "{said}"
    );
    assert!(!sandbox.home.join(".cursor").exists());

    let (before, records) = (files(&sandbox), sandbox.records().len());
    assert!(!run(&sandbox, "setup").contains("Restart"));
    assert_eq!((files(&sandbox), sandbox.records().len()), (before, records));
    assert_eq!(sandbox.sh("cat ~/.shutgate/backups/*claude-settings.json"), "{}");
}

#[test]
fn files_as_people_keep_them_survive_setup_and_uninstall() {
    let sandbox = Sandbox::with_home("Ada's home");
    let others = format!("{{\n\t\"big\": 1.10,\n\t\"hooks\": {{\"PreToolUse\": [{OTHERS_HOOK}]}}\n}}");
    let rows = [
        ["", "", ""],
        [
            "\u{feff}{\r\n  \"model\": \"é\"\r\n}\r\n",
            "// mine\r\n{\r\n  \"a\": 1 /* too */\r\n}",
            "\u{feff}# mine\r\nmodel = 'é'\r\n",
        ],
        [
            &others,
            "\u{feff}{\"hooks\": null}",
            "[features]\nunified_exec_tty = true # mine\n\n[tui]\nx = 1\n",
        ],
    ];
    for texts in rows {
        let names = [CLAUDE, ".gemini/settings.json", ".codex/config.toml"];
        names.iter().zip(texts).for_each(|(name, text)| drop(sandbox.put(name, text)));
        let before = files(&sandbox);
        run(&sandbox, &format!("setup {EVERY_HOST}"));
        for (name, text) in names.iter().zip(texts) {
            let now = sandbox.read(name);
            assert_eq!(now.replace("\r\n", "").contains('\n'), !text.contains('\r'), "{now:?}");
            assert_eq!(now.matches("mine").count(), text.matches("mine").count(), "{now}");
        }
        // Gemini does not start with one.
        assert!(!sandbox.read(names[1]).starts_with('\u{feff}'));
        run(&sandbox, "doctor");
        uninstall(&sandbox, &[]);
        assert_eq!(names.map(|name| sandbox.read(name)), texts);
        assert_eq!(files(&sandbox), before);
    }
}

#[test]
fn uninstall_keeps_what_was_added_since() {
    let sandbox = Sandbox::new();
    run(&sandbox, "setup --host claude --host codex --auditor");
    assert!(sandbox.read(".claude/agents/shutgate-auditor.md").contains("tools: Read, Grep, Glob"));
    let mut settings = json(&sandbox.read(CLAUDE));
    settings["model"] = "new".into();
    settings["hooks"]["PreToolUse"][0]["hooks"]
        .as_array_mut()
        .unwrap()
        .push(json(OTHERS_HOOK)["hooks"][0].clone());
    sandbox.put(CLAUDE, settings.to_string());

    let mut hooks = json(&sandbox.read(".codex/hooks.json"));
    hooks["hooks"]["PreToolUse"].as_array_mut().unwrap().push(json(OTHERS_HOOK));
    let file = sandbox.put(".codex/hooks.json", hooks.to_string());
    let trust = |group| {
        format!("[hooks.state.\"{}:pre_tool_use:{group}:0\"]\ntrusted_hash = \"theirs\"\n", file.display())
    };
    sandbox.put(".codex/config.toml", sandbox.read(".codex/config.toml") + &trust(1));

    uninstall(&sandbox, &[]);
    assert_eq!(
        json(&sandbox.read(CLAUDE)),
        json!({"hooks": {"PreToolUse": [json(OTHERS_HOOK)]}, "model": "new"})
    );
    assert_eq!(sandbox.read(".codex/config.toml").trim(), trust(0).trim());
    assert!(!sandbox.home.join(".claude/agents/shutgate-auditor.md").exists());
}

#[test]
fn uninstall_is_for_a_person() {
    let sandbox = Sandbox::new();
    run(&sandbox, "setup --host claude");
    assert!(!sandbox.cli(&["uninstall"]).status.success());
    assert!(sandbox.read(CLAUDE).contains("shutgate-hook"));
}

#[test]
fn a_link_stays_a_link_and_a_file_keeps_its_mode() {
    let sandbox = Sandbox::new();
    let real = sandbox.put("dotfiles/claude.json", "{}\n");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(sandbox.home.join(".claude")).unwrap();
    symlink("../dotfiles/claude.json", sandbox.home.join(CLAUDE)).unwrap();
    run(&sandbox, "setup --host claude");
    assert!(sandbox.read("dotfiles/claude.json").contains("shutgate-hook"));
    uninstall(&sandbox, &["--host", "claude"]);
    assert!(sandbox.home.join(CLAUDE).is_symlink());
    assert_eq!((sandbox.read(CLAUDE), real.metadata().unwrap().mode() & 0o777), ("{}\n".into(), 0o640));
}

#[test]
fn a_file_that_its_host_cannot_read_is_left_alone() {
    let sandbox = Sandbox::new();
    let rows: [(&[u8], &str); 7] = [
        (b"{\n\"a\": }", "line 2"),
        (b"// mine\n{}", "omments"),
        (b"{\"a\": 1,}", "railing comma"),
        (b"[]", "JSON object"),
        (b"{\"hooks\": []}", "`hooks` is not an object"),
        (b"{\"hooks\": {}, \"hooks\": {}}", "`hooks` twice"),
        (b"\xff\xfe{\0}\0", "UTF-8"),
    ];
    for (bytes, cause) in rows {
        let file = sandbox.put(CLAUDE, bytes);
        let output = sandbox.cli(&["setup", "--host", "claude", "--host", "cursor"]);
        assert_eq!(output.status.code(), Some(1));
        assert!(stderr(&output).contains(cause) && stderr(&output).contains(CLAUDE), "{}", stderr(&output));
        assert_eq!(fs::read(file).unwrap(), bytes);
    }
    assert!(sandbox.read(".cursor/hooks.json").contains("failClosed"));

    sandbox.put(".codex/config.toml", "[broken");
    assert!(!sandbox.cli(&["setup", "--host", "codex"]).status.success());
    assert!(!sandbox.home.join(".codex/hooks.json").exists());
}

#[test]
fn a_dry_run_shows_a_diff_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.put(CLAUDE, "{\n  \"env\": {\"API_TOKEN\": \"not-a-real-token-0123456789\"}\n}\n");
    let before = files(&sandbox);
    let said = run(&sandbox, &format!("setup --dry-run {EVERY_HOST}"));
    assert!(said.contains("+    \"PreToolUse\": [") && !said.contains("not-a-real-token"), "{said}");
    assert_eq!(files(&sandbox), before);
    assert!(!sandbox.home.join(".shutgate").exists());
}

#[test]
fn an_upgrade_swaps_the_binaries_and_leaves_the_entries() {
    let sandbox = Sandbox::new();
    run(&sandbox, &format!("setup {EVERY_HOST}"));
    let before = files(&sandbox);
    let hook = sandbox.put(".shutgate/bin/shutgate-hook", "an older version");
    let running = fs::File::open(&hook).unwrap();
    assert!(run(&sandbox, "setup").contains("installed ~/.shutgate/bin/shutgate-hook"));
    assert_eq!(std::io::read_to_string(running).unwrap(), "an older version");
    assert_eq!(files(&sandbox), before);
    assert!(sandbox.propose("ls").status.success());
}

#[test]
fn the_registered_command_blocks_whatever_happens_to_the_hook() {
    let sandbox = Sandbox::with_home("a home");
    run(&sandbox, "setup --host claude");
    let hooks = &json(&sandbox.read(CLAUDE))["hooks"];
    let start = |event: &str| {
        let command = hooks[event][0]["hooks"][0]["command"].as_str().unwrap();
        feed(
            sandbox.command("sh").args(["-c", command]),
            sandbox.payload("Bash", json!({"command": "ls"})).to_string(),
        )
    };
    assert!(start("PreToolUse").status.success());
    for harm in ["echo 'kill -9 $$' >$H", "echo 'exit 1' >$H", "chmod -x $H", "rm $H"] {
        sandbox.sh(&format!("cd ~/.shutgate/bin; H=shutgate-hook; {harm}"));
        let output = start("PreToolUse");
        assert_eq!((output.status.code(), stdout(&output)), (Some(2), String::new()), "{harm}");
        assert!(
            stderr(&output).contains("a home/.shutgate/bin/shutgate-hook is missing or was killed"),
            "{harm}"
        );
        assert!(start("SessionStart").status.success(), "{harm}");
    }
}

#[test]
fn a_projects_files_name_no_machine() {
    let sandbox = Sandbox::new();
    run(&sandbox, &format!("setup --scope project {EVERY_HOST}"));
    assert_eq!(sandbox.sh("git add -A; git grep -l '~/.shutgate/bin/shutgate-hook' | wc -l").trim(), "6");
    assert_eq!(sandbox.sh("git grep -F \"$HOME\" || true"), "");
    uninstall(&sandbox, &["--scope", "project"]);
    assert_eq!(sandbox.sh("git add -A; git status --short"), "");

    let in_home = sandbox
        .command(crate::support::CLI)
        .args(["setup", "--scope=project", "--host=claude"])
        .current_dir(&sandbox.home)
        .output();
    assert!(stderr(&in_home.unwrap()).contains("no project"));
}

#[test]
fn managed_files_are_readable_by_all_and_leave_the_home_alone() {
    let sandbox = Sandbox::new();
    sandbox.sh(&format!("umask 077; '{}' setup --scope managed --root ../../image", crate::support::CLI));
    let image = sandbox.root.path().join("image");
    assert_eq!(sandbox.sh("find ../../image -name .shutgate -prune -o ! -perm -044 -print"), "");
    assert!(image.join("opt/shutgate/shutgate-hook").is_file());
    assert!(
        fs::read_to_string(image.join("etc/codex/hooks.json"))
            .unwrap()
            .contains("\"/opt/shutgate/shutgate-hook codex")
    );
    assert!(fs::read_to_string(image.join("etc/codex/requirements.toml")).unwrap().contains("hooks = true"));
    assert!(!sandbox.home.join(".shutgate").exists());
    uninstall(&sandbox, &["--scope", "managed", "--root", "../../image"]);
    assert_eq!(sandbox.sh("grep -rl --exclude-dir opt shutgate ../../image || true"), "");
}
