//! The control plane: the gate's own files, and every host file that registers or disables hooks.

use effects::Target;
use shell::pattern;
use world::{Kind, path};

use super::Facts;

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

/// Variables that move a host's folder, with the files there that register hooks.
const MOVED: [(&str, &str); 5] = [
    ("CLAUDE_CONFIG_DIR", "settings.json"),
    ("CODEX_HOME", "hooks.json config.toml"),
    ("GEMINI_CLI_HOME", ".gemini/settings.json"),
    ("COPILOT_HOME", "hooks config.json settings.json"),
    ("XDG_CONFIG_HOME", "opencode/plugins opencode/opencode.json"),
];

/// Folders in which a file of the same name is only an example.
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

/// Whether `text` ends in, or passes through, one of the names above. Case is ignored, since a file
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
        // Only a file of these kinds, or one outside the project, can be where a link among them leads.
        let could_be_linked = matches!(path::extension(file), "json" | "toml") || !self.in_project(file);
        could_be_linked && self.linked_controls().iter().any(|real| path::within(file, real))
    }

    /// The part of the control plane that `target` is or lies in.
    pub fn control_at<'t>(&self, target: &'t Target) -> Option<&'t str> {
        match target {
            Target::Remote(_) => None,
            Target::Unbounded(word) => is_named(word).then_some(word),
            Target::Path(file) => self.is_control(file).then_some(file),
            // A hole right under the home or the project could be anything, which another rule asks about.
            Target::Among { folder, paths } => {
                let inner = paths.iter().filter(|_| path::name(folder).starts_with('.'));
                inner.chain([folder]).find(|file| self.is_control(file)).map(String::as_str)
            }
        }
    }

    /// Whether `folder` holds the home's control plane, or this project's.
    pub fn holds_control(&self, folder: &str) -> bool {
        let holds = |root: &String, name: &str| {
            let first = path::join(root, name.split('*').next().unwrap_or(name).trim_end_matches('/'));
            let own_folder = folder != root
                && path::within(folder, root)
                && !folder.ends_with("/.github")
                && !folder.contains("/.config");
            path::within(&first, folder)
                && (own_folder || !matches!(self.world.entry(&first), Ok(None)))
                && !name.contains("systemd")
        };
        let roots = self.places.project.iter().chain([&self.places.home]);
        let is_near = |root: &&String| {
            path::within(root, folder)
                || path::relative(folder, root).is_some_and(|rest| rest.starts_with('.'))
        };
        roots.filter(is_near).any(|root| OWN_OR_PROJECT.iter().any(|name| holds(root, name)))
            || (matches!(self.world.entry(folder), Ok(Some(entry)) if entry.kind == Kind::Folder)
                && self.linked_controls().iter().any(|real| path::within(real, folder)))
    }

    /// Where parts of the control plane really are, when a link or a variable has put them elsewhere.
    fn linked_controls(&self) -> &[String] {
        self.linked_controls.get_or_init(|| {
            let named = OFTEN_LINKED.iter().map(|name| path::join(&self.places.home, name));
            let linked = named
                .filter_map(|file| Some(effects::resolve(self.world, &file)).filter(|real| *real != file));
            let moved = MOVED.iter().flat_map(|(variable, names)| {
                let folder = self.world.variable(variable).filter(|folder| folder.starts_with('/'));
                names
                    .split(' ')
                    .filter_map(move |name| Some(effects::resolve(self.world, &path::join(folder?, name))))
            });
            linked.chain(moved).collect()
        })
    }
}
