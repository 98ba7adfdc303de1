//! Which changes take a factor, and the words for them.

use shutgate_policy::config::{loosenings, loosenings_from};
use shutgate_policy::settings::Mode;

use crate::layer;

fn custom(keys: &str) -> String {
    format!("custom_rules=[{{name='x', reason='r', stops=['rm a'], {keys}}}]")
}

#[test]
fn each_loosening_is_named_and_its_reverse_is_none() {
    let changes: &[(&str, &str, &str)] = &[
        ("", "mode='light'", "the mode falls from balanced to light"),
        ("guarded=['a']", "", "a is no longer guarded"),
        ("protected_branches=['a']", "", "a is no longer a protected branch"),
        ("", "scratch=['a']", "a becomes scratch"),
        ("", "build_folders=['a']", "a becomes a build folder"),
        ("", "known_hosts=['a']", "a becomes a known host"),
        (
            "",
            "exceptions=[{rule='work.delete', target='a', reason='r'}]",
            "work.delete on a becomes an exception",
        ),
        ("", "rules.'work.delete'.level='warn'", "work.delete falls from auth to warn"),
        ("", "rules.'work.delete'.release='token'", "work.delete can be released by the agent's own token"),
        ("", "seats.a.scratch=['a']", "for seat a, a becomes scratch"),
        ("", "approvals.host_prompt_in_bypass=true", "approvals.host_prompt_in_bypass becomes true"),
        (&custom("paths=['a']"), "", "the rule custom.x is removed"),
        (&custom("paths=['a']"), &custom("paths=['a'], level='warn'"), "custom.x falls from auth to warn"),
        (&custom("paths=['a', 'b']"), &custom("paths=['a']"), "the rule custom.x may match less"),
        (&custom("paths=['a']"), &custom("paths=['a'], on=['delete']"), "the rule custom.x may match less"),
        (&custom("paths=['a']"), &custom("paths=['a'], unless=['a/b']"), "the rule custom.x may match less"),
    ];
    for (old, new, words) in changes {
        let (old, new) = (layer(old), layer(new));
        assert_eq!(loosenings(&old, &new), [*words]);
        for (from, to) in [(&new, &old), (&new, &new), (&old, &old)] {
            assert_eq!(loosenings(from, to), [""; 0], "{words}");
        }
    }
}

#[test]
fn a_level_is_compared_in_the_mode_that_a_trusted_project_raises_it_to() {
    let (old, new) = (layer(""), layer("rules.'strict.push'.level='shadow'"));
    assert_eq!(loosenings(&old, &new), [""; 0]);
    assert_eq!(loosenings_from(&old, &new, Mode::Strict), ["strict.push falls from auth to shadow"]);
}
