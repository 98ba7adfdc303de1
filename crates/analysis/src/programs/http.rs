//! HTTP clients: what they send, and where they put the reply.

use model::secrets::{self, words};
use model::words::listed;
use model::{Secret, path, value};

use super::filters::input;
use super::flags::{asks_for_help, likeliest};
use super::requests::request;
use crate::analyzer::{Analyzer, Call, host_of, is_loopback, split_url};
use crate::options::{Options, Syntax};

const CURL_BODY: &str =
    "-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form --form-string";
const CURL_VALUED: &str = "-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form --form-string \
    -X --request -H --header -o --output -T --upload-file -u --user -A --user-agent -e -b --cookie -c --cookie-jar -w \
    --write-out -m --max-time --connect-timeout --retry --retry-delay -x --proxy -E --cert --key --cacert -K --config \
    --url --resolve -D --dump-header -r --oauth2-bearer --netrc-file --unix-socket --proto --output-dir --max-redirs \
    --referer --range --limit-rate --connect-to --noproxy --proxy-user --retry-max-time --interface --aws-sigv4";
const WGET_VALUED: &str = "-O --output-document -o --output-file -P --directory-prefix --post-data --post-file \
    --body-data --body-file --method --header -T -t -U";
/// These are options of their own, and no abbreviations of the above.
const CURL_SWITCHES: &str = "--head --netrc --get --verbose --remote-name";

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
    let file = after_name.trim_start_matches('=').strip_prefix(['@', '<']);
    // `<b>` and `@all hands` are text.
    let file =
        file.filter(|file| !file.contains(['>', ' ']) || analyzer.holds_secret(&analyzer.absolute(file)));
    file.map_or(body.into(), |file| input(analyzer, call, &[file.split(';').next().unwrap_or(file)]))
}

pub fn curl(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = likeliest(call.arguments, Syntax::new(CURL_SWITCHES, CURL_VALUED));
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
    // Each URL has an output of its own. An operand may be the value of an unlisted option, so the last one repeats.
    let outputs: Vec<&str> = options.values("-o --output").collect();
    for (at, url) in options.operands.iter().copied().chain(options.values("--url")).enumerate() {
        // Through a proxy, `localhost` is the proxy's own machine.
        if let Some(proxy) =
            options.value("-x --proxy").filter(|proxy| !proxy.is_empty() && is_loopback(host_of(url)))
        {
            analyzer.send(proxy, &parts.join("&"));
        }
        let reply = match url.strip_prefix("file://") {
            Some(file) => analyzer.contents(file),
            None => request(analyzer, method, url, &parts.join("&")),
        };
        if options.has("-T --upload-file") && !url.starts_with("file://") && !is_loopback(host_of(url)) {
            analyzer.ship_to(host_of(url));
        }
        let remote_name = path::name(url.split(['?', '#']).next().unwrap_or(url));
        let file = outputs.get(at).or(outputs.last()).copied();
        match (file.or(options.has("-O --remote-name").then_some(remote_name)), options.value("--output-dir"))
        {
            (Some(file), Some(directory)) if file != "-" => {
                analyzer.write(&path::join(directory, file), &reply)
            }
            (Some(file), None) if file != "-" => analyzer.write(file, &reply),
            _ => output += &reply,
        }
    }
    output
}

pub fn wget(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = likeliest(call.arguments, Syntax::new("", WGET_VALUED));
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
    let options = call.options("-a --auth -A --auth-type -o --output --session -p --print --timeout --verify --proxy --cert --cert-key --pretty --style");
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
    let url = &if url.starts_with(':') { format!("localhost{url}") } else { url.to_string() };
    request(analyzer, method.unwrap_or(if body.is_empty() { "GET" } else { "POST" }), url, &body)
}

/// `gh` and `glab`: what they send. What their verbs do is in the table.
pub fn forge(analyzer: &mut Analyzer, call: &Call) -> String {
    let valued = "-X --method -f --raw-field -F --field --body-file --notes-file --input -H -q --jq -b --body -t --title -n \
                  --notes -m --message -R --repo --json -S --search -d --description -c --comment --header --hostname --template --cache";
    let mut options = call.options(valued);
    let host = if call.name == "gh" { "github.com" } else { "gitlab.com" };
    match (options.operand(0), options.operand(1)) {
        _ if asks_for_help(call.name, call.arguments) => {}
        // The branch's name is the request's own, which is not known here.
        (Some("pr" | "mr"), Some("checkout")) => {
            let force = if options.has_whole("--force -f") { "--force" } else { "--quiet" };
            analyzer.execute(&["git", "switch", force, "pull-request"].map(String::from), call);
        }
        (Some("api"), Some(first)) => {
            // The value of an unlisted option may stand before the route.
            let route = options.operands_from(1).iter().find(|word| word.contains('/')).unwrap_or(&first);
            let route = if route.starts_with("https://") { split_url(route).1 } else { route };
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
