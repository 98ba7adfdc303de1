//! What each library function does, in every language. `builtin.` holds the bare functions of Perl,
//! Ruby, PHP and awk.

#[derive(Clone, Copy)]
pub enum Semantics {
    File(File),
    Path(Path),
    Process(Process),
    Network(Network),
    Print,
    /// Runs its argument as code of the same language.
    Evaluate,
    Decode,
    Getenv,
    LoadSecrets,
    Require,
    /// Runs a module or a file as Python does with these options before it.
    RunAsMain(&'static str),
    /// Returns its first argument, in effect.
    Identity,
    /// Returns text made from its arguments.
    Transform,
    /// The same, but with some patterns only the names of settings are left.
    Substitute,
    FindAll,
    LoadJson,
    Serialise,
    Format,
    Quote,
    Words,
    /// Returns a number or a short name.
    Number,
    /// Returns a name that nothing has yet.
    Fresh,
    FormatTime,
    DeclareArgument,
    ParseArguments,
    /// Calls the method of this name on its first argument.
    Method(&'static str),
    /// The same, with the receiver second.
    MethodOfSecond(&'static str),
    /// Takes the first of the program's arguments.
    Shift,
    Member,
    /// Returns its first argument, with the rest to be given to it.
    Partial,
    /// Calls the function that it is given with the arguments that follow, and returns the result.
    Defer,
    /// The same, but it returns itself.
    Thread,
    FetchSecret,
    /// Returns the elements of its first argument.
    Collect,
    /// Returns the elements of all its arguments.
    Chain,
    Record,
    Zip,
}

#[derive(Clone, Copy)]
pub enum File {
    Open,
    /// Perl's, with the mode first.
    OpenWithSigns,
    /// With `O_TRUNC` and its kin.
    OpenWithFlags,
    Read,
    ReadSettings,
    Write,
    Append,
    Truncate,
    /// Of its first argument, and with the option `recursive` of directories too.
    Delete,
    DeleteTree,
    /// Of each argument.
    DeleteEach,
    /// Of all that its globs match.
    DeleteMatches,
    /// Only an empty directory, unless it has the option `recursive`.
    DeleteDirectory,
    EmptyDirectory,
    Archive,
    Move,
    Copy,
    /// Which argument is the first path.
    ChangeMode(usize),
    MakeDirectory,
    Link,
    ChangeDirectory,
}

#[derive(Clone, Copy)]
pub enum Path {
    /// A later absolute part starts over.
    Join,
    Concatenate,
    Absolute,
    /// Absolute, with its links followed.
    Real,
    Expand,
    ExpandHome,
    ExpandVariables,
    Parent,
    Name,
    Home,
    Current,
    TempDirectory,
    TempName,
    /// Returns a descriptor and a name.
    TempPair,
    /// A fresh name after a prefix.
    FreshAfter,
    Glob,
    /// The names in a directory.
    List,
    /// The paths in a directory.
    Scan,
    Walk,
}

#[derive(Clone, Copy)]
pub enum Process {
    /// A command line, or a program and its arguments. Its output is shown unless it is captured.
    Run,
    /// The same, but its output is returned.
    Capture,
    /// A program, and a list of arguments that may begin with its name again.
    Spawn {
        named_twice: bool,
    },
    /// Which argument is the signal.
    Signal(usize),
    SignalGroup,
    Own,
}

#[derive(Clone, Copy)]
pub enum Network {
    /// The method is among the options, or is the first argument.
    Request,
    Method(&'static str),
    Download,
}

pub fn lookup(name: &str) -> Option<Semantics> {
    let (module, function) = name.rsplit_once('.').unwrap_or(("", name));
    (file(module, function).map(Semantics::File))
        .or_else(|| path(module, function).map(Semantics::Path))
        .or_else(|| process(module, function).map(Semantics::Process))
        .or_else(|| network(module, function).map(Semantics::Network))
        .or_else(|| other(module, function))
}

fn file(module: &str, function: &str) -> Option<File> {
    Some(match (module, function) {
        ("" | "io" | "codecs" | "gzip" | "aiofiles" | "fs" | "File" | "builtin", "open")
        | ("builtin", "fopen")
        | ("tarfile" | "bz2" | "lzma", "open")
        | ("zipfile", "ZipFile")
        | ("Bun", "file")
        | ("File", "new") => File::Open,
        ("os", "open") => File::OpenWithFlags,
        ("builtin", "perl_open") => File::OpenWithSigns,
        ("fs", "readFile" | "createReadStream" | "readJson")
        | ("File" | "IO", "read" | "readlines" | "binread" | "foreach")
        | ("builtin", "file_get_contents" | "file")
        | ("Deno", "readTextFile") => File::Read,
        ("dotenv", "dotenv_values") => File::ReadSettings,
        ("fs", "writeFile" | "createWriteStream" | "outputFile" | "writeJson")
        | ("File" | "IO" | "Bun", "write")
        | ("builtin", "file_put_contents")
        | ("Deno", "writeTextFile") => File::Write,
        ("fs", "appendFile") => File::Append,
        ("os" | "fs" | "File" | "builtin", "truncate") => File::Truncate,
        ("os", "remove" | "unlink")
        | ("fs", "rm" | "unlink")
        | ("Deno", "remove")
        | ("FileUtils", "rm" | "rm_f") => File::Delete,
        ("shutil" | "File.Path" | "builtin", "rmtree" | "remove_tree")
        | ("fs", "remove")
        | ("" | "rimraf", "rimraf")
        | ("rimraf", "sync")
        | ("send2trash", "send2trash")
        | ("File" | "Storage", "deleteDirectory")
        | (
            "FileUtils" | "builtin",
            "rm_rf" | "rm_r" | "remove_dir" | "remove_entry" | "remove_entry_secure",
        )
        | ("FileUtils", "rmtree") => File::DeleteTree,
        ("builtin" | "File", "unlink") | ("File", "delete") => File::DeleteEach,
        ("", "del") | ("del", "sync" | "delete" | "deleteAsync") => File::DeleteMatches,
        ("fs", "rmdir") => File::DeleteDirectory,
        ("shutil", "make_archive") => File::Archive,
        ("fs", "emptyDir") => File::EmptyDirectory,
        ("os" | "fs" | "File" | "Deno" | "builtin", "rename")
        | ("os", "replace" | "renames")
        | ("shutil" | "fs" | "FileUtils" | "builtin", "move" | "mv") => File::Move,
        ("shutil", "copy" | "copy2" | "copyfile" | "copytree")
        | ("fs" | "FileUtils" | "Deno" | "builtin", "copy" | "copyFile" | "cp" | "cp_r") => File::Copy,
        ("os" | "shutil" | "fs" | "Deno", "chmod" | "chown") => File::ChangeMode(0),
        ("File" | "FileUtils" | "builtin", "chmod" | "chmod_R") => File::ChangeMode(1),
        ("os" | "fs" | "Dir" | "FileUtils" | "builtin", "mkdir" | "makedirs" | "mkdir_p") => {
            File::MakeDirectory
        }
        ("os" | "fs" | "File" | "builtin", "symlink") => File::Link,
        ("os" | "process" | "Dir" | "Deno" | "builtin", "chdir") => File::ChangeDirectory,
        _ => return None,
    })
}

fn path(module: &str, function: &str) -> Option<Path> {
    Some(match (module, function) {
        ("os.path", "join") | ("path", "resolve") | ("pathlib" | "", "Path" | "PurePath" | "PosixPath") => {
            Path::Join
        }
        ("Pathname", "new") | ("builtin", "Pathname") => Path::Join,
        ("path" | "File", "join") => Path::Concatenate,
        ("os.path", "abspath") | ("File", "absolute_path") => Path::Absolute,
        ("os.path" | "fs" | "File" | "Deno" | "builtin", "realpath" | "realPath" | "abs_path")
        | ("os" | "fs", "readlink") => Path::Real,
        ("File", "expand_path") => Path::Expand,
        ("os.path", "expanduser") => Path::ExpandHome,
        ("os.path", "expandvars") => Path::ExpandVariables,
        ("os.path" | "path" | "File" | "builtin", "dirname") => Path::Parent,
        ("os.path" | "path" | "File" | "builtin", "basename") => Path::Name,
        ("pathlib.Path" | "Path" | "Dir", "home") | ("os", "homedir") => Path::Home,
        ("os" | "builtin", "getcwd")
        | ("pathlib.Path" | "Path" | "process" | "Deno", "cwd")
        | ("Dir", "pwd") => Path::Current,
        ("tempfile", "gettempdir") | ("os" | "Dir", "tmpdir") | ("builtin", "sys_get_temp_dir") => {
            Path::TempDirectory
        }
        (
            "tempfile",
            "mkdtemp" | "mktemp" | "TemporaryDirectory" | "NamedTemporaryFile" | "TemporaryFile",
        )
        | ("Dir", "mktmpdir")
        | ("tmp", "dir" | "file")
        | ("Deno", "makeTempDir" | "makeTempFile")
        | ("builtin", "tempdir" | "tempnam") => Path::TempName,
        ("tempfile", "mkstemp") => Path::TempPair,
        ("fs", "mkdtemp") => Path::FreshAfter,
        ("glob" | "fs" | "Dir" | "builtin", "glob" | "iglob") | ("glob" | "fast-glob" | "globby", "sync") => {
            Path::Glob
        }
        ("os", "listdir") | ("fs", "readdir") | ("Dir", "children" | "entries") | ("builtin", "scandir") => {
            Path::List
        }
        ("os", "scandir") => Path::Scan,
        ("os", "walk") => Path::Walk,
        _ => return None,
    })
}

fn process(module: &str, function: &str) -> Option<Process> {
    Some(match (module, function) {
        ("os" | "Kernel" | "builtin", "system")
        | ("subprocess", "run" | "call" | "check_call" | "Popen")
        | ("asyncio", "create_subprocess_shell" | "create_subprocess_exec")
        | ("builtin" | "Process", "exec" | "spawn" | "passthru")
        | ("pty" | "pexpect", "spawn")
        | ("Bun" | "bun" | "zx" | "execa" | "", "$")
        | ("Bun", "spawn") => Process::Run,
        ("subprocess", "check_output" | "getoutput" | "getstatusoutput")
        | ("os" | "IO" | "builtin", "popen" | "shell_exec")
        | ("Open3", "capture2" | "capture2e" | "capture3")
        | ("execa", "execaCommand")
        | ("child_process" | "shelljs", "exec") => Process::Capture,
        ("child_process", "spawn" | "execFile") | ("execa", "execa") => Process::Spawn { named_twice: false },
        ("os", "execv" | "execvp" | "execl" | "execlp") => Process::Spawn { named_twice: true },
        ("os" | "process" | "Deno", "kill") | ("builtin", "posix_kill") => Process::Signal(1),
        ("", "tree-kill") => Process::Signal(1),
        ("Process" | "builtin", "kill") => Process::Signal(0),
        ("os", "killpg") => Process::SignalGroup,
        ("os" | "builtin", "getpid" | "fork") | ("pty", "fork") | ("Process", "pid") => Process::Own,
        _ => return None,
    })
}

fn network(module: &str, function: &str) -> Option<Network> {
    const METHODS: [&str; 6] = ["get", "head", "post", "put", "patch", "delete"];
    let library = module.split('.').next().unwrap_or(module);
    let is_client =
        matches!(library, "requests" | "httpx" | "aiohttp" | "urllib3" | "axios" | "got" | "http" | "https")
            || matches!(module, "Net.HTTP" | "HTTParty" | "Faraday" | "Http");
    match (module, function) {
        ("", "fetch" | "axios" | "got") | ("urllib.request", "urlopen" | "Request") | ("URI", "open") => {
            Some(Network::Request)
        }
        ("urllib.request", "urlretrieve") => Some(Network::Download),
        (_, "request") if is_client => Some(Network::Request),
        _ => METHODS.into_iter().find(|method| is_client && *method == function).map(Network::Method),
    }
}

fn other(module: &str, function: &str) -> Option<Semantics> {
    Some(match (module, function) {
        ("" | "pprint" | "rich", "print" | "pprint" | "printjson")
        | ("sys", "exit")
        | ("console", "log" | "error" | "warn" | "info" | "debug" | "dir" | "table")
        | ("logging" | "logging.getLogger", "debug" | "info" | "warning" | "error")
        | (
            "sys.stdout" | "sys.stderr" | "process.stdout" | "process.stderr" | "STDOUT" | "$stdout",
            "write" | "puts",
        )
        | (
            "builtin",
            "print" | "printf" | "puts" | "p" | "pp" | "say" | "echo" | "print_r" | "var_dump" | "dump",
        ) => Semantics::Print,
        ("", "exec" | "eval" | "Function")
        | ("builtin", "eval")
        | ("vm", "runInThisContext" | "runInNewContext") => Semantics::Evaluate,
        ("base64", "b64decode" | "urlsafe_b64decode" | "b32decode" | "b85decode" | "decodebytes")
        | ("codecs", "decode")
        | ("bytes", "fromhex")
        | ("binascii", "unhexlify" | "a2b_base64")
        | ("zlib" | "gzip", "decompress")
        | ("marshal", "loads")
        | ("", "atob")
        | ("Base64", "decode64")
        | ("builtin" | "MIME.Base64", "base64_decode" | "decode_base64") => Semantics::Decode,
        ("os" | "builtin", "getenv") | ("builtin", "env") => Semantics::Getenv,
        ("dotenv", "load_dotenv" | "config") | ("process", "loadEnvFile") => Semantics::LoadSecrets,
        ("runpy", "run_module") => Semantics::RunAsMain("-m"),
        ("runpy", "run_path") => Semantics::RunAsMain("--"),
        ("", "require" | "__import__") | ("importlib", "import_module") | ("module", "createRequire") => {
            Semantics::Require
        }
        (
            "",
            "str" | "int" | "bytes" | "String" | "Number" | "parseInt" | "compile" | "text" | "URL" | "URI",
        )
        | ("os", "fspath" | "fdopen" | "getpgid")
        | ("os.path" | "path", "normpath" | "normalize" | "relpath")
        | ("textwrap", "dedent")
        | ("shutil", "which")
        | ("sqlalchemy" | "sqlalchemy.sql", "text")
        | ("util", "promisify")
        | ("Buffer", "from")
        | ("Promise", "all" | "resolve")
        | ("tqdm", "tqdm")
        | ("url", "fileURLToPath")
        | (_, "enter_context")
        | ("contextlib", "closing")
        | ("copy", "copy" | "deepcopy")
        | ("builtin", "URI" | "trim" | "intval") => Semantics::Identity,
        ("re", "sub") => Semantics::Substitute,
        ("re", "findall") => Semantics::FindAll,
        ("json", "load" | "loads") => Semantics::LoadJson,
        ("yaml" | "tomllib" | "toml", "load" | "loads" | "safe_load")
        | ("JSON" | "dotenv", "parse")
        | ("re", "subn" | "finditer" | "search" | "match" | "split")
        | ("base64" | "Base64", _)
        | ("", "repr" | "btoa" | "encodeURIComponent")
        | ("builtin", "base64_encode" | "encode_base64" | "json_decode") => Semantics::Transform,
        ("json" | "yaml", "dumps" | "dump" | "safe_dump")
        | ("JSON", "stringify" | "generate")
        | ("urllib.parse", "urlencode")
        | ("", "URLSearchParams")
        | ("builtin", "json_encode") => Semantics::Serialise,
        ("" | "builtin", "sprintf") | ("util", "format") => Semantics::Format,
        ("shlex" | "pipes", "quote") | ("builtin", "escapeshellarg") => Semantics::Quote,
        ("shlex", "split") => Semantics::Words,
        ("", "len" | "range" | "round") | ("time", "time") | ("Date", "now") => Semantics::Number,
        ("uuid", "uuid4") | ("crypto", "randomUUID") => Semantics::Fresh,
        (_, "strftime") => Semantics::FormatTime,
        (parser, "add_argument") if parser.starts_with("argparse.") => Semantics::DeclareArgument,
        (parser, "parse_args") if parser.starts_with("argparse.") => Semantics::ParseArguments,
        ("", "next" | "max" | "min") => Semantics::Method("first"),
        ("Object", "keys") => Semantics::Method("keys"),
        ("Object", "values") => Semantics::Method("values"),
        ("Object", "entries") => Semantics::Method("items"),
        ("", "getattr") => Semantics::Member,
        ("functools", "partial") => Semantics::Partial,
        ("threading" | "multiprocessing", "Thread" | "Process") => Semantics::Thread,
        (pool, "map" | "imap" | "imap_unordered") if is_pool(pool) => Semantics::MethodOfSecond("map"),
        ("keyring", "get_password")
        | (_, "get_secret_value" | "access_secret_version" | "get_frozen_credentials") => {
            Semantics::FetchSecret
        }
        ("", "enumerate") => Semantics::Method("enumerate"),
        ("", "map") | ("builtin", "array_map") => Semantics::MethodOfSecond("map"),
        ("shutil", "copyfileobj") => Semantics::Method("pipe"),
        ("", "filter") => Semantics::MethodOfSecond("filter"),
        ("", "list" | "tuple" | "set" | "sorted" | "reversed" | "iter" | "Set" | "FormData" | "Blob")
        | ("Array", "from") => Semantics::Collect,
        ("itertools", "chain") => Semantics::Chain,
        ("atexit", "register")
        | ("threading", "Timer")
        | ("weakref", "finalize")
        | ("", "setTimeout" | "setInterval")
        | (_, "to_thread" | "run_in_executor" | "addCleanup" | "call_later" | "submit") => Semantics::Defer,
        ("", "dict") | ("Object", "fromEntries") => Semantics::Record,
        ("", "zip") => Semantics::Zip,
        ("builtin", "shift") => Semantics::Shift,
        _ => return None,
    })
}

/// Returns whether the function `name` gives its callback an error first and its result second, as node's own do.
pub fn passes_error_first(name: &str) -> bool {
    matches!(name.split('.').next(), Some("fs" | "child_process" | "shelljs" | "glob" | "tmp"))
}

/// Returns whether `module` is one of Python's pools of workers.
fn is_pool(module: &str) -> bool {
    (module.starts_with("concurrent.") || module.starts_with("multiprocessing."))
        && (module.ends_with("Executor") || module.ends_with("Pool"))
}
