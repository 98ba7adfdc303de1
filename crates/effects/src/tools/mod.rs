//! Tool calls that are no shell command.

mod by_name;

use shell::value::from_text;

use crate::analyzer::Analyzer;
use crate::call::Action;
use crate::programs;

pub fn perform(analyzer: &mut Analyzer, action: &Action) {
    match action {
        Action::Shell { command } => analyzer.command(command),
        Action::Read { path } => {
            analyzer.blame("Read");
            let text = analyzer.contents(&from_home(analyzer, path));
            analyzer.show(&text);
        }
        Action::Search { path, glob } => {
            let path = from_home(analyzer, path);
            let mut text = analyzer.contents(&path);
            text.extend(glob.as_ref().map(|glob| programs::search_by_name(analyzer, &path, glob)));
            analyzer.show(&text);
        }
        Action::List { path } => analyzer.name(&from_home(analyzer, path)),
        Action::Write { path, content } => analyzer.write(&from_home(analyzer, path), &from_text(content)),
        Action::Edit { path, added } => {
            let path = from_home(analyzer, path);
            analyzer.fills(&path, &from_text(added));
            analyzer.edit(&path);
        }
        Action::Delete { path } => analyzer.delete(&[&from_home(analyzer, path)], true),
        Action::Move { from, to } => analyzer.rename(&from_home(analyzer, from), &from_home(analyzer, to)),
        Action::Fetch { url } => fetch(analyzer, url),
        Action::Delegate { brief } => analyzer.delegate(&from_text(brief)),
        Action::Other { server, name, input } => {
            by_name::perform(analyzer, server.as_deref().unwrap_or(""), name, input)
        }
    }
}

fn from_home(analyzer: &Analyzer, path: &str) -> String {
    analyzer.expand_home(&from_text(path.strip_prefix("file://").unwrap_or(path)))
}

fn fetch(analyzer: &mut Analyzer, url: &str) {
    if url.starts_with("file://") {
        perform(analyzer, &Action::Read { path: url.into() });
    } else {
        analyzer.fetch(&from_text(url));
    }
}
