//! Asks a deployed site whether it is well.

use std::io::Read;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use regex_lite::Regex;

use crate::terminal::progress;

const TIMEOUT: Duration = Duration::from_secs(20);
const PAUSE: Duration = Duration::from_secs(2);
const MAX_REDIRECTS: u32 = 5;
const MAX_READ: u64 = 2 << 20;

/// Platforms keep previews out of search on purpose, so only the status counts.
pub fn preview(url: &str, wait: Duration) -> anyhow::Result<()> {
    patiently(wait, || is_indexable(url).map(drop))
}

pub fn production(url: &str, wait: Duration) -> anyhow::Result<()> {
    patiently(wait, || is_indexable(url)?.then_some(()).with_context(|| format!("{url} says noindex")))
}

/// A deploy takes a moment to reach every server.
fn patiently(wait: Duration, probe: impl Fn() -> anyhow::Result<()>) -> anyhow::Result<()> {
    progress(&format!("Waiting up to {} s for the site to answer as it should.", wait.as_secs()));
    let start = Instant::now();
    loop {
        match probe() {
            Err(_) if start.elapsed() < wait => std::thread::sleep(PAUSE),
            result => return result,
        }
    }
}

/// Fails unless the status is a success.
fn is_indexable(url: &str) -> anyhow::Result<bool> {
    let request = https::agent(TIMEOUT).get(url).config().max_redirects(MAX_REDIRECTS).build();
    let mut answer = request.call().with_context(|| format!("{url} does not answer"))?;
    ensure!(answer.status().is_success(), "{url} answers {}", answer.status());
    let mut page = Vec::new();
    answer
        .body_mut()
        .as_reader()
        .take(MAX_READ)
        .read_to_end(&mut page)
        .with_context(|| format!("{url} broke off"))?;
    let mut headers = answer.headers().get_all("x-robots-tag").iter();
    Ok(!headers.any(|value| forbids(&String::from_utf8_lossy(value.as_bytes())))
        && !page_forbids(&String::from_utf8_lossy(&page))?)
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
