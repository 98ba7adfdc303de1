//! Nothing ships that has not passed its check.

use model::{Act, Effect, Fact, Release};

use super::guard::Guard;
use crate::facts::shipping::ships;
use crate::rules::rule::{BLOCKS, Rule, act_hit, hit};

pub static GATE: Guard = Guard {
    policy: "[ship]\ncheck = \"npm test\"",
    is_on: |guards| guards.ship.check.is_some(),
    release: Release::Person,
    only_in_lanes: false,
    rule: Rule {
        code: "ship.gate",
        summary: "Pushes, merges, releases, publishes, deploys or copies to a remote host what has not passed the \
                  policy's check exactly as it is.",
        advice: "finish and commit your changes, run `shutgate ship check` in that tree, then ship in a call of its own.",
        levels: BLOCKS,
        stops: "git push\ngit commit -am fix && git push\ncargo fmt && vercel deploy\ncd ../other-project && gh pr merge 7\n\
                scp ../other-project/app.py web:",
        passes: "vercel deploy\ngit status && gh pr merge 12\ngit push --dry-run\nshutgate ship check",
        check: |record, facts| {
            if !ships(&record.effect) || facts.is_chained(record) {
                return None;
            }
            let what = if let Effect::Act { what, .. } = &record.effect { what } else { "push" };
            let roots = match facts.shipped_trees(record) {
                Fact::Known(Some(roots)) => roots,
                Fact::Known(None) => {
                    return hit(format!("{what} from a folder that is not known to lie in a project"), "*");
                }
                Fact::Unknown(why) => {
                    return hit(format!("{what} from a tree that cannot be told: {why}"), "*");
                }
            };
            roots.iter().find_map(|root| {
                let why = match facts.objection(&facts.guards()?.ship.check_of(root)?, record) {
                    Fact::Known(objection) => objection?,
                    Fact::Unknown(unknown) => unknown.why,
                };
                hit(format!("{what} from {} without a pass: {why}", facts.show(root)), root)
            })
        },
    },
};

pub static ROUTE: Guard = Guard {
    policy: "[ship]\nonly_run = true",
    is_on: |guards| guards.ship.only_run,
    release: Release::Person,
    only_in_lanes: false,
    rule: Rule {
        code: "ship.route",
        summary: "Deploys to production in any other way than `shutgate ship run`.",
        advice: "run `shutgate ship run`.",
        levels: BLOCKS,
        stops: "vercel --prod\nnpm run release",
        passes: "vercel deploy\ngit push",
        check: |record, facts| {
            let found = act_hit(record, &[Act::Deploy]).filter(|_| !facts.is_chained(record))?;
            hit(format!("{} outside the policy's chain", found.what), found.target)
        },
    },
};
