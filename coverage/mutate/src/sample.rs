//! n% mutation: a seeded share of each operator's mutants.

use crate::{Operator, choose_operators};
use std::str::FromStr;
use threadchart_evidence::Percent;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Written `10`, or `10,output=50,StaDel=100`. The last share that fits an operator holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sample {
    /// The operator or class that each is for.
    shares: Vec<(String, Percent)>,
}

impl Sample {
    /// Whether each name is that of an operator or a class.
    pub fn check(&self, table: &[Operator]) -> Result<(), String> {
        let names = Vec::from_iter(self.shares.iter().map(|it| it.0.clone()));
        choose_operators(table, &names).map(drop)
    }

    /// How many of `count` mutants: rounded half up, and at least one unless the share is 0.
    pub fn size(&self, operator: &Operator, count: usize) -> usize {
        let mut shares = self.shares.iter().rev();
        let Some((_, share)) = shares.find(|it| operator.answers_to(&it.0)) else {
            return count;
        };
        let millionths = (share.rate() * 1e6).round() as u128;
        let rounded = (count as u128 * millionths + 500_000) / 1_000_000;
        (rounded as usize).max(count.min(usize::from(millionths > 0)))
    }

    /// The sample of one operator's mutants, in their order. Each is ranked by its id and the seed
    /// alone, so an edit keeps most of the sample, and a larger share includes a smaller.
    pub fn draw<Mutant>(
        &self,
        seed: u64,
        operator: &Operator,
        mutants: Vec<Mutant>,
        id: impl Fn(&Mutant) -> String,
    ) -> Vec<Mutant> {
        let size = self.size(operator, mutants.len());
        if size == mutants.len() {
            return mutants;
        }
        let rank = |it| xxh3_64_with_seed(id(it).as_bytes(), seed);
        let ranks = Vec::from_iter(mutants.iter().map(rank).zip(0_usize..));
        let first_left_out = *ranks.clone().select_nth_unstable(size).1;
        let ranked = mutants.into_iter().zip(ranks);
        let drawn = ranked.filter(|it| it.1 < first_left_out);
        drawn.map(|it| it.0).collect()
    }
}

impl FromStr for Sample {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let shares = text.split(',').map(|part| {
            let (name, share) = part.split_once('=').unwrap_or(("all", part));
            Ok((name.trim().to_owned(), share.trim().parse()?))
        });
        let mut shares = shares.collect::<Result<Vec<_>, String>>()?;
        // A share for all is the fallback, wherever it is written.
        shares.sort_by_key(|it| it.0 != "all");
        Ok(Self { shares })
    }
}
