//! Calls that read and change files.

use model::Writing;
use model::value::{self, NAME, UNKNOWN};

use super::settings;
use super::table::File;
use crate::code::evaluator::Evaluator;
use crate::code::filter::{from_glob, to_glob};
use crate::code::language::Language;
use crate::code::value::{ANY_DIRECTORIES, Arguments, Object, Value, is_bounded};

/// `O_TRUNC` on Linux, and on macOS.
const TRUNCATE_BITS: u32 = 0x200 | 0x400;

/// Returns `a | b` where both are named flags of `open`. The result's name lists them all.
pub fn joined_flags(operands: &[Value]) -> Option<Value> {
    let names = operands.iter().map(flag_names).collect::<Option<Vec<_>>>()?;
    Some(Value::Object(Object::named(&names.concat().join("|"))))
}

fn flag_names(flags: &Value) -> Option<Vec<&str>> {
    match flags {
        Value::Object(object) => {
            let names = object.name.rsplit('.').next()?.split('|');
            names.map(|name| name.starts_with("O_").then_some(name)).collect()
        }
        Value::Either(values) => Some(values.iter().map(flag_names).collect::<Option<Vec<_>>>()?.concat()),
        _ => None,
    }
}

/// Returns the mode that does the same to a file's contents as `flags`, where they are known.
fn mode_of_flags(flags: &Value) -> Option<&'static str> {
    let truncates = match flag_names(flags) {
        Some(names) => names.contains(&"O_TRUNC"),
        None => flags.text().parse::<u32>().ok()? & TRUNCATE_BITS != 0,
    };
    Some(if truncates { "w" } else { "r" })
}

impl Evaluator<'_, '_> {
    pub fn file(&mut self, call: File, arguments: &Arguments) -> Value {
        let given = arguments.get(0, &["file", "path", "src", "name", "dotenv_path"]).cloned();
        let path = given.clone().unwrap_or_else(Value::unknown);
        let second = arguments.0.get(1).filter(|it| it.field("dst").is_none()).or(arguments.option("dst"));
        let second = second.cloned().unwrap_or_else(Value::unknown);
        let recursive = arguments.is_set("recursive");
        let appends = ["flag", "flags", "mode"]
            .iter()
            .any(|key| arguments.option(key).is_some_and(|it| it.text().contains(['a', 'x'])))
            || matches!(arguments.0.get(2), Some(Value::Object(flag)) if flag.name == "FILE_APPEND");
        match call {
            File::Open => {
                let mode = arguments
                    .get(1, &["mode"])
                    .map_or("r".into(), |mode| mode_of_flags(mode).map_or_else(|| mode.text(), String::from));
                // What follows a colon or a bar names an encoding or a compression, as in `w:xz`.
                return self.open(&path, mode.split([':', '|']).next().unwrap_or_default());
            }
            File::OpenWithSigns => return self.open_with_signs(arguments),
            File::OpenWithFlags => {
                return self.open(&path, arguments.get(1, &["flags"]).and_then(mode_of_flags).unwrap_or("w"));
            }
            File::Read => return self.contents(&path),
            File::ReadSettings => {
                return settings::of(self.contents(&given.unwrap_or(Value::Text(".env".into()))));
            }
            File::Write
                if !appends
                    && !self.branch.found_missing
                    && matches!(&arguments.0[..], [Value::Text(file), Value::Text(data), ..] if data.is_empty() && value::is_known(file)) =>
            {
                return self.file(File::Truncate, arguments);
            }
            File::Write if !appends => {
                let data = arguments.0.get(1).map_or(String::new(), Value::text);
                self.write(&path, &data);
                return Value::File { path: path.text(), contents: None };
            }
            File::Write | File::Append => {
                path.texts().iter().for_each(|path| self.append(path, &second.text()))
            }
            File::Truncate => self.paths(&path).iter().for_each(|path| self.analyzer.write(path, "")),
            File::Delete => self.delete(&path, recursive),
            File::DeleteTree => self.delete(&path, true),
            File::DeleteEach => self.delete(&Value::List(arguments.plain()), false),
            File::DeleteMatches => {
                let globs = path.flattened().into_iter().filter(|glob| !glob.text().starts_with('!'));
                self.delete(&Value::List(globs.map(|glob| glob.map(from_glob)).collect()), true);
            }
            File::DeleteDirectory if recursive => self.delete(&path, true),
            File::DeleteDirectory => {}
            File::EmptyDirectory => self.delete(&path.map(|directory| format!("{directory}/{NAME}")), true),
            File::Archive => {
                let directory = arguments.get(2, &["root_dir"]).map_or(".".into(), Value::text);
                let ending = match &*arguments.get(1, &["format"]).map(Value::text).unwrap_or_default() {
                    "gztar" => "tar.gz".into(),
                    format => format.to_owned(),
                };
                let (archive, data) = (
                    path.map(|base| format!("{base}.{ending}")),
                    self.analyzer.contents_below(&directory, &[]),
                );
                self.write(&archive, &value::opaque_tainted(&data));
                return archive;
            }
            File::Copy if matches!(arguments.0.get(2), Some(Value::Object(flag)) if flag.name.ends_with("EXCL")) =>
                {}
            File::Move
                if arguments.is_set("overwrite")
                    && self.analyzer.kind(&second.text()) == Some(world::Kind::Directory) =>
            {
                self.delete(&second, true);
                self.transfer(&path, &second, true);
            }
            File::Move | File::Copy => self.transfer(&path, &second, matches!(call, File::Move)),
            File::ChangeMode(position) => {
                let path = arguments.at(if self.language == Language::Php { 0 } else { position });
                self.paths(&path).iter().for_each(|path| self.analyzer.change_mode(path, false));
            }
            File::MakeDirectory => {
                self.paths(&path).iter().for_each(|path| self.analyzer.make_directory(path, true))
            }
            File::Link => {
                self.paths(&second).iter().for_each(|link| self.analyzer.link(&path.text(), link, false))
            }
            // Where it is guarded or caught, the code goes on in the old directory.
            File::ChangeDirectory
                if self.branch.is_conditional
                    && value::is_known(&path.text())
                    && self.analyzer.kind(&path.text()).is_none() => {}
            File::ChangeDirectory => self.analyzer.site.cwd = self.analyzer.absolute(&path.text()).into(),
        }
        Value::unknown()
    }

