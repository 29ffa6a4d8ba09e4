//! Ids, criteria and evaluations in files, where each is the string that it displays as.

use crate::{Criterion, Evaluation, RequirementId};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::str::FromStr;

impl FromStr for RequirementId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits = text.strip_prefix('r').filter(|it| it.len() == 16);
        let number = digits.and_then(|it| u64::from_str_radix(it, 16).ok());
        let refusal = || format!("`{text}` is not an id, which is `r` and 16 hexadecimal digits");
        number.map(Self).ok_or_else(refusal)
    }
}

impl FromStr for Evaluation {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(text).ok_or_else(|| format!("`{text}` is not an evaluation, such as `TF-`"))
    }
}

macro_rules! as_strings {
    ($($name:ty),*) => {$(
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
            }
        }
    )*};
}

as_strings!(RequirementId, Criterion, Evaluation);
