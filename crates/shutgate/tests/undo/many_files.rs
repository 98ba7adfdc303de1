//! The proof for many files at once.

use crate::support::Sandbox;
use crate::{Agent, owner, undo};

const MAKE: &str = "mkdir frames; for n in $(seq 90); do echo $n > frames/$n.png; done";

#[test]
fn one_file_of_the_owners_among_many_edited_ones_asks() {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    // Since they are committed after the session's start, only git's index shows that they were clean.
    owner(&sandbox, &format!("{MAKE}; git add frames; git commit -qm frames; echo mine >> frames/89.png"));
    agent.runs("echo edit | tee -a frames/*.png");
    agent.is_asked("rm frames/*.png");
    owner(&sandbox, "mv frames/89.png ..");
    agent.runs("find frames -name '*.png' -delete");
    assert!(undo(&sandbox, &[]).contains("89 files"));
    assert_eq!(sandbox.read("project/frames/90.png"), "90\nedit\n");
}
