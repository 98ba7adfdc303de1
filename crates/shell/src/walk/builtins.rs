//! The builtins that change the shell's own state. Every other one is a program like any other.

use model::value;

use super::runner::Status;
use super::state::{ARGUMENTS, CWD, DIRECTORY_STACK, DOTGLOB, EXTENDED_GLOB, Flow, NULLGLOB, State};
use super::variables::Value;
use super::walker::Walker;
use crate::syntax::{Part, Redirect, Word};

const DECLARERS: [&str; 5] = ["export", "local", "declare", "typeset", "readonly"];

impl Walker<'_> {
    pub(super) fn builtin_or_program(&mut self, words: &[String], mut state: State) -> Flow {
        let Some((name, arguments)) = words.split_first() else { return Flow::ok(state) };
        let flags = arguments.iter().take_while(|word| word.starts_with('-') && word.len() > 1).count();
        let (options, operands) = arguments.split_at(flags);
        let has = |letter: char| options.iter().any(|option| option.contains(letter));
        match name.as_str() {
            ":" | "true" => Flow::ok(state),
            "false" => Flow::new(state, Status::Fails),
            "test" | "[" => {
                self.arrive(&state);
                let status = self.test(arguments.strip_suffix(&["]".to_owned()]).unwrap_or(arguments));
                Flow::new(state, status)
            }
            // A glob that matches nothing vanishes under this option, and `cd` then goes home.
            "cd" if state.variables.text(NULLGLOB).is_some() && self.runner.may_be_none(operands) => {
                let home = self.change_directory(None, has('P'), state.clone());
                home.join(self.change_directory(operands.first().map(String::as_str), has('P'), state))
            }
            "cd" | "chdir" => self.change_directory(operands.first().map(String::as_str), has('P'), state),
            "pushd" | "popd" => self.directory_stack(name == "pushd", operands.first(), state),
            "command" if has('v') || has('V') => self.program(words, state),
            "command" | "builtin" => self.builtin_or_program(operands, state),
            "eval" => self.pinned(|walker| walker.text(&operands.join(" "), state)),
            "source" | "." => self.source(operands, state),
            "exit" | "return" | "break" | "continue" => self.jump(name, operands.first(), state),
            "read" | "mapfile" | "readarray" => self.read(name, arguments, state),
            "set" if !arguments.is_empty() => Flow::ok(set(arguments, state)),
            "shift" => Flow::new(shift(operands.first(), state), Status::Either),
            "trap" => {
                if let [code, _, ..] = operands {
                    self.traps.push((code.clone(), self.span));
                }
                Flow::ok(state)
            }
            "alias" => {
                for (alias, code) in operands.iter().filter_map(|operand| operand.split_once('=')) {
                    state.set(&format!("alias {alias}"), code);
                }
                Flow::ok(state)
            }
            "unset" => {
                for name in operands {
                    state.variables.set(&format!("{name}()"), Value::Inherited);
                    state.variables.set(name, Value::Words([].into()));
                }
                Flow::ok(state)
            }
            "let" => {
                self.arithmetic(&[Part::Quoted(arguments.join(" "))], &mut state);
                Flow::new(state, Status::Either)
            }
            "getopts" => {
                let given = arguments.len() > 2 || !state.variables.words(ARGUMENTS).is_empty();
                for name in arguments.get(1).map(String::as_str).into_iter().chain(["OPTARG", "OPTIND"]) {
                    state.set(name, &value::unknown());
                }
                Flow::new(state, if given { Status::Either } else { Status::Fails })
            }
            "printf" if arguments.len() > 2 && arguments[0] == "-v" => {
                let printing = [&words[..1], &arguments[2..]].concat();
                let (text, _) = self.capture(state.dead, |walker| walker.program(&printing, state.clone()));
                state.set(&arguments[1], &text);
                Flow::ok(state)
            }
            "shopt" | "setopt" if name == "setopt" || has('s') => {
                operands.iter().for_each(|option| enable(option, &mut state));
                Flow::ok(state)
            }
            "repeat" if self.maybe_zsh && arguments.len() > 1 => self.dispatch(&arguments[1..], state),
            _ => self.program(words, state),
        }
    }

    /// `export` and its kin, whose `name=value` arguments are neither split nor globbed.
    pub(super) fn declaration(
        &mut self,
        written: &[Word],
        redirects: &[Redirect],
        state: &mut State,
    ) -> Option<Flow> {
        let (first, arguments) = written.split_first()?;
        let [Part::Bare(declarer)] = first.parts.as_slice() else { return None };
        if !DECLARERS.contains(&declarer.as_str()) {
            return None;
        }
        let (mut words, mut names) = (vec![declarer.clone()], Vec::new());
        for argument in arguments {
            if let Some(name) = self.declare(argument, state) {
                names.push(name);
                continue;
            }
            for word in self.words(std::slice::from_ref(argument), state) {
                match word.split_once('=') {
                    Some((name, text)) => {
                        state.set(name, text);
                        names.push(name.into());
                    }
                    None => words.push(word),
                }
            }
        }
        let has = |letter: char| words.iter().any(|word| word.starts_with('-') && word.contains(letter));
        let plain = words[1..].iter().filter(|word| !word.starts_with('-'));
        if declarer == "local" {
            plain.clone().for_each(|name| state.set(name, ""));
        }
        // `export $(cat .env)` sets variables whose names are not known either.
        plain
            .clone()
            .filter(|name| !value::is_known(name))
            .for_each(|name| state.set(name, &value::unknown()));
        names.extend(plain.map(|name| if has('f') { format!("{name}()") } else { name.clone() }));
        for name in &names {
            if has('n') && declarer != "export" {
                state.set(name, &value::unknown());
            }
            if declarer == "export" || has('x') {
                state.variables.mark_exported(name);
            }
        }
        let prints = names.is_empty() && arguments.len() == words.len() - 1 || has('p');
        if let (Some(call), "local" | "declare" | "typeset", false) =
            (self.calls.last_mut(), &**declarer, has('g'))
        {
            call.locals.extend(names);
        }
        Some(self.redirected(redirects, state.clone(), |walker, state| {
            if prints { walker.program(&words, state) } else { Flow::ok(state) }
        }))
    }

    /// Stores an argument written as `name=...`, and returns the name.
    fn declare(&mut self, argument: &Word, state: &mut State) -> Option<String> {
        let [Part::Bare(head), rest @ ..] = argument.parts.as_slice() else { return None };
        let (target, start) = head.split_once('=')?;
        let name = target.trim_end_matches('+');
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            return None;
        }
        if let [Part::Array(_)] = rest {
            self.store(name, name != target, false, rest, state);
        } else {
            self.in_either_shell(state, |walker, state| {
                let text = walker.joined(&[Part::Bare(start.into())], state) + &walker.joined(rest, state);
                walker.store_once(name, name != target, false, &[Part::Quoted(text)], state);
            });
        }
        Some(name.into())
    }

    fn change_directory(&mut self, target: Option<&str>, physical: bool, state: State) -> Flow {
        let target = match target {
            None => self.scalar("HOME", &state),
            Some("-") => state.variables.text("OLDPWD").unwrap_or_else(value::unknown),
            Some(target) => target.into(),
        };
        self.arrive(&state);
        let directory = self.runner.directory(&target, physical);
        let certain = self.runner.exists(&directory, true);
        let mut flow = Flow::new(state, if certain { Status::Succeeds } else { Status::Either });
        flow.ok.set("OLDPWD", &flow.failed.cwd());
        flow.ok.set(CWD, &directory);
        flow
    }

    fn directory_stack(&mut self, push: bool, target: Option<&String>, state: State) -> Flow {
        let mut stack = state.variables.words(DIRECTORY_STACK).to_vec();
        let target = match target.filter(|_| push) {
            Some(target) if !target.starts_with('+') => target.clone(),
            Some(_) => value::unknown(),
            None => match stack.pop() {
                Some(top) => top.to_string(),
                None => return Flow::new(state, Status::Fails),
            },
        };
        stack.extend(push.then(|| state.cwd()));
        let mut flow = self.change_directory(Some(&target), false, state);
        flow.ok.variables.set(DIRECTORY_STACK, Value::words(stack));
        flow
    }

    fn source(&mut self, operands: &[String], mut state: State) -> Flow {
        let Some(path) = operands.first() else { return Flow::new(state, Status::Fails) };
        self.arrive(&state);
        if state.traces {
            let text = self.runner.read(path);
            self.runner.trace(&text);
        }
        let Some(text) = self.runner.enter_script(path) else { return Flow::new(state, Status::Either) };
        let (start, before) = (state.clone(), state.variables.clone());
        state.set("BASH_SOURCE", path);
        let mut flow =
            self.call(operands.to_vec(), operands.len() > 1, state, |w, state| w.text(&text, state));
        self.runner.leave_script();
        // A file has fewer steps than the call itself, so the walk goes on after one that has used them up.
        if std::mem::take(&mut self.gave_up) {
            flow = Flow::new(start, Status::Either);
        }
        flow.restore("BASH_SOURCE", &before);
        flow
    }

    fn jump(&mut self, name: &str, count: Option<&String>, state: State) -> Flow {
        let number = count.and_then(|count| count.parse::<usize>().ok());
        if name == "return" {
            let Some(call) = self.calls.last_mut() else { return Flow::new(state, Status::Either) };
            let status =
                number.map_or(Status::Either, |n| if n == 0 { Status::Succeeds } else { Status::Fails });
            call.returns.push(Flow::new(state.clone(), status));
        } else if name != "exit" {
            let level = self.loops.len().saturating_sub(number.unwrap_or(1).max(1));
            let Some(jumps) = self.loops.get_mut(level) else { return Flow::ok(state) };
            if name == "break" { &mut jumps.broken } else { &mut jumps.continued }.push(state.clone());
        }
        Flow::ok(state.killed())
    }

    fn read(&mut self, builtin: &str, arguments: &[String], mut state: State) -> Flow {
        let (mut names, mut array, mut cut) = (Vec::new(), builtin != "read", false);
        let valued = if array { "dnOsuCc" } else { "dinNptu" };
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            let Some(letters) = argument.strip_prefix('-') else {
                names.push(argument.as_str());
                continue;
            };
            array |= letters.contains('a');
            cut |= letters.contains(['n', 'N', 'u']);
            if letters.ends_with(|letter| valued.contains(letter)) {
                arguments.next();
            }
        }
        let input = if cut { value::opaque_tainted(&self.stdin) } else { self.stdin.to_string() };
        let line = if builtin == "read" { input.lines().next().unwrap_or("") } else { &input };
        let separators = if builtin == "read" { self.separators(&state) } else { "\n".into() };
        let is_separator = |c: char| separators.contains(c);
        let mut fields = line.split(is_separator).filter(|field| !field.is_empty());
        match names.as_slice() {
            [name, ..] if array => state.variables.set_array(name, Value::words(fields)),
            [] => state.set(if array { "MAPFILE" } else { "REPLY" }, line),
            [name] => state.set(name, line.trim_matches(|c: char| c.is_whitespace() && is_separator(c))),
            [first, rest @ ..] if !value::is_known(line) => {
                let name =
                    if separators == "=" { self.runner.names_in(line) } else { value::opaque_tainted(line) };
                state.set(first, &name);
                rest.iter().for_each(|name| state.set(name, &value::opaque_tainted(line)));
            }
            [names @ .., last] => {
                names.iter().for_each(|name| state.set(name, fields.next().unwrap_or("")));
                state.set(last, &fields.collect::<Vec<_>>().join(" "));
            }
        }
        self.stdin = input
            .split_once('\n')
            .map_or_else(|| value::opaque_tainted(&input), |(_, rest)| rest.into())
            .into();
        Flow::new(state, Status::Either)
    }
}

