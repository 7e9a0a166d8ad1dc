//! Line and point plots, side by side in one SVG.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;

use crate::Result;

const SIZE: (u32, u32) = (900, 380);
const FONT: &str = "sans-serif";
/// Told apart by the colour-blind too.
const COLOURS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(120, 120, 120), RGBColor(0, 158, 115)];

/// One pair of axes. Its series take the colours in turn.
pub struct Panel {
    labels: [&'static str; 2],
    series: Vec<Series>,
    /// Values that the vertical axis must show, whatever the series hold.
    shown: Vec<f64>,
}

struct Series {
    name: String,
    points: Vec<[f64; 2]>,
    joined: bool,
}

impl Panel {
    pub fn new(x_label: &'static str, y_label: &'static str) -> Self {
        Self { labels: [x_label, y_label], series: Vec::new(), shown: Vec::new() }
    }

    pub fn line(mut self, name: &str, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        self.series.push(Series { name: name.to_owned(), points: points.into_iter().collect(), joined: true });
        self
    }

    pub fn points(mut self, name: &str, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        self.series.push(Series { name: name.to_owned(), points: points.into_iter().collect(), joined: false });
        self
    }

    /// A level line as wide as the series so far.
    pub fn level(self, name: &str, y: f64) -> Self {
        let span: Range<f64> = extent(self.values(0));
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
        if self.values(0).next().is_none() || !self.values(0).chain(self.values(1)).all(f64::is_finite) {
            return Err(format!("cannot plot `{}`: it needs points, all finite", self.labels[1]).into());
        }
        let x: Range<f64> = widened(extent(self.values(0)), [0.02, 0.02]);
        // The room above is for the legend.
        let y: Range<f64> = widened(extent(self.values(1).chain(self.shown.iter().copied())), [0.05, 0.35]);
        let mut chart =
            ChartBuilder::on(area).margin(10).x_label_area_size(42).y_label_area_size(62).build_cartesian_2d(x, y)?;
        let tick = |value: &f64| -> String { format!("{}", (value * 1e9).round() / 1e9 + 0.0) };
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
        for (series, colour) in self.series.iter().zip(COLOURS.into_iter().cycle()) {
            let points = series.points.iter().map(|&[x, y]| (x, y));
            if series.joined {
                let drawn = chart.draw_series(LineSeries::new(points, colour.stroke_width(2)))?.label(&series.name);
                drawn.legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], colour.stroke_width(2)));
            } else {
                let drawn = chart.draw_series(points.map(|point| Circle::new(point, 3, colour.filled())))?;
                drawn.label(&series.name).legend(move |(x, y)| Circle::new((x + 9, y), 3, colour.filled()));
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
        let root: DrawingArea<SVGBackend, Shift> = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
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

/// Adds these shares of the span below and above it. A single value gets a span of its own size, or of 1.
fn widened(span: Range<f64>, [below, above]: [f64; 2]) -> Range<f64> {
    let size: f64 = if span.end > span.start { span.end - span.start } else { span.start.abs().max(1.0) };
    span.start - below * size..span.end + above * size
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
