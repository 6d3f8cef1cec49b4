//! Steps, recipes and tables of coordinates, each applied to a short line.

use echolith::Mark;
use echolith::io::Coordinates;
use echolith::signal::{Recipe, Step};

use super::{Target, radar};
use crate::case::Case;

const TRACES: usize = 12;

pub const TARGET: Target = Target {
    name: "recipes",
    files: "steps recipe.toml places.csv",
    seeds: || {
        let steps = include_str!("../seeds/steps.txt").lines();
        let recipe = |text| Case::of("recipe.toml", parse_steps(text).unwrap().to_toml().unwrap());
        let tables = [
            "Line 4\ndistance (m);elevation (cm)\n0;510,5\n0,2;520\n0,4;505\n",
            "trace,easting,northing,z\n1,500000,5300000,5\n12,500000.4,5300000,5.1\n",
            "lat\tlon\talt\n48.1\t11.5\t545\n48.100003\t11.5\t545.1\n",
            "0 5\n0.4 5.1\n",
        ];
        let placed = |table| {
            Case::of("steps", "gps:chord_m=0.1 topography:velocity=0.1").with("places.csv", table)
        };
        let plain = steps.clone().map(|text| Case::of("steps", text));
        plain.chain(steps.map(recipe)).chain(tables.map(placed)).collect()
    },
    run: |case| {
        let mut line = radar::line(TRACES, 32);
        line.line.marks = [1, 9].map(|trace| Mark { trace, label: String::new() }).into();
        let places = Coordinates::parse("places.csv", &case.text("places.csv"));
        let _ = places.map(|places| places.attach(&mut line.line, TRACES));
        let recipe = match case.first().0 {
            "steps" => parse_steps(&case.text("steps")),
            _ => Recipe::from_toml(&case.text("recipe.toml")).ok(),
        };
        let Some(Recipe { steps }) = recipe else { return false };
        // Many steps, or a line refined a thousand times each way, may rightly take long.
        for step in steps.into_iter().take(8) {
            let is_costly = matches!(step, Step::Resample { interval_ns: Some(ns), spacing_m: Some(m) } if ns * m < 1e-5);
            if is_costly
                || line.samples().len() > 50_000
                || (Recipe { steps: vec![step] }).apply(&mut line).is_err()
            {
                break;
            }
        }
        true
    },
};

fn parse_steps(text: &str) -> Option<Recipe> {
    Some(Recipe { steps: text.split(' ').map(|step| step.parse().ok()).collect::<Option<_>>()? })
}
