//! What the assertions cost at run time.

use serde::{Deserialize, Serialize};

/// From repetitions that each timed the tests with assertions and without, one after the other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    pub repetitions: usize,
    pub elapsed: Timing,
    /// Only where the system tells it.
    pub cpu: Option<Timing>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    pub seconds_without: Spread,
    pub seconds_with: Spread,
    /// Of each repetition by itself, so that a machine that drifts does not show as a cost.
    pub overhead_percent: Spread,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub median: f64,
    pub least: f64,
    pub most: f64,
}

impl Timing {
    /// From the seconds without and with assertions. `None` if one is too short to be measured.
    pub fn of(pairs: &[[f64; 2]]) -> Option<Self> {
        if pairs.iter().flatten().any(|it| *it <= 0.0) {
            return None;
        }
        let spread = |value: fn(&[f64; 2]) -> f64| Spread::of(pairs.iter().map(value).collect());
        Some(Self {
            seconds_without: spread(|it| it[0])?,
            seconds_with: spread(|it| it[1])?,
            overhead_percent: spread(|it| (it[1] / it[0] - 1.0) * 100.0)?,
        })
    }

    /// Whether some repetition was no slower with assertions.
    pub fn is_within_noise(&self) -> bool {
        self.overhead_percent.least <= 0.0
    }
}

impl Spread {
    fn of(mut values: Vec<f64>) -> Option<Self> {
        values.sort_by(f64::total_cmp);
        let (least, most) = (*values.first()?, *values.last()?);
        let median = values[(values.len() - 1) / 2].midpoint(values[values.len() / 2]);
        let [median, least, most] = [median, least, most].map(|it| (it * 1e6).round() / 1e6);
        Some(Self {
            median,
            least,
            most,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_machine_that_slows_down_adds_no_overhead() {
        let timing = Timing::of(&[[1.0, 1.5], [2.0, 3.0], [4.0, 6.0], [8.0, 12.0]]).unwrap();
        let Spread { least, most, .. } = timing.overhead_percent;
        assert_eq!(
            (least, most, timing.seconds_without.median),
            (50.0, 50.0, 3.0)
        );
        assert!(!timing.is_within_noise());
        assert_eq!(Timing::of(&[[0.0, 1.0]]), None);
    }
}
