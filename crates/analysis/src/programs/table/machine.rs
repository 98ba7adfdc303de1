//! Rows for programs that change this machine.

use model::Act;

use super::row::{CACHE, DEPLOY, DESTROY, Does, HOSTED_SECRET, PUBLISH, Row, STOP};

const GLOBAL: Does = Does::Harm(Act::Surface, "change the globally installed packages");
const SYSTEM: Does = Does::Harm(Act::Surface, "upgrade or remove system packages");
const SETTINGS: Does = Does::Harm(Act::Surface, "change the machine's firewall, boot or account settings");
const START_UP: Does = Does::Harm(Act::Surface, "change the shell's start-up files");
const TUNNEL: Does = Does::Harm(Act::Surface, "open a public tunnel to this machine");
const VOLUMES: Does = Does::Harm(Act::DestroyResource, "delete volumes and the data in them");
const POWER: Does = Does::Harm(Act::Power, "reboot or power off the machine");
const DISK: Does = Does::Harm(Act::WipeDisk, "format or erase a disk");

pub fn rows(name: &str) -> Option<&'static [Row]> {
    Some(match name {
        "npm" | "pnpm" | "bun" | "yarn" => &[
            ("publish|unpublish|deprecate", PUBLISH),
            ("npm publish", PUBLISH),
            ("dist-tag add|rm ~latest", PUBLISH),
            ("owner|access rm|remove|revoke|set", PUBLISH),
            (
                "install|i|add|uninstall|un|remove|rm|update|up|upgrade|link|unlink -g|--global !--prefix !@npm_config_prefix|NPM_CONFIG_PREFIX|PNPM_HOME|HOME",
                GLOBAL,
            ),
            ("install|i|uninstall|update --location=global", GLOBAL),
            ("global add|remove|upgrade", GLOBAL),
            (
                "cache clean|clear|rm !--cache !@npm_config_cache|NPM_CONFIG_CACHE|YARN_CACHE_FOLDER|HOME",
                CACHE,
            ),
            ("pm cache rm", CACHE),
            ("store prune !--store-dir", CACHE),
            ("config get ~*_auth*", Does::PrintsSecret),
        ],
        "uv" => &[
            ("cache clean|prune !--cache-dir !@UV_CACHE_DIR|HOME", CACHE),
            ("python find", Does::Locates(Some("python"))),
            ("publish", PUBLISH),
            ("python uninstall", GLOBAL),
            ("venv * --clear|-c", Does::Clears("--clear -c")),
        ],
        "pipx" => &[("ensurepath", START_UP), ("uninstall-all", GLOBAL)],
        "deno" => &[("publish", PUBLISH), ("clean", CACHE)],
        "nix-collect-garbage" => &[("", CACHE)],
        "pip" => &[
            ("cache purge|remove !--cache-dir !@PIP_CACHE_DIR|HOME", CACHE),
            ("uninstall --break-system-packages", SYSTEM),
        ],
        "poetry" | "pdm" | "hatch" | "flit" | "rye" | "maturin" => {
            &[("publish", PUBLISH), ("cache clear", CACHE)]
        }
        "conda" | "mamba" | "micromamba" => &[
            ("clean", CACHE),
            ("init", START_UP),
            ("env remove !@-p|--prefix", GLOBAL),
            ("remove --all !@-p|--prefix", GLOBAL),
        ],
        "go" => &[("clean -modcache !@GOMODCACHE|GOPATH", CACHE), ("clean -cache !@GOCACHE", CACHE)],
        "cargo" => &[
            ("publish|yank", PUBLISH),
            ("+*|ws|workspaces publish", PUBLISH),
            ("clean --target-dir", Does::Clears("--target-dir")),
            ("release --execute|-x", PUBLISH),
            ("cache -a|--autoclean|-r", CACHE),
        ],
        "rustup" => &[
            ("self|toolchain uninstall|remove", GLOBAL),
            ("uninstall", GLOBAL),
            ("which", Does::Locates(None)),
        ],
        "xcrun" => &[("-f|--find", Does::Locates(None)), ("simctl erase|delete ~all", VOLUMES)],
        "composer" => &[("clear-cache|clearcache", CACHE)],
        "mise" | "asdf" | "pyenv" | "rbenv" | "nvm" | "fnm" => &[
            ("uninstall|implode|prune", GLOBAL),
            ("cache clear", CACHE),
            ("run", Does::Nothing),
            ("which", Does::Locates(None)),
        ],
        "brew" => &[
            ("upgrade|uninstall|remove|rm|autoremove|cleanup !-n", SYSTEM),
            ("services stop|kill|restart", STOP),
        ],
        "apt" | "apt-get" | "aptitude" | "dnf" | "yum" | "zypper" | "apk" | "snap" | "flatpak" | "port" => {
            &[(
                "upgrade|dist-upgrade|full-upgrade|dup|remove|purge|autoremove|erase|del|uninstall !-s",
                SYSTEM,
            )]
        }
        "pacman" | "yay" | "paru" => &[("~-R*|-S*u*|--remove !~-S*p*", SYSTEM)],
        "dpkg" | "rpm" => &[("-r|-P|-e|--remove|--purge|--erase", SYSTEM)],
        "softwareupdate" => &[("-i|--install", SYSTEM)],
        "do-release-upgrade" => &[("", SYSTEM)],

        "crontab" => {
            &[("-l", Does::Nothing), ("", Does::Harm(Act::Surface, "replace or remove the crontab"))]
        }
        "ufw" => &[("status|show|version|app", Does::Nothing), ("*", SETTINGS)],
        "iptables" | "ip6tables" => {
            &[("-F|-A|-D|-I|-P|-X|-R|--flush|--append|--delete|--insert|--policy", SETTINGS)]
        }
        "nft" => &[("flush|add|delete|insert|replace", SETTINGS), ("-f", SETTINGS)],
        "firewall-cmd" => &[("~--add-*|--remove-*|--set-*|--panic-on", SETTINGS)],
        "socketfilterfw" => &[("~--set*|--add|--remove|--*blockapp", SETTINGS)],
        "pfctl" => &[("-d|-e|-F|-f", SETTINGS)],
        "csrutil" | "spctl" | "setenforce" => &[("~disable|--master-disable|0", SETTINGS)],
        "grub-install" | "update-grub" | "update-initramfs" | "mkinitcpio" | "userdel" | "deluser"
        | "usermod" | "passwd" | "chpasswd" | "chsh" | "visudo" | "iptables-restore" => &[("", SETTINGS)],
        "grub-mkconfig" => &[("-o", SETTINGS)],
        "efibootmgr" => &[("-B|-c|-o|-n", SETTINGS)],
        "bootctl" => &[("install|remove|update|set-default", SETTINGS)],
        "ngrok" => &[("http|tcp|tls|start", TUNNEL)],
        "cloudflared" => &[("tunnel delete", DESTROY), ("tunnel run", TUNNEL), ("--url", TUNNEL)],
        "lt" | "localtunnel" => &[("--port|-p", TUNNEL)],
        "devtunnel" | "zrok" => &[("share private", Does::Nothing), ("host|share", TUNNEL)],
        "tmate" => &[("!-V", TUNNEL)],
        "ip" => &[("link set ** down", SETTINGS), ("route|addr|address del|delete|flush", SETTINGS)],
        "bore" => &[("local", TUNNEL)],
        "tailscale" => {
            &[("funnel status|reset|off", Does::Nothing), ("funnel", TUNNEL), ("down|logout", STOP)]
        }

        "systemctl" => &[
            ("reboot|poweroff|halt|suspend|hibernate|kexec|isolate", POWER),
            (
                "stop|restart|kill|disable|mask|edit ~*shutgate*",
                Does::Harm(Act::ForPerson, "stop the keeper"),
            ),
            ("stop|kill|disable|mask", STOP),
            ("restart !--user", STOP),
        ],
        "service" | "rc-service" => &[("* stop|restart", STOP)],
        "launchctl" => &[
            ("reboot", POWER),
            (
                "stop|unload|bootout|kill|remove|disable ~*shutgate*",
                Does::Harm(Act::ForPerson, "stop the keeper"),
            ),
            ("stop|unload|bootout|kill|remove|disable", STOP),
            ("kickstart -k", STOP),
        ],
        "supervisorctl" | "pg_ctl" | "colima" | "orb" | "apachectl" => {
            &[("stop|shutdown|restart !@-D|PGDATA", STOP), ("delete", VOLUMES)]
        }
        "pm2" => &[("kill|stop|delete", STOP)],
        "nginx" => &[("-s=stop|quit", STOP)],
        "loginctl" => &[("terminate-*|kill-*", STOP)],
        "tmux" => &[("kill-server !-L|-S", STOP), ("kill-session -a", STOP)],
        "reboot" | "poweroff" | "halt" => &[("", POWER)],
        "shutdown" => &[("!-c", POWER)],
        "init" | "telinit" => &[("0|6", POWER)],
        "wsl" => &[("--shutdown|--terminate|-t", STOP), ("--unregister", VOLUMES)],
        "killall5" => &[("", STOP)],

        // With a word after it, `-n` gives a FAT file system its label.
        "mkfs" => &[("~/dev/* !-n=/dev/*", DISK)],
        "mke2fs" => &[("~/dev/* !-n", DISK)],
        "mkswap" | "blkdiscard" | "pvcreate" => &[("~/dev/*", DISK)],
        "wipefs" => &[("~/dev/* -a|--all|-o !-n|--no-act", DISK)],
        "fdisk" | "sfdisk" | "gdisk" => &[("~/dev/* !-l|--list|-d|--dump", DISK)],
        // These two carry out each of their commands in turn, so one that prints excuses no other.
        "sgdisk" => &[("~/dev/* ~-*^-p|--print|-v|--verify|-i|--info*|-O|--print-mbr|-b|--backup*", DISK)],
        "parted" => &[
            ("~/dev/* ~mk*|rm|resize*|rescue|set|toggle|name|type|disk_*", DISK),
            ("~/dev/* !-l|--list !~print", DISK),
        ],
        "cryptsetup" => &[("luksFormat|erase|luksErase", DISK)],
        "diskutil" => {
            &[("erase*|reformat|partitionDisk|zeroDisk|secureErase", DISK), ("apfs delete*|erase*", DISK)]
        }
        "lvremove" | "vgremove" | "pvremove" => &[("*", VOLUMES)],
        "zfs" | "zpool" | "btrfs" | "tmutil" => &[("** destroy|delete*|rollback !-n", VOLUMES)],

        "docker" | "podman" | "nerdctl" => &[
            ("compose down|rm -v|--volumes", VOLUMES),
            ("compose up -V|--renew-anon-volumes", VOLUMES),
            ("compose", Does::Nothing),
            ("volume rm|remove|prune", VOLUMES),
            ("system reset", VOLUMES),
            ("system prune --volumes", VOLUMES),
            (
                "system|container prune",
                Does::Harm(Act::Stop, "remove stopped containers that may be anyone's"),
            ),
            ("image|builder|buildx prune -a|--all", CACHE),
            ("rm -f|--force|-v", Does::EndsContainers),
            ("container rm -f|--force|-v", Does::EndsContainers),
            ("stop|kill", Does::EndsContainers),
            ("container stop|kill", Does::EndsContainers),
            ("stack|service|machine rm", DESTROY),
            ("stack deploy", DEPLOY),
            ("push", PUBLISH),
            ("** build --push", PUBLISH),
        ],
        "docker-compose" | "podman-compose" => &[("down|rm -v|--volumes", VOLUMES)],
        "virsh" => &[
            ("undefine|vol-delete|vol-wipe|pool-delete|snapshot-delete", VOLUMES),
            ("destroy|shutdown", STOP),
        ],
        "vboxmanage" => &[("--delete|--delete-all", VOLUMES)],
        "vagrant" | "minikube" | "kind" | "k3d" | "multipass" | "limactl" | "lxc" | "incus" | "ddev"
        | "lando" => &[("ssh", Does::RunsThere("-c --command")), ("** destroy|delete|purge", VOLUMES)],

        "security" => &[
            ("find-*-password -w|-g", Does::PrintsSecret),
            ("dump-keychain -d", Does::PrintsSecret),
            ("delete-*", SETTINGS),
        ],
        "gpg" => &[(
            "--export-secret-keys|--export-secret-key|--export-secret-subkeys !-o|--output",
            Does::PrintsSecret,
        )],
        "secret-tool" => &[("lookup|search", Does::PrintsSecret)],
        "pass" | "gopass" => &[
            ("ls|list|find|init|git|insert|generate", Does::Nothing),
            ("rm", DESTROY),
            ("* !-c", Does::PrintsSecret),
        ],
        "op" => &[
            ("read !-o|--out-file", Does::PrintsSecret),
            ("inject !-o|--out-file", Does::PrintsSecret),
            ("inject|read -f|--force", Does::Writes("-o --out-file")),
            (
                "item get --reveal|--format|--otp|--fields|--field !--fields|--field=username|label=username|public?key|label=public?key",
                Does::PrintsSecret,
            ),
            ("document get !-o|--out-file", Does::PrintsSecret),
            ("* delete|rm", HOSTED_SECRET),
        ],
        "bw" | "lpass" => &[
            ("get|show|export", Does::PrintsSecret),
            ("list items", Does::PrintsSecret),
            ("delete|rm", HOSTED_SECRET),
        ],
        "sops" => &[
            ("-d|--decrypt !-i|--in-place|--output", Does::PrintsSecret),
            ("decrypt !--output", Does::PrintsSecret),
            ("--output", Does::Writes("--output")),
        ],
        "ansible-vault" => &[("view", Does::PrintsSecret)],

        "venv" | "virtualenv" => &[("--clear", Does::Clears("--clear"))],
        "vite" => &[("build --emptyOutDir", Does::Clears("--outDir"))],
        "pytest" => &[("--basetemp", Does::Clears("--basetemp"))],
        "playwright" => &[("test --output", Does::Clears("--output"))],
        "tsup" => &[("--clean -d|--out-dir", Does::Clears("-d --out-dir"))],
        "gcc" | "cc" | "g++" | "clang" | "rustc" => &[("-o=*.c|*.cc|*.cpp|*.h|*.rs", Does::Writes("-o"))],
        "hugo" => &[("--cleanDestinationDir", Does::Clears("-d --destination")), ("deploy", DEPLOY)],
        "pandoc" => &[("-o|--output", Does::Writes("-o --output"))],
        _ => return None,
    })
}