    /// The paths that `value` may name, with those from a walk through directories spelled out.
    fn paths(&mut self, value: &Value) -> Vec<String> {
        let mut paths = Vec::new();
        for path in value.flattened().iter().flat_map(Value::texts) {
            if path.contains(ANY_DIRECTORIES) {
                paths.append(&mut self.analyzer.glob(&to_glob(&path)));
            } else if !path.is_empty() && (!self.branch.is_guess || is_bounded(&path)) {
                paths.push(path);
            }
        }
        paths
    }

    pub fn contents(&mut self, paths: &Value) -> Value {
        let read = |path: String| match path.as_str() {
            "0" | "/dev/stdin" | "php://stdin" => self.input(),
            _ if path.contains("://") => self.analyzer.fetch(&path),
            _ => {
                self.files.read.insert(self.analyzer.absolute(&path));
                let text = self.analyzer.contents(&path.replace(ANY_DIRECTORIES, &NAME.to_string()));
                if text.is_empty() { value::unknown() } else { text }
            }
        };
        Value::any_of(paths.texts().into_iter().map(read))
    }

    fn open(&mut self, paths: &Value, mode: &str) -> Value {
        let open = |path: String| {
            let name = Value::Text(path.clone());
            let mut contents = None;
            if mode.contains(['a', 'x']) {
                self.append(&path, "");
            } else if mode.contains('w') {
                self.replace(&path, "");
                self.files.truncated.insert(path.clone());
            } else {
                self.files.truncated.remove(&path);
                contents = Some(self.contents(&name).text());
            }
            Value::File { path, contents }
        };
        Value::either(paths.texts().into_iter().map(open))
    }

    /// Reading from a file that has been opened for writing meanwhile yields nothing to write back.
    pub fn read_from(&mut self, file: &Value) {
        if let Value::File { path, contents: Some(_) } = file
            && value::is_known(path)
            && self.files.truncated.contains(path)
        {
            self.analyzer.write(path, "");
        }
    }

    fn open_with_signs(&mut self, arguments: &Arguments) -> Value {
        let whole: String = arguments.0.iter().map(Value::text).collect();
        let path = Value::Text(whole.trim_matches(['<', '>', '+', '|', '-', ' ']).into());
        match whole.as_bytes() {
            [b'|', ..] | [b'-', b'|', ..] | [.., b'|'] => {
                self.apply(&Value::Object(Object::named("os.popen")), &Arguments(vec![path]))
            }
            [b'>', b'>', ..] => self.open(&path, "a"),
            [b'>', ..] | [b'+', b'>', ..] => self.open(&path, "w"),
            _ => self.open(&path, "r"),
        }
    }

    fn replace(&mut self, path: &str, data: &str) {
        if self.analyzer.kind(path) == Some(world::Kind::Directory) {
            return;
        }
        let how = if self.files.read.contains(&self.analyzer.absolute(path)) {
            Writing::Edit
        } else if self.branch.found_missing {
            Writing::Create
        } else if !is_bounded(path) && (!path.chars().all(value::is_hole) || self.language == Language::Awk) {
            // Code that computes where its output goes nearly always makes a new file.
            Writing::Create
        } else {
            Writing::Replace
        };
        if how == Writing::Edit {
            return self.analyzer.put(&path.replace(ANY_DIRECTORIES, &NAME.to_string()), how, data);
        }
        self.paths(&Value::Text(path.into())).iter().for_each(|path| self.analyzer.put(path, how, data));
    }

    fn write(&mut self, paths: &Value, data: &str) {
        paths.texts().iter().for_each(|path| self.replace(path, data));
    }

    pub fn append(&mut self, path: &str, data: &str) {
        if !path.is_empty() {
            self.files.emptied.remove(&self.analyzer.absolute(path));
            self.analyzer.append(&path.replace(ANY_DIRECTORIES, &NAME.to_string()), data);
        }
    }

    /// `truncate(0)` on an open file. Where it is open for reading too, writing it afterwards is an edit.
    pub fn empty(&mut self, path: &str, readable: bool) {
        for path in self.paths(&Value::Text(path.into())) {
            if readable {
                self.files.emptied.insert(self.analyzer.absolute(&path));
            } else {
                self.replace(&path, "");
            }
        }
    }

    fn delete(&mut self, paths: &Value, recursive: bool) {
        for path in self.paths(paths) {
            // Every name in a directory is all of that directory.
            let path = path
                .strip_suffix(&format!("/{NAME}"))
                .map_or(path.clone(), |directory| format!("{directory}/{UNKNOWN}"));
            self.analyzer.delete(&[&path], recursive);
        }
    }

    fn transfer(&mut self, sources: &Value, destinations: &Value, moved: bool) {
        let destinations = self.paths(destinations);
        for from in self.paths(sources) {
            for to in &destinations {
                if !self.analyzer.spend() {
                    return;
                }
                let to = self.analyzer.destination(&from, to);
                if self.branch.found_missing && !moved && self.analyzer.kind(&to) == Some(world::Kind::File) {
                    continue;
                }
                if moved { self.analyzer.rename(&from, &to) } else { self.analyzer.copy(&from, &to) }
            }
        }
    }
}
