//! Tells the titles and comments above a table that can be skipped from those that say how to read it.

use super::columns::Column;
use super::heading::names;
use super::units;
use crate::csv::Separator;
use crate::numbers::parse;

/// How many words of a line are looked at.
const MOST_WORDS: usize = 200;
/// Words of sentences, which a header does not have.
const PROSE: &str =
    "a an the of for from by with on in at to and is are my our this packing bed spheres particles grains";
/// How the words for a position begin.
const POSITIONS: [&str; 5] = ["position", "centre", "center", "centroid", "coord"];
const FOREIGN_LENGTHS: &str = "km inch inches ft feet px pixel pixels voxel voxels cgs";

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

fn words(line: &str) -> Vec<String> {
    let parts = line.split(|letter: char| !letter.is_alphanumeric() && letter != char::REPLACEMENT_CHARACTER);
    parts.filter(|word| !word.is_empty()).take(MOST_WORDS).map(str::to_lowercase).collect()
}

fn is_number(word: &str) -> bool {
    word.starts_with(|letter: char| letter.is_ascii_digit())
}

/// Whether `line` may say that rows of `width` cells are something else than `x y z r`.
pub(super) fn may_name_columns(line: &str, width: usize) -> bool {
    let words = words(line);
    let has = |wanted: &str| words.iter().any(|word| word == wanted);
    let names_axes = |word: &String| {
        let before = word.strip_prefix('x').is_some_and(|rest| has(&format!("y{rest}")) && has(&format!("z{rest}")));
        before || word.strip_suffix('x').is_some_and(|rest| has(&format!("{rest}y")) && has(&format!("{rest}z")))
    };
    // "Beads of 2 mm diameter" and "diameter 0.002" give a size, not a column.
    let names_diameter = |at: usize| {
        let is_sized = words.get(at + 1).is_some_and(|next| is_number(next))
            || words[..at]
                .last()
                .is_some_and(|unit| units::length(unit.trim_start_matches(char::is_numeric)).is_some());
        is_among("diameter diameters diam dia", &words[at]) && !is_sized
    };
    let mut after_radius = words.iter().skip_while(|word| Column::named(word) != Some(Column::Radius));
    let puts_radius_first = after_radius.any(|word| POSITIONS.iter().any(|stem| word.starts_with(stem)));
    // As in a list with a line for each column: "2: x".
    let mut unnumbered = words.iter().filter(|word| !is_number(word) && !is_among("column col", word));
    let names_one = unnumbered.next().and_then(|word| Column::named(word)).is_some_and(Column::is_length)
        && unnumbered.all(|word| units::length(word).is_some())
        && !line.contains('=')
        && words.last().is_some_and(|word| !is_number(word));
    let fits = |&separator: &Separator| {
        let names = names(line, separator);
        let is_prose = |name: &String| {
            separator == Separator::Spaces && name.len() > 1 && is_among(PROSE, &name.to_lowercase())
                || name.ends_with(':')
                || is_number(name)
                || parse(name).is_some()
        };
        names.len() == width && !names.iter().any(is_prose)
    };
    words.iter().any(names_axes)
        || (0..words.len()).any(names_diameter)
        || puts_radius_first
        || names_one
        || Separator::ALL.iter().any(fits)
}

/// A unit of length, other than the metre, that `line` declares. One after a number only measures that number.
pub(super) fn declared_unit(line: &str) -> Option<String> {
    let words = words(line);
    let is_unit = |word: &str| {
        let is_garbled = word.trim_start_matches(char::REPLACEMENT_CHARACTER) == "m" && word != "m";
        is_garbled || is_among(FOREIGN_LENGTHS, word) || units::length(word).is_some_and(|power| power != 0)
    };
    // The last of a date's pattern, of "2.5 g/cm³" and of "3 mm".
    let is_bound = |before: &String| is_number(before) || is_among("yyyy dd hh g kg", before);
    let at = (0..words.len()).find(|&at| is_unit(&words[at]) && !words[..at].last().is_some_and(is_bound))?;
    Some(words[at].clone())
}
