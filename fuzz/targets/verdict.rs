//! Any text as a command: the parser, the walk, the programs, inline code and the rules. Nothing runs it.
#![no_main]

use model::ToolCall;
use policy::config::{Layer, Layers};
use world::fake::{self, Fake, PROJECT};

thread_local! {
    static WORLD: Fake = fake::example();
}

libfuzzer_sys::fuzz_target!(|command: &str| {
    // In this mode every rule is on.
    let paranoid = Layer::parse(b"mode = 'paranoid'", analysis::analyze).unwrap();
    let layers = Layers { approved: paranoid.clone(), edited: paranoid, ..Layers::default() };
    let call = ToolCall::shell(command, PROJECT);
    let decision = WORLD
        .with(|world| layers.in_force(&[""], world).decide(&call, analysis::analyze(&call, world), world));
    for finding in decision.findings {
        assert!(
            !finding.message.is_empty() && !finding.advice.is_empty(),
            "{finding:?} does not explain itself"
        );
        let is_in_command = finding.span.is_none_or(|span| command.get(span.start..span.end).is_some());
        assert!(is_in_command, "{finding:?} points outside the command");
    }
});
