//! Numbers as programs and people write them: decimal commas, Fortran's exponents, a typographic minus.

use crate::limits::{LARGEST_ID, LARGEST_NUMBER};

/// The value of `cell`, with either decimal mark. It may be infinite or NaN.
pub(crate) fn parse(cell: &str) -> Option<f64> {
    if let Ok(value) = cell.parse() {
        return Some(value);
    }
    let plain = |letter: char| match letter {
        ',' => '.',
        'D' | 'd' => 'e',
        '\u{2212}' => '-',
        other => other,
    };
    let mut text: String = cell.chars().map(plain).collect();
    // Fortran drops the letter to make room for a third digit: 1.5-100.
    if let [.., b'0'..=b'9', b'+' | b'-', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] = text.as_bytes()
        && text.contains('.')
    {
        text.insert(text.len() - 4, 'e');
    }
    text.parse().ok()
}

/// An id, which a spreadsheet may have turned into `12.0`.
pub(crate) fn parse_id(cell: &str) -> Result<u64, &'static str> {
    const EXACT: f64 = (1u64 << 53) as f64;
    let as_float = || parse(cell).filter(|id| (0.0..EXACT).contains(id) && id.fract() == 0.0).map(|id| id as u64);
    if groups_thousands(cell, ',') {
        return Err("which may have a thousands separator; write it without");
    }
    let id: Option<u64> = cell.parse().ok().or_else(as_float);
    id.filter(|&id| id <= LARGEST_ID).ok_or("which is not a whole number from 0 to 2^63 - 1")
}

/// Whether `cell` could as well be a whole number with `mark` between its thousands, like 1,250.
pub fn groups_thousands(cell: &str, mark: char) -> bool {
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    cell.trim_start_matches(['-', '+', '\u{2212}']).split_once(mark).is_some_and(|(before, after)| {
        (1..=3).contains(&before.len())
            && !before.starts_with('0')
            && after.len() == 3
            && digits(before)
            && digits(after)
    })
}

/// The finite value of `cell`, or the end of a sentence that says what is wrong with it.
pub fn parse_finite(cell: &str) -> Result<f64, String> {
    match parse(cell) {
        Some(value) if value.abs() <= LARGEST_NUMBER => Ok(value),
        Some(_) => Err(format!("which is not a finite number of at most {LARGEST_NUMBER:e}")),
        None if parse(&cell.replace([',', '.', ' ', '\'', '\u{a0}', '\u{202f}'], "")).is_some() => {
            Err("which is not a number; write it without thousands separators".to_owned())
        }
        None => Err("which is not a number".to_owned()),
    }
}

/// `vector` at unit length, unless it is zero. One that is already a unit to rounding keeps its bits.
pub fn unit<const N: usize>(vector: [f64; N]) -> Option<[f64; N]> {
    let length = vector.iter().map(|part| part * part).sum::<f64>().sqrt();
    let divisor = if (length - 1.0).abs() < 1e-14 { 1.0 } else { length };
    (length > 1e-150).then(|| vector.map(|part| part / divisor))
}

/// Moves the decimal point, so that 4.1 mm has the bits of 0.0041 m, which dividing by 1000 would miss.
pub(crate) fn shift(value: f64, exponent: i32) -> f64 {
    if exponent == 0 { value } else { format!("{value}e{exponent}").parse().unwrap_or(value) }
}

/// A factor. A power of ten only moves the decimal point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scale {
    Decades(i32),
    Factor(f64),
}

impl Scale {
    pub fn new(factor: f64) -> Self {
        let decades: Option<i32> = format!("{factor:e}").strip_prefix("1e").and_then(|power| power.parse().ok());
        decades.map_or(Self::Factor(factor), Self::Decades)
    }

    pub fn apply(self, value: f64) -> f64 {
        match self {
            Self::Decades(exponent) => shift(value, exponent),
            Self::Factor(factor) => value * factor,
        }
    }
}

/// Watches a file's points and commas, so that a thousands separator is never taken for a decimal mark.
#[derive(Default)]
pub(crate) struct DecimalMarks {
    point: Mark,
    comma: Mark,
}

#[derive(Default)]
struct Mark {
    /// Whether it was seen where it can only mark decimals.
    is_decimal: bool,
    /// The first line and cell in which it may as well part thousands.
    doubtful: Option<(u64, String)>,
}

impl DecimalMarks {
    pub fn note(&mut self, cell: &str, line: u64) {
        let (mark, letter) = match cell.bytes().find(|byte| b".,".contains(byte)) {
            Some(b'.') => (&mut self.point, '.'),
            Some(_) => (&mut self.comma, ','),
            None => return,
        };
        if groups_thousands(cell, letter) {
            mark.doubtful.get_or_insert_with(|| (line, cell.to_owned()));
        } else {
            mark.is_decimal = true;
        }
    }

    /// At the end of the file, a line and a cell that could mean two things.
    ///
    /// 1.250 is in doubt among decimal commas, and 1,250 is in doubt unless the file has decimal commas alone.
    pub fn doubt(&self) -> Option<&(u64, String)> {
        let Self { point, comma } = self;
        let commas_alone = comma.is_decimal && !point.is_decimal;
        comma.doubtful.as_ref().filter(|_| !commas_alone).or(point.doubtful.as_ref().filter(|_| comma.is_decimal))
    }
}
