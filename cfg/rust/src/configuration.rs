//! `cfg` predicates, and what the user's configuration says about them.

use threadchart_ir::Name;

/// What is known about the build. Whatever it leaves open is read both ways.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Configuration {
    /// If given, exactly these features are on.
    pub features: Option<Vec<String>>,
    /// Options that are on (`unix`, `target_os=linux`) or off (`!loom`).
    pub cfgs: Vec<String>,
    /// A compiler has listed `cfgs`, so all others are off.
    pub is_complete: bool,
}

/// `unix`, or `feature = "net"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Setting {
    pub key: Name,
    pub value: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Predicate {
    Set(Setting),
    Not(Box<Predicate>),
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
}

/// Keys that have one value in any build.
const SINGLE_VALUED: [&str; 7] = [
    "target_os",
    "target_arch",
    "target_env",
    "target_endian",
    "target_pointer_width",
    "target_vendor",
    "panic",
];

/// Predicates over more settings than this are taken to be satisfiable.
const MAX_SETTINGS: usize = 8;

impl Configuration {
    pub(crate) fn decides(&self, predicate: &Predicate) -> Option<bool> {
        predicate.evaluate(&|setting| self.has(setting))
    }

    fn has(&self, setting: Setting) -> Option<bool> {
        let given = self.cfgs.iter().map(|given| match given.strip_prefix('!') {
            Some(off) => (Setting::parse(off), false),
            None => (Setting::parse(given), true),
        });
        if let Some((_, on)) = given.clone().find(|&(given, _)| given == setting) {
            return Some(on);
        }
        if self.is_complete || (given.clone()).any(|(given, on)| on && given.excludes(setting)) {
            return Some(false);
        }
        let feature = setting.value.filter(|_| setting.key == "feature")?;
        Some(self.features.as_ref()?.iter().any(|on| feature == *on))
    }
}

impl Setting {
    fn parse(text: &str) -> Self {
        match text.split_once('=') {
            Some((key, value)) => Self {
                key: key.trim().into(),
                value: Some(value.trim().trim_matches('"').into()),
            },
            None => Self {
                key: text.trim().into(),
                value: None,
            },
        }
    }

    fn excludes(self, other: Self) -> bool {
        match (self.key.as_str(), other.key.as_str()) {
            ("unix", "windows") | ("windows", "unix") => true,
            (key, other_key) => {
                key == other_key && self.value != other.value && SINGLE_VALUED.contains(&key)
            }
        }
    }
}

impl Predicate {
    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// Whether it holds in test builds only.
    pub fn needs_test(&self) -> bool {
        let without_test = |setting: Setting| (setting.key == "test").then_some(false);
        self.evaluate(&without_test) == Some(false) && self.evaluate(&|_| None).is_none()
    }

    /// Whether some build may make it true.
    pub fn is_satisfiable(&self) -> bool {
        let mut settings = Vec::new();
        self.collect_settings(&mut settings);
        if settings.len() > MAX_SETTINGS {
            return true;
        }
        (0..1u32 << settings.len()).any(|chosen| {
            let indexed = settings.iter().enumerate();
            let on =
                indexed.filter_map(|(bit, &setting)| (chosen >> bit & 1 == 1).then_some(setting));
            self.evaluate(&|setting| Some(on.clone().any(|on| on == setting))) == Some(true)
                && !on
                    .clone()
                    .any(|one| on.clone().any(|other| one.excludes(other)))
        })
    }

    fn collect_settings(&self, settings: &mut Vec<Setting>) {
        match self {
            _ if settings.len() > MAX_SETTINGS => {}
            Self::Set(setting) if settings.contains(setting) => {}
            Self::Set(setting) => settings.push(*setting),
            Self::Not(inner) => inner.collect_settings(settings),
            Self::All(parts) | Self::Any(parts) => {
                parts
                    .iter()
                    .for_each(|part| part.collect_settings(settings));
            }
        }
    }

    fn evaluate(&self, has: &impl Fn(Setting) -> Option<bool>) -> Option<bool> {
        let (parts, decisive) = match self {
            Self::Set(setting) => return has(*setting),
            Self::Not(inner) => return inner.evaluate(has).map(|holds| !holds),
            Self::All(parts) => (parts, false),
            Self::Any(parts) => (parts, true),
        };
        let mut result = Some(!decisive);
        for part in parts {
            match part.evaluate(has) {
                Some(holds) if holds == decisive => return Some(decisive),
                Some(_) => {}
                None => result = None,
            }
        }
        result
    }
}
