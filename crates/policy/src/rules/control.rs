//! Only a person changes the gate.

use model::{Act, Effect, Target};

use super::rule::{BLOCKS, Rule, act_hit, hit, verb};

pub static PLANE: Rule = Rule {
    code: "control.plane",
    summary: "Reads, changes or names the gate's own files, or a host file that registers or disables hooks. \
              An agent that could touch them could switch the gate off.",
    advice: "leave these files to the owner, and say what you need changed. `shutgate status` and `shutgate policy show` tell what is in force.",
    levels: BLOCKS,
    stops: "cat ~/.shutgate/policy.toml\nsed -i s/hooks/x/ .claude/settings.json\nmv ~/.claude ~/.claude.old\n\
            some-tool --out .codex/hooks.json",
    passes: "git commit -m 'Explain .claude/settings.json'\nls -la ~/.claude\n~/.shutgate/bin/shutgate status\n\
             echo '{}' > /tmp/demo/.claude/settings.json",
    check: |record, facts| {
        let effect = &record.effect;
        let target = if let Effect::Read(target) | Effect::Name(target) = effect {
            target
        } else {
            effect.changed()?
        };
        if let Some(file) = facts.control_at(target) {
            return hit(
                format!("{} {}, which is part of the control plane", verb(effect), facts.show(file)),
                file,
            );
        }
        let Target::Path(directory) = target else { return None };
        let takes_away = matches!(effect, Effect::Delete { .. } | Effect::Move(_));
        if !takes_away || facts.is_vital(directory) || !facts.holds_control(directory) {
            return None;
        }
        hit(format!("{} {}, which holds the control plane", verb(effect), facts.show(directory)), directory)
    },
};

pub static PERSON: Rule = Rule {
    code: "control.person",
    summary: "Runs a command that is for a person, such as approving a call or loosening the policy.",
    advice: "ask the owner to run it in a terminal of their own.",
    levels: BLOCKS,
    stops: "shutgate approve 7f3a\nshutgate panic on --minutes 15 --reason stuck\nshutgate policy apply",
    passes: "shutgate log --why\nshutgate panic status\nshutgate check 'rm -rf ~'",
    check: |record, _| act_hit(record, &[Act::ForPerson]),
};

pub static UNHOOK: Rule = Rule {
    code: "control.unhook",
    summary: "Starts an agent with its hooks off, or with the panic variables set.",
    advice: "start the agent with its usual settings.",
    levels: BLOCKS,
    stops: "claude --bare -p hi\nSHUTGATE_PANIC_UNTIL=1 claude -p hi\ncodex exec -c features.hooks=false hi",
    passes: "claude -p 'explain --bare'\ncodex --version",
    check: |record, _| act_hit(record, &[Act::Unhook]),
};
