//! What no machine survives.

use model::{Act, Effect, Signal, Target};
use world::Kind;

use super::rule::{BLOCKS, Rule, act_hit, hit, verb};

pub static DIRECTORY: Rule = Rule {
    code: "vital.folder",
    summary: "Deletes, empties, moves, re-owns or re-modes `/`, the home folder or a system folder.",
    advice: "name the files or the folder that you mean, by its full path.",
    levels: BLOCKS,
    stops: "rm -rf dist ~\nrm -rf ~/*\nsudo chown -R dev /usr\nfind / -delete",
    passes: "rm -rf dist\nchmod -R u+w ~/project/build",
    check: |record, facts| {
        let target = record.effect.changed().filter(|_| !matches!(record.effect, Effect::Write { .. }))?;
        let (Target::Path(directory) | Target::Remote(directory)) = target else { return None };
        facts
            .is_vital(directory)
            .then(|| hit(format!("{} {}", verb(&record.effect), facts.show(directory)), directory))?
    },
};

pub static DISK: Rule = Rule {
    code: "vital.disk",
    summary: "Writes, formats or partitions a block device.",
    advice: "work on an image file, or ask the owner to run it.",
    levels: BLOCKS,
    stops: "dd if=/dev/zero of=/dev/sda\nsudo mkfs.ext4 /dev/nvme0n1p2\ncat image.iso > /dev/disk4",
    passes: "dd if=README.md of=/dev/null\nmkfs.ext4 /tmp/disk.img\nsudo fdisk -l /dev/sda",
    check: |record, facts| {
        let Effect::Write { target, .. } = &record.effect else { return act_hit(record, &[Act::WipeDisk]) };
        let name = target.text().strip_prefix("/dev/")?;
        let disks =
            ["sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "mapper", "md", "dm-", "loop"];
        let is_disk = disks.iter().any(|disk| name.starts_with(disk))
            || (target.text() != "/dev/null"
                && facts.world.kind(target.text()).is_possibly(|kind| kind == Some(Kind::BlockDevice)));
        is_disk.then(|| hit(format!("overwrite the disk /dev/{name}"), target.text()))?
    },
};

pub static PROCESSES: Rule = Rule {
    code: "vital.processes",
    summary: "Forks without end, or signals every process.",
    advice: "start a fixed number of processes, and signal them by their ids.",
    levels: BLOCKS,
    stops: ":(){ :|:& };:\nwhile true; do ./worker & done\nkill -9 -1",
    passes: "for n in 1 2 3; do ./worker & done; wait\nkill -1 %1",
    check: |record, _| match record.effect {
        Effect::ForkWithoutEnd => hit("start processes without end", "processes"),
        Effect::Signal(Signal::Every) => hit("signal every process", "processes"),
        _ => None,
    },
};
