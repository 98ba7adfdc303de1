//! Git's configuration as one command sees it: the files, the call's own `git config`, and `-c`.

use model::value;
use model::words::listed;
use world::Setting;

use super::command::Git;
use crate::analyzer::Call;
use crate::options::Options;

/// The variables that make git read settings from another place than the one that the world is asked about.
const SOURCES: &str =
    "HOME XDG_CONFIG_HOME GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_PARAMETERS GIT_DIR GIT_COMMON_DIR";

/// Returns the keys and values that a command's environment and global options set, the one that wins last.
/// Another source of settings counts as an included file.
pub(super) fn overrides(global: &Options, call: &Call, home: &str) -> Vec<(String, String)> {
    let variable = |name: &str| call.variables.exported(name).unwrap_or_else(value::unknown);
    let count =
        call.variables.exported("GIT_CONFIG_COUNT").map_or(0, |count| count.parse().unwrap_or(usize::MAX));
    let numbered = (0..count).map_while(|number| {
        let key = call.variables.exported(&format!("GIT_CONFIG_KEY_{number}"))?;
        Some((key, variable(&format!("GIT_CONFIG_VALUE_{number}"))))
    });
    let given = global.values("-c").map(|setting| {
        let (key, value) = setting.split_once('=').unwrap_or((setting, "true"));
        (key.into(), value.into())
    });
    let from_variables = global.values("--config-env").filter_map(|setting| {
        let (key, name) = setting.rsplit_once('=')?;
        Some((key.into(), variable(name)))
    });
    let sources = SOURCES
        .split(' ')
        .filter_map(|name| call.variables.exported(name).filter(|source| name != "HOME" || source != home));
    let included = sources
        .chain(global.value("--git-dir").map(String::from))
        .map(|source| ("include.path".into(), source));
    included.chain(numbered).chain(given).chain(from_variables).collect()
}

/// The settings of `SECTION.*.NAME` by where they come from, each list with the one that wins last.
struct Layers {
    stored: Vec<Setting>,
    /// The command that set one of these may have failed, or may have written to a file that loses.
    configured: Vec<Setting>,
    overrides: Vec<Setting>,
}

impl Layers {
    fn all(self) -> impl Iterator<Item = Setting> {
        [self.stored, self.configured, self.overrides].into_iter().flatten()
    }
}

impl Git<'_, '_> {
    /// Notes what `git config KEY VALUE` sets, for the commands after it.
    pub(super) fn config(&mut self) {
        let options = self.call.options("-f --file -t --type --value --comment");
        let reads = options.has("--get --get-all --get-regexp --get-urlmatch --unset --unset-all");
        if let (false, ["set", key, value, ..] | [key, value, ..]) = (reads, &options.operands[..]) {
            self.analyzer.programs.git.configured.push((key.to_string(), value.to_string()));
        }
    }

    /// Notes that `git remote add --mirror` makes every push to that remote a mirror.
    pub(super) fn remote(&mut self) {
        let options = self.call.options("-t -m");
        if let ["add", name, ..] = options.operands[..]
            && options.has("--mirror")
            && options.attached("--mirror") != Some("fetch")
        {
            self.analyzer.programs.git.configured.push((format!("remote.{name}.mirror"), "true".into()));
        }
    }

    /// Returns whether the call has given git a file of settings that is not read here.
    pub(super) fn has_unread_settings(&self) -> bool {
        let state = &self.analyzer.programs.git;
        state.configured.iter().chain(&state.overrides).any(|(key, file)| {
            let includes = |section| Setting::of(section, "path", key, file).is_some();
            file != "/dev/null" && (includes("include") || includes("includeIf"))
        })
    }

    /// Returns what `git NAME` may stand for.
    pub(super) fn alias_meanings(&self, name: &str) -> Vec<String> {
        let (subsection, name) = name.rsplit_once('.').unwrap_or(("", name));
        self.possible_values("alias", subsection, name)
    }

    /// Returns the values that a key with one value may have by now. There are none where it is not set.
    pub(super) fn possible_values(&self, section: &str, subsection: &str, name: &str) -> Vec<String> {
        let Layers { stored, configured, overrides } = self.layers(section, name);
        let values = |settings: Vec<Setting>| {
            settings
                .into_iter()
                .filter(|setting| setting.subsection == subsection)
                .map(|setting| setting.value)
        };
        match values(overrides).next_back() {
            Some(value) => vec![value],
            None => values(stored).next_back().into_iter().chain(values(configured)).collect(),
        }
    }

    pub(super) fn may_be_true(&self, section: &str, subsection: &str, name: &str) -> bool {
        let is_false =
            |value: &String| value.is_empty() || listed("false no off 0", &value.to_ascii_lowercase());
        !self.possible_values(section, subsection, name).iter().all(is_false)
    }

    /// Returns every value of a key that can have several.
    pub(super) fn all_values(&self, section: &str, subsection: &str, name: &str) -> Vec<String> {
        let settings = self.layers(section, name).all().filter(|setting| setting.subsection == subsection);
        settings.map(|setting| setting.value).collect()
    }

    /// Returns each `X` for which `SECTION.X.NAME` is set.
    pub(super) fn subsections(&self, section: &str, name: &str) -> Vec<String> {
        let mut subsections: Vec<_> =
            self.layers(section, name).all().map(|setting| setting.subsection).collect();
        subsections.sort();
        subsections.dedup();
        subsections
    }

    fn layers(&self, section: &str, name: &str) -> Layers {
        let (analyzer, state) = (&*self.analyzer, &self.analyzer.programs.git);
        let matching = |settings: &[(String, String)]| {
            settings.iter().filter_map(|(key, value)| Setting::of(section, name, key, value)).collect()
        };
        // In a repository that is new or not known, the owner's own configuration still holds.
        let directory = self.repo().unwrap_or(analyzer.home());
        let stored = match analyzer.is_remote() {
            true => None,
            false => analyzer.known(analyzer.world.git_settings(directory, section, name)),
        };
        Layers {
            stored: stored.unwrap_or_default(),
            configured: matching(&state.configured),
            overrides: matching(&state.overrides),
        }
    }
}
