//! Finds, reads and analyses the files of one run.
