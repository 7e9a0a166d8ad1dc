//! Mends what word processors, Fortran and other habits do to a scene, wherever it can mean only one thing.
//!
//! It is tried only on text that is not TOML, leaves strings and comments alone, and keeps every line in its place.

use granular_io::numbers::groups_thousands;

pub(super) fn repair(text: &str) -> String {
    let (mut mended, mut rest): (String, &str) = (String::with_capacity(text.len()), text);
    // How many brackets are open in the current value; `None` among keys.
    let mut depth: Option<usize> = None;
    while let Some(letter) = rest.chars().next() {
        let length: usize = match letter {
            '#' => keep(&rest[..rest.find('\n').unwrap_or(rest.len())], &mut mended),
            // The fence around a scene that was copied from a page.
            '`' if rest.starts_with("```") && depth.is_none() => rest.find('\n').unwrap_or(rest.len()),
            '"' | '\'' => string(rest, letter, &mut mended),
            '“' | '”' | '„' | '‘' | '’' => curly_string(rest, letter, &mut mended),
            _ if is_in_word(letter) && depth.is_some() => word(rest, depth == Some(0), &mut mended),
            _ => {
                depth = match (letter, depth) {
                    ('=', None) => Some(0),
                    ('[' | '{', Some(depth)) => Some(depth + 1),
                    (']' | '}', Some(depth)) => Some(depth.saturating_sub(1)),
                    ('\n', Some(0)) => None,
                    _ => depth,
                };
                match letter {
                    '\u{200b}' | '\u{feff}' | '\u{1a}' => {}
                    _ if letter.is_whitespace() && letter != '\n' => mended.push(' '),
                    _ => mended.push(letter),
                }
                letter.len_utf8()
            }
        };
        rest = &rest[length..];
    }
    mended
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "._+-\u{2212}\u{2013}".contains(letter)
}

/// Each of these takes something off the front of the text, and returns its length.
fn keep(text: &str, mended: &mut String) -> usize {
    mended.push_str(text);
    text.len()
}

fn string(text: &str, quote: char, mended: &mut String) -> usize {
    let triple = quote.to_string().repeat(3);
    if let Some(inside) = text.strip_prefix(&triple) {
        return keep(&text[..inside.find(&triple).map_or(text.len(), |end| end + 6)], mended);
    }
    let mut escaped = false;
    let closes = |letter: char| {
        let ends = (letter == quote && !escaped) || letter == '\n';
        escaped = quote == '"' && letter == '\\' && !escaped;
        ends
    };
    let end = text[1..].find(closes);
    keep(&text[..end.map_or(text.len(), |end| end + 2)], mended)
}

fn curly_string(text: &str, opening: char, mended: &mut String) -> usize {
    let inside = &text[opening.len_utf8()..];
    let closing = if "‘’".contains(opening) { "‘’'\n" } else { "“”\"\n" };
    match inside.char_indices().find(|&(_, letter)| closing.contains(letter)) {
        Some((end, letter)) if letter != '\n' => {
            mended.push_str(&format!("\"{}\"", inside[..end].replace('\\', "\\\\").replace('"', "\\\"")));
            opening.len_utf8() + end + letter.len_utf8()
        }
        // The parser will name the stray quote.
        found => keep(&text[..opening.len_utf8() + found.map_or(inside.len(), |(end, _)| end)], mended),
    }
}

/// A comma can be a decimal mark only in a value that stands `alone`, outside any list.
fn word(text: &str, alone: bool, mended: &mut String) -> usize {
    let word = &text[..text.find(|c: char| !(is_in_word(c) || alone && c == ',')).unwrap_or(text.len())];
    let plain = word.to_lowercase().replace(['\u{2212}', '\u{2013}'], "-").replace(',', ".");
    let is_key = text[word.len()..].trim_start_matches([' ', '\t']).starts_with('=');
    let in_doubt = is_key || groups_thousands(word, ',') || word.ends_with(',');
    match (plain.parse::<i64>(), plain.replace('d', "e").parse::<f64>()) {
        _ if in_doubt => mended.push_str(word),
        (Ok(whole), _) if whole != 0 => mended.push_str(&whole.to_string()),
        (_, Ok(number)) if !number.is_nan() => mended.push_str(&format!("{number:e}")),
        _ if ["true", "false"].contains(&plain.as_str()) => mended.push_str(&plain),
        _ => mended.push_str(word),
    }
    word.len()
}
