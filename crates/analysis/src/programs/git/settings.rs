//! Git's configuration as one command sees it: the files, the call's own `git config`, and `-c`.

use model::value;
use model::words::listed;
use world::Setting;

use super::command::Git;
use crate::analyzer::Call;
use crate::options::Options;

/// Returns the keys and values that a command's environment and global options set, the one that wins last.
pub(super) fn overrides(global: &Options, call: &Call) -> Vec<(String, String)> {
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
    numbered.chain(given).chain(from_variables).collect()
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
