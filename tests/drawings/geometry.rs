//! Reads a drawing back from its SVG, and checks that nothing overlaps or is cut off.

use roxmltree::{Document, Node};

#[derive(Clone, Copy, Debug)]
struct Area {
    left: f64,
    top: f64,
    right: f64,
    bottom: f64,
}

impl Area {
    fn around(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let (xs, ys): (Vec<_>, Vec<_>) = points.into_iter().unzip();
        let least = |all: &[f64]| all.iter().copied().fold(f64::MAX, f64::min);
        let most = |all: &[f64]| all.iter().copied().fold(f64::MIN, f64::max);
        Self {
            left: least(&xs),
            top: least(&ys),
            right: most(&xs),
            bottom: most(&ys),
        }
    }

    fn overlaps(self, other: Self) -> bool {
        self.left < other.right
            && other.left < self.right
            && self.top < other.bottom
            && other.top < self.bottom
    }

    fn holds(self, other: Self) -> bool {
        self.left <= other.left
            && other.right <= self.right
            && self.top <= other.top
            && other.bottom <= self.bottom
    }
}

pub fn has_class(element: Node, class: &str) -> bool {
    (element.attribute("class").unwrap_or("").split(' ')).any(|it| it == class)
}

pub fn title<'a>(element: Node<'a, '_>) -> &'a str {
    let title = element.children().find(|it| it.has_tag_name("title"));
    title.and_then(|it| it.text()).unwrap_or("")
}

/// Gives the number of boxes.
pub fn check(svg: &str, name: &str) -> usize {
    let document = Document::parse(svg).unwrap_or_else(|error| panic!("{name}: {error}"));
    let [x, y, width, height] = numbers(document.root_element().attribute("viewBox").unwrap())[..]
    else {
        panic!("{name} has no view box");
    };
    let view = Area::around([(x, y), (x + width, y + height)]);
    let (mut taken, mut lines, mut boxes) = (Vec::new(), Vec::new(), 0);
    for element in document.descendants().filter(Node::is_element) {
        assert_eq!(element.attribute("id"), None, "{name}");
        let is_in_box = element.parent().is_some_and(|it| has_class(it, "node"));
        if has_class(element, "node") {
            let area = Area::around(element.children().flat_map(corners));
            let texts = element.children().filter(|it| it.has_tag_name("text"));
            for text in texts {
                assert!(
                    area.holds(text_area(text)),
                    "{name}: {:?} leaves its box",
                    text.text()
                );
            }
            assert_ne!(title(element), "", "{name}");
            taken.push((area, title(element)));
            boxes += 1;
        } else if element.has_tag_name("text") && !is_in_box {
            taken.push((text_area(element), element.text().unwrap_or("")));
        } else if has_class(element, "hit") {
            lines.push((trace(element), title(element.parent().unwrap())));
        }
    }
    for (index, &(area, what)) in taken.iter().enumerate() {
        assert!(view.holds(area), "{name}: {what:?} is cut off");
        for (other, with) in &taken[..index] {
            assert!(!area.overlaps(*other), "{name}: {what:?} overlaps {with:?}");
        }
    }
    for (points, line) in lines {
        let whole = Area::around(points.iter().copied());
        assert!(view.holds(whole), "{name}: {line:?} is cut off");
        for (area, what) in taken.iter().filter(|it| it.0.overlaps(whole)) {
            let crosses = points
                .windows(2)
                .any(|it| area.overlaps(Area::around([it[0], it[1]])));
            assert!(!crosses, "{name}: {line:?} runs through {what:?}");
        }
    }
    boxes
}

fn numbers(text: &str) -> Vec<f64> {
    let words = text.split(|it: char| !it.is_ascii_digit() && it != '-');
    words.filter_map(|it| it.parse().ok()).collect()
}

fn number(element: Node, attribute: &str) -> f64 {
    element
        .attribute(attribute)
        .unwrap()
        .parse::<i32>()
        .unwrap()
        .into()
}

/// In the coordinates of the view box.
fn placed(element: Node, point: (f64, f64)) -> (f64, f64) {
    let shifts = element
        .ancestors()
        .filter_map(|it| it.attribute("transform"));
    shifts
        .map(numbers)
        .fold(point, |(x, y), by| (x + by[0], y + by[1]))
}

fn corners(shape: Node) -> Vec<(f64, f64)> {
    let points = match shape.tag_name().name() {
        "rect" => {
            let [x, y, width, height] = ["x", "y", "width", "height"].map(|it| number(shape, it));
            vec![x, y, x + width, y + height]
        }
        "polygon" => numbers(shape.attribute("points").unwrap()),
        _ => Vec::new(),
    };
    points
        .chunks(2)
        .map(|it| placed(shape, (it[0], it[1])))
        .collect()
}

/// Every common monospace font is 0.6 of its size wide. Other letters are put in three classes.
fn text_area(text: Node) -> Area {
    let size = [("s", 10.0), ("c", 11.0)]
        .into_iter()
        .find(|it| has_class(text, it.0))
        .map_or(12.0, |it| it.1);
    let advances = text
        .text()
        .unwrap_or("")
        .chars()
        .map(|letter| match letter {
            _ if has_class(text, "c") => 0.6,
            'm' | 'w' | 'M' | 'W' => 0.72,
            'i' | 'j' | 'l' | 'f' | 't' | 'r' | 'I' => 0.22,
            _ if letter.is_alphanumeric() => 0.5,
            _ => 0.19,
        });
    let width = size * advances.sum::<f64>();
    let (x, y) = placed(text, (number(text, "x"), number(text, "y")));
    let left = if has_class(text, "m") {
        x - width / 2.0
    } else {
        x
    };
    Area::around([(left, y - 0.75 * size), (left + width, y + 0.2 * size)])
}

/// Points along a path.
fn trace(path: Node) -> Vec<(f64, f64)> {
    let data = path.attribute("d").unwrap();
    let arguments = data.split(char::is_alphabetic).skip(1).map(numbers);
    let mut points: Vec<(f64, f64)> = Vec::new();
    for (command, given) in data.matches(char::is_alphabetic).zip(arguments) {
        let (x, y) = points.last().copied().unwrap_or_default();
        match (command, &given[..]) {
            ("M" | "L", &[x, y]) => points.push((x, y)),
            ("H", &[x]) => points.push((x, y)),
            ("V", &[y]) => points.push((x, y)),
            ("q", &[.., dx, dy]) => points.push((x + dx, y + dy)),
            ("c", &[x1, y1, x2, y2, x3, y3]) => points.extend((1..=8).map(|step| {
                let (t, s) = (f64::from(step) / 8.0, f64::from(8 - step) / 8.0);
                let at = |a, b, c| 3.0 * s * s * t * a + 3.0 * s * t * t * b + t * t * t * c;
                (x + at(x1, x2, x3), y + at(y1, y2, y3))
            })),
            _ => panic!("an unknown command in {data}"),
        }
    }
    points.into_iter().map(|it| placed(path, it)).collect()
}
