//! Pieces of messages: suggestions, lists, counts and sizes.

/// Ends a message about an unknown `word`: the nearest of `known` if one is near, or else all of them.
pub fn suggest<S: AsRef<str>>(word: &str, known: &[S]) -> String {
    let lower = word.to_lowercase();
    let nearest = known
        .iter()
        .map(|name| (strsim::damerau_levenshtein(&excerpt(&lower), &name.as_ref().to_lowercase()), name.as_ref()))
        .min_by_key(|&(distance, _)| distance);
    match nearest {
        Some((distance, name)) if 3 * distance <= name.len().max(word.len()) + 1 && distance < name.len() => {
            format!("did you mean `{name}`?")
        }
        Some(_) => format!("use {}", alternatives(known)),
        None => "there are none to choose from".to_owned(),
    }
}

/// "`a`, `b` or `c`".
pub fn alternatives<S: AsRef<str>>(names: &[S]) -> String {
    let quoted: Vec<String> = names.iter().map(|name| format!("`{}`", name.as_ref())).collect();
    match quoted.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => quoted.concat(),
    }
}

/// A user's text made fit for a terminal: short, and with control characters spelled out.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 100;
    let mut shown = String::new();
    for letter in text.chars().take(LONGEST) {
        if letter.is_control() && letter != '\t' {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    if text.chars().nth(LONGEST).is_some() { shown + "…" } else { shown }
}

/// "1 body", "2 bodies".
pub fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// A number to six significant digits, with an exponent where that is easier to read.
pub fn short(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs()) { format!("{rounded}") } else { format!("{rounded:e}") }
}

/// A number to three significant digits.
pub fn rough(value: f64) -> String {
    short(format!("{value:.2e}").parse::<f64>().unwrap_or(value) + 0.0)
}

/// "3.2 GB".
pub fn bytes(count: f64) -> String {
    let units = [(1e15, "PB"), (1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    let (size, unit) = units.into_iter().find(|&(size, _)| count >= size).unwrap_or(units[4]);
    format!("{:.1} {unit}", count / size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_gets_one_suggestion_and_a_stranger_gets_the_list() {
        let known = ["method", "law", "tolerance"];
        assert_eq!(suggest("tolerence", &known), "did you mean `tolerance`?");
        assert_eq!(suggest("LAW", &known), "did you mean `law`?");
        assert_eq!(suggest("stiffness", &known), "use `method`, `law` or `tolerance`");
    }

    #[test]
    fn terminal_codes_in_a_users_text_are_spelled_out() {
        assert_eq!(excerpt("a\u{1b}[31m"), "a\\u{1b}[31m");
    }
}
