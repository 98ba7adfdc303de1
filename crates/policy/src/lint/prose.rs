//! Tells prose from code and addresses, and cuts it into words.

/// Stands where code stood, so that no phrase runs across it.
const GAP: char = '\u{fffc}';

pub struct Word<'t> {
    text: &'t str,
    pub folded: String,
    pub line: usize,
    /// Counted from 0.
    pub sentence: usize,
    /// Only blanks or a hyphen stand between it and the word before.
    pub follows_on: bool,
}

/// In lower case, with a plain apostrophe.
pub fn folded(text: &str) -> String {
    text.to_lowercase().replace('’', "'")
}

pub fn as_written(words: &[Word]) -> String {
    words.iter().map(|word| word.text).collect::<Vec<_>>().join(" ")
}

/// Returns the same lines, without fenced blocks, inline code, URLs, paths, flags and identifiers.
pub fn without_code(text: &str) -> String {
    let (mut prose, mut fence) = (String::with_capacity(text.len()), None);
    for line in text.trim_start_matches('\u{feff}').lines() {
        let start = line.trim_start();
        let marker = ["```", "~~~"].into_iter().find(|marker| start.starts_with(marker));
        // A line such as ```x``` is inline code, and opens nothing.
        match (fence, marker.filter(|_| !start.trim_start_matches('`').contains('`'))) {
            (None, None) => outside_backticks(line, &mut prose),
            (None, opened) => fence = opened,
            (Some(_), closed) if closed == fence => fence = None,
            (Some(_), _) => {}
        }
        prose.push('\n');
    }
    prose
}

fn outside_backticks(mut rest: &str, prose: &mut String) {
    while let Some(start) = rest.find('`') {
        plain_words(&rest[..start], prose);
        prose.push(GAP);
        let after = rest[start..].trim_start_matches('`');
        let ticks = &rest[start..rest.len() - after.len()];
        rest = after.split_once(ticks).map_or(after, |(_, rest)| rest);
    }
    plain_words(rest, prose);
}

fn plain_words(text: &str, prose: &mut String) {
    for piece in text.split_inclusive(char::is_whitespace) {
        // A link's text is prose, though its address is not.
        let (piece, address) = piece.split_once("](").unwrap_or((piece, ""));
        let core = piece.trim_matches(|c: char| !c.is_alphanumeric());
        if core.contains(['/', '_', '.', '@', '\\']) || piece.starts_with("--") {
            prose.push(GAP);
            prose.push_str(&piece[piece.trim_end_matches(|c: char| !c.is_alphanumeric()).len()..]);
        } else {
            prose.push_str(piece);
        }
        prose.extend((!address.is_empty()).then_some(GAP));
    }
}

pub fn words(mut rest: &str) -> Vec<Word<'_>> {
    let (mut words, mut line, mut sentence) = (Vec::new(), 1, 0);
    while let Some(start) = rest.find(char::is_alphanumeric) {
        let (gap, from) = rest.split_at(start);
        let end = from.find(|c: char| !c.is_alphanumeric() && !"'’".contains(c)).unwrap_or(from.len());
        let text = from[..end].trim_end_matches(['\'', '’']);
        let breaks = gap.matches('\n').count();
        let is_new_item = breaks > 1 || breaks == 1 && gap.contains(['-', '*']);
        let ends_sentence = is_new_item || gap.contains(['.', '!', '?']);
        line += breaks;
        sentence += usize::from(ends_sentence && !words.is_empty());
        let follows_on = !ends_sentence && (gap == "-" || gap.trim().is_empty());
        words.push(Word { text, folded: folded(text), line, sentence, follows_on });
        rest = &from[text.len()..];
    }
    words
}