/// Turns on an option that changes what globs match. zsh ignores case and underscores in its name.
fn enable(option: &str, state: &mut State) {
    match option.replace('_', "").to_lowercase().as_str() {
        "dotglob" | "globdots" => state.set(DOTGLOB, ""),
        "nullglob" => state.set(NULLGLOB, ""),
        "extendedglob" => state.set(EXTENDED_GLOB, ""),
        _ => {}
    }
}

fn set(arguments: &[String], mut state: State) -> State {
    let mut rest = arguments;
    while let [option, after @ ..] = rest {
        if option == "--" || !option.starts_with(['-', '+']) {
            let operands = if option == "--" { after } else { rest };
            state.variables.set(ARGUMENTS, Value::words(operands.iter().map(String::as_str)));
            break;
        }
        let named = after.first().filter(|_| option.ends_with('o'));
        if let Some(name) = named.filter(|_| option.starts_with('-')) {
            enable(name, &mut state);
        }
        if option.contains('e') || named.is_some_and(|name| name == "errexit") {
            state.exit_on_error = option.starts_with('-');
        }
        if option.contains('x') || named.is_some_and(|name| name == "xtrace") {
            state.traces = option.starts_with('-');
        }
        rest = &after[usize::from(named.is_some())..];
    }
    state
}

fn shift(count: Option<&String>, mut state: State) -> State {
    let arguments = state.variables.words(ARGUMENTS);
    let rest = match count.map_or(Ok(1), |count| count.parse::<usize>()) {
        Ok(count) if arguments.iter().take(count).all(|word| !word.starts_with(value::UNKNOWN)) => {
            arguments.get(count..).unwrap_or(&arguments).to_vec()
        }
        _ => vec![value::opaque_tainted(&arguments.concat()).into()],
    };
    state.variables.set(ARGUMENTS, Value::words(rest));
    state
}
