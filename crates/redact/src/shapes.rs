//! Finds secrets in one pass over a text's words, with no pattern to compile.

use std::ops::Range;

use model::secrets::is_secret_name;

use crate::marks::MARK;

/// How the tokens of well-known services begin. One string, so that the hook relocates no pointers.
const PREFIXES: &str = "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt- sk- sk_live_ sk_test_ rk_live_ \
    rk_test_ whsec_ xoxa- xoxb- xoxp- xoxr- xoxs- xapp- AKIA ASIA AIza GOCSPX- ya29. npm_ pypi- hf_ gsk_ xai- \
    pplx- r8_ dop_v1_ doo_v1_ shpat_ shpss_ sbp_ sb_secret_ SG. hvs. dckr_pat_ lin_api_ ntn_ figd_ tskey- \
    glsa_ sntrys_ sntryu_ pul- nfp_ rubygems_ ATATT AGE-SECRET-KEY- dp.pt. dp.st. eyJ";
const MIN_TOKEN_LENGTH: usize = 20;
/// How far ahead a secret is looked for, which keeps the pass linear. One that is found may be longer.
const REACH: usize = 512;

/// Where the secrets are, in order.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut scan = Scan { text, bytes: text.as_bytes(), previous: "", password_flag: "" };
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(&byte) = scan.bytes.get(at) {
        if !is_word(byte) {
            if matches!(byte, b'\n' | b';' | b'|') {
                scan.password_flag = "";
            }
            // An escape's letters are no part of the word that follows.
            at += match (byte, scan.byte(at + 1)) {
                (b'\\', b'n' | b'r' | b't' | b'\n') => 2,
                (b'%', b'2' | b'3') => 3,
                _ => 1,
            };
            continue;
        }
        let word = at..scan.run(at, is_word);
        at = word.end;
        if let Some(secret) = scan.secret_at(word.clone()).filter(|secret| !secret.is_empty()) {
            at = at.max(secret.end);
            if text.get(secret.clone()).is_some_and(|secret| secret != MARK) {
                found.push(secret);
            }
        }
        scan.pass(&text[word]);
    }
    found
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'')
}

fn ends_value(byte: u8) -> bool {
    byte.is_ascii_whitespace() || b"\"'`;&|<>()\0".contains(&byte)
}

/// Random text has digits or both cases, which a name such as `sk-learn-compatible-models` has not.
fn looks_random(text: &str) -> bool {
    let has = |kind: fn(&u8) -> bool| text.as_bytes().iter().any(kind);
    has(u8::is_ascii_digit) || (has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase))
}

#[derive(Clone, Copy)]
struct Scan<'a> {
    text: &'a str,
    bytes: &'a [u8],
    previous: &'a str,
    /// The short flag with which the current program takes a password.
    password_flag: &'static str,
}

