//! The page, section by section.

use std::fmt::{self, Formatter};

use base64::display::Base64Display;
use base64::engine::general_purpose::STANDARD;

use super::chart::Chart;
use super::history::{History, MOST_NAMES};
use super::html::{Text, count, figure, table};
use super::series::Series;
use crate::output::{Status, Summary, csv_text};
use crate::scene::Scene;
use crate::wording::short;

const MOST_VALUES: usize = 200;

pub(super) struct Page<'a> {
    pub scene: &'a Scene,
    pub summary: &'a Summary,
    pub warnings: &'a [String],
    pub history: &'a History,
    /// A PNG file.
    pub picture: &'a [u8],
}

impl fmt::Display for Page<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let name = Text(&self.scene.name);
        writeln!(
            out,
            "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n\
             <meta name=viewport content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=Content-Security-Policy \
             content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n\
             <title>{name}</title>\n<style>\n{}</style>\n<main>\n<h1>{name}</h1>",
            include_str!("style.css")
        )?;
        let sections =
            [Self::warnings, Self::overview, Self::steps, Self::sinks, Self::walls, Self::phases, Self::values];
        sections.iter().try_for_each(|section| section(self, out))?;
        let version = Text(&self.summary.version);
        writeln!(out, "<footer>granular-sim {version}. Quantities are in the scene's units.</footer>\n</main>\n</html>")
    }
}

