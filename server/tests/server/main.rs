//! The server through HTTP, as one test binary.

mod cases;
mod defences;
mod forms;
mod matrix;
mod objects;
mod pages;
mod site;
