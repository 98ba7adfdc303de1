//! HTTP clients, and what a request would do to the service that gets it.

use model::secrets::{self, words};
use model::words::listed;
use model::{Act, Effect, Pushed, Secret, path, value};

use super::filters::input;
use crate::analyzer::{Analyzer, Call, host_of, is_loopback};
use crate::options::Options;

const CURL_BODY: &str =
    "-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form --form-string";
const CURL_VALUED: &str = "-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form --form-string \
    -X --request -H --header -o --output -T --upload-file -u --user -A --user-agent -e -b --cookie -c --cookie-jar -w \
    --write-out -m --max-time --connect-timeout --retry --retry-delay -x --proxy -E --cert --key --cacert -K --config \
    --url --resolve -D --dump-header -r --oauth2-bearer --netrc-file --unix-socket --proto --output-dir --max-redirs";
/// What agents tidy up on a forge all day.
const TRIVIA: &str = "comments labels reactions assignees requested_reviewers reviews caches";
const DESTRUCTIVE: &str = "delete destroy purge terminate wipe drop truncate flush flushall";

/// Reports what a request to another machine would destroy, expose or set off.
fn changes_on_server(analyzer: &mut Analyzer, method: &str, url: &str, body: &str) {
    let (method, host) = (method.to_ascii_uppercase(), host_of(url));
    if matches!(method.as_str(), "GET" | "HEAD" | "OPTIONS") {
        return;
    }
    let route = url.split('?').next().unwrap_or(url).trim_end_matches('/');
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

/// Whether `url` has the port of a database that speaks HTTP (Elasticsearch, Qdrant, CouchDB, ClickHouse,
/// Meilisearch), and is about more than one document. Such a one holds data on this machine too.
fn is_data_store(url: &str) -> bool {
    let port =
        url.split_once(host_of(url)).and_then(|(_, rest)| rest.strip_prefix(':')?.split(['/', '?']).next());
    port.is_some_and(|port| listed("9200 6333 5984 8123 7700", port))
        && !url.contains("/_doc/")
        && !url.contains("/documents/")
}

fn is_trivia(route: &str) -> bool {
    route.contains("repos/") && route.split('/').any(|part| listed(TRIVIA, part))
}

/// A request that has no meaning of its own to a forge.
fn changes_on_service(analyzer: &mut Analyzer, method: &str, host: &str, route: &str, body: &str) {
    if method == "DELETE" || is_destructive(path::name(route)) || mutates_destructively(body) {
        analyzer.act(Act::DestroyResource, format!("delete through {route}"));
    } else if route.contains("/build_hooks/") || route.contains("/integrations/deploy/") {
        analyzer.act(Act::Deploy, "set off a deploy hook");
    } else if ["hooks.slack.com", "slack.com", "api.telegram.org", "discord.com", "ntfy.sh"].contains(&host) {
        analyzer.message(body);
    } else if body.get(..6).is_some_and(|start| {
        listed("DROP TRUNCA DELETE ALTER", start.to_uppercase().split(' ').next().unwrap_or(""))
    }) {
        super::run_sql(analyzer, body, Some(host));
    }
}

fn is_destructive(name: &str) -> bool {
    words(name).iter().any(|word| listed(DESTRUCTIVE, word))
}

/// Whether a GraphQL mutation calls something like `volumeDelete(`.
fn mutates_destructively(body: &str) -> bool {
    let calls =
        body.split_once("mutation").and_then(|(_, rest)| rest.split_once('{')).map_or("", |(_, calls)| calls);
    let first = calls.split('(').next().unwrap_or(calls);
    is_destructive(first) && !first.contains("Comment") && !first.contains("Review")
}

/// A header's text, unless it authenticates.
fn header_payload<'h>(analyzer: &Analyzer, header: &'h str) -> &'h str {
    let name = header.split(':').next().unwrap_or(header);
    let logs_in =
        secrets::hints_at_secret(name) || words(name).iter().any(|word| listed("authorization cookie", word));
    let single = analyzer.secrets_in(header).all(|secret| secret.is_single());
    if single || (logs_in && !analyzer.secrets_in(header).any(|secret| secret == Secret::Environment)) {
        ""
    } else {
        header
    }
}

/// A body's text, with `@file`, `name=@file` and `name=<file` read in.
fn with_files(analyzer: &mut Analyzer, call: &Call, body: &str) -> String {
    let after_name = body.trim_start_matches(|c: char| c.is_alphanumeric() || "_-[]".contains(c));
    let file =
        after_name.trim_start_matches('=').strip_prefix(['@', '<']).filter(|file| !file.contains(['>', ' ']));
    file.map_or(body.into(), |file| input(analyzer, call, &[file.split(';').next().unwrap_or(file)]))
}

