//! The operating system's wrappers, which change a command's rights, limits or surroundings.

use super::row::Operands::{Count, Optional, Until};
use super::row::{Kind, Shell, Wrapper, options};

pub fn wrapper(name: &str) -> Option<Wrapper> {
    rights(name)
        .or_else(|| limits(name))
        .or_else(|| isolation(name))
        .or_else(|| observers(name))
        .or_else(|| launchers(name))
}

/// These run a command as another user or group.
fn rights(name: &str) -> Option<Wrapper> {
    Some(match name {
        "sudo" | "sudo-rs" => options(
            "-A -B -b -E -e -H -i -K -k -l -N -n -P -S -s -V -v --askpass --background --bell --edit \
             --help --list --login --non-interactive --preserve-env --preserve-groups --remove-timestamp \
             --reset-timestamp --set-home --shell --stdin --validate --version",
            "-a -C -c -D -g -h -p -R -r -T -t -U -u --auth-type --chdir --chroot --close-from \
             --command-timeout --group --host --login-class --other-user --prompt --role --type --user",
        )
        .kind(Kind::Superuser)
        .directory("-D --chdir")
        .shell(Shell::With("-s -i --shell --login")),
        "doas" => options("-L -n -s", "-a -C -u").kind(Kind::Superuser).shell(Shell::With("-s")),
        "pkexec" => options("--disable-internal-agent --keep-cwd", "-u --user")
            .kind(Kind::Superuser)
            .shell(Shell::Always),
        "run0" => options(
            "-i --pipe --pty --slice-inherit --via-shell",
            "-D -g -u --background --chdir --description --group --machine --nice --property --setenv \
             --slice --unit --user",
        )
        .kind(Kind::Superuser)
        .directory("-D --chdir")
        .shell(Shell::Always),
        "gosu" | "su-exec" | "setuidgid" => options("", "").operands(Count(1)).kind(Kind::Superuser),
        "sg" => options("", "-c").operands(Count(1)).line("-c").kind(Kind::Joined).shell(Shell::Always),
        "setpriv" => options(
            "-d --clear-groups --dump --init-groups --keep-groups --nnp --reset-env",
            "--ambient-caps --apparmor-profile --bounding-set --egid --euid --groups --inh-caps \
             --pdeathsig --regid --reuid --rgid --ruid --securebits --selinux-label",
        ),
        "chpst" => options("-P -v", "-b -d -e -f -L -l -m -n -o -p -U -u"),
        "fakeroot" => options("-u --unknown-is-real", "-b -i -l -s --faked --lib").shell(Shell::Always),
        "sshpass" => options("-v", "-d -f -P -p").optional("-e"),
        "launchctl" => options("", "").verbs(&["asuser", "bsexec"]).operands(Count(1)),
        _ => return None,
    })
}

/// These limit a command's time, or its share of the machine.
fn limits(name: &str) -> Option<Wrapper> {
    Some(match name {
        "timeout" | "gtimeout" => {
            options("-f -p -v --foreground --preserve-status --verbose", "-k -s --kill-after --signal")
                .operands(Count(1))
        }
        "nice" | "gnice" => options("", "-n --adjustment"),
        "ionice" => options("-t --ignore", "-c -n -P -p -u --class --classdata --pgid --pid --uid"),
        "chrt" => options(
            "-a -b -d -f -i -m -o -p -R -r -v --all-tasks --batch --deadline --fifo --idle --max --other \
             --pid --reset-on-fork --rr --verbose",
            "-D -P -T --sched-deadline --sched-period --sched-runtime",
        )
        .operands(Count(1)),
        "taskset" => options("-a -c -p --all-tasks --cpu-list --pid", "").operands(Count(1)),
        "taskpolicy" => options("-B -b", "-c -d -g -l -p -t"),
        "choom" => options("", "-n -p --adjust --pid"),
        "prlimit" => options(
            "--as --core --cpu --data --fsize --locks --memlock --msgqueue --nice --nofile --noheadings \
             --nproc --raw --rss --rtprio --rttime --sigpending --stack --verbose",
            "-o -p --output --pid",
        )
        .optional("-c -d -e -f -i -l -m -n -q -r -s -t -u -v -x -y"),
        "numactl" => options(
            "-a -b -H -l -s --all --balancing --hardware --localalloc --show",
            "-C -i -m -N -P -p --cpunodebind --interleave --membind --physcpubind --preferred \
             --preferred-many",
        ),
        "cpulimit" => options(
            "-b -f -i -k -m -q -r -v -z --background --foreground --include-children --lazy \
             --monitor-forks --quiet --verbose",
            "-c -e -l -P -p -s --cpu --exe --limit --path --pid --signal",
        ),
        "cgexec" => options("--sticky", "-g"),
        "trickle" => options("-s -v", "-d -L -l -n -t -u -w"),
        "flock" => options(
            "-e -F -n -o -s -u -x --close --exclusive --nb --nonblock --shared --unlock --verbose",
            "-c -E -w --command --conflict-exit-code --timeout --wait",
        )
        .operands(Count(1))
        .line("-c --command"),
        "lockf" => options("-k -n -s -w", "-t").operands(Count(1)),
        _ => return None,
    })
}

