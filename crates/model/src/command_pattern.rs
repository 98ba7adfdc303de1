//! Patterns for commands, as a policy writes them: a program, then globs for some of its arguments.

use crate::path;
use crate::pattern::matches;

/// Returns whether `words` run the pattern's program with each of its other words among the arguments.
pub fn command_matches(pattern: &str, words: &[String]) -> bool {
    let mut wanted = pattern.split_ascii_whitespace();
    let (Some(program), Some((name, arguments))) = (wanted.next(), words.split_first()) else { return false };
    // `--flag=value` and `--flag value` are the same thing, in the pattern as in the command.
    let is_given = |wanted: &str| arguments.iter().any(|argument| argument_matches(wanted, argument));
    matches(path::name(program), path::name(name))
        && wanted.all(|wanted| {
            is_given(wanted)
                || wanted.starts_with("--")
                    && wanted.split_once('=').is_some_and(|(flag, value)| is_given(flag) && is_given(value))
        })
}

fn argument_matches(wanted: &str, argument: &str) -> bool {
    fn letters(word: &str) -> Option<&str> {
        word.strip_prefix('-')
            .filter(|rest| !rest.is_empty() && rest.bytes().all(|byte| byte.is_ascii_alphabetic()))
    }
    let halves = argument.split_once('=').filter(|_| argument.starts_with('-'));
    matches(wanted, argument)
        || halves.is_some_and(|(flag, value)| matches(wanted, flag) || matches(wanted, value))
        || letters(wanted)
            .zip(letters(argument))
            .is_some_and(|(flag, flags)| flag.len() == 1 && flags.contains(flag))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_matches_however_its_flags_are_spelled() {
        let fires = |pattern, command: &str| {
            command_matches(pattern, &command.split(' ').map(String::from).collect::<Vec<_>>())
        };
        for pattern in ["kubectl delete --context prod*", "kubectl delete --context=prod*"] {
            assert!(fires(pattern, "/usr/bin/kubectl --context=prod-eu delete pod"));
            assert!(fires(pattern, "kubectl delete pod --context prod"));
            assert!(
                !fires(pattern, "kubectl get pod --context prod")
                    && !fires(pattern, "echo kubectl delete --context prod")
            );
        }
        assert!(fires("git clean -x", "git clean -fdx") && !fires("git clean -x", "git clean --exclude"));
    }
}
