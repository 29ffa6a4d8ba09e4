//! Writes a schedule.

use super::{FORMAT, Naming, Schedule, VERSION};
use crate::{Hold, Objects, Until};
use std::collections::BTreeSet;
use threadchart_ir::Location;
use toml::Value;

impl Schedule {
    pub fn write(&self, naming: &Naming) -> String {
        let mut text = String::new();
        let heading = [
            ("format", Some(FORMAT.into())),
            ("version", Some(VERSION.into())),
            ("about", Some(self.about.as_str().into())),
            ("finding", self.finding.as_deref().map(Value::from)),
            ("source", naming.digest(None).map(Value::from)),
        ];
        write_keys(heading, &mut text);
        let places = self.holds.iter().flat_map(Hold::places);
        let paths: BTreeSet<_> = places.map(|it| naming.path(it.file)).collect();
        if !paths.is_empty() {
            text.push_str("\n[files]\n");
        }
        for path in &paths {
            let (key, digest) = (Value::from(path.as_str()), naming.digest(Some(path)));
            write_keys(
                [(key.to_string().as_str(), digest.map(Value::from))],
                &mut text,
            );
        }
        for hold in &self.holds {
            text.push_str("\n[[hold]]\n");
            write_hold(hold, naming, &mut text);
        }
        text
    }
}

fn write_hold(hold: &Hold, naming: &Naming, text: &mut String) {
    let place = |&it: &Location| Some(Value::from(naming.place(it)));
    let list = |all: &[Location]| {
        (!all.is_empty()).then(|| Value::Array(all.iter().filter_map(place).collect()))
    };
    let thread = |it| naming.thread(it).map(Value::from);
    let whom = [
        ("at", place(&hold.at)),
        ("after", list(&hold.after)),
        ("test", hold.test.map(|it| naming.test(it).into())),
        ("thread", thread(hold.thread)),
        ("visit", hold.visit.map(Value::from)),
    ];
    write_keys(whom, text);
    match &hold.until {
        Until::Time => {}
        Until::Reached(at) => write_keys([("until_reached", place(at))], text),
        Until::Passed(at, by) => {
            write_keys([("until_passed", place(at)), ("by", thread(*by))], text)
        }
        Until::Blocked(at) => write_keys([("until_blocked", place(at))], text),
        Until::Met(places, objects) => {
            let objects = match objects {
                Objects::Any => None,
                Objects::Same => Some("same".into()),
                Objects::Crossed => Some("crossed".into()),
            };
            write_keys([("until_met", list(places)), ("objects", objects)], text);
        }
    }
    let millis = hold.limit.as_micros().div_ceil(1000) as i64;
    write_keys([("limit_ms", Some(millis.into()))], text);
}

fn write_keys<'k>(keys: impl IntoIterator<Item = (&'k str, Option<Value>)>, text: &mut String) {
    for (key, value) in keys {
        text.extend(value.map(|value| format!("{key} = {value}\n")));
    }
}
