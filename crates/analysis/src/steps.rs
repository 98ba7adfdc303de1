//! The file that `shutgate job run` takes. The gate and the runner cut it in the same way, here.

/// One `# step: NAME` line, and the text up to the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub name: String,
    /// The number of its `# step:` line, from 1.
    pub line: usize,
    pub text: String,
}

/// Returns the text above the first step, which runs before each one, and the steps.
pub fn split(file: &str) -> (String, Vec<Step>) {
    let (mut preamble, mut steps) = (String::new(), Vec::<Step>::new());
    for (index, line) in file.trim_start_matches('\u{feff}').lines().enumerate() {
        match line.strip_prefix('#').and_then(|comment| comment.trim_start().strip_prefix("step:")) {
            Some(name) => steps.push(Step { name: name.trim().into(), line: index + 1, text: String::new() }),
            None => steps.last_mut().map_or(&mut preamble, |step| &mut step.text).extend([line, "\n"]),
        }
    }
    (preamble, steps)
}
