//! `docker run`, `docker exec`, `kubectl exec` and their kin. What the other verbs do is in the table.

use model::words::listed;
use model::{path, secrets, value};

use super::arguments::name_arguments;
use crate::analyzer::{Analyzer, Call, Follow, RemoteContext};
use crate::options::{Options, Syntax};

/// The options before a verb, those of `compose` included.
const GLOBAL: Syntax = Syntax::new(
    "-D -r -v --compatibility --debug --dry-run --help --remote --tls --tlsverify --verbose --version",
    "-c -f -H -l -n -p --ansi --config --connection --context --env-file --file --host --log-level --namespace \
     --parallel --profile --progress --project-directory --project-name --root --tlscacert --tlscert --tlskey --url",
);
const RUN: Syntax = Syntax::new(
    "-d -i -P -q -T -t --build --detach --help --init --interactive --privileged --publish-all --quiet --quiet-pull \
     --read-only --remove-orphans --replace --rm --service-ports --tty --use-aliases",
    "-a -c -e -h -l -m -p -u -v -w --add-host --attach --cap-add --cap-drop --cgroupns --cidfile --cpu-shares \
     --cpus --cpuset-cpus --detach-keys --device --dns --entrypoint --env --env-file --expose --gpus --group-add \
     --health-cmd --health-interval --health-retries --health-start-period --health-timeout --hostname --index \
     --ip --ipc --label --link --log-driver --log-opt --memory --memory-swap --mount --name --net --network \
     --network-alias --pid --pids-limit --platform --pod --publish --pull --restart --runtime --security-opt \
     --shm-size --stop-signal --stop-timeout --sysctl --tmpfs --ulimit --user --userns --uts --volume \
     --volumes-from --workdir",
);
const KUBECTL: Syntax = Syntax::new(
    "-A -i -q -t --all-namespaces --attach --command --help --insecure-skip-tls-verify --quiet --rm --stdin --tty",
    "-c -f -l -n -s -v --as --as-group --cluster --container --context --env --filename --image --kubeconfig \
     --namespace --pod-running-timeout --profile --request-timeout --restart --server --target --token --user",
);

/// One way to read the words up to the verb.
struct Invocation<'w> {
    verb: &'w str,
    rest: &'w [String],
    is_compose: bool,
}

pub fn container(analyzer: &mut Analyzer, call: &Call) -> String {
    let syntax = if is_kubectl(call) { KUBECTL } else { GLOBAL };
    let mut found = Vec::new();
    for outer in invocations(analyzer, call.arguments, syntax, call.name.ends_with("compose")) {
        match outer.verb {
            "compose" | "container" => {
                found.extend(invocations(analyzer, outer.rest, syntax, outer.verb == "compose"))
            }
            _ => found.push(outer),
        }
    }
    if found.is_empty() {
        return value::unknown();
    }
    analyzer.each_reading(&found, |analyzer, invocation| follow(analyzer, invocation, call))
}

fn is_kubectl(call: &Call) -> bool {
    listed("kubectl oc", call.name)
}

fn invocations<'w>(
    analyzer: &mut Analyzer,
    words: &'w [String],
    syntax: Syntax<'w>,
    is_compose: bool,
) -> Vec<Invocation<'w>> {
    let readings = analyzer.readings(words, syntax);
    let commands = readings.iter().filter_map(|options| options.rest.split_first());
    commands.map(|(verb, rest)| Invocation { verb, rest, is_compose }).collect()
}

fn follow(analyzer: &mut Analyzer, invocation: &Invocation, call: &Call) -> String {
    match invocation.verb {
        "config" if invocation.is_compose => compose_settings(analyzer, call),
        "exec" | "run" | "debug" | "rsh" if is_kubectl(call) => in_pod(analyzer, invocation, call),
        "exec" | "run" => analyzer.with_options(invocation.rest, RUN, |analyzer, options| {
            in_container(analyzer, invocation, options, call)
        }),
        "cp" => {
            if is_kubectl(call) {
                copy_to_pod(analyzer, invocation.rest);
            }
            copy_out(analyzer, invocation.rest);
            name_arguments(analyzer, call)
        }
        _ => name_arguments(analyzer, call),
    }
}

