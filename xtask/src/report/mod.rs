//! `report.html`, a single page with nothing to fetch, and the same tables as `results.md`.

mod section;

use std::collections::BTreeSet;
use std::path::Path;

pub use self::section::Section;
use crate::wording::html_text;
use crate::{Result, files};

/// What the reader must be told about the results as a whole.
#[derive(Default)]
pub struct Notes {
    pub machines: BTreeSet<String>,
    pub left_out: BTreeSet<String>,
    pub failed: BTreeSet<String>,
    /// The runs that an earlier build may have made.
    pub older_than_program: BTreeSet<String>,
}

impl Notes {
    fn age(&self) -> Option<String> {
        let count = self.older_than_program.len();
        (count > 0)
            .then(|| format!("{count} results in the folder runs are older than the program; remove them to rerun"))
    }

    /// Ends a task. What was left out is only said, but a failure is an error.
    pub fn conclude(&self, out: &Path) -> Result<()> {
        self.left_out.iter().for_each(|note| eprintln!("Left out {note}"));
        self.age().inspect(|age| eprintln!("warning: {age}"));
        println!("{}", out.join("report.html").display());
        let failed: Vec<&str> = self.failed.iter().map(String::as_str).collect();
        if failed.is_empty() { Ok(()) } else { Err(format!("these failed: {}", failed.join(", ")).into()) }
    }
}

pub fn write(out: &Path, [title, preface]: [&str; 2], sections: &[Section], notes: &Notes) -> Result<()> {
    let words: Vec<String> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let mut page = format!(
        "<!doctype html>\n<html lang=en><meta charset=utf-8>\n\
         <meta name=viewport content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>\n{}</style>\n<main>\n<h1>{title}</h1>\n<p>{preface}</p>\n\
         <p>Command: <code>cargo xtask {}</code></p>\n",
        include_str!("style.css"),
        html_text(&shlex::try_join(words.iter().map(String::as_str))?)
    );
    let mut markdown = format!("# {title}\n\n");
    for machine in &notes.machines {
        page += &format!("<p>Hardware: {}</p>\n", html_text(machine));
        markdown += &format!("Hardware: {machine}\n\n");
    }
    page += &(warning("Left out", &notes.left_out) + &warning("Failed", &notes.failed));
    page.extend(notes.age().map(|age| format!("<div class=warning>{age}.</div>\n")));
    for section in sections {
        page += &section.html()?;
        markdown += &section.markdown();
    }
    files::write(&out.join("results.md"), markdown)?;
    files::write(&out.join("report.html"), page + "</main>\n")
}

fn warning(heading: &str, items: &BTreeSet<String>) -> String {
    let list: String = items.iter().map(|item| format!("<li>{}", html_text(item))).collect();
    if items.is_empty() { list } else { format!("<div class=warning><b>{heading}</b><ul>{list}</ul></div>\n") }
}

#[test]
fn a_users_words_stay_text() {
    let (folder, hostile) = (tempfile::tempdir().unwrap(), "<b onclick=\"x\">&");
    let mut section = Section::new("title");
    let mut table = crate::table::Table::new(&["remark"]);
    table.push([hostile]);
    section.table(hostile, table);
    section.text(hostile);
    let words = || BTreeSet::from([hostile.to_owned()]);
    let notes = Notes { machines: words(), left_out: words(), failed: words(), older_than_program: words() };
    write(folder.path(), ["title", "preface"], &[section], &notes).unwrap();
    let page = files::read(&folder.path().join("report.html")).unwrap();
    assert_eq!(page.matches("&lt;b onclick=&quot;x&quot;&gt;&amp;").count(), 6, "{page}");
    assert!(!page.contains("<b onclick"));
}
