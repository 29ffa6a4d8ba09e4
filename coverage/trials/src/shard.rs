//! One of several parts of the mutants, for one machine of many.

use std::str::FromStr;
use xxhash_rust::xxh3::xxh3_64;

/// Written `2/8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// From 1.
    pub number: u32,
    pub count: u32,
}

impl Shard {
    pub const WHOLE: Self = Self {
        number: 1,
        count: 1,
    };

    /// By the id alone, so that machines agree whatever else they leave out.
    pub fn holds(self, id: &str) -> bool {
        xxh3_64(id.as_bytes()) % u64::from(self.count) == u64::from(self.number - 1)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = || {
            let (number, count) = text.split_once('/')?;
            let (number, count) = (number.trim().parse().ok()?, count.trim().parse().ok()?);
            (1..=count)
                .contains(&number)
                .then_some(Self { number, count })
        };
        parse().ok_or_else(|| "write it K/N, with K from 1 to N, as in 2/8".to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_id_is_in_one_shard() {
        let shards = ["1/3", "2/3", "3/3"].map(|it| it.parse::<Shard>().unwrap());
        for id in (0..100).map(|it| it.to_string()) {
            assert_eq!(shards.iter().filter(|it| it.holds(&id)).count(), 1);
        }
        for wrong in ["0/3", "4/3", "1/0", "3", "a/b"] {
            assert!(wrong.parse::<Shard>().is_err(), "{wrong}");
        }
    }
}