fn in_pod(analyzer: &mut Analyzer, invocation: &Invocation, call: &Call) -> String {
    let run = |analyzer: &mut Analyzer, name: &str, command: &[String]| {
        // A running service was given its secrets in its environment.
        analyzer.loaded_secrets |= invocation.verb != "run";
        let place = RemoteContext {
            name: path::name(name).into(),
            throwaway: invocation.verb == "run",
            mounts: Vec::new(),
        };
        run_inside(analyzer, place, None, command, call)
    };
    // Options may follow the pod's name, and `--` settles where they end.
    if let Some(dashes) = invocation.rest.iter().position(|word| word == "--") {
        let options = Options::new(&invocation.rest[..dashes], KUBECTL.valued());
        return run(analyzer, options.operand(0).unwrap_or("the pod"), &invocation.rest[dashes + 1..]);
    }
    analyzer.with_options(invocation.rest, KUBECTL, |analyzer, options| match options.rest.split_first() {
        Some((name, rest)) => {
            analyzer.with_options(rest, KUBECTL, |analyzer, after| run(analyzer, name, after.rest))
        }
        None => name_arguments(analyzer, call),
    })
}

fn in_container(analyzer: &mut Analyzer, invocation: &Invocation, options: &Options, call: &Call) -> String {
    let is_new = invocation.verb == "run";
    if is_new && !invocation.is_compose {
        let success_flag = analyzer.success_flag();
        analyzer
            .programs
            .containers
            .extend(options.attached("--name").map(|name| (name.into(), success_flag)));
    }
    let Some((name, command)) = options.rest.split_first() else { return name_arguments(analyzer, call) };
    let command = match options.attached("--entrypoint").filter(|program| !program.is_empty()) {
        Some(program) => [&[program.to_owned()], command].concat(),
        None => Options::leading(command, RUN.valued()).rest.to_vec(),
    };
    let mounts = mounts(analyzer, options);
    // A named volume outlives the container, and so does a compose service's.
    let has_volumes =
        mounts.len() < options.values("-v --volume --mount --volumes-from").count() || invocation.is_compose;
    // A running service was given its secrets in its environment.
    analyzer.loaded_secrets |=
        !is_new || invocation.is_compose || options.values("--env-file").any(secrets::is_secret_file);
    let place = RemoteContext { name: path::name(name).into(), throwaway: is_new && !has_volumes, mounts };
    let output = run_inside(analyzer, place, options.attached("-w --workdir"), &command, call);
    // In the background it prints the new container's id.
    if is_new && options.has("-d --detach") { format!("{}\n", value::JOB) } else { output }
}

fn run_inside(
    analyzer: &mut Analyzer,
    place: RemoteContext,
    directory: Option<&str>,
    command: &[String],
    call: &Call,
) -> String {
    let (variables, stdin) = (Default::default(), analyzer.read_in(call.stdin));
    let inner = Call { variables: &variables, stdin: &stdin, ..*call };
    value::opaque_tainted(&analyzer.on_remote(place, |analyzer| {
        analyzer.in_directory(directory, |analyzer| analyzer.execute(command, &inner))
    }))
}

/// Returns the directories of this machine that the container gets: inside, then outside.
fn mounts(analyzer: &mut Analyzer, options: &Options) -> Vec<(String, String)> {
    let volumes = options.values("-v --volume").filter_map(|volume| {
        let mut parts = volume.split(':');
        parts.next().zip(parts.next())
    });
    let binds = options.values("--mount").filter_map(|mount| {
        let fields = mount.split(',').filter_map(|field| field.split_once('='));
        let field = |keys| fields.clone().find(|(key, _)| listed(keys, key)).map(|(_, text)| text);
        field("source src").zip(field("target destination dst"))
    });
    let mut mounts = Vec::new();
    for (outside, inside) in volumes.chain(binds) {
        analyzer.name(outside);
        let local = analyzer.local(outside, Follow::Link).filter(|_| outside.starts_with(['/', '.']));
        mounts.extend(local.map(|outside| (inside.to_owned(), outside)));
    }
    mounts
}

/// `cp CONTAINER:PATH FILE` replaces a file here.
fn copy_out(analyzer: &mut Analyzer, arguments: &[String]) {
    if let [from, to] = &Options::new(arguments, KUBECTL.valued()).operands[..]
        && let Some((_, from)) = from.split_once(':').filter(|_| *to != "-")
    {
        let file = analyzer.destination(from, to);
        analyzer.overwrite_if_file(&file);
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
    let options = Options::new(arguments, KUBECTL.valued());
    if let Some((pod, _)) = options.operands.last().and_then(|to| to.split_once(':')) {
        let data = analyzer.contents_below(options.operand(0).unwrap_or(""), &[]);
        analyzer.send(pod, &data);
        analyzer.ship_to(pod);
    }
}
