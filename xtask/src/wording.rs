//! Numbers and text as people read them.

/// To three significant digits, or to the unit if that is finer.
pub fn rough(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        ..1e-3 => format!("{value:.1e}"),
        99.95.. => format!("{}{}", if value < 0.0 { "-" } else { "" }, count(value.abs().round() as u64)),
        size => format!("{value:.*}", (2.0 - (1.0005 * size).log10().floor()) as usize),
    }
}

/// With commas between the thousands.
pub fn count(value: u64) -> String {
    if value < 1000 { value.to_string() } else { format!("{},{:03}", count(value / 1000), value % 1000) }
}

pub fn percent(share: f64) -> String {
    format!("{}%", rough(100.0 * share))
}

/// To six significant digits, for a CSV file.
pub fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if rounded != 0.0 && rounded.abs() < 1e-4 { format!("{rounded:e}") } else { rounded.to_string() }
}

/// Text that stays text in an element or a quoted attribute.
pub fn html_text(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

#[test]
fn figures_keep_three_digits() {
    let shown = [0.0, 2.5e-5, 0.01234, 9.9999, 12.34, 99.99, 1234567.8].map(rough);
    assert_eq!(shown, ["0", "2.5e-5", "0.0123", "10.0", "12.3", "100", "1,234,568"]);
    assert_eq!([0.1 + 0.2, 1.23456789e-9].map(number), ["0.3", "1.23457e-9"]);
}
