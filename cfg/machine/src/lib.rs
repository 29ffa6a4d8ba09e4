//! Statecharts and their file formats.
