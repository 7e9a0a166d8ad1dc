//! De et al., Table II: the iterations and contacts of the weak scaling runs.

use super::cores::{METHODS, Sample};
use super::job::Measured;
use crate::Result;
use crate::plot::Panel;
use crate::report::Section;
use crate::table::Table;
use crate::wording::{count, number, rough};

/// Cores, millions of spheres and of contacts, and APGD's mean iterations in the later and the earlier version.
pub const PUBLISHED: [[f64; 5]; 7] = [
    [4.0, 2.0, 5.0, 713.0, 154.0],
    [8.0, 4.0, 10.0, 763.0, 161.0],
    [16.0, 8.0, 19.0, 748.0, 178.0],
    [32.0, 16.0, 39.0, 788.0, 201.0],
    [64.0, 32.0, 77.0, 836.0, 221.0],
    [128.0, 64.0, 155.0, 803.0, 244.0],
    [256.0, 128.0, 309.0, 832.0, 298.0],
];
const DIFFERENCES: &str = "The paper finds detection nearly constant, and resolution less than twice as long for 64 \
    times the spheres, because the iterations grow. The rule takes the worst contact, and a larger bed has a worse \
    one. Our counts do not depend on the number of ranks, so they hold even where the times do not. They are means \
    from rest, which include the cheap steps of free fall, and the contacts follow from our margin. We run the later \
    version's rule; Table I shows what the earlier one's does.";

pub fn show(section: &mut Section, samples: &[Sample]) -> Result<()> {
    let mut data = Table::with_columns("source,method,cores,spheres,contacts,iterations,remark");
    let mut table = Table::with_columns(",Cores,Spheres,Contacts a sphere,Iterations a step,");
    for sample @ Sample { method, point: (spheres, cores), outcome } in samples {
        let mut shown = vec![method.1.to_owned(), cores.to_string(), count(*spheres)];
        let mut row = vec!["ours".to_owned(), method.0.to_owned(), cores.to_string(), spheres.to_string()];
        if let Ok(measured) = outcome {
            shown.extend([measured.contacts / *spheres as f64, measured.iterations()].map(rough));
            row.extend([measured.contacts, measured.iterations()].map(number));
        }
        let remark = sample.remark(Measured::unconverged);
        table.push_remarked(shown, &remark);
        data.push_remarked(row, &remark);
    }
    for [cores, spheres, contacts, later, earlier] in PUBLISHED {
        let figures = [number(cores), rough(1e6 * spheres), rough(contacts / spheres), number(later)];
        let shown: Vec<String> = ["Published APGD".to_owned()].into_iter().chain(figures).collect();
        table.push_remarked(shown, format!("{earlier} in the earlier version"));
        let [cores, spheres, contacts, later, earlier] =
            [cores, 1e6 * spheres, 1e6 * contacts, later, earlier].map(number);
        data.push(["later version", "apgd", &cores, &spheres, &contacts, &later, ""]);
        data.push(["earlier version", "apgd", &cores, &spheres, "", &earlier, ""]);
    }

    let mut panel = Panel::new("Spheres", "Iterations a step").logarithmic(true, true);
    for method in METHODS {
        let point = |sample: &Sample| Some([sample.point.0 as f64, sample.outcome.as_ref().ok()?.iterations()]);
        panel = panel.curve(method.1, samples.iter().filter(|sample| sample.method == method).filter_map(point));
    }
    for (name, column) in [("Published, later version", 3), ("Published, earlier version", 4)] {
        panel = panel.curve(name, PUBLISHED.map(|row| [1e6 * row[1], row[column]]));
    }
    section.table("Table II", table);
    section.plot("table2.svg", "Iterations in weak scaling", [panel])?;
    section.text(DIFFERENCES);
    section.data("table2.csv", data);
    Ok(())
}
