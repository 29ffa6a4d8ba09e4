//! Some of a run's tests, written as `0-5,9`.

use serde::{Deserialize, Serialize};

/// Ranges of places in the run's list of tests, with both ends. That list is sorted by name, and
/// neighbours tend to run the same code.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct TestSet(Vec<[usize; 2]>);

impl TestSet {
    /// The members' entries in a list that has one for each test.
    pub fn select<'a, T>(&'a self, list: &'a [T]) -> impl Iterator<Item = &'a T> {
        let ranges = self.0.iter();
        ranges.flat_map(|&[first, last]| list.get(first..=last).unwrap_or_default())
    }
}

impl FromIterator<usize> for TestSet {
    fn from_iter<I: IntoIterator<Item = usize>>(members: I) -> Self {
        let mut members: Vec<_> = members.into_iter().collect();
        members.sort_unstable();
        let ranges = members.chunk_by(|a, b| b - a <= 1);
        Self(ranges.map(|it| [it[0], it[it.len() - 1]]).collect())
    }
}

impl From<TestSet> for String {
    fn from(set: TestSet) -> Self {
        let ranges = set.0.iter().map(|[first, last]| match first == last {
            true => first.to_string(),
            false => format!("{first}-{last}"),
        });
        ranges.collect::<Vec<_>>().join(",")
    }
}

impl TryFrom<String> for TestSet {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let ranges = text.split_terminator(',').map(|range| {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            Ok([first.parse()?, last.parse()?])
        });
        ranges.collect::<Result<_, _>>().map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_are_written_as_one_range() {
        let set = TestSet::from_iter([9, 1, 0, 2, 2, 4, 5]);
        assert_eq!(String::from(set.clone()), "0-2,4-5,9");
        assert_eq!(TestSet::try_from("0-2,4-5,9".to_owned()), Ok(set));
        assert_eq!(TestSet::try_from(String::new()), Ok(TestSet::default()));
    }

    #[test]
    fn a_range_outside_the_list_selects_nothing() {
        let set = TestSet::try_from("1,2-4000000000,2-0".to_owned()).unwrap();
        assert_eq!(Vec::from_iter(set.select(&["a", "b", "c"])), [&"b"]);
    }
}
