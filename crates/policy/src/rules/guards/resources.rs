//! What a team shares and can use up or get wrong: accounts, the machine's room, and money.

use model::{Effect, Fact, Release, pattern};

use super::guard::Guard;
use crate::facts::runs::is_listed;
use crate::rules::rule::{ASKS, BLOCKS, Rule, hit};
use crate::settings::Size;

pub static ACCOUNT: Guard = Guard {
    policy: "[accounts]\nblocked = [\"*@home.example\"]\nsign_in = [\"*/authenticate\", \"gcloud auth login\"]\n\
             servers = { calendar = \"me@home.example\" }",
    is_on: |guards| guards.accounts.is_on(),
    release: Release::Person,
    only_in_lanes: false,
    rule: Rule {
        code: "team.account",
        summary: "Signs in, or calls an MCP tool for a blocked account or for one whose credential file the keeper \
                  found to hold another identity.",
        advice: "do not use this account. Tell the owner what you needed it for.",
        levels: BLOCKS,
        stops: "mail/search {\"account\": \"Me@home.example\"}\ncalendar/list_events {}\nmail/authenticate {}\ngcloud auth login",
        passes: "mail/search {\"account\": \"dev@work.example\", \"query\": \"me@home.example\"}\ngcloud auth list",
        check: |record, facts| {
            let settings = &facts.guards()?.accounts;
            if is_listed(&settings.sign_in, record) {
                return hit("sign in, which is for the owner to do", &*record.by);
            }
            let Effect::Tool { server, accounts, .. } = &record.effect else { return None };
            let mismatched = match facts.world.mismatched_accounts() {
                Fact::Known(accounts) => accounts,
                Fact::Unknown(why) => {
                    return hit(format!("use an account that cannot be vouched for: {why}"), server);
                }
            };
            let served = settings.servers.iter().filter(|(name, _)| pattern::matches(name, server));
            accounts.iter().chain([server]).chain(served.map(|(_, account)| account)).find_map(|account| {
                // An address may stand after a name, in angle brackets.
                let account = account.rsplit('<').next()?.trim_matches(['>', ' ']).to_lowercase();
                if settings.blocked.iter().any(|blocked| pattern::matches(&blocked.to_lowercase(), &account))
                {
                    return hit(format!("act for {account}, which the policy blocks"), account);
                }
                mismatched.iter().find(|wrong| wrong.to_lowercase() == account)?;
                hit(format!("act for {account}, whose credential file holds another identity"), account)
            })
        },
    },
};

pub static ROOM: Guard = Guard {
    policy: "[room]\nmin_disk = \"10 GiB\"\nheavy = [\"docker build\", \"playwright/*\"]",
    is_on: |guards| !guards.room.heavy.is_empty(),
    release: Release::Person,
    only_in_lanes: false,
    rule: Rule {
        code: "team.room",
        summary: "Runs what the policy marks as heavy while free disk is below its floor, or swap in use is above its limit.",
        advice: "free some room first, or carry on with lighter work.",
        levels: ASKS,
        stops: "docker build .\nplaywright/browser_navigate {}",
        passes: "docker ps\ncargo build",
        check: |record, facts| {
            let room = &facts.guards()?.room;
            if !is_listed(&room.heavy, record) {
                return None;
            }
            let directories = facts.places.project.iter().chain([&facts.places.home]);
            let disk = room.min_disk.and_then(|floor| {
                directories.into_iter().find_map(|directory| {
                    match facts.world.free_disk(directory).map(Size) {
                        Fact::Known(free) => {
                            (free < floor).then(|| format!("{free} of disk free, below the floor of {floor}"))
                        }
                        Fact::Unknown(why) => Some(format!("the free disk unknown: {why}")),
                    }
                })
            });
            let swap = room.max_swap.and_then(|limit| match facts.world.used_swap().map(Size) {
                Fact::Known(used) => {
                    (used > limit).then(|| format!("{used} of swap in use, above the limit of {limit}"))
                }
                Fact::Unknown(why) => Some(format!("the swap in use unknown: {why}")),
            });
            hit(format!("start heavy work with {}", disk.or(swap)?), &*record.by)
        },
    },
};

pub static SPEND: Guard = Guard {
    policy: "[spend]\ncap = 20\npaid = [\"python* render.py\", \"images/generate*\"]",
    is_on: |guards| !guards.spend.paid.is_empty(),
    release: Release::Person,
    only_in_lanes: false,
    rule: Rule {
        code: "team.spend",
        summary: "Runs what the policy marks as paid once the spend on record has reached the cap.",
        advice: "stop, and show the owner `shutgate spend report`. Only they can lift the cap.",
        levels: BLOCKS,
        stops: "timeout 600 python3 render.py --all\nimages/generate_image {}",
        passes: "python3 resize.py\nshutgate spend report",
        check: |record, facts| {
            let spend = &facts.guards()?.spend;
            let limit = spend.limit().filter(|_| is_listed(&spend.paid, record))?;
            let name = if spend.cap.is_some() { "cap" } else { "ceiling" };
            let state = match facts.world.spent(facts.places.project.as_deref().filter(|_| spend.per_project))
            {
                Fact::Known(spent) if spent < limit => return None,
                Fact::Known(spent) => format!("{spent} is spent, of a {name} of {limit}"),
                Fact::Unknown(why) => format!("what is spent cannot be told: {why}"),
            };
            hit(format!("cost money, and {state}"), &*record.by)
        },
    },
};
