//! Asks a deployed site whether it is well.

use std::io::Read;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use regex_lite::Regex;

use crate::operator::{Operator, Progress};

const PAUSE: Duration = Duration::from_secs(2);
const MAX_PAGE_BYTES: u64 = 2 << 20;

/// Probes a preview. Platforms keep previews out of search on purpose, so only the status counts.
pub fn preview(operator: &dyn Operator, url: &str, wait: Duration) -> anyhow::Result<()> {
    retry(operator, wait, || is_indexable(operator, url).map(drop))
}

pub fn production(operator: &dyn Operator, url: &str, wait: Duration) -> anyhow::Result<()> {
    retry(operator, wait, || {
        is_indexable(operator, url)?.then_some(()).with_context(|| format!("{url} says noindex"))
    })
}

/// Repeats `probe` until it succeeds or `wait` is over. A deploy takes a moment to reach every server.
fn retry(
    operator: &dyn Operator,
    wait: Duration,
    probe: impl Fn() -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    operator.report(Progress::Probing(wait));
    let start = Instant::now();
    loop {
        match probe() {
            Err(_) if start.elapsed() < wait => std::thread::sleep(PAUSE),
            result => return result,
        }
    }
}

/// Returns whether search engines may index the page. Fails unless its status is a success.
fn is_indexable(operator: &dyn Operator, url: &str) -> anyhow::Result<bool> {
    let page = operator.fetch(url).with_context(|| format!("{url} does not answer"))?;
    ensure!(page.is_success, "{url} answers {}", page.status);
    let mut body = Vec::new();
    page.body.take(MAX_PAGE_BYTES).read_to_end(&mut body).with_context(|| format!("{url} broke off"))?;
    Ok(!page.robots_tags.iter().any(|tag| forbids(tag)) && !page_forbids(&String::from_utf8_lossy(&body))?)
}

fn forbids(directives: &str) -> bool {
    directives
        .to_lowercase()
        .split(',')
        .any(|directive| directive.contains("noindex") || directive.trim() == "none")
}

fn page_forbids(page: &str) -> anyhow::Result<bool> {
    // Comments and scripts are matched only to be passed over.
    let tags = Regex::new(r"(?is)<!--.*?-->|<script\b.*?</script|(<meta\b[^>]*>)")?;
    let for_robots = Regex::new(r#"(?i)\bname\s*=\s*["']?(robots|googlebot|bingbot)["'\s>/]"#)?;
    let content = Regex::new(r#"(?i)\bcontent\s*=\s*["']?([^"'>]*)"#)?;
    let metas = tags.captures_iter(page).filter_map(|found| found.get(1)).map(|tag| tag.as_str());
    Ok(metas
        .filter(|tag| for_robots.is_match(tag))
        .filter_map(|tag| content.captures(tag))
        .any(|found| forbids(&found[1])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_live_tag_for_robots_forbids() {
        for page in
            ["<META content='follow, NOINDEX' name=robots>", "<meta\nname=\"googlebot\" content=\"none\"/>"]
        {
            assert_eq!(page_forbids(page).ok(), Some(true), "{page}");
        }
        for page in [
            "<p>noindex</p><meta name=description content=noindex>",
            "<!-- <meta name=robots content=noindex> -->",
            "<meta name=robots content='index, max-image-preview:none'>",
        ] {
            assert_eq!(page_forbids(page).ok(), Some(false), "{page}");
        }
    }
}
