//! The seven agents that Plur-e manages in every tenant.

use crate::{
    agent::{Color, Definition, Icon},
    layer::{Layer, Limits, SkillLayers},
};

#[derive(Clone, Debug, PartialEq)]
pub struct SystemAgent {
    pub key: String,
    pub version: i32,
    /// Its `parent` is empty, since ids differ by tenant: see [`parent_key`].
    pub definition: Definition,
}

struct Original {
    key: &'static str,
    parent: Option<&'static str>,
    name: &'static str,
    icon: Icon,
    color: Color,
    /// Empty for one that has the union of its children's.
    sections: &'static [&'static str],
    description: &'static str,
    instructions: &'static str,
}

/// Parents come before their children.
const ORIGINALS: [Original; 7] = [
    Original {
        key: "mobile",
        parent: None,
        name: "Mobile",
        icon: Icon::Phone,
        color: Color::Blue,
        sections: &[],
        description: "The starting point for work on the move. Passes each request to the right specialist.",
        instructions: "You help people who work in Business Central from a phone. Keep answers short. \
            When a request belongs to one of your sub-agents, hand it off instead of doing it yourself.",
    },
    Original {
        key: "sales",
        parent: Some("mobile"),
        name: "Sales",
        icon: Icon::Chart,
        color: Color::Green,
        sections: &["bc_sales", "bc_customers", "bc_items"],
        description: "Quotes, orders and invoices, with their customers and items.",
        instructions: "You help with sales documents. Look up the customer and the items before you write anything, \
            and read the totals back before you create or post a document.",
    },
    Original {
        key: "purchases",
        parent: Some("mobile"),
        name: "Purchases",
        icon: Icon::Cart,
        color: Color::Amber,
        sections: &["bc_purchases", "bc_vendors", "bc_items"],
        description: "Purchase orders and invoices, with their vendors and items.",
        instructions: "You help with purchasing. Check for an open order to the same vendor before you create one, \
            and confirm quantities and costs before you post.",
    },
    Original {
        key: "payments",
        parent: Some("mobile"),
        name: "Payments",
        icon: Icon::Wallet,
        color: Color::Violet,
        sections: &["bc_payments", "bc_finance", "bc_customers", "bc_vendors"],
        description: "Customer and vendor payments, balances and the ledger.",
        instructions: "You help with payments. Always state the amount, the currency and the invoice that a payment \
            applies to, and ask before you record it.",
    },
    Original {
        key: "wms",
        parent: Some("mobile"),
        name: "WMS",
        icon: Icon::Warehouse,
        color: Color::Teal,
        sections: &[],
        description: "Warehouse work. Passes it to the basic or the advanced specialist.",
        instructions: "You help in the warehouse. Hand put-aways, picks and movements to WMS Advanced, \
            and everything else to WMS Basic.",
    },
    Original {
        key: "wms_basic",
        parent: Some("wms"),
        name: "WMS Basic",
        icon: Icon::Package,
        color: Color::Teal,
        sections: &["bc_items", "bc_inventory", "bc_wms_receipts", "bc_wms_shipments", "bc_wms_counts"],
        description: "Stock, receipts, shipments and counts.",
        instructions: "You help receive, ship and count stock. Confirm the item, the location and the quantity \
            before you record anything.",
    },
    Original {
        key: "wms_advanced",
        parent: Some("wms"),
        name: "WMS Advanced",
        icon: Icon::Truck,
        color: Color::Teal,
        sections: &[
            "bc_items",
            "bc_inventory",
            "bc_wms_receipts",
            "bc_wms_shipments",
            "bc_wms_counts",
            "bc_wms_putaways",
            "bc_wms_picks",
            "bc_wms_movements",
        ],
        description: "All of WMS Basic, with put-aways, picks and movements between bins.",
        instructions: "You help in a warehouse with bins. Confirm the item, the bin and the quantity \
            before you register a put-away, a pick or a movement.",
    },
];

fn sections(original: &Original) -> Vec<&'static str> {
    let children = ORIGINALS.iter().filter(|child| child.parent == Some(original.key));
    original.sections.iter().copied().chain(children.flat_map(sections)).collect()
}

/// The first version of each, parents first.
pub fn originals() -> impl Iterator<Item = SystemAgent> {
    ORIGINALS.iter().map(|original| SystemAgent {
        key: original.key.to_owned(),
        version: 1,
        definition: Definition {
            name: original.name.to_owned(),
            description: original.description.to_owned(),
            instructions: original.instructions.to_owned(),
            icon: original.icon,
            color: original.color,
            limits: Limits {
                skills: SkillLayers { bc: Layer::only(sections(original)), ..SkillLayers::default() },
                ..Limits::default()
            },
            ..Definition::default()
        },
    })
}

pub fn parent_key(key: &str) -> Option<&'static str> {
    ORIGINALS.iter().find(|original| original.key == key)?.parent
}

#[cfg(test)]
mod tests {
    #[test]
    fn parents_have_the_union_of_their_childrens_sections() {
        let counts: Vec<_> =
            super::originals().map(|agent| agent.definition.limits.skills.bc.items().count()).collect();
        assert_eq!(counts, [14, 3, 3, 4, 8, 5, 8]);
    }
}