/// These give a command other namespaces, another root or a sandbox, which may still hold the user's files.
fn isolation(name: &str) -> Option<Wrapper> {
    Some(match name {
        "unshare" => options(
            "-c -f -r -m -u -i -n -p -U -C -T --mount --uts --ipc --net --pid --user --cgroup --time \
             --fork --keep-caps --kill-child --map-auto --map-current-user --map-root-user --mount-proc",
            "-G -R -S -w --boottime --map-group --map-groups --map-user --map-users --monotonic \
             --propagation --root --setgid --setgroups --setuid --wd",
        )
        .directory("-w --wd")
        .shell(Shell::Always),
        "nsenter" => options(
            "-a -F -r -w -Z -m -u -i -n -p -U -C -T --mount --uts --ipc --net --pid --user --cgroup \
             --time --all --follow-context --preserve-credentials --root --wd",
            "-G -S -t -W --setgid --setuid --target --wdns",
        )
        .kind(Kind::Remote)
        .shell(Shell::Always),
        "chroot" => options("--skip-chdir", "-G -g -u --groups --userspec")
            .operands(Count(1))
            .kind(Kind::Remote)
            .shell(Shell::Always),
        "bwrap" => options(
            "--as-pid-1 --clearenv --die-with-parent --new-session --share-net --unshare-all \
             --unshare-cgroup --unshare-cgroup-try --unshare-ipc --unshare-net --unshare-pid \
             --unshare-user --unshare-user-try --unshare-uts",
            "--argv0 --cap-add --cap-drop --chdir --dev --dir --gid --hostname --mqueue --perms --proc \
             --remount-ro --seccomp --size --tmpfs --uid --unsetenv",
        )
        .paired(
            "--bind --bind-data --bind-fd --bind-try --chmod --dev-bind --dev-bind-try --file --ro-bind \
                 --ro-bind-data --ro-bind-fd --ro-bind-try --setenv --symlink",
        )
        .directory("--chdir"),
        "firejail" => options(
            "--apparmor --noprofile --noroot --nosound --private --private-dev --private-tmp --quiet \
             --seccomp",
            "",
        )
        .shell(Shell::Always),
        "proot" => options("-0", "-b -q -R -r -S -w --bind --cwd --rootfs"),
        "sandbox-exec" => options("", "-D -f -n -p"),
        "flatpak-spawn" => options("--clear-env --host --watch-bus", ""),
        "ip" => options("", "-n -netns").verbs(&["netns exec", "vrf exec"]).operands(Count(1)),
        "setarch" => {
            options("-3 -B -F -I -L -R -S -T -v -X -Z --addr-no-randomize --verbose", "").operands(Optional)
        }
        "arch" => options("-32 -64 -arm64 -arm64e -c -i386 -x86_64 -x86_64h", "-arch -d -e"),
        "faketime" => options("-f -m --exclude-monotonic", "-p --date-prog").operands(Count(1)),
        "proxychains" | "proxychains4" => options("-q", "-f"),
        "torsocks" => {
            options("-d -i -q --debug --isolate --quiet", "-a -P -p -u --address --pass --port --user")
        }
        _ => return None,
    })
}

