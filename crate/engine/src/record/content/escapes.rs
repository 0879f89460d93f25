//! Tools' data as it is meant: `{"inn": "\u6a31\u82b1"}` reads `{"inn": "樱花"}`, and base64 is left out.
//!
//! No JSON parser would do. The data may be cut short, follow a line of prose, or be Python's `repr`. Only strings
//! that stand where JSON has them are decoded, so `C:\new` in a log stays as it is.

/// How many times over a string may have been put into JSON.
const NESTING: usize = 8;
/// A run of base64's characters that is shorter may be a name or a number that someone looks for.
const SHORTEST_BLOB: usize = 80;

pub fn decode(data: &str) -> String {
    let mut decoded = String::with_capacity(data.len());
    decode_into(data, NESTING, &mut decoded);
    decoded
}

/// Whether it is bytes, written as text.
pub fn is_blob(text: &str) -> bool {
    let has = |class: fn(&u8) -> bool| text.as_bytes().iter().any(class);
    let is_base64 = |text: &str| text.bytes().all(|c| c.is_ascii_alphanumeric() || b"+/=_-".contains(&c));
    match text.strip_prefix("data:").and_then(|url| url.split_once(";base64,")) {
        Some((_, bytes)) => is_base64(bytes),
        None => {
            text.len() >= SHORTEST_BLOB
                && is_base64(text)
                && [u8::is_ascii_uppercase, u8::is_ascii_lowercase, u8::is_ascii_digit].into_iter().all(has)
        }
    }
}

fn decode_into(mut rest: &str, depth: usize, out: &mut String) {
    if is_blob(rest) {
        return;
    }
    // The last two characters that are not white space.
    let mut before = [None, None];
    while let Some(c) = rest.chars().next() {
        let opens = matches!(before, [_, None | Some('{' | '[' | ',')] | [Some('"' | '\''), Some(':')]);
        if matches!(c, '"' | '\'') && opens && depth > 0 {
            let (string, after) = string(&rest[1..], c);
            out.push(c);
            decode_into(&string, depth - 1, out);
            out.extend(after.map(|_| c));
            rest = after.unwrap_or_default();
        } else {
            // Outside a string, only the escape of a character beyond ASCII cannot be meant as it stands.
            let (c, after) =
                code_point(rest).filter(|(c, _)| !c.is_ascii()).unwrap_or((c, &rest[c.len_utf8()..]));
            out.push(c);
            rest = after;
        }
        if !c.is_whitespace() {
            before = [before[1], Some(c)];
        }
    }
}

/// A string's value, and what follows its closing quote if it has one.
fn string(mut rest: &str, quote: char) -> (String, Option<&str>) {
    let mut value = String::new();
    while let Some(c) = rest.chars().next() {
        if c == quote {
            return (value, Some(&rest[1..]));
        }
        let (c, after) = escape(rest).unwrap_or((c, &rest[c.len_utf8()..]));
        value.push(c);
        rest = after;
    }
    (value, None)
}

fn escape(text: &str) -> Option<(char, &str)> {
    let c = match text.strip_prefix('\\')?.chars().next()? {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'b' | 'f' => ' ',
        c @ ('"' | '\'' | '\\' | '/') => c,
        'x' => return hex(text, "\\x", 2).and_then(|(code, rest)| Some((char::from_u32(code)?, rest))),
        _ => return code_point(text),
    };
    Some((c, &text[2..]))
}

/// `\u6a31`, a pair of surrogates, or Python's `\U0001f338`.
fn code_point(text: &str) -> Option<(char, &str)> {
    let (code, rest) = hex(text, "\\u", 4).or_else(|| hex(text, "\\U", 8))?;
    if let Some(c) = char::from_u32(code) {
        return Some((c, rest));
    }
    let (low, rest) = hex(rest, "\\u", 4)?;
    Some((char::decode_utf16([u16::try_from(code).ok()?, low as u16]).next()?.ok()?, rest))
}

fn hex<'a>(text: &'a str, opening: &str, digits: usize) -> Option<(u32, &'a str)> {
    let (number, rest) = text.strip_prefix(opening)?.split_at_checked(digits)?;
    Some((u32::from_str_radix(number, 16).ok()?, rest))
}
