//! What an experiment has to show: its part of the report, and its files.

use std::path::{Path, PathBuf};

use base64::display::Base64Display;
use base64::engine::general_purpose::STANDARD;

use crate::plot::{self, Panel};
use crate::table::Table;
use crate::wording::html_text;
use crate::{Result, files};

pub struct Section {
    pub title: &'static str,
    blocks: Vec<Block>,
    /// The CSV files, by name.
    data: Vec<(&'static str, Table)>,
    /// The plots with nothing to show, whose files from before must go.
    empty_plots: Vec<&'static str>,
}

enum Block {
    Text(String),
    Table { caption: String, table: Table },
    Plot { file: &'static str, svg: String },
    Picture { file: PathBuf, description: &'static str },
}

impl Section {
    pub fn new(title: &'static str) -> Self {
        Self { title, blocks: Vec::new(), data: Vec::new(), empty_plots: Vec::new() }
    }

    pub fn text(&mut self, paragraph: impl Into<String>) {
        self.blocks.push(Block::Text(paragraph.into()));
    }

    pub fn table(&mut self, caption: impl Into<String>, table: Table) {
        self.blocks.push(Block::Table { caption: caption.into(), table });
    }

    pub fn data(&mut self, file: &'static str, table: Table) {
        self.data.push((file, table));
    }

    /// Panels with nothing to show are left out, and so is a plot with none.
    pub fn plot(&mut self, file: &'static str, title: &str, panels: impl IntoIterator<Item = Panel>) -> Result<()> {
        let panels: Vec<Panel> = panels.into_iter().filter(|panel| !panel.is_empty()).collect();
        if panels.is_empty() {
            self.empty_plots.push(file);
        } else {
            self.blocks.push(Block::Plot { file, svg: plot::figure(title, &panels)? });
        }
        Ok(())
    }

    /// A PNG file.
    pub fn picture(&mut self, file: PathBuf, description: &'static str) {
        self.blocks.push(Block::Picture { file, description });
    }

    /// Writes the CSV and SVG files.
    pub fn write(&self, out: &Path) -> Result<()> {
        self.data.iter().try_for_each(|(file, table)| table.write(&out.join(file)))?;
        self.empty_plots.iter().try_for_each(|file| files::remove(&out.join(file)))?;
        self.blocks.iter().try_for_each(|block| match block {
            Block::Plot { file, svg } => files::write(&out.join(file), svg),
            _ => Ok(()),
        })
    }

    pub fn html(&self) -> Result<String> {
        let mut html = format!("<h2>{}</h2>\n", html_text(self.title));
        for block in &self.blocks {
            html += &match block {
                Block::Text(text) => format!("<p>{}</p>\n", html_text(text)),
                Block::Table { caption, table } => {
                    format!("<figure><figcaption>{}</figcaption>{}</figure>\n", html_text(caption), table.html())
                }
                Block::Plot { svg, .. } => format!("<figure>{svg}</figure>\n"),
                Block::Picture { file, description } => {
                    let png =
                        std::fs::read(file).map_err(|error| format!("cannot read {}: {error}", file.display()))?;
                    let source = Base64Display::new(&png, &STANDARD);
                    format!("<figure><img alt=\"{description}\" src=\"data:image/png;base64,{source}\"></figure>\n")
                }
            };
        }
        let links: Vec<String> = self.data.iter().map(|(file, _)| format!("<a href=\"{file}\">{file}</a>")).collect();
        Ok(if links.is_empty() { html } else { format!("{html}<p class=note>Every run: {}</p>\n", links.join(", ")) })
    }

    /// The tables alone.
    pub fn markdown(&self) -> String {
        let tables = self.blocks.iter().filter_map(|block| match block {
            Block::Table { caption, table } => Some(format!("{caption}\n\n{}\n", table.markdown())),
            _ => None,
        });
        format!("## {}\n\n{}", self.title, tables.collect::<String>())
    }
}