/// These measure, trace or record a command.
fn observers(name: &str) -> Option<Wrapper> {
    Some(match name {
        "time" | "gtime" => {
            options("-a -h -l -p -q -v --append --portability --quiet --verbose", "-f -o --format --output")
        }
        "strace" => options(
            "-A -C -c -D -d -f -i -k -n -q -r -T -t -v -w -x -Y -y -Z -z --failed-only --follow-forks \
             --seccomp-bpf --summary --summary-only",
            "-a -b -E -e -I -O -o -P -p -S -s -U -u -X --attach --env --output --signal --status \
             --string-limit --trace --trace-path --user",
        ),
        "ltrace" => {
            options("-b -C -c -f -i -L -r -S -T -t", "-A -a -D -e -F -l -n -o -p -s -u -w -x --output")
        }
        "dtruss" => options("-a -c -d -e -f -l -o -s", "-b -n -p -t"),
        "valgrind" => options("-q -s -v --quiet --verbose", ""),
        "perf" => options(
            "-a -d -g -i -q -v --all-cpus --detailed --quiet --verbose",
            "-C -c -e -F -I -o -p -r -t -x --call-graph --cpu --event --freq --output --pid --post --pre \
             --repeat",
        )
        .verbs(&["stat", "record", "trace"])
        .line("--pre --post")
        .partial(),
        "gdb" => options("", "").operands(Until("--args -args")).partial(),
        "lldb" => options("", "").operands(Until("--")).partial(),
        "hyperfine" => options(
            "-i -N --ignore-failure --show-output",
            "-c -D -M -m -n -p -r -S -s -u -w --cleanup --command-name --conclude --export-csv \
             --export-json --export-markdown --input --max-runs --min-runs --output --prepare --reference \
             --runs --setup --shell --style --time-unit --warmup",
        )
        .paired("-L --parameter-list")
        .permuting()
        .kind(Kind::Lines)
        .line("-c -p -s --cleanup --conclude --prepare --reference --setup"),
        "script" => options(
            "-a -d -e -F -f -k -q -r --append --flush --force --quiet --return --timing",
            "-B -c -E -I -m -O -o -T --command --echo --log-in --log-io --log-out --log-timing \
             --logging-format --output-limit",
        )
        .operands(Count(1))
        .line("-c --command"),
        _ => return None,
    })
}

/// These start a command in a session, as a service or with other streams.
fn launchers(name: &str) -> Option<Wrapper> {
    Some(match name {
        "builtin" | "noglob" | "nocorrect" | "nohup" | "busybox" | "toybox" | "winpty" | "eatmydata"
        | "nocache" | "linux32" | "linux64" => options("", ""),
        "exec" => options("-c -l", "-a"),
        "repeat" | "envdir" => options("", "").operands(Count(1)),
        "setsid" => options("-c -f -w --ctty --fork --wait", ""),
        "stdbuf" | "gstdbuf" => options("", "-e -i -o --error --input --output"),
        "unbuffer" => options("-p", ""),
        "chronic" => options("-e -v", ""),
        "ifne" => options("-n", ""),
        "rlwrap" => options("-A -c -i -N -n -R -r", "-b -C -D -f -H -P -S -s"),
        "tini" | "dumb-init" => options("-c -g -s -v -w --single-child --verbose", "-e -p -r --rewrite"),
        "daemonize" => options("-a -v", "-c -E -e -l -o -p -u").directory("-c"),
        "caffeinate" => options("-d -i -m -s -u", "-t -w"),
        "xvfb-run" => options(
            "-a -d -l --auto-display --auto-servernum --listen-tcp",
            "-e -f -n -p -s -w --auth-file --error-file --server-args --server-num --wait \
             --xauth-protocol",
        ),
        "dbus-run-session" => options("", "--config-file --dbus-daemon"),
        "systemd-run" => options(
            "-d -G -P -q -r -S -t --collect --pipe --pty --quiet --remain-after-exit --same-dir --scope \
             --send-sighup --shell --slice-inherit --system --user --wait",
            "-E -H -M -p -u --description --gid --host --machine --nice --on-active --on-boot \
             --on-calendar --on-startup --on-unit-active --on-unit-inactive --property --service-type \
             --setenv --slice --timer-property --uid --unit --working-directory",
        )
        .directory("--working-directory")
        .shell(Shell::With("-S --shell")),
        "systemd-inhibit" => options("--list", "--mode --what --who --why"),
        "systemd-cat" => options("", "-p -t --identifier --priority"),
        "xcrun" => options(
            "-f -k -l -n -r -v --find --kill-cache --log --run --verbose",
            "-sdk -toolchain --sdk --toolchain",
        )
        .unless("-f --find --show-sdk-path --show-sdk-version --version simctl devicectl"),
        _ => return None,
    })
}
