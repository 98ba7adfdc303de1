//! What an HTTP request would do to the service that gets it.

use model::secrets::words;
use model::words::listed;
use model::{Act, Effect, Pushed, path, value};

use super::databases::run_sql;
use crate::analyzer::{Analyzer, host_of, is_loopback, split_url};

/// What agents tidy up on a forge all day.
const TRIVIA: &str = "comments labels reactions assignees requested_reviewers reviews caches";
/// The parts of a hosted repository that such things belong to.
const HAVE_TRIVIA: &str = "issues pulls commits releases actions";
const DESTRUCTIVE: &str = "delete destroy purge terminate wipe drop truncate flush flushall";

/// Reports an HTTP request, and returns a value that stands for the response.
/// `body` leaves out headers that authenticate.
pub fn request(analyzer: &mut Analyzer, method: &str, url: &str, body: &str) -> String {
    let sent = analyzer.without_logins(body);
    analyzer.send(url, &sent);
    if !is_loopback(host_of(url)) || is_data_store(url) {
        changes_on_server(analyzer, method, url, body);
    }
    analyzer.fetch(url)
}

/// Reports what a request to another machine would destroy, expose or set off.
fn changes_on_server(analyzer: &mut Analyzer, method: &str, url: &str, body: &str) {
    let (method, host) = (method.to_ascii_uppercase(), host_of(url));
    if matches!(method.as_str(), "GET" | "HEAD" | "OPTIONS") {
        return;
    }
    let route = url.split(['?', '#']).next().unwrap_or(url).trim_end_matches('/');
    let body = analyzer.read_in(body);
    let squeezed = body.replace([' ', '"', '\n'], "");
    let exposes = ["private=false", "private:false", "visibility=public", "visibility:public"];
    let hosting = ["/protection", "/rulesets", "/protected_branches", "/secrets/"]
        .iter()
        .any(|part| route.contains(part));
    if route.contains("repos/") && (hosting || exposes.iter().any(|setting| squeezed.contains(setting))) {
        analyzer.act(Act::Hosting, format!("change the protection, secrets or visibility of {route}"));
    } else if let Some((_, branch)) = route.split_once("/git/refs/heads/") {
        let overwrites = method == "DELETE" || squeezed.contains("force");
        let source = if method == "DELETE" { Pushed::Nothing } else { Pushed::Unknown };
        analyzer.emit(Effect::Push { repo: None, branch: Some(branch.into()), overwrites, source });
    } else if route.ends_with("/merge") && (route.contains("/pulls/") || route.contains("/merge_requests/")) {
        analyzer.act(Act::Ship, "merge a pull request");
    } else if !is_trivia(route) {
        changes_on_service(analyzer, &method, host, route, &body);
    }
}

/// Returns whether `url` has the port of a database that speaks HTTP (Elasticsearch, Qdrant, CouchDB, ClickHouse,
/// Meilisearch), and is about more than one document. Such a one holds data on this machine too.
fn is_data_store(url: &str) -> bool {
    let is_one_document = match segments(url)[..] {
        [_, "_doc", id] | ["indexes", _, "documents", id] => !is_destructive(id) && id != "..",
        _ => false,
    };
    let port = split_url(url).0.rsplit_once(':').map_or("", |(_, port)| port);
    listed("9200 6333 5984 8123 7700", port) && !is_one_document
}

/// Returns the parts of a URL's path.
fn segments(url: &str) -> Vec<&str> {
    let route = split_url(url).1.split(['?', '#']).next().unwrap_or("");
    route.split('/').filter(|segment| !segment.is_empty()).collect()
}

/// Returns whether `url` names a comment, a label or the like within a hosted repository.
fn is_trivia(url: &str) -> bool {
    let is_trivial = |inside: &[&str]| match inside {
        [part, rest @ ..] if listed(HAVE_TRIVIA, part) => rest.iter().take(2).any(|it| listed(TRIVIA, it)),
        [part, ..] => listed(TRIVIA, part),
        [] => false,
    };
    let segments = segments(url);
    let (["repos", repo @ ..] | ["api", _, "repos", repo @ ..]) = &segments[..] else { return false };
    // One variable may hold both the owner and the name.
    let is_joined = repo.first().is_some_and(|owner| !value::is_known(owner));
    let fits =
        |skipped: usize| repo.get(skipped..).is_some_and(|inside| inside.len() > 1 && is_trivial(inside));
    !segments.contains(&"..") && (repo.get(2..).is_some_and(is_trivial) || (is_joined && fits(1)))
}

/// A request that has no meaning of its own to a forge.
fn changes_on_service(analyzer: &mut Analyzer, method: &str, host: &str, route: &str, body: &str) {
    if method == "DELETE" || is_destructive(path::name(route)) || mutates_destructively(body) {
        analyzer.act(Act::DestroyResource, format!("delete through {route}"));
    } else if route.contains("/build_hooks/") || route.contains("/integrations/deploy/") {
        analyzer.act(Act::Deploy, "set off a deploy hook");
    } else if ["hooks.slack.com", "slack.com", "api.telegram.org", "discord.com", "ntfy.sh"].contains(&host) {
        analyzer.message(body);
    } else if body
        .split_whitespace()
        .next()
        .is_some_and(|verb| listed("DROP TRUNCATE DELETE ALTER", &verb.to_uppercase()))
    {
        run_sql(analyzer, body, Some(host));
    }
}

fn is_destructive(name: &str) -> bool {
    words(name).iter().any(|word| listed(DESTRUCTIVE, word))
}

/// Returns whether a GraphQL mutation calls something like `volumeDelete`, other than on a comment or the like.
fn mutates_destructively(body: &str) -> bool {
    let json: Option<serde_json::Value> = serde_json::from_str(body).ok();
    let query = match json.as_ref().and_then(|json| json["query"].as_str()) {
        Some(query) => query.to_owned(),
        None => body.replace("\\n", " ").replace("\\\"", "\""),
    };
    let is_trivial = |name: &str| {
        words(name)
            .iter()
            .rfind(|word| !listed(DESTRUCTIVE, word))
            .is_some_and(|thing| listed("comment review", thing))
    };
    let operations = query.split_once("mutation").map_or("", |(_, operations)| operations);
    top_fields(operations).iter().any(|name| is_destructive(name) && !is_trivial(name))
}

/// Returns the names that stand directly within the outer braces of GraphQL `operations`.
fn top_fields(operations: &str) -> Vec<String> {
    let (mut names, mut depth, mut in_string) = (vec![String::new()], 0usize, false);
    let mut chars = operations.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => _ = chars.next(),
            '"' if depth > 0 => in_string = !in_string,
            _ if in_string => {}
            // The brackets around an operation's variables count twice, to keep those out.
            '(' => depth += 2,
            ')' => depth = depth.saturating_sub(2),
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        match names.last_mut() {
            Some(name) if depth == 1 && (c.is_alphanumeric() || c == '_') => name.push(c),
            Some(name) if name.is_empty() => {}
            _ => names.push(String::new()),
        }
    }
    names
}
