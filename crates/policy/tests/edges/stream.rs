//! Effects that come from no command text, one at a time, as a running program's system calls do.

use model::{Effect, EffectRecord, Source, Target, ToolCall, Verdict, Writing};
use world::fake::{self, PROJECT};

use crate::{decide, owner};

fn from_process(effect: Effect) -> Vec<EffectRecord> {
    vec![EffectRecord {
        effect,
        by: "python".into(),
        cwd: PROJECT.into(),
        source: Source::SystemCall { process: 7 },
    }]
}

fn unlink(file: &str) -> Vec<EffectRecord> {
    from_process(Effect::Delete { target: Target::Path(format!("{PROJECT}/{file}")), spared: Vec::new() })
}

#[test]
fn each_effect_gets_its_own_verdict_under_the_owners_policy() {
    let world = fake::example().files(&["dist/keep/a"]);
    let policy = "guarded = ['dist/keep']
        [[exceptions]]\nrule = 'work.delete'\ntarget = 'notes'\nreason = 'drafts'
        [[custom_rules]]\nname = 'docs'\nreason = 'r'\nlevel = 'block'\npaths = ['docs']\nstops = ['rm docs/a']";
    let in_force = owner(policy).in_force(&[""], &world);
    let mut stream = in_force.stream(PROJECT, &world);
    let files = [
        "src/main.rs",
        "dist/app.js",
        "src/main.rs",
        "notes/ideas.md",
        "dist/keep/a",
        "docs/guide.md",
        "README.md",
    ];
    let (pass, auth, block) = (Verdict::Pass, Verdict::Auth, Verdict::Block);
    assert_eq!(files.map(|file| stream.add(unlink(file))), [auth, pass, auth, pass, auth, block, pass]);
    let settings = Target::Path("/home/dev/.claude/settings.json".into());
    assert_eq!(stream.add(from_process(Effect::Write { target: settings, how: Writing::Edit })), block);

    let decision = stream.finish();
    let found: Vec<_> =
        decision.findings.iter().map(|finding| (finding.rule.as_str(), &finding.effects[..])).collect();
    let expected: [(_, &[usize]); 4] =
        [("custom.docs", &[5]), ("control.plane", &[7]), ("work.delete", &[0, 2]), ("work.delete", &[4])];
    assert_eq!(found, expected);
}

#[test]
fn committed_files_are_counted_across_a_stream() {
    let world =
        (0..101).fold(fake::clean(), |world, number| world.committed(&format!("assets/{number}"), ""));
    let in_force = owner("").in_force(&[""], &world);
    let mut stream = in_force.stream(PROJECT, &world);
    let first_stop =
        (0..101).position(|number| stream.add(unlink(&format!("assets/{number}"))) != Verdict::Pass);
    assert_eq!(first_stop, Some(100));
}

#[test]
fn own_work_passes_only_where_every_effect_names_it() {
    let world = fake::clean().edited("README.md").written("README.md");
    let judge = |policy: &str, command: &str| {
        let decision =
            decide(&owner(policy).in_force(&[""], &world), &ToolCall::shell(command, PROJECT), &world);
        (decision.verdict(), decision.own_work.len())
    };
    assert_eq!(judge("", "git checkout -- README.md"), (Verdict::Pass, 1));
    assert_eq!(judge("", "git checkout -- README.md; git reset --hard"), (Verdict::Auth, 0));
    assert_eq!(judge("", "rm README.md .env"), (Verdict::Auth, 0));
    assert_eq!(judge("undo.own_work = false", "rm README.md"), (Verdict::Auth, 0));
    assert_eq!(judge("guarded = ['.']", "rm README.md"), (Verdict::Auth, 0));
}
