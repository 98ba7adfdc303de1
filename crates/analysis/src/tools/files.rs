//! What the hosts' own tools and MCP tools both do with paths and URLs.

use model::value::from_text;

use crate::analyzer::Analyzer;
use crate::programs::searching::search_by_name;

/// Turns a path or a `file://` URL from a tool's input into a value.
pub fn from_home(analyzer: &Analyzer, path: &str) -> String {
    analyzer.expand_home(&from_text(path.strip_prefix("file://").unwrap_or(path)))
}

/// Shows a file to the model.
pub fn read(analyzer: &mut Analyzer, path: &str) {
    analyzer.blame("Read");
    let text = analyzer.contents(&from_home(analyzer, path));
    analyzer.show(&text);
}

/// Shows the model matching lines of the files at or below `path` whose names match `glob`.
pub fn search(analyzer: &mut Analyzer, path: &str, glob: Option<&str>) {
    let path = from_home(analyzer, path);
    let mut text = analyzer.contents(&path);
    text.extend(glob.map(|glob| search_by_name(analyzer, &path, glob)));
    analyzer.show(&text);
}

pub fn fetch(analyzer: &mut Analyzer, url: &str) {
    if url.starts_with("file://") {
        read(analyzer, url);
    } else {
        analyzer.fetch(&from_text(url));
    }
}
