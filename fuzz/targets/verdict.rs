//! Any text as a command: the parser, the walk, the programs, inline code and the rules. Nothing runs it.
#![no_main]

use model::{ToolCall};
use policy::{Policy};
use policy::config::{Mode};
use world::fake::{self, Fake, PROJECT};

thread_local! {
    static WORLD: Fake = fake::example();
}

libfuzzer_sys::fuzz_target!(|command: &str| {
    // In this mode every rule is on.
    let policy = Policy { mode: Mode::Paranoid, ..Policy::default() };
    let decision = WORLD.with(|world| policy::judge(&ToolCall::shell(command, PROJECT), &policy, world));
    for finding in decision.findings {
        assert!(
            !finding.message.is_empty() && !finding.advice.is_empty(),
            "{finding:?} does not explain itself"
        );
        let is_in_command = finding.span.is_none_or(|span| command.get(span.start..span.end).is_some());
        assert!(is_in_command, "{finding:?} points outside the command");
    }
});
