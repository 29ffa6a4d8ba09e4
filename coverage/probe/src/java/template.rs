//! Java files with optional parts. A part begins with a heading, `//:` and some names.

const HEADING: &str = "    //:";

pub struct Part {
    /// None for a part that is always there.
    pub names: Vec<&'static str>,
    pub text: &'static str,
}

impl Part {
    pub fn is_for(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.names.is_empty() || self.names.iter().any(|name| is_wanted(name))
    }
}

pub fn parts(template: &'static str) -> Vec<Part> {
    let part = |(index, piece): (usize, &'static str)| {
        let (heading, text) = match piece.split_once('\n') {
            Some(split) if index > 0 => split,
            _ => ("", piece),
        };
        let names = heading.split_whitespace().collect();
        Part { names, text }
    };
    template.split(HEADING).enumerate().map(part).collect()
}
