//! How an agent and its state are shown in a list or a title.

use plure_domain::{
    agent::{Agent, Definition, Icon},
    policy::{Policy, Unavailable},
};

use crate::prelude::*;

pub fn picture(choice: Icon) -> Html {
    icon(match choice {
        Icon::Bot => lu::LuBot,
        Icon::Phone => lu::LuSmartphone,
        Icon::Chart => lu::LuTrendingUp,
        Icon::Cart => lu::LuShoppingCart,
        Icon::Wallet => lu::LuWallet,
        Icon::Warehouse => lu::LuWarehouse,
        Icon::Package => lu::LuPackage,
        Icon::Truck => lu::LuTruck,
        Icon::Headset => lu::LuHeadset,
        Icon::Megaphone => lu::LuMegaphone,
        Icon::Document => lu::LuFileText,
        Icon::People => lu::LuUsers,
    })
}

pub fn avatar(appearance: &Definition) -> Html {
    html! { <span class="avatar" data-color=appearance.color.key()>{picture(appearance.icon)}</span> }
}

pub fn status(policy: &Policy, agent: &Agent) -> Html {
    let (tone, text) = match policy.unavailable(agent.id) {
        _ if !agent.is_published() && !agent.disabled => (Tone::Info, t!("Awaiting first publication")),
        None => (Tone::Success, t!("Active")),
        Some(Unavailable::Blocked(_)) => (Tone::Danger, t!("Disabled by Plur-e")),
        Some(Unavailable::Disabled(at)) if at.id != agent.id => (Tone::Neutral, t!("Disabled with its parent")),
        Some(_) => (Tone::Neutral, t!("Disabled")),
    };
    badge(tone, text)
}

/// `System`, for those that Plur-e manages.
pub fn origin(agent: &Agent) -> Option<Html> {
    let text = if agent.is_customised() { t!("System, customised") } else { t!("System") };
    agent.system.as_ref().map(|_| badge(Tone::Neutral, text))
}
