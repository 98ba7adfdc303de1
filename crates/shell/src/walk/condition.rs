//! `test` and `[[ ]]`, where their answer is certain.

use model::{pattern, value};

use super::runner::Status;
use super::walker::Walker;

impl Walker<'_> {
    pub(super) fn test(&mut self, words: &[String]) -> Status {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match self.holds(&words) {
            Some(true) => Status::Succeeds,
            Some(false) => Status::Fails,
            None => Status::Either,
        }
    }

    fn holds(&mut self, words: &[&str]) -> Option<bool> {
        if words.len() > 16 || words.contains(&"(") {
            return None;
        }
        for (connector, decisive) in [("||", true), ("&&", false)] {
            if words.contains(&connector) {
                let sides: Vec<_> =
                    words.split(|word| *word == connector).map(|side| self.holds(side)).collect();
                let undecided = sides.contains(&None);
                return if sides.contains(&Some(decisive)) {
                    Some(decisive)
                } else {
                    (!undecided).then_some(!decisive)
                };
            }
        }
        match *words {
            [left, operator, right] if value::is_known(left) && value::is_known(right) && left != "!" => {
                compare(left, operator, right)
            }
            ["!", ref rest @ ..] if !rest.is_empty() => self.holds(rest).map(|holds| !holds),
            ["-z", text] => is_empty(text),
            ["-n", text] | [text] => is_empty(text).map(|empty| !empty),
            // A missing file proves nothing, since an earlier program may have made it.
            ["-e" | "-f" | "-s" | "-r", path] => {
                let fits = words[0] != "-f" || !self.runner.exists(path, true);
                (fits && self.runner.exists(path, false)).then_some(true)
            }
            ["-d", path] => self.runner.exists(path, true).then_some(true),
            _ => None,
        }
    }
}

pub fn is_empty(text: &str) -> Option<bool> {
    let solid = |c: char| !value::is_hole(c) || matches!(c, value::NAME | value::FRESH | value::JOB);
    if text.is_empty() { Some(true) } else { text.chars().any(solid).then_some(false) }
}

fn compare(left: &str, operator: &str, right: &str) -> Option<bool> {
    if matches!(operator, "=" | "==" | "!=") {
        // In `[[ ]]` the right side is a pattern, unless it was quoted.
        return (!pattern::is_pattern(right)).then_some((left == right) != (operator == "!="));
    }
    let order = left.parse::<i64>().ok()?.cmp(&right.parse().ok()?);
    match operator {
        "-eq" => Some(order.is_eq()),
        "-ne" => Some(order.is_ne()),
        "-lt" => Some(order.is_lt()),
        "-le" => Some(order.is_le()),
        "-gt" => Some(order.is_gt()),
        "-ge" => Some(order.is_ge()),
        _ => None,
    }
}
