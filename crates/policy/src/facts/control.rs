//! The control plane: the gate's own files, and every host file that registers or disables hooks.

use model::{Target, Unknown, path, pattern};
use world::{Follow, Kind};

use super::view::Facts;

/// Below a home or a project, in lower case. Whatever lies below one of them counts too.
const OWN_OR_PROJECT: [&str; 17] = [
    ".shutgate",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".codex/config.toml",
    ".gemini/settings.json",
    ".gemini/trustedfolders.json",
    ".copilot/hooks",
    ".copilot/config.json",
    ".copilot/settings.json",
    ".cursor/hooks.json",
    ".github/hooks",
    ".github/copilot/settings*.json",
    ".opencode/plugin*",
    ".config/opencode/plugin*",
    ".config/opencode/opencode.json*",
    ".config/systemd/user/*shutgate*",
];

const SYSTEM: [&str; 14] = [
    "/etc/shutgate",
    "/opt/shutgate",
    "/etc/claude-code",
    "/etc/codex",
    "/etc/gemini-cli",
    "/etc/github-copilot",
    "/etc/cursor",
    "/etc/opencode",
    "/etc/systemd/*/*shutgate*",
    "/library/application support/claudecode",
    "/library/application support/geminicli",
    "/library/application support/cursor",
    "/library/application support/opencode",
    "*/library/launch*/*shutgate*",
];

/// The files that dotfile managers most often replace with links.
const OFTEN_LINKED: [&str; 6] = [
    ".shutgate",
    ".claude/settings.json",
    ".codex/hooks.json",
    ".codex/config.toml",
    ".gemini/settings.json",
    ".cursor/hooks.json",
];

/// Variables that move a host's directory, with the files there that register hooks.
const MOVED: [(&str, &str); 5] = [
    ("CLAUDE_CONFIG_DIR", "settings.json"),
    ("CODEX_HOME", "hooks.json config.toml"),
    ("GEMINI_CLI_HOME", ".gemini/settings.json"),
    ("COPILOT_HOME", "hooks config.json settings.json"),
    ("XDG_CONFIG_HOME", "opencode/plugins opencode/opencode.json"),
];

/// Directories in which a file of the same name is only an example.
const EXAMPLES: [&str; 9] = [
    "fixtures",
    "__fixtures__",
    "testdata",
    "tests",
    "test",
    "examples",
    "templates",
    "template",
    "node_modules",
];

/// Returns whether `text` ends in, or passes through, one of the names above. Case is ignored, since a file
/// system may fold it.
pub fn is_named(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let fits = |glob: &str, rest: &str| path::ancestors(rest).any(|above| pattern::matches(glob, above));
    let mut hidden =
        text.match_indices('.').map(|(at, _)| at).filter(|&at| at == 0 || text[..at].ends_with('/'));
    hidden.any(|at| {
        OWN_OR_PROJECT.iter().any(|glob| text[at..].get(..4) == glob.get(..4) && fits(glob, &text[at..]))
    }) || (["/etc/", "/opt/", "/library/"].iter().any(|part| text.contains(part))
        && SYSTEM.iter().any(|glob| fits(glob, text.strip_prefix("/private").unwrap_or(&text))))
}

impl Facts<'_> {
    pub fn is_control(&self, file: &str) -> bool {
        if is_named(file) {
            let inside = self.places.project.as_ref().and_then(|project| path::relative(file, project));
            let is_example = inside.is_some_and(|rest| {
                rest.split('/').take_while(|part| !part.starts_with('.')).any(|part| EXAMPLES.contains(&part))
            });
            return !self.is_scratch(file) && !is_example;
        }
        self.could_be_linked(file) && self.linked_controls().0.iter().any(|real| path::within(file, real))
    }

    /// Only a file of these kinds, or one outside the project, can be where a link in the control plane leads.
    fn could_be_linked(&self, file: &str) -> bool {
        matches!(path::extension(file), "json" | "toml") || !self.in_project(file)
    }

    /// Returns why it cannot be told whether a link has made `target` part of the control plane.
    pub fn doubt_about_control(&self, target: &Target) -> Option<&Unknown> {
        target.anchor().filter(|file| self.could_be_linked(file))?;
        self.linked_controls().1.as_ref()
    }

    /// Returns the part of the control plane that `target` is or lies in.
    pub fn control_at<'t>(&self, target: &'t Target) -> Option<&'t str> {
        match target {
            Target::Remote(_) => None,
            Target::Unbounded(word) => is_named(word).then_some(word),
            Target::Path(file) | Target::Unlisted { directory: file, .. } => {
                self.is_control(file).then_some(file)
            }
            // A hole right under the home or the project could be anything, which another rule asks about.
            Target::Among { directory, paths } => {
                let inner = paths.iter().filter(|_| path::name(directory).starts_with('.'));
                inner.chain([directory]).find(|file| self.is_control(file)).map(String::as_str)
            }
        }
    }

    /// Returns whether `directory` holds the home's control plane, or this project's.
    pub fn holds_control(&self, directory: &str) -> bool {
        let holds = |root: &String, name: &str| {
            let first = path::join(root, name.split('*').next().unwrap_or(name).trim_end_matches('/'));
            let own_directory = directory != root
                && path::within(directory, root)
                && !directory.ends_with("/.github")
                && !directory.contains("/.config");
            path::within(&first, directory)
                && (own_directory || self.world.exists(&first).is_possibly(|exists| exists))
                && !name.contains("systemd")
        };
        let roots = self.places.project.iter().chain([&self.places.home]);
        let is_near = |root: &&String| {
            path::within(root, directory)
                || path::relative(directory, root).is_some_and(|rest| rest.starts_with('.'))
        };
        roots.filter(is_near).any(|root| OWN_OR_PROJECT.iter().any(|name| holds(root, name)))
            || (self.world.kind(directory).is_possibly(|kind| kind == Some(Kind::Directory))
                && self.linked_controls().0.iter().any(|real| path::within(real, directory)))
    }

    /// Where parts of the control plane really are, when a link or a variable has put them elsewhere.
    fn linked_controls(&self) -> &(Vec<String>, Option<Unknown>) {
        self.memo.linked_controls.get_or_init(|| {
            let mut doubt = None;
            let mut resolve = |file: &str| {
                world::resolve_with(
                    file,
                    Follow::Link,
                    |part| self.world.entry(part),
                    |unknown| doubt = Some(unknown),
                )
            };
            let mut real = Vec::new();
            for file in OFTEN_LINKED.map(|name| path::join(&self.places.home, name)) {
                real.extend(Some(resolve(&file)).filter(|target| *target != file));
            }
            for (variable, names) in MOVED {
                if let Some(directory) =
                    self.world.variable(variable).filter(|directory| directory.starts_with('/'))
                {
                    real.extend(names.split(' ').map(|name| resolve(&path::join(directory, name))));
                }
            }
            (real, doubt)
        })
    }
}
