//! Programs that reach other hosts.

use model::words::listed;
use model::{Act, Gap, path, value};

use super::filters::input;
use super::requests;
use crate::analyzer::{Analyzer, Call, RemoteContext, host_of};
use crate::options::{Options, Syntax};

const SSH_VALUED: &str = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w";
const SSH_FLAGS: &str = "-A -a -C -f -G -g -K -k -N -n -q -s -T -t -V -v -X -x -Y -y";
/// `-M` is left out, since it takes a port in `autossh` only.
const SSH: Syntax = Syntax::new(SSH_FLAGS, SSH_VALUED);
const FTP: Syntax = Syntax::new("-A -a -C -f -N -n -p -q -r -v", "-B -b -c -D -F -J -l -o -P -R -S -s -X");

pub fn ssh(analyzer: &mut Analyzer, call: &Call) -> String {
    let syntax = if call.name.ends_with("ftp") { FTP } else { SSH };
    analyzer.with_options(call.arguments, syntax, |analyzer, options| {
        let Some((address, rest)) = options.rest.split_first() else { return value::unknown() };
        // Options may follow the host as well.
        analyzer.with_options(rest, syntax, |analyzer, after| {
            connect(analyzer, host_of(address), [options, after], call)
        })
    })
}

/// Returns the value that `-o` gives to the setting `name`.
fn setting<'w>(options: [&Options<'w>; 2], name: &str) -> Option<&'w str> {
    let mut settings = options
        .iter()
        .flat_map(|options| options.values("-o"))
        .filter_map(|text| text.split_once(['=', ' ']));
    settings
        .find(|(key, _)| key.eq_ignore_ascii_case(name))
        .map(|(_, text)| text)
        .filter(|text| *text != "none")
}

/// Returns whether `line` only starts a shell that reads its script from the input, as `cd app && sudo bash -s` does.
fn reads_script(line: &str) -> bool {
    let is_plain = |command: &str| !command.contains(['<', '>', '|', '&', ';', '`', '(', '#', '\n']);
    let mut commands = line.rsplit("&&");
    let words = commands.next().unwrap_or(line).split_whitespace();
    let is_prefix =
        |word: &&str| listed("sudo env exec", word) || word.starts_with('-') || word.contains('=');
    let mut words = words.skip_while(is_prefix);
    line.split("&&").all(is_plain)
        && commands.all(|command| command.split_whitespace().next() == Some("cd"))
        && words.next().is_some_and(|shell| listed("sh bash", path::name(shell)))
        && words.take_while(|word| *word != "--").all(|word| !word.starts_with('-') || !word.contains('c'))
}

fn connect(analyzer: &mut Analyzer, host: &str, options: [&Options; 2], call: &Call) -> String {
    for line in ["ProxyCommand", "LocalCommand"].iter().filter_map(|name| setting(options, name)) {
        analyzer.shell(line, &Call { stdin: "", ..*call });
    }
    let line = setting(options, "RemoteCommand").map_or_else(|| options[1].rest.join(" "), String::from);
    if options.iter().any(|options| options.has("-R"))
        && ["serveo.net", "localhost.run", "pinggy.io"].iter().any(|relay| host.ends_with(relay))
    {
        analyzer.act(Act::Surface, "open a public tunnel");
    }
    if call.name.ends_with("ftp") {
        for file in call.stdin.lines().filter_map(|line| line.trim().strip_prefix("put ")?.split(' ').next())
        {
            let data = analyzer.contents(file);
            analyzer.send(host, &data);
            analyzer.ship_to(host);
        }
        return value::unknown();
    }
    // A single secret on the command line logs in to something there. A file's text is an upload.
    analyzer.fetch(&format!("{host}/{line}"));
    if line.is_empty() || reads_script(&line) {
        analyzer.fetch(&format!("{host}/{}", call.stdin))
    } else {
        if !call.stdin.is_empty()
            && (line.contains('>') || line.split(' ').any(|word| listed("tar tee", word)))
        {
            analyzer.ship_to(host);
        }
        requests::request(analyzer, "GET", host, call.stdin)
    };
    let place = RemoteContext { name: host.into(), throwaway: false, mounts: Vec::new() };
    let (line, variables) = (if line.is_empty() { "sh" } else { &line }, Default::default());
    let stdin = analyzer.read_in(call.stdin);
    value::opaque_tainted(&analyzer.on_remote(place, |analyzer| {
        analyzer.shell(line, &Call { variables: &variables, stdin: &stdin, ..*call })
    }))
}

pub fn socket(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("-w -p -s -i -q -x -e -c --exec --sh-exec");
    let mut data = call.stdin.to_owned();
    let mut host = options.operand(0).filter(|_| !options.has("-l")).unwrap_or("any host");
    let mut serves_shell = options.has("-e -c --exec --sh-exec");
    for (kind, rest) in
        options.operands.iter().filter(|_| call.name == "socat").filter_map(|end| end.split_once(':'))
    {
        match kind.to_ascii_lowercase().as_str() {
            "exec" | "system" => serves_shell = true,
            "file" | "open" => data += &analyzer.contents(rest.split(',').next().unwrap_or(rest)),
            _ => host = rest,
        }
    }
    if serves_shell {
        analyzer.gap(Gap::Code("a shell on a network socket"));
    }
    analyzer.send(host, &data);
    analyzer.fetch(host)
}

pub fn mail(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("-s -a -A -r -c -b");
    let attached: Vec<&str> = options.values("-a -A").collect();
    let files = if attached.is_empty() { String::new() } else { input(analyzer, call, &attached) };
    analyzer.message(&format!(
        "{}\n{}{}",
        options.value("-s").unwrap_or(""),
        call.stdin,
        value::opaque_tainted(&files)
    ));
    String::new()
}

/// A name that is looked up leaves the machine too.
pub fn lookup(analyzer: &mut Analyzer, call: &Call) -> String {
    for name in call.arguments.iter().filter(|name| !value::is_known(name)) {
        analyzer.send(name, name);
    }
    value::unknown()
}
