//! HTML as plain text, with its paragraphs, lists, code and the addresses of its links.
//!
//! `html5gum` reads the tags and entities. Of the libraries that also lay out the text, `html2text` brings a whole
//! browser's parser, and `nanohtml2text` leaves the tags and entities in a block of code.

use html5gum::{Token, Tokenizer};

pub fn plain(html: &str) -> String {
    let (mut text, mut link, mut in_code) = (String::new(), None, false);
    for token in Tokenizer::new(html).flatten() {
        match token {
            Token::String(words) if in_code => text.push_str(&String::from_utf8_lossy(&words)),
            Token::String(words) => {
                for c in String::from_utf8_lossy(&words).chars() {
                    if !c.is_ascii_whitespace() {
                        text.push(c);
                    } else if !text.ends_with([' ', '\n']) {
                        text.push(' ');
                    }
                }
            }
            Token::StartTag(tag) => match &tag.name[..] {
                b"a" => {
                    link =
                        tag.attributes.get(&b"href"[..]).map(|url| String::from_utf8_lossy(url).into_owned())
                }
                b"br" => text.push('\n'),
                b"li" => {
                    end_line(&mut text, "\n");
                    text.push_str("- ");
                }
                b"td" | b"th" if !text.is_empty() && !text.ends_with('\n') => {
                    text.push_str(if text.ends_with(' ') { "| " } else { " | " });
                }
                b"tr" => end_line(&mut text, "\n"),
                b"pre" => {
                    end_line(&mut text, "\n\n");
                    in_code = true;
                }
                // A list item's first paragraph stays beside its dash.
                name if is_block(name) && !text.ends_with("- ") => end_line(&mut text, "\n\n"),
                _ => {}
            },
            Token::EndTag(tag) => match &tag.name[..] {
                b"a" => {
                    text.extend(link.take().filter(|url| !text.ends_with(url)).map(|url| format!(" ({url})")))
                }
                name if is_block(name) => {
                    in_code &= name != b"pre";
                    end_line(&mut text, "\n\n");
                }
                _ => {}
            },
            _ => {}
        }
    }
    text.trim().to_owned()
}

fn is_block(name: &[u8]) -> bool {
    matches!(
        name,
        b"p" | b"div" | b"pre" | b"ul" | b"ol" | b"table" | b"blockquote" | b"hr" | [b'h', b'1'..=b'6']
    )
}

fn end_line(text: &mut String, breaks: &str) {
    if !text.ends_with(breaks) {
        text.truncate(text.trim_end().len());
        text.push_str(breaks);
    }
}
