//! Closes the chosen features over the manifests' feature tables, as Cargo does.

use super::Member;
use std::collections::BTreeSet;

/// The features of each member, and one of `chosen` that no member in scope has.
pub fn enabled<'a>(
    members: &[Member],
    chosen: &'a [String],
) -> (Vec<BTreeSet<String>>, Option<&'a str>) {
    let mut unknown = None;
    let mut closure = Closure {
        members,
        enabled: vec![BTreeSet::new(); members.len()],
        built: vec![false; members.len()],
        pending: Vec::new(),
    };
    let in_scope = || (0..members.len()).filter(|&member| members[member].in_scope);
    in_scope().for_each(|member| closure.build(member));
    for feature in chosen {
        let mut is_known = feature == "default";
        for member in in_scope() {
            let package = &members[member].package;
            let own = (feature.strip_prefix(package.name.as_str()))
                .and_then(|rest| rest.strip_prefix('/'))
                .unwrap_or(feature);
            let key = own.split('/').next().unwrap_or(own);
            if package.features.contains_key(own)
                || package.dependencies.iter().any(|on| on.key == key)
            {
                is_known = true;
                closure.pending.push((member, own.to_owned()));
            }
        }
        if !is_known {
            unknown = unknown.or(Some(feature.as_str()));
        }
    }
    while let Some((member, item)) = closure.pending.pop() {
        closure.enable(member, item);
    }
    for features in &mut closure.enabled {
        features.retain(|item| !item.contains([':', '/']));
    }
    (closure.enabled, unknown)
}

struct Closure<'a> {
    members: &'a [Member],
    /// Features, and the `dep:name` and `name/feature` items that they list.
    enabled: Vec<BTreeSet<String>>,
    built: Vec<bool>,
    pending: Vec<(usize, String)>,
}

impl Closure<'_> {
    fn build(&mut self, member: usize) {
        if !std::mem::replace(&mut self.built[member], true) {
            let required = self.members[member]
                .dependencies()
                .filter(|(on, _)| !on.optional);
            self.pending
                .extend(required.map(|(on, _)| (member, format!("dep:{}", on.key))));
        }
    }

    fn enable(&mut self, member: usize, item: String) {
        if !self.enabled[member].insert(item.clone()) {
            return;
        }
        let own = &self.members[member];
        let named = |key: String| own.dependencies().filter(move |(on, _)| on.key == key);
        if let Some(key) = item.strip_prefix("dep:") {
            for (on, target) in named(key.to_owned()) {
                let Some(target) = target else { continue };
                self.build(target);
                self.pending
                    .extend(on.features.iter().map(|feature| (target, feature.clone())));
            }
        } else if let Some((key, feature)) = item.split_once('/') {
            // `name?/feature` does not switch an optional dependency on.
            for (on, target) in named(key.trim_end_matches('?').to_owned()) {
                if on.optional && !key.ends_with('?') {
                    self.pending.push((member, key.to_owned()));
                }
                self.pending
                    .extend(target.map(|target| (target, feature.to_owned())));
            }
        } else if let Some(items) = own.package.features.get(&item) {
            self.pending
                .extend(items.iter().map(|item| (member, item.clone())));
        } else {
            // An optional dependency is a feature too.
            self.pending.push((member, format!("dep:{item}")));
        }
    }
}
