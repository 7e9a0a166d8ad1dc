//! Line and point plots, side by side in one SVG.

mod axis;

use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;

use self::axis::Axis;
use crate::Result;

const SIZE: (u32, u32) = (900, 380);
const FONT: &str = "sans-serif";
/// Told apart by the colour-blind too.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(120, 120, 120),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
];

/// One pair of axes. Its series take the colours in turn.
pub struct Panel {
    labels: [&'static str; 2],
    series: Vec<Series>,
    /// Values that the vertical axis must show, whatever the series hold.
    shown: Vec<f64>,
    logarithmic: [bool; 2],
}

struct Series {
    name: String,
    points: Vec<[f64; 2]>,
    joined: bool,
    marked: bool,
}

impl Panel {
    pub fn new(x_label: &'static str, y_label: &'static str) -> Self {
        Self { labels: [x_label, y_label], series: Vec::new(), shown: Vec::new(), logarithmic: [false; 2] }
    }

    /// Makes either axis logarithmic.
    pub fn logarithmic(self, x: bool, y: bool) -> Self {
        Self { logarithmic: [x, y], ..self }
    }

    pub fn line(self, name: &str, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        self.with(Series { name: name.to_owned(), points: points.into_iter().collect(), joined: true, marked: false })
    }

    pub fn points(self, name: &str, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        self.with(Series { name: name.to_owned(), points: points.into_iter().collect(), joined: false, marked: true })
    }

    /// A line through marked points, less those that a logarithmic axis cannot show.
    pub fn curve(self, name: &str, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        let shown = |point: &[f64; 2]| (0..2).all(|axis| point[axis] > 0.0 || !self.logarithmic[axis]);
        let points: Vec<[f64; 2]> = points.into_iter().filter(shown).collect();
        self.with(Series { name: name.to_owned(), points, joined: true, marked: true })
    }

    pub fn is_empty(&self) -> bool {
        self.values(0).next().is_none()
    }

    fn with(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    /// A level line as wide as the series so far.
    pub fn level(self, name: &str, y: f64) -> Self {
        let span = extent(self.values(0));
        self.line(name, [[span.start, y], [span.end, y]])
    }

    pub fn showing(mut self, values: impl IntoIterator<Item = f64>) -> Self {
        self.shown.extend(values);
        self
    }

    fn values(&self, axis: usize) -> impl Iterator<Item = f64> {
        self.series.iter().flat_map(move |series| series.points.iter().map(move |point| point[axis]))
    }

    fn draw(&self, area: &DrawingArea<SVGBackend, Shift>) -> Result<()> {
        if self.is_empty() || !self.values(0).chain(self.values(1)).all(f64::is_finite) {
            return Err(format!("cannot plot `{}`: it needs points, all finite", self.labels[1]).into());
        }
        let x = Axis::new(extent(self.values(0)), [0.02, 0.02], self.logarithmic[0]);
        // The room above is for the legend.
        let room = (0.15 * self.series.len() as f64 - 0.05).clamp(0.35, 0.9);
        let y = Axis::new(extent(self.values(1).chain(self.shown.iter().copied())), [0.05, room], self.logarithmic[1]);
        let mut chart =
            ChartBuilder::on(area).margin(10).x_label_area_size(42).y_label_area_size(62).build_cartesian_2d(x, y)?;
        let tick = |value: &f64| -> String {
            if value.abs() >= 1e6 { format!("{value:e}") } else { format!("{}", (value * 1e9).round() / 1e9 + 0.0) }
        };
        chart
            .configure_mesh()
            .x_desc(self.labels[0])
            .y_desc(self.labels[1])
            .x_labels(8)
            .y_labels(8)
            .x_label_formatter(&tick)
            .y_label_formatter(&tick)
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .label_style((FONT, 15))
            .draw()?;
        let coloured = self.series.iter().zip(COLOURS.into_iter().cycle());
        for (series, colour) in coloured.filter(|(series, _)| !series.points.is_empty()) {
            let points = series.points.iter().map(|&[x, y]| (x, y));
            if series.joined {
                let line = LineSeries::new(points.clone(), colour.stroke_width(2));
                let drawn = chart.draw_series(line)?.label(&series.name);
                drawn.legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], colour.stroke_width(2)));
            }
            if series.marked {
                let drawn = chart.draw_series(points.map(|point| Circle::new(point, 3, colour.filled())))?;
                if !series.joined {
                    drawn.label(&series.name).legend(move |(x, y)| Circle::new((x + 9, y), 3, colour.filled()));
                }
            }
        }
        chart.configure_series_labels().position(SeriesLabelPosition::UpperLeft).label_font((FONT, 15)).draw()?;
        Ok(())
    }
}

/// The text of an SVG file.
pub fn figure(title: &str, panels: &[Panel]) -> Result<String> {
    let mut svg = String::new();
    {
        let root = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        root.fill(&WHITE)?;
        let areas = root.margin(8, 0, 0, 0).titled(title, (FONT, 19))?.split_evenly((1, panels.len()));
        panels.iter().zip(&areas).try_for_each(|(panel, area)| panel.draw(area))?;
        root.present()?;
    }
    Ok(svg)
}

fn extent(values: impl Iterator<Item = f64>) -> Range<f64> {
    values.fold(f64::INFINITY..f64::NEG_INFINITY, |span, value| span.start.min(value)..span.end.max(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_text_and_a_constant_can_be_plotted() {
        let svg = figure("title", &[Panel::new("x", "y").points("a <b> & c", [[0.0, 5.0], [1.0, 5.0]])]).unwrap();
        assert!(svg.contains("a &lt;b&gt; &amp; c"), "{svg}");
        assert_eq!(svg.matches("<circle").count(), 3, "two points and the legend's");
    }

    #[test]
    fn nothing_and_nan_are_refused() {
        for points in [vec![], vec![[0.0, 1.0], [1.0, f64::NAN]]] {
            assert!(figure("title", &[Panel::new("x", "y").line("a", points)]).is_err());
        }
    }
}
