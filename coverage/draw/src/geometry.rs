//! Points and boxes, in whole pixels.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub width: i32,
    pub height: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

/// The way in which lines leave and enter boxes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Down,
    Across,
}

pub fn point(x: i32, y: i32) -> Point {
    Point { x, y }
}

pub const fn size(width: i32, height: i32) -> Size {
    Size { width, height }
}

impl Point {
    pub fn transposed(self) -> Self {
        point(self.y, self.x)
    }
}

impl Size {
    pub fn transposed(self) -> Self {
        size(self.height, self.width)
    }

    pub fn at(self, x: i32, y: i32) -> Rect {
        let Self { width, height } = self;
        Rect {
            x,
            y,
            width,
            height,
        }
    }
}

impl Rect {
    pub fn right(self) -> i32 {
        self.x + self.width
    }

    pub fn bottom(self) -> i32 {
        self.y + self.height
    }

    pub fn centre(self) -> Point {
        point(self.x + self.width / 2, self.y + self.height / 2)
    }

    pub fn moved(self, x: i32, y: i32) -> Self {
        size(self.width, self.height).at(self.x + x, self.y + y)
    }

    pub fn transposed(self) -> Self {
        size(self.height, self.width).at(self.y, self.x)
    }
}

/// Moves sorted positions as little as it can, so that they are apart and within the bounds.
pub fn spread(positions: &mut [i32], [low, high]: [i32; 2], wanted_gap: i32) {
    let steps = positions.len() as i32 - 1;
    let gap = wanted_gap.min((high - low) / steps.max(1));
    for (index, position) in (0..).zip(positions.iter_mut()) {
        *position = (*position).clamp(low + index * gap, high - (steps - index) * gap);
    }
    let mut pushed_up = positions.to_vec();
    for index in 1..positions.len() {
        pushed_up[index] = pushed_up[index].max(pushed_up[index - 1] + gap);
    }
    for index in (1..positions.len()).rev() {
        positions[index - 1] = positions[index - 1].min(positions[index] - gap);
    }
    for (position, other) in positions.iter_mut().zip(pushed_up) {
        *position = (*position + other).div_euclid(2);
    }
}