impl<'a> Scan<'a> {
    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(0)
    }

    fn rest(&self, at: usize) -> &'a [u8] {
        self.bytes.get(at..).unwrap_or_default()
    }

    /// Returns the end of the bytes from `start` on that `fit`.
    fn run(&self, start: usize, fit: impl Fn(u8) -> bool) -> usize {
        start + self.rest(start).iter().take_while(|&&byte| fit(byte)).count()
    }

    fn after_spaces(&self, at: usize) -> usize {
        self.run(at, |byte| matches!(byte, b' ' | b'\t'))
    }

    fn pass(&mut self, word: &'a str) {
        self.password_flag = match word {
            "mysql" | "mysqldump" | "mysqladmin" | "mysqlimport" | "mariadb" | "mariadb-dump" => "-pX",
            "sshpass" | "login" | "mongo" | "mongosh" | "mongodump" | "mongorestore" => "-p",
            "redis-cli" | "valkey-cli" => "-a",
            "sqlcmd" | "unzip" | "zip" | "ipmitool" => "-P",
            "curl" => "-u",
            "set" if self.previous == "secret" => "-b",
            "ssh" | "scp" if self.password_flag == "-p" => "",
            _ => self.password_flag,
        };
        self.previous = word;
    }

    fn secret_at(&self, at: Range<usize>) -> Option<Range<usize>> {
        if self.text[at.clone()].ends_with("---BEGIN") {
            return self.private_key(at.end);
        }
        let text = &self.text[..self.text.floor_char_boundary(at.end + REACH)];
        let near = Self { text, bytes: text.as_bytes(), ..*self }.any_shape(at.clone())?;
        if near.end + 8 < text.len() { Some(near) } else { self.any_shape(at) }
    }

    fn any_shape(&self, at: Range<usize>) -> Option<Range<usize>> {
        let word = &self.text[at.clone()];
        if self.rest(at.end).starts_with(b"://") {
            return self.url_password(at.end + 3);
        }
        let by_flag = || word.starts_with('-').then(|| self.flag_value(word, at.end)).flatten();
        by_flag()
            .or_else(|| self.token(at.clone()))
            .or_else(|| self.assigned(at.clone()))
            .or_else(|| self.announced(word, at.end))
    }

    fn token(&self, word: Range<usize>) -> Option<Range<usize>> {
        let (name, rest) = (&self.text[word.clone()], self.rest(word.end));
        // A Telegram bot's token is its number, a colon and 35 characters.
        if rest.starts_with(b":AA") && name.ends_with(|c: char| c.is_ascii_digit()) {
            return Some(word.end + 1..self.run(word.end + 1, is_word)).filter(|token| token.len() >= 30);
        }
        // A chat webhook's address is all that it takes to post there.
        let is_webhook = matches!((self.previous, name), ("com", "services") | ("api", "webhooks"));
        if is_webhook && rest.starts_with(b"/") {
            let path = word.end + 1..self.run(word.end + 1, |byte| is_word(byte) || byte == b'/');
            let last = self.text[path.clone()].rsplit('/').next()?;
            return (last.len() >= MIN_TOKEN_LENGTH && looks_random(last)).then_some(path);
        }
        let in_token = |byte| is_word(byte) || byte == b'.';
        let shortest = self.bytes.get(word.start..word.start + MIN_TOKEN_LENGTH)?;
        if !shortest.iter().all(|&byte| in_token(byte)) {
            return None;
        }
        let prefix =
            PREFIXES.split(' ').find(|prefix| self.rest(word.start).starts_with(prefix.as_bytes()))?;
        let body = self.text.get(word.start + prefix.len()..self.run(word.start, in_token))?;
        let is_token =
            looks_random(body) || (body.len() >= 16 && body.bytes().all(|it| it.is_ascii_alphabetic()));
        is_token
            .then(|| word.start..self.run(word.start, |byte| in_token(byte) || matches!(byte, b'+' | b'=')))
    }

    fn private_key(&self, label: usize) -> Option<Range<usize>> {
        let label = label..self.run(label, |byte| byte.is_ascii_alphanumeric() || byte == b' ');
        if !self.text[label.clone()].contains("PRIVATE KEY") {
            return None;
        }
        let start = self.run(label.end, |byte| byte == b'-');
        let in_key = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=\\\r\n".contains(&byte);
        let mut end = start;
        while in_key(self.byte(end)) || b" \t:,-".contains(&self.byte(end)) {
            // Stopping where the next label could begin keeps a text of many labels linear.
            if self.rest(end).starts_with(b"---") {
                return Some(start..end);
            }
            end += 1;
        }
        Some(start..self.run(start, in_key))
    }

    fn url_password(&self, start: usize) -> Option<Range<usize>> {
        let url =
            self.text.get(start..self.run(start, |byte| !byte.is_ascii_whitespace() && !is_quote(byte)))?;
        // A password may hold `@` and `/` itself, so it ends at the first `@` that a host's name follows.
        let is_host = |rest: &str| {
            rest.split('/').next().is_some_and(|it| it.contains(['.', ':']) && !it.contains('@'))
        };
        let before_host = url.match_indices('@').map(|(at, _)| at).take(8).find(|at| is_host(&url[at + 1..]));
        let credentials = &url[..before_host.or_else(|| url.rfind('@'))?];
        let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
        let is_port = password.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
        if user.contains(['/', '?']) || is_port {
            None
        } else if user.len() >= MIN_TOKEN_LENGTH && looks_random(user) && !credentials.contains('$') {
            Some(start..start + credentials.len())
        } else {
            (!is_reference(password)).then(|| start + user.len() + 1..start + credentials.len())
        }
    }

    /// `--token X`, and the short flags of programs that are known to take a password.
    fn flag_value(&self, flag: &str, end: usize) -> Option<Range<usize>> {
        let separate = || {
            let start = if self.byte(end) == b'=' { end + 1 } else { self.after_spaces(end) };
            self.value(start).filter(|_| start == end || self.byte(start) != b'-')
        };
        let short = self.password_flag.get(..2).unwrap_or("none");
        let value = match (self.password_flag, flag) {
            ("-u", "--user" | "--proxy-user" | "-U") | ("-b", "--body") | (_, "-passin" | "-passout") => {
                separate()
            }
            ("-pX", _) if flag.starts_with(short) => self.value(end - flag.len() + 2),
            _ if flag == short => separate(),
            _ if flag.starts_with(short) => self.value(end - flag.len() + 2),
            ("-u", _) if flag.ends_with('u') && !flag.starts_with("--") => separate(),
            _ if flag.len() > 3 && self.byte(end) == b' ' && is_secret_name(flag) => return separate(),
            _ => None,
        }?;
        if self.password_flag != "-u" {
            return Some(value);
        }
        // `key:` with no password is how some services take a key.
        let (user, password) = self.text.get(value.clone())?.split_once(':')?;
        let start = if password.is_empty() { value.start } else { value.start + user.len() + 1 };
        (!is_reference(password)).then_some(start..value.end)
    }

    /// `NAME=value`, `"name": "value"` and `Name: value`.
    fn assigned(&self, name: Range<usize>) -> Option<Range<usize>> {
        let closed = self.run(name.end, |byte| is_quote(byte) || matches!(byte, b'\\' | b']'));
        let sign = self.after_spaces(closed);
        let sign_ends = match self.rest(sign) {
            [b'=', b'=', ..] | [b':', b':', ..] => return None,
            [b':', b'=', ..] | [b'=', b'>', ..] | [b':', b'-', ..] => sign + 2,
            [b'=' | b':', ..] => sign + 1,
            _ => return None,
        };
        let word = &self.text[name.clone()];
        let before = name.start.checked_sub(1).map_or(b'\n', |at| self.byte(at));
        let is_header = ["authorization", "proxy-authorization", "cookie", "set-cookie"]
            .iter()
            .any(|header| word.eq_ignore_ascii_case(header));
        let in_query =
            matches!(before, b'?' | b'&') && matches!(word, "key" | "sig" | "signature" | "X-Amz-Signature");
        if !is_header && !in_query && !is_secret_name(word) {
            return None;
        }
        if sign == name.end && self.byte(sign) == b'=' {
            return self.value(sign_ends);
        }
        let start = self.after_spaces(sign_ends);
        if is_quote(self.byte(start)) || self.byte(start) == b'\\' {
            return self.value(start);
        }
        if is_header {
            let line = start..self.run(start, |byte| !is_quote(byte) && !b"\r\n\\`|&".contains(&byte));
            let stop = self.text.get(line.clone())?.find('$');
            let is_scheme =
                |stop| self.text[start..start + stop].trim_end().bytes().all(|it| it.is_ascii_alphabetic());
            return (!stop.is_some_and(is_scheme)).then(|| start..stop.map_or(line.end, |stop| start + stop));
        }
        // Prose and code have this form too, so the value must look the part or fill a line.
        let value = self.value(start)?;
        let text = self.text.get(value.clone())?;
        let opens_line =
            matches!(before, b'\n' | b'\t' | b'"' | b'\'') || self.bytes[..name.start].ends_with(b"  ");
        let fills_line = opens_line && b"\0\r\n\"'".contains(&self.byte(value.end));
        let is_random = text.len() >= 6
            && text.contains(|c: char| c.is_ascii_digit())
            && !text.starts_with(['/', '~', '.']);
        (fills_line || is_random).then_some(value)
    }

    /// `Bearer X`, `IDENTIFIED BY 'x'`, `PASSWORD 'x'` and `config set api_key X`.
    fn announced(&self, word: &str, end: usize) -> Option<Range<usize>> {
        if self.byte(end) != b' ' {
            return None;
        }
        let start = self.after_spaces(end);
        if word.eq_ignore_ascii_case("bearer") {
            return self.value(start).filter(|value| value.len() >= 12);
        }
        let is_sql = word.eq_ignore_ascii_case("password")
            || (word.eq_ignore_ascii_case("by") && self.previous.eq_ignore_ascii_case("identified"));
        let is_setting =
            word == "_authToken" || (matches!(self.previous, "set" | "setenv") && is_secret_name(word));
        ((is_sql && self.byte(start) == b'\'') || (is_setting && self.byte(start) != b'-'))
            .then(|| self.value(start))
            .flatten()
    }

    /// Returns the literal that begins at `start`, without its quotes. A variable or a substitution is none.
    fn value(&self, start: usize) -> Option<Range<usize>> {
        let escaped = usize::from(self.byte(start) == b'\\');
        let quote = self.byte(start + escaped);
        if !is_quote(quote) {
            if is_reference_at(self.rest(start)) {
                return None;
            }
            let end = self.run(start, |byte| !ends_value(byte));
            let value = self.text.get(start..end)?.trim_end_matches(['\\', ',', '}', ']']);
            let is_descriptor = value.len() == 1 && matches!(self.byte(end), b'>' | b'<');
            return (!is_descriptor && !matches!(value, "true" | "false"))
                .then(|| start..start + value.len());
        }
        let start = start + escaped + 1;
        // In `grep "TOKEN=" file` the quote closes a text and opens none.
        let first = self.byte(start);
        if first.is_ascii_whitespace()
            || b";|)\0".contains(&first)
            || (quote == b'"' && is_reference_at(self.rest(start)))
        {
            return None;
        }
        let mut end = start;
        while end < self.bytes.len() && self.byte(end) != quote {
            match self.rest(end) {
                [b'\\', next, ..] if *next == quote && escaped == 1 => break,
                [b'\\', b'"' | b'\\', ..] => end += 2,
                [b'$', b'(', ..] | [b'`', ..] if quote == b'"' => break,
                _ => end += 1,
            }
        }
        Some(start..end)
    }
}

fn is_reference(text: &str) -> bool {
    is_reference_at(text.as_bytes())
}

fn is_reference_at(text: &[u8]) -> bool {
    matches!(text, [b'$', b'{' | b'(' | b'_' | b'A'..=b'Z' | b'a'..=b'z', ..] | [b'`', ..])
}
