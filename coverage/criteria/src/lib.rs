//! Test requirements of each coverage criterion.
