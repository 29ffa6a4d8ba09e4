//! Flow graphs of small functions.
