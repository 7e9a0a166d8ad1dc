//! Text and numbers on their way into the page.

use std::fmt::{self, Write};

use granular_io::wording::rough;

/// A user's text, which stays text in an element and in a quoted attribute.
pub(super) struct Text<'a>(pub &'a str);

impl fmt::Display for Text<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LONGEST: usize = 1000;
        for letter in self.0.chars().take(LONGEST) {
            match letter {
                '<' | '>' | '&' | '"' | '\'' => write!(out, "&#{};", u32::from(letter))?,
                _ if letter.is_control() => out.write_char(' ')?,
                _ => out.write_char(letter)?,
            }
        }
        out.write_str(if self.0.chars().nth(LONGEST).is_some() { "…" } else { "" })
    }
}

/// A number to three significant digits, with a true minus sign.
pub fn figure(value: f64) -> String {
    rough(value).replace('-', "−")
}

/// A whole number with commas between the thousands.
pub fn count(value: u64) -> String {
    match value {
        ..1000 => value.to_string(),
        _ => format!("{},{:03}", count(value / 1000), value % 1000),
    }
}

/// A table whose first column holds names, and whose others hold numbers.
pub(super) fn table<'a>(
    out: &mut impl Write,
    header: &[&str],
    rows: impl Iterator<Item = (&'a str, Vec<String>)>,
) -> fmt::Result {
    write!(out, "<div class=scroll><table class=numbers><tr>")?;
    header.iter().try_for_each(|title| write!(out, "<th>{title}"))?;
    for (name, cells) in rows {
        write!(out, "<tr><td>{}", Text(name))?;
        cells.iter().try_for_each(|cell| write!(out, "<td>{cell}"))?;
    }
    writeln!(out, "</table></div>")
}