impl Page<'_> {
    fn warnings(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let time: String = short(self.summary.time);
        match self.summary.status {
            Status::Finished => writeln!(out, "<p class=status>Finished at time {time}.")?,
            Status::Interrupted => writeln!(out, "<p class=\"status bad\">Stopped at time {time}; --resume goes on.")?,
            Status::Failed => {
                writeln!(out, "<p class=\"status bad\">Failed after time {time}. This is the last good state.")?
            }
        }
        if self.warnings.is_empty() {
            return writeln!(out, "No warnings.</p>");
        }
        writeln!(out, "</p>\n<section class=warnings><h2>Warnings</h2><ul>")?;
        self.warnings.iter().try_for_each(|warning| writeln!(out, "<li>{}", Text(warning)))?;
        writeln!(out, "</ul></section>")
    }

    fn overview(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Summary { bodies, steps, seconds, iterations, unconverged_steps, max_overlap, ranks, threads, .. } =
            *self.summary;
        let picture = Base64Display::new(self.picture, &STANDARD);
        writeln!(
            out,
            "<section class=overview><img alt=\"The last state\" src=\"data:image/png;base64,{picture}\"><dl>"
        )?;
        let facts: [(&str, String); 8] = [
            ("Bodies", count(bodies)),
            ("Steps", format!("{} of {}", count(steps), short(self.scene.schedule.step))),
            ("Time in stepping", format!("{} s", figure(seconds))),
            ("Iterations a step", figure(iterations as f64 / steps.max(1) as f64)),
            ("Unconverged steps", count(unconverged_steps)),
            ("Worst overlap", format!("{}% of a radius", figure(100.0 * max_overlap))),
            ("Ranks × threads", format!("{ranks} × {threads}")),
            ("Device", format!("{}, {}", self.summary.device, self.summary.simd)),
        ];
        facts.iter().try_for_each(|(name, value)| writeln!(out, "<div><dt>{name}<dd>{}</div>", Text(value)))?;
        writeln!(out, "</dl></section>")
    }

    fn steps(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Some((_, [energy, contacts, iterations, overlap, bodies])) = self.history.steps.named.first() else {
            return Ok(());
        };
        let chart = |title: &str, series| Chart::new(title, series, self.summary.time);
        let limit: String = figure(100.0 * self.scene.settings.max_overlap);
        writeln!(
            out,
            "<h2>Steps</h2><p class=note>Where a point stands for several steps, a band shows their range.</p>"
        )?;
        write!(
            out,
            "<section class=charts>{}{}{}{}",
            Chart { may_be_logarithmic: true, ..chart("Kinetic energy", energy) },
            chart("Contacts", contacts),
            chart("Iterations", iterations),
            Chart { factor: 100.0, ..chart(&format!("Deepest overlap, % of a radius (limit {limit})"), overlap) },
        )?;
        if bodies.range()[0] < bodies.range()[1] {
            write!(out, "{}", chart("Bodies", bodies))?;
        }
        writeln!(out, "</section>")
    }

    fn sinks(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let sinks: &[(String, [Series; 2])] = &self.history.sinks.named;
        if sinks.is_empty() {
            return Ok(());
        }
        writeln!(
            out,
            "<h2>Flow into sinks</h2><p class=note>The steady rate is the mean from 20% to 80% of the total."
        )?;
        more(out, self.history.sinks.has_more, "sinks.csv")?;
        let rows = sinks.iter().map(|(name, [bodies, mass])| {
            let [by_count, by_mass] = [bodies, mass].map(|total| total.steady_rate().map_or("–".to_owned(), figure));
            (csv_text::from_text(name), vec![count(bodies.last() as u64), figure(mass.last()), by_count, by_mass])
        });
        table(out, &["Sink", "Bodies", "Mass", "Steady rate of bodies", "Steady rate of mass"], rows)?;
        writeln!(out, "<section class=charts>")?;
        for (name, [_, mass]) in sinks {
            let (name, end): (&str, f64) = (csv_text::from_text(name), self.summary.time);
            write!(out, "{}", Chart::new(format!("Mass removed by {name}"), mass, end))?;
            write!(out, "{}", Chart::new(format!("Mass flow rate into {name}"), &mass.rate(), end))?;
        }
        writeln!(out, "</section>")
    }

    fn walls(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let walls: &[(String, [Series; 6])] = &self.history.walls.named;
        if walls.is_empty() {
            return Ok(());
        }
        writeln!(out, "<h2>Loads on walls</h2><p class=note>The table has the mean over the last tenth of the run.")?;
        more(out, self.history.walls.has_more, "walls.csv")?;
        let mean = |series: &Series| series.closing_mean().map_or("–".to_owned(), figure);
        let rows = walls.iter().map(|(name, loads)| (csv_text::from_text(name), loads.iter().map(mean).collect()));
        table(out, &["Wall", "Force x", "Force y", "Force z", "Torque x", "Torque y", "Torque z"], rows)?;
        writeln!(out, "<section class=charts>")?;
        for (name, loads) in walls {
            for (kind, parts) in ["Force", "Torque"].iter().zip(loads.chunks(3)) {
                let chart =
                    Chart::new(format!("{kind} on {}", csv_text::from_text(name)), &parts[0], self.summary.time);
                write!(out, "{}", Chart { lines: ["x", "y", "z"].into_iter().zip(parts).collect(), ..chart })?;
            }
        }
        writeln!(out, "</section>")
    }

    fn phases(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut phases: Vec<(&String, &f64)> = self.summary.phases.iter().collect();
        phases.sort_by(|a, b| b.1.total_cmp(a.1));
        let total: f64 = phases.iter().map(|&(_, seconds)| seconds).sum();
        if total <= 0.0 {
            return Ok(());
        }
        writeln!(out, "<h2>Time in each phase</h2>")?;
        if self.summary.ranks > 1 {
            let [waiting, imbalance]: [String; 2] = [self.summary.waiting, self.summary.imbalance].map(figure);
            writeln!(
                out,
                "<p class=note>A rank waited {waiting} s on average. The busiest worked {imbalance} times the mean.</p>"
            )?;
        }
        writeln!(out, "<table class=phases>")?;
        for (name, &seconds) in phases {
            let (name, share): (String, f64) = (name.replace('_', " "), 100.0 * seconds / total);
            let bar: String = format!("<div style=\"width:{share:.1}%\"></div>");
            writeln!(out, "<tr><td>{}<td>{seconds:.3} s<td>{share:.0}%<td>{bar}", Text(&name))?;
        }
        writeln!(out, "</table>")
    }

    fn values(&self, out: &mut Formatter<'_>) -> fmt::Result {
        // Bodies may be very many, so they come last.
        let (bodies, others): (Vec<_>, Vec<_>) =
            self.scene.values.iter().partition(|(key, _)| key.starts_with("bodies"));
        writeln!(out, "<details><summary>The scene's values</summary><pre>")?;
        for (key, value) in others.into_iter().chain(bodies).take(MOST_VALUES) {
            writeln!(out, "{} = {}", Text(key), Text(value))?;
        }
        writeln!(out, "{}</pre></details>", if self.scene.values.len() > MOST_VALUES { "…" } else { "" })
    }
}

/// Ends a note, with a word on what is left out.
fn more(out: &mut Formatter<'_>, has_more: bool, file: &str) -> fmt::Result {
    if has_more {
        write!(out, "Only the first {MOST_NAMES} are shown; {file} has all.")?;
    }
    writeln!(out, "</p>")
}
