//! A moment, written as RFC 3339 in UTC.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::fmt;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// The last moment of the year 9999.
const LATEST: Duration = Duration::from_secs(253_402_300_799);

/// Since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(Duration);

impl Time {
    pub fn unix_seconds(self) -> u64 {
        self.0.as_secs()
    }
}

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Self {
        // A board without a clock can believe in any date.
        let since = time.duration_since(UNIX_EPOCH).unwrap_or_default();
        Self(Duration::from_millis(since.min(LATEST).as_millis() as u64))
    }
}

/// To the second.
impl fmt::Display for Time {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_rfc3339_seconds(UNIX_EPOCH + self.0).fmt(out)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&humantime::format_rfc3339_millis(UNIX_EPOCH + self.0))
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let time = humantime::parse_rfc3339(&String::deserialize(deserializer)?);
        time.map(Self::from).map_err(de::Error::custom)
    }
}
