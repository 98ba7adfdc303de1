//! The escapes of `$'...'`.

use model::bytes;

/// Returns the value that `text` spells. Only the bytes of escapes are encoded: the rest is a value already.
pub(super) fn decode(text: &str) -> String {
    let (mut decoded, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(backslash) = rest.find('\\') {
        decoded.push_str(&rest[..backslash]);
        let (mut escapes, mut raw) = (&rest.as_bytes()[backslash..], Vec::new());
        while let Some(after) = escapes.strip_prefix(b"\\") {
            escapes = after;
            escape(&mut escapes, &mut raw);
        }
        decoded.push_str(&bytes::encode(&raw));
        rest = &rest[rest.len() - escapes.len()..];
    }
    decoded.push_str(rest);
    // Bash keeps C strings, so a NUL ends the text.
    decoded.truncate(decoded.find('\0').unwrap_or(decoded.len()));
    decoded
}

fn take_ascii(rest: &mut &[u8]) -> Option<u8> {
    let byte = rest.first().copied().filter(u8::is_ascii)?;
    *rest = &rest[1..];
    Some(byte)
}

/// Decodes the escape after a backslash. It takes only ASCII, so `rest` stays at a character's start.
fn escape(rest: &mut &[u8], decoded: &mut Vec<u8>) {
    if let Some(value) = number(rest, 8, 3) {
        return decoded.push(value as u8);
    }
    let Some(letter) = take_ascii(rest) else { return decoded.push(b'\\') };
    let byte = match letter {
        b'a' => Some(7),
        b'b' => Some(8),
        b'e' | b'E' => Some(27),
        b'f' => Some(12),
        b'n' => Some(b'\n'),
        b'r' => Some(b'\r'),
        b't' => Some(b'\t'),
        b'v' => Some(11),
        b'\\' | b'\'' | b'"' | b'?' => Some(letter),
        b'c' => take_ascii(rest).map(|byte| if byte == b'?' { 127 } else { byte & 31 }),
        b'x' if rest.starts_with(b"{") => {
            *rest = &rest[1..];
            let value = number(rest, 16, usize::MAX).unwrap_or(0);
            *rest = rest.strip_prefix(b"}").unwrap_or(rest);
            Some(value as u8)
        }
        b'x' => number(rest, 16, 2).map(|value| value as u8),
        b'u' | b'U' => match number(rest, 16, if letter == b'u' { 4 } else { 8 }) {
            Some(value) => {
                let character = char::from_u32(value).unwrap_or(char::REPLACEMENT_CHARACTER);
                return decoded.extend(character.encode_utf8(&mut [0; 4]).bytes());
            }
            None => None,
        },
        _ => None,
    };
    match byte {
        Some(byte) => decoded.push(byte),
        None => decoded.extend([b'\\', letter]),
    }
}

/// Takes up to `max_digits` digits.
fn number(rest: &mut &[u8], radix: u32, max_digits: usize) -> Option<u32> {
    let digits = rest.iter().take(max_digits).map_while(|&byte| char::from(byte).to_digit(radix));
    let (count, value) =
        digits.fold((0, 0_u32), |(count, value), digit| (count + 1, value.wrapping_mul(radix) + digit));
    *rest = &rest[count..];
    (count > 0).then_some(value)
}
