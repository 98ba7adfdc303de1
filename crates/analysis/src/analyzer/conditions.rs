//! Tracks which earlier commands must have succeeded, as `a && b` makes certain of `a` in `b`.

/// One bit that stands for one command's success. Once the 64 bits run out, a flag is never set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SuccessFlag(u64);

/// The commands that have certainly succeeded at one point of the call.
#[derive(Clone, Copy)]
pub struct PathCondition(pub u64);

impl PathCondition {
    pub fn holds(self, flag: SuccessFlag) -> bool {
        self.0 & flag.0 != 0
    }
}

/// Hands out flags. A command gets one only when something depends on its success.
#[derive(Default)]
pub struct Flags {
    /// The current command's bit, or 0 while it has none.
    pub current: u64,
    used: u32,
}

impl Flags {
    pub fn of_current_command(&mut self) -> SuccessFlag {
        if self.current == 0 {
            self.current = 1u64.checked_shl(self.used).unwrap_or(0);
            self.used += 1;
        }
        SuccessFlag(self.current)
    }
}
