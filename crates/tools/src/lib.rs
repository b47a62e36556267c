//! The tools' handlers, and the one path that every call takes.