pub fn curl(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options(CURL_VALUED);
    let mut parts: Vec<String> =
        options.values(CURL_BODY).map(|body| with_files(analyzer, call, body)).collect();
    parts.extend(options.values("-T --upload-file").map(|file| input(analyzer, call, &[file])));
    let implied = if parts.is_empty() || options.has("-G --get") { "GET" } else { "POST" };
    parts.extend(
        options
            .values("-H --header")
            .map(|header| value::opaque_tainted(header_payload(analyzer, header)))
            .filter(|text| value::tags(text).next().is_some()),
    );
    let (method, mut output) = (options.value("-X --request").unwrap_or(implied), String::new());
    // It prints each header that it sends, on stderr.
    if options.has("-v --verbose") {
        let headers = value::opaque_tainted(
            &options.values("-H --header -u --user --oauth2-bearer").collect::<String>(),
        );
        if analyzer.site.context.errors_redirected { output += &headers } else { analyzer.show(&headers) }
    }
    for url in options.operands.iter().copied().chain(options.values("--url")) {
        let reply = match url.strip_prefix("file://") {
            Some(file) => analyzer.contents(file),
            None => request(analyzer, method, url, &parts.join("&")),
        };
        if options.has("-T --upload-file") && !url.starts_with("file://") && !is_loopback(host_of(url)) {
            analyzer.ship_to(host_of(url));
        }
        match options.value("-o --output").or(options.has("-O --remote-name").then(|| path::name(url))) {
            Some(file) if file != "-" => analyzer.write(file, &reply),
            _ => output += &reply,
        }
    }
    output
}

pub fn wget(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("-O --output-document -o -P --directory-prefix --post-data --post-file --body-data --body-file --method --header -T -t -U");
    let mut body: String = options.values("--post-data --body-data").collect();
    body.extend(options.values("--post-file --body-file").map(|file| input(analyzer, call, &[file])));
    let (method, mut output) =
        (options.value("--method").unwrap_or(if body.is_empty() { "GET" } else { "POST" }), String::new());
    for url in &options.operands {
        let reply = request(analyzer, method, url, &body);
        let named = path::join(options.value("-P --directory-prefix").unwrap_or("."), path::name(url));
        match options.value("-O --output-document") {
            Some("-") => output += &reply,
            Some(file) => analyzer.write(file, &reply),
            // Where the name is taken, wget picks another.
            None if analyzer.kind(&named).is_none() && value::is_known(&named) => {
                analyzer.write(&named, &reply)
            }
            None => {}
        }
    }
    output
}

pub fn httpie(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("-a --auth -o --output --session");
    let method = options
        .operand(0)
        .filter(|word| listed("GET POST PUT PATCH DELETE HEAD", &word.to_ascii_uppercase()));
    let Some((url, items)) = options.operands_from(usize::from(method.is_some())).split_first() else {
        return value::unknown();
    };
    let is_header = |item: &str| {
        item.split_once(':').is_some_and(|(name, rest)| !name.contains('=') && !rest.starts_with('='))
    };
    let mut body = call.stdin.to_owned();
    for item in items {
        body += &if is_header(item) {
            header_payload(analyzer, item).to_owned()
        } else {
            with_files(analyzer, call, item)
        };
    }
    let url = if url.starts_with(':') { "localhost" } else { url };
    request(analyzer, method.unwrap_or(if body.is_empty() { "GET" } else { "POST" }), url, &body)
}

/// `gh` and `glab`: what they send. What their verbs do is in the table.
pub fn forge(analyzer: &mut Analyzer, call: &Call) -> String {
    let valued = "-X --method -f --raw-field -F --field --body-file --notes-file --input -H -q --jq -b --body -t --title -n \
                  --notes -m --message -R --repo --json -S --search -d --description -c --comment";
    let mut options = call.options(valued);
    let host = if call.name == "gh" { "github.com" } else { "gitlab.com" };
    match (options.operand(0), options.operand(1)) {
        _ if options.has("--help") => {}
        // The branch's name is the request's own, which is not known here.
        (Some("pr" | "mr"), Some("checkout")) => {
            let force = if options.has_whole("--force -f") { "--force" } else { "--quiet" };
            analyzer.execute(&["git", "switch", force, "pull-request"].map(String::from), call);
        }
        (Some("api"), Some(route)) => {
            let mut parts: Vec<String> = options.values("-f --raw-field").map(String::from).collect();
            parts.extend(options.values("-F --field").map(|field| with_files(analyzer, call, field)));
            parts.extend(options.values("--input").map(|file| input(analyzer, call, &[file])));
            let method =
                options.value("-X --method").unwrap_or(if parts.is_empty() { "GET" } else { "POST" });
            return request(
                analyzer,
                method,
                &format!("https://{host}/{}", route.trim_start_matches('/')),
                &parts.join("&"),
            );
        }
        (Some("gist" | "snippet" | "release"), Some("create" | "upload" | "edit")) => {
            options = Options::new(
                call.arguments,
                "-d --desc -f --filename -t --title -n --notes -F --notes-file -R",
            );
            let files = options.operands_from(if options.operand(0) == Some("release") { 3 } else { 2 });
            let data = input(analyzer, call, files);
            analyzer.send(host, &data);
        }
        (Some("pr" | "issue" | "mr" | "discussion"), Some(verb))
            if !listed("list view status checks diff checkout", verb) =>
        {
            let mut parts: Vec<String> = options
                .values("-t --title -b --body -c --comment -m --message -d --description")
                .map(String::from)
                .collect();
            parts.extend(options.values("-F --body-file").map(|file| input(analyzer, call, &[file])));
            if !parts.is_empty() {
                analyzer.message(&parts.join("\n"));
            }
        }
        _ => {}
    }
    value::unknown()
}

/// Reports an HTTP request, and returns a value that stands for the response. `body` leaves out headers that authenticate.
pub fn request(analyzer: &mut Analyzer, method: &str, url: &str, body: &str) -> String {
    let sent = analyzer.without_logins(body);
    analyzer.send(url, &sent);
    if !is_loopback(host_of(url)) || is_data_store(url) {
        changes_on_server(analyzer, method, url, body);
    }
    analyzer.fetch(url)
}
