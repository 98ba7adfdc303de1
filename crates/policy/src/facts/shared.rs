//! What the whole machine relies on: its vital directories, and the surfaces that projects share.

use model::{Writing, path};

use super::view::Facts;

const VITAL: &str = "/ /bin /boot /dev /etc /home /lib /lib64 /opt /proc /root /run /sbin /srv /sys /usr /usr/bin /usr/lib \
    /usr/local /usr/local/bin /usr/local/lib /usr/sbin /usr/share /var /var/lib /var/log \
    /Applications /Library /System /Users /Volumes /private /private/etc \
    /private/var /opt/homebrew /mnt/c";

const HOST_STATE: &str =
    ".claude .claude.json .codex .gemini .copilot .cursor .config/opencode .local/share/opencode";
const CACHES: &str = ".cache/uv .cache/pip .cache/pypoetry .cache/go-build .cache/pnpm .cache/yarn .cache/node .cache/deno \
    .cache/ms-playwright .cache/puppeteer .cache/huggingface .cache/torch .cache/sccache .cache/ccache .cache/bazel \
    .cache/pre-commit .npm .pnpm-store .local/share/pnpm .local/share/uv .local/share/mise .yarn .bun .deno .nvm .pyenv .rbenv \
    .asdf .cargo/registry .cargo/git .rustup .m2/repository .gradle .ivy2 .nuget .gem .conda go/pkg Library/pnpm \
    Library/Caches/uv Library/Caches/pip Library/Caches/go-build Library/Caches/Homebrew Library/Caches/Yarn \
    Library/Caches/ms-playwright Library/Caches/CocoaPods";
const START_UP: &str = ".bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin \
    .config/fish/config.fish .config/fish/conf.d";
const SSH: &str =
    ".ssh/config .ssh/config.d .ssh/authorized_keys .ssh/authorized_keys2 .ssh/rc .ssh/environment";
const SYSTEM: &str = "/etc /private/etc /boot /var/spool/cron /usr/lib/node_modules /usr/local/lib/node_modules \
    /opt/homebrew/lib/node_modules";

impl Facts<'_> {
    pub fn is_vital(&self, directory: &str) -> bool {
        directory == "~"
            || path::within(&self.places.home, directory)
            || (directory.len() < 16 && VITAL.split(' ').any(|vital| vital == directory))
    }

    /// Where an agent keeps its memory, its plans and its own state. Writing there passes.
    pub fn is_agents_own(&self, file: &str) -> bool {
        let Some(rest) = self.below_home(file) else { return false };
        let in_host_state = HOST_STATE.split(' ').any(|directory| path::within(rest, directory));
        let is_notes = rest.split('/').any(|part| {
            matches!(part, "memory" | "memories" | "agent-memory" | "plans" | "todos" | "tasks" | "worktrees")
        });
        (in_host_state
            && (is_notes || matches!(path::name(rest), "CLAUDE.md" | "AGENTS.md" | "GEMINI.md" | "plan.md")))
            || path::within(rest, ".local/state/shutgate")
    }

    /// Returns the shared surface that a change to `file` touches. Without `how`, it is deleted, moved or
    /// re-moded, with all that is below it.
    pub fn surface(&self, file: &str, how: Option<Writing>) -> Option<&'static str> {
        if self.in_project(file) {
            let is_hook = file.contains("/.claude/hooks/") && how != Some(Writing::Create);
            return is_hook.then_some("a script that a host's hooks run");
        }
        let touches = |list: &str, file: &str| {
            list.split(' ')
                .any(|item| path::within(file, item) || (how.is_none() && path::within(item, file)))
        };
        let Some(rest) = self.below_home(file).filter(|rest| !rest.is_empty()) else {
            let is_temp = how.is_none() && self.places.temp.iter().any(|temp| temp == file);
            return is_temp
                .then_some("all of the temp folder")
                .or(touches(SYSTEM, file).then_some("the system's configuration"));
        };
        if self.is_agents_own(file) && (how.is_some() || rest.contains("/worktrees/")) {
            return None;
        }
        [
            (HOST_STATE, "an agent host's own state"),
            (CACHES, "a toolchain cache that other projects and agents are using"),
            (START_UP, "a shell start-up file"),
            (SSH, "the SSH configuration"),
        ]
        .into_iter()
        .find_map(|(list, name)| touches(list, rest).then_some(name))
    }
}
