//! One of our numbers beside the published one.

/// How near ours should come.
#[derive(Clone, Copy)]
pub enum Aim {
    Exactly,
    Within(f64),
    WithinPercent(f64),
    AtLeastPercent(f64),
}

pub struct Finding {
    pub quantity: String,
    pub published: f64,
    pub ours: f64,
    pub aim: Aim,
    /// For display only.
    pub decimals: usize,
}

impl Finding {
    pub fn new(quantity: impl Into<String>, published: f64, ours: f64, aim: Aim, decimals: usize) -> Self {
        Self { quantity: quantity.into(), published, ours, aim, decimals }
    }

    pub fn hits(&self) -> bool {
        let error = (self.ours - self.published).abs();
        match self.aim {
            Aim::Exactly => error == 0.0,
            Aim::Within(limit) => error <= limit,
            Aim::WithinPercent(percent) => 100.0 * error <= percent * self.published.abs(),
            Aim::AtLeastPercent(percent) => 100.0 * self.ours >= percent * self.published,
        }
    }

    /// The quantity, the published value, ours, the aim and the verdict.
    pub fn cells(&self) -> [String; 5] {
        let aim = match self.aim {
            Aim::Exactly => "equal".to_owned(),
            Aim::Within(limit) => format!("± {limit}"),
            Aim::WithinPercent(percent) => format!("± {percent}%"),
            Aim::AtLeastPercent(percent) => format!("≥ {percent}%"),
        };
        let [published, ours] = [self.published, self.ours].map(|x| format!("{x:.*}", self.decimals));
        [self.quantity.clone(), published, ours, aim, if self.hits() { "hit" } else { "**miss**" }.to_owned()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_aim_has_its_edge_and_nan_always_misses() {
        for (aim, published, hit, miss) in [
            (Aim::Exactly, 100.0, 100.0, 99.0),
            (Aim::Within(2.0), -60.0, -61.9, -57.9),
            (Aim::WithinPercent(15.0), -80.0, -91.0, -67.0),
            (Aim::AtLeastPercent(50.0), 8.0, 30.0, 3.9),
        ] {
            let hits = |ours| Finding::new("", published, ours, aim, 0).hits();
            assert!(hits(hit) && !hits(miss) && !hits(f64::NAN));
        }
    }

    #[test]
    fn rounding_for_display_makes_no_hit() {
        assert_eq!(
            Finding::new("a", 1.0, 1.104, Aim::Within(0.1), 1).cells(),
            ["a", "1.0", "1.1", "± 0.1", "**miss**"]
        );
    }
}
