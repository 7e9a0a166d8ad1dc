//! A crate's code as words and marks, without its comments, literals and tests.

use std::path::{Path, PathBuf};

use crate::{Result, files};

/// The code of one file.
pub struct Module {
    pub file: PathBuf,
    /// The names that lead to it from the crate's root.
    pub path: Vec<String>,
    pub tokens: Vec<String>,
}

/// The crate's `root` file, and then every file that its `mod` declarations reach.
pub fn modules(root: &Path) -> Result<Vec<Module>> {
    let (mut modules, mut pending) = (Vec::new(), vec![(root.to_owned(), Vec::<String>::new())]);
    while let Some((file, path)) = pending.pop() {
        let tokens = without_tests(&tokens(&files::read(&file)?));
        for [_, name, _] in tokens.array_windows().filter(|[first, _, last]| first == "mod" && last == ";") {
            let path = [&path[..], std::slice::from_ref(name)].concat();
            let stem = root.with_file_name(path.join("/"));
            let single = Some(stem.with_extension("rs")).filter(|file| file.exists());
            pending.push((single.unwrap_or(stem.join("mod.rs")), path));
        }
        modules.push(Module { file, path, tokens });
    }
    Ok(modules)
}

fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let word = text.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(text.len());
        let ignored = ignored(text, word).or(first.is_whitespace().then_some(first.len_utf8()));
        let length = ignored.unwrap_or(if text.starts_with("::") { 2 } else { word.max(first.len_utf8()) });
        tokens.extend(ignored.is_none().then_some(&text[..length]));
        text = &text[length..];
    }
    tokens
}

/// The length of the comment or literal that begins `text`, whose first `word` bytes are a word.
fn ignored(text: &str, word: usize) -> Option<usize> {
    let past = |from: usize, end: &str| text[from..].find(end).map_or(text.len(), |at| from + at + end.len());
    let hashes = text[word..].bytes().take_while(|&byte| byte == b'#').count();
    match text.as_bytes() {
        [b'/', b'/', ..] => Some(past(2, "\n")),
        [b'/', b'*', ..] => Some(past(2, "*/")),
        [b'\'', b'\\', ..] => Some(past(3, "'")),
        // A lifetime has no second quote.
        [b'\'', ..] if text.chars().nth(2) == Some('\'') => Some(past(text.ceil_char_boundary(2), "'")),
        [b'"', rest @ ..] => {
            let mut escaped = false;
            let closes = |&byte: &u8| {
                let is_plain = !escaped;
                escaped = is_plain && byte == b'\\';
                is_plain && byte == b'"'
            };
            rest.iter().position(closes).map(|at| at + 2)
        }
        _ if ["r", "br", "cr"].contains(&&text[..word]) && text[word + hashes..].starts_with('"') => {
            Some(past(word + hashes + 1, &format!("\"{}", "#".repeat(hashes))))
        }
        _ => None,
    }
}

/// Leaves out each item under `#[test]`, `#[cfg(test)]` or `#[cfg(all(test, ...))]`.
fn without_tests(mut tokens: &[&str]) -> Vec<String> {
    let mut kept = Vec::new();
    while let [first, ..] = tokens {
        let length = match tokens {
            ["#", "[", "test", "]", ..]
            | ["#", "[", "cfg", "(", "test", ..]
            | ["#", "[", "cfg", "(", "all", "(", "test", ..] => item_length(tokens),
            _ => {
                kept.push((*first).to_owned());
                1
            }
        };
        tokens = &tokens[length..];
    }
    kept
}

/// An item ends with a semicolon or a block, or else with what encloses it.
fn item_length(tokens: &[&str]) -> usize {
    let mut depth = 0;
    for (at, &token) in tokens.iter().enumerate() {
        depth += i32::from(matches!(token, "(" | "[" | "{")) - i32::from(matches!(token, ")" | "]" | "}"));
        if depth < 0 || (depth == 0 && matches!(token, ";" | "}")) {
            return at + usize::from(depth == 0);
        }
    }
    tokens.len()
}

/// The crate of these files, each with its name and its text. The first is the root.
#[cfg(test)]
pub fn sample(texts: &[(&str, &str)]) -> Vec<Module> {
    let folder = tempfile::tempdir().unwrap();
    texts.iter().for_each(|(name, text)| files::write(&folder.path().join(name), text).unwrap());
    let relative = |module: Module| Module { file: module.file.strip_prefix(folder.path()).unwrap().into(), ..module };
    modules(&folder.path().join(texts[0].0)).unwrap().into_iter().map(relative).collect()
}

#[test]
fn comments_literals_and_tests_are_not_code() {
    let text = r##"a // b
        /* c */ "d \" e \\" '"' '\'' 'é' r#"f " g"# &'h i::j #[cfg(test)] mod k { fn l() {} } #[cfg(test)] mod m; n"##;
    assert_eq!(sample(&[("lib.rs", text)])[0].tokens.join(" "), "a & ' h i :: j n");
}
