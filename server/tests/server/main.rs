//! The server through HTTP, as one test binary.
