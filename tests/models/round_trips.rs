//! A chart that is written and read behaves the same, and is written the same again.

use crate::common::{Tree, fixture};
use crate::random::Generator;
use crate::{observe, read, written};
use threadchart_machine::{ReadError, Statechart, read_pcml, read_scxml, write_pcml, write_scxml};

type Format = (
    fn(&Statechart) -> String,
    fn(&str) -> Result<Statechart, ReadError>,
);

const FORMATS: [Format; 2] = [
    (|chart| written(|out| write_scxml(chart, out)), read_scxml),
    (|chart| written(|out| write_pcml(chart, out)), read_pcml),
];

#[test]
fn random_charts_survive_both_formats() {
    for seed in 1000..1100 {
        let mut generator = Generator::new(seed);
        let (chart, inputs) = (read(&generator.chart()), generator.inputs());
        let behaviour = observe(&chart, &inputs);
        // A fault takes long to find again.
        let inputs = &inputs[..behaviour.len().saturating_sub(1)];
        for (write, read) in FORMATS {
            let text = write(&chart);
            let again = read(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
            assert_eq!(write(&again), text, "seed {seed}");
            assert!(
                behaviour.is_empty() || observe(&again, inputs) == behaviour,
                "seed {seed}\n{text}"
            );
        }
    }
}

#[test]
fn the_chart_of_a_program_stays_plain() {
    for example in ["examples/obc-java", "examples/obc-rust"] {
        let tree = Tree::copy_of(&fixture(example));
        let texts = ["scxml", "pcml"]
            .map(|format| tree.run(&["export", "--format", format]).exits(0).stdout);
        for (text, (_, read)) in texts.iter().zip(FORMATS) {
            let chart = read(text).unwrap();
            assert!(chart.is_plain(), "{example}");
            assert!(
                FORMATS.map(|(write, _)| write(&chart)) == texts,
                "{example}"
            );
        }
    }
}
