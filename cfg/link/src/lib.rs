//! Finds objects, threads, their order and the locks they hold.
