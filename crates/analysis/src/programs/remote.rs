//! Programs that reach other hosts and containers.

use model::words::listed;
use model::{Act, Gap, path, secrets, value};

use super::arguments::name_arguments;
use super::filters::input;
use crate::analyzer::{Analyzer, Call, Follow, RemoteContext, host_of};
use crate::options::Options;

const SSH_VALUED: &str = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w";
const CONTAINER_VALUED: &str = "-e --env --env-file -v --volume --mount -w --workdir -u --user -p --publish --name --network \
    --net --entrypoint --platform -m --memory --cpus -l --label -h --hostname --add-host --restart --cap-add --device \
    --security-opt --tmpfs --gpus --pull --shm-size -c --container -n --namespace --context --kubeconfig --profile";

pub fn ssh(analyzer: &mut Analyzer, call: &Call) -> String {
    let valued = if call.name == "autossh" { &format!("{SSH_VALUED} -M") } else { SSH_VALUED };
    let options = Options::leading(call.arguments, valued);
    let Some((address, rest)) = options.rest.split_first() else { return value::unknown() };
    let (host, line) = (host_of(address), Options::leading(rest, valued).rest.join(" "));
    if options.has("-R")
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
    let is_script = line.is_empty() || line.split(' ').any(|word| listed("sh bash", word));
    if is_script {
        analyzer.fetch(&format!("{host}/{}", call.stdin))
    } else {
        if !call.stdin.is_empty()
            && (line.contains('>') || line.split(' ').any(|word| listed("tar tee", word)))
        {
            analyzer.ship_to(host);
        }
        crate::programs::http::request(analyzer, "GET", host, call.stdin)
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

/// `docker exec`, `docker run`, `kubectl exec` and their kin. What the other verbs do is in the table.
pub fn container(analyzer: &mut Analyzer, call: &Call) -> String {
    let mut rest = call.arguments;
    let verb = loop {
        let global = Options::leading(
            rest,
            "-f --file -p --project-name -H --context -n --namespace --env-file --profile --kubeconfig",
        );
        match global.rest.split_first() {
            Some((group, after)) if listed("compose container", group) => rest = after,
            Some((verb, after)) => {
                rest = after;
                break verb.as_str();
            }
            None => return value::unknown(),
        }
    };
    if verb == "cp" && listed("kubectl oc", call.name) {
        copy_to_pod(analyzer, rest);
    }
    if verb == "cp"
        && let [from, to] = &Options::new(rest, CONTAINER_VALUED).operands[..]
        && let Some((_, from)) = from.split_once(':').filter(|_| *to != "-")
    {
        let file = analyzer.destination(from, to);
        analyzer.overwrite_if_file(&file);
    }
    let is_compose = call.name.ends_with("compose") || call.arguments.iter().any(|word| word == "compose");
    if is_compose && verb == "config" {
        return compose_settings(analyzer, call);
    }
    let options = Options::leading(rest, CONTAINER_VALUED);
    if verb == "run" && !is_compose {
        let success_flag = analyzer.success_flag();
        analyzer
            .programs
            .containers
            .extend(options.attached("--name").map(|name| (name.into(), success_flag)));
    }
    let Some((name, command)) = options.rest.split_first().filter(|_| listed("exec run", verb)) else {
        return name_arguments(analyzer, call);
    };
    let command = match options.attached("--entrypoint") {
        Some(program) => [&[program.to_owned()], command].concat(),
        None => Options::leading(command, CONTAINER_VALUED).rest.to_vec(),
    };
    let mut mounts = Vec::new();
    for (outside, inside) in options.values("-v --volume").filter_map(|mount| mount.split_once(':')) {
        analyzer.name(outside);
        let inside = inside.split(':').next().unwrap_or(inside).to_owned();
        let local = analyzer.local(outside, Follow::Link).filter(|_| outside.starts_with(['/', '.']));
        mounts.extend(local.map(|outside| (inside, outside)));
    }
    // A named volume outlives the container, and so does a compose service's.
    let has_volumes = mounts.len() < options.values("-v --volume --mount").count() || is_compose;
    // A running service was given its secrets in its environment.
    analyzer.loaded_secrets |=
        verb == "exec" || is_compose || options.values("--env-file").any(secrets::is_secret_file);
    let place =
        RemoteContext { name: path::name(name).into(), throwaway: verb == "run" && !has_volumes, mounts };
    let (variables, stdin) = (Default::default(), analyzer.read_in(call.stdin));
    let inner = Call { variables: &variables, stdin: &stdin, ..*call };
    let directory = options.attached("-w --workdir");
    let output = analyzer.on_remote(place, |analyzer| {
        analyzer.in_directory(directory, |analyzer| analyzer.execute(&command, &inner))
    });
    // In the background it prints the new container's id.
    if verb == "run" && options.has("-d --detach") {
        format!("{}\n", value::JOB)
    } else {
        value::opaque_tainted(&output)
    }
}

/// `compose config` prints the project's file with the values from `.env` filled in.
fn compose_settings(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("-f --file --env-file");
    if options.has("-q --quiet --services --volumes --images --profiles --networks --hash --no-interpolate") {
        return value::unknown();
    }
    let usual = ["compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"];
    let files: Vec<&str> =
        if options.has("-f --file") { options.values("-f --file").collect() } else { usual.into() };
    let text: String = files.into_iter().map(|file| analyzer.contents(file)).collect();
    let text = analyzer.read_in(&text);
    let is_secret = |after: &str| {
        let name = after.trim_start_matches('{').split(|c: char| !c.is_alphanumeric() && c != '_').next();
        name.is_some_and(secrets::is_secret_name)
    };
    let settings = options.value("--env-file").unwrap_or(".env");
    let takes_secrets = text.contains("env_file") || text.split('$').skip(1).any(is_secret);
    if takes_secrets && analyzer.kind(settings).is_some() {
        analyzer.contents(settings)
    } else {
        value::unknown()
    }
}

/// `kubectl cp FILE POD:PATH`. The other way round it only fetches.
fn copy_to_pod(analyzer: &mut Analyzer, arguments: &[String]) {
    let options = Options::new(arguments, CONTAINER_VALUED);
    if let Some((pod, _)) = options.operands.last().and_then(|to| to.split_once(':')) {
        let data = analyzer.contents_below(options.operand(0).unwrap_or(""), &[]);
        analyzer.send(pod, &data);
        analyzer.ship_to(pod);
    }
}
