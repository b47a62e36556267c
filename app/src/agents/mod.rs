//! `AI agents`: the tree, the editor and the trash.

mod editor;
mod effective;
mod frame;
mod general;
mod layers;
mod lifecycle;
mod look;
mod parent;
mod posted;
mod relations;
mod strip;
mod trash;
mod tree;

pub use frame::tab_page;
pub use general::rename_warning;
pub use look::{avatar, status};

use crate::prelude::*;

pub fn screens() -> Vec<Screen> {
    vec![
        Screen::new("/t/{tenant}/agents", tree::show),
        Screen::new("/t/{tenant}/agents/new", editor::show_new).action("save", editor::create),
        Screen::new("/t/{tenant}/agents/{agent}", editor::show)
            .action("save", editor::save)
            .action("disable", lifecycle::disable)
            .action("enable", lifecycle::enable)
            .action("pause", crate::runs::pause::switch)
            .action("duplicate", lifecycle::duplicate)
            .action("remove_overlay", lifecycle::remove_overlay)
            .action("delete", lifecycle::delete),
        Screen::new("/t/{tenant}/trash", trash::show),
        Screen::new("/t/{tenant}/trash/{deleted}", trash::show_one).action("restore", trash::restore),
    ]
}
