//! The subcommands that only print, where it matters what they print.

use model::value::{self, NAME};
use model::{Secret, path};
use world::Kind;

use super::command::Git;
use super::pathspecs::excluded;
use crate::analyzer::Origin;
use crate::options::Options;

impl Git<'_, '_> {
    pub(super) fn ls_files(&mut self, options: &Options) -> String {
        // What has been deleted holds nothing to lose.
        if options.has("-d --deleted") && !options.has("-o -m -c --others --modified --cached") {
            self.analyzer.fresh_name()
        } else if options.has("-o --others -s -i --modified") {
            value::unknown()
        } else {
            self.tracked(&options.operands)
        }
    }

    pub(super) fn diff(&mut self, options: &Options) -> String {
        let lists_names = options.has("--name-only");
        if lists_names && options.attached("--diff-filter") == Some("D") && options.operands.is_empty() {
            return self.analyzer.fresh_name();
        }
        if !lists_names || self.repo() != Some(&self.analyzer.site.cwd) || options.has("--no-index") {
            return self.show("diff", options);
        }
        let is_path = |word: &&str| self.analyzer.kind(word).is_some();
        let revisions = options
            .before_dashes
            .unwrap_or_else(|| options.operands.iter().take_while(|word| !is_path(word)).count());
        let paths = options.operands_from(revisions);
        let are_plain = paths.iter().all(|it| !it.starts_with([':', '.', '/']) && value::is_known(it));
        self.tracked(if are_plain { paths } else { &[] })
    }

    pub(super) fn rev_parse(&mut self, options: &Options) -> String {
        let text = match self.repo() {
            Some(repo) if options.has("--show-toplevel") => repo.into(),
            Some(repo) if options.has("--git-dir --git-common-dir --absolute-git-dir") => {
                let directory = path::join(repo, ".git");
                if self.analyzer.kind(&directory) == Some(Kind::Directory) {
                    directory
                } else {
                    return value::unknown();
                }
            }
            Some(_) if options.has("--abbrev-ref") && options.operands == ["HEAD"] => self.current_branch(),
            _ if !options.operands.is_empty() && !options.has("--abbrev-ref --git-path") => NAME.into(),
            _ => return value::unknown(),
        };
        self.analyzer.status = shell::Status::Succeeds;
        text + "\n"
    }

    pub(super) fn show(&mut self, verb: &str, options: &Options) -> String {
        if let Some(file) = options.attached("--output") {
            self.analyzer.write(file, &value::unknown());
        }
        let prints = verb != "log" || options.has("-p --patch");
        let mut text = value::unknown();
        for (operand, after_option) in options.operands.iter().zip(&options.after_option) {
            let file = operand.rsplit(':').next().unwrap_or(operand);
            // After `--grep` or `-S` it is text to look for.
            if (*after_option && verb == "log") || excluded(operand).is_some() {
                continue;
            }
            self.analyzer.name(file);
            let untracked = || {
                verb == "diff"
                    && !options.has("--no-index")
                    && self.repo().is_some_and(|repo| {
                        self.analyzer
                            .world
                            .tracked(repo, &self.analyzer.absolute(file))
                            .is_certainly(|files| files.is_empty())
                    })
            };
            if prints
                && model::secrets::is_secret_file(file)
                && !untracked()
                && !options.has("--stat --name-only --name-status --quiet -e")
            {
                text += &self.analyzer.tag(Origin::Secret(Secret::File(self.analyzer.absolute(file))));
            }
        }
        text
    }
}
