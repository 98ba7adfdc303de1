//! What lives on other machines: branches, deployments, databases and clouds.

use model::{Act, Discard, Effect, Fact, Resource, Target, Writing, path, pattern, secrets, value};

use super::rule::{ASKS, ASKS_UNLESS_LIGHT, Hit, Rule, act_hit, hit, verb};

const ALWAYS_PROTECTED: [&str; 6] = ["main", "master", "trunk", "develop", "production", "prod"];

pub static BRANCH: Rule = Rule {
    code: "hosted.branch",
    summary: "Force-pushes to, or deletes, a default or protected branch. Others' commits go with it.",
    advice: "push to a branch of your own, or pull and push without force.",
    levels: ASKS,
    stops: "git push --force origin main\ngit push origin :main\ngit push -uf origin HEAD\ngit push --mirror",
    passes: "git push\ngit push --force-with-lease origin topic\ngit switch -c topic && git push -f origin HEAD",
    check: |record, facts| {
        let Effect::Push { repo, branch, overwrites: true, .. } = &record.effect else { return None };
        let Some(branch) = branch else {
            return hit("overwrite or delete remote branches that cannot be worked out", "*");
        };
        let defaults = match repo.as_ref().map(|repo| facts.world.branches(repo)) {
            None => Vec::new(),
            Some(Fact::Known(branches)) => branches.defaults,
            Some(Fact::Unknown(why)) => {
                return hit(
                    format!(
                        "overwrite or delete the remote branch {branch}, which may be the default: {why}"
                    ),
                    branch,
                );
            }
        };
        let mut protected = ALWAYS_PROTECTED
            .into_iter()
            .chain(defaults.iter().chain(&facts.policy.protected_branches).map(String::as_str));
        // A name with holes is protected if it could be one of them.
        let is_protected = protected.any(|name| {
            pattern::matches(name, branch) || (!value::is_known(branch) && pattern::matches(branch, name))
        });
        is_protected.then(|| hit(format!("overwrite or delete the remote branch {branch}"), branch))?
    },
};

pub static SETTINGS: Rule = Rule {
    code: "hosted.settings",
    summary: "Bypasses or changes branch protection, overwrites a hosted secret, or deletes or exposes a hosted repository.",
    advice: "ask the owner to make this change.",
    levels: ASKS,
    stops: "gh repo delete dev/project --yes\ngh pr merge 12 --admin\ngh secret set API_TOKEN\ngh api -X DELETE repos/dev/project/branches/main/protection",
    passes: "gh pr merge 12 --squash\ngh secret list\ngh api repos/dev/project/branches/main/protection",
    check: |record, _| act_hit(record, &[Act::Hosting]),
};

pub static DEPLOY: Rule = Rule {
    code: "ship.production",
    summary: "Deploys to production, or publishes a package.",
    advice: "deploy a preview or do a dry run, and leave going live to the owner.",
    levels: ASKS_UNLESS_LIGHT,
    stops: "npx vercel --prod\nnpm run release\n./scripts/deploy.sh\ncargo publish",
    passes: "vercel deploy\nnpm publish --dry-run\nwrangler dev",
    check: |record, _| act_hit(record, &[Act::Deploy, Act::Publish, Act::ShipRun]),
};

pub static TELEGRAM: Rule = Rule {
    code: "hosted.telegram",
    summary: "Calls Telegram's bot API itself, where the keeper has Telegram configured. Such a message is not on record \
              and is never tried again, and fetching updates takes the owner's answers from the keeper.",
    advice: "shutgate send TEXT",
    levels: ASKS,
    stops: "curl -d text=done \"https://api.telegram.org/bot$BOT_TOKEN/sendMessage\"",
    passes: "shutgate send done\ncurl https://core.telegram.org/bots/api",
    check: |record, facts| {
        let Effect::Connect { host } = &record.effect else { return None };
        let is_raw = host.eq_ignore_ascii_case("api.telegram.org")
            && facts.world.keeper_has_telegram().is_possibly(|has| has);
        let found = is_raw.then(|| hit("call Telegram's bot API behind the keeper's back", host))??;
        Some(Hit { rewrite: Some(TELEGRAM.advice.into()), ..found })
    },
};

pub static DATA: Rule = Rule {
    code: "data.destroy",
    summary: "Drops, truncates, resets or downgrades a database that is not in memory or scratch, or updates or deletes without `WHERE`.",
    advice: "add a WHERE clause, write a migration, or work on a copy in the temp folder.",
    levels: ASKS,
    stops: "npx prisma migrate reset --force\nredis-cli FLUSHALL\ndropdb app",
    passes: "psql -c \"SELECT 'DROP TABLE users'\"\nsqlite3 :memory: 'DROP TABLE t'\nnpx prisma migrate dev",
    check: |record, facts| match &record.effect {
        Effect::Act { on: Some(Resource::File(file)), .. }
            if facts.policy.is_scratch(file) && !facts.policy.is_guarded(file) =>
        {
            None
        }
        _ => act_hit(record, &[Act::DestroyData]),
    },
};

pub static RESOURCE: Rule = Rule {
    code: "resource.destroy",
    summary: "Destroys, or blindly applies changes to, cloud, cluster or volume resources. For a program that Shutgate does not \
              know, a plainly destructive verb such as `destroy` is enough.",
    advice: "run it as a plan or a dry run, and show the owner the result.",
    levels: ASKS,
    stops: "terraform destroy -auto-approve\nkubectl delete namespace prod\ndocker compose down -v\n\
            curl -X DELETE https://api.example.com/v2/instances/web-1\nsome-cloud servers destroy web-1",
    passes: "terraform plan -destroy\nkubectl delete pod web --dry-run=client\ncurl -X DELETE localhost:3000/items/1",
    check: |record, _| act_hit(record, &[Act::DestroyResource]),
};

pub static REMOTE: Rule = Rule {
    code: "remote.harm",
    summary: "Deletes or discards on a remote host or in a container, where what would be lost cannot be looked at, or does there \
              what is blocked here.",
    advice: "list what is there first, and show the owner what you mean to remove.",
    levels: ASKS,
    stops: "ssh prod.example.com 'rm -rf /var/lib/app'\nssh web 'cd app && git reset --hard'\nrsync -a --delete dist/ root@example.com:/",
    passes: "ssh web 'rm -rf /tmp/build'\ndocker exec web rm -rf node_modules\ndocker run --rm alpine rm -rf /data",
    check: |record, facts| match &record.effect {
        Effect::Delete { target: Target::Remote(file), .. } => {
            let is_temp = ["/tmp", "/var/tmp", "/data/local/tmp"].iter().any(|temp| {
                path::relative(file, temp).is_some_and(|rest| rest.starts_with(|c| !value::is_hole(c)))
            });
            (!is_temp && !facts.has_output_name(file)).then(|| hit(format!("delete {file}"), file))?
        }
        // Whether a remote file exists is not known, so only one that is plainly data counts.
        effect @ Effect::Write { target: Target::Remote(file), how: Writing::Replace } => {
            let is_data =
                secrets::is_secret_file(file) || matches!(path::extension(file), "db" | "sqlite" | "sqlite3");
            is_data.then(|| hit(format!("{} {file}", verb(effect)), file))?
        }
        Effect::Discard { repo: None, what } if !matches!(what, Discard::Tracked { .. }) => {
            hit("discard whatever work is there", record.remote()?)
        }
        _ => None,
    },
};
