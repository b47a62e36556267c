//! Contoso's skills and agents, as first published.

use plure_domain::{
    agent::{Color, Icon},
    area::Endpoint,
};

use crate::sketch::{AgentSketch, SkillSketch};

pub const SKILLS: &[SkillSketch] = &[
    SkillSketch {
        name: "quote-checklist",
        endpoint: Endpoint::Bc,
        description: "What to check before a quote goes to a customer.",
        body: "# Before a quote goes out\n\n\
            1. Check that the customer is not blocked, and is within their credit limit.\n\
            2. Take prices from the customer's price list, never from an earlier quote.\n\
            3. A discount above 10% needs the sales manager's approval.\n\
            4. Make the quote valid for **30 days**.\n\n\
            Made-to-order items start with `MTO-`, and take six weeks.",
    },
    SkillSketch {
        name: "month-end-close",
        endpoint: Endpoint::Bc,
        description: "The steps of closing a month, in order.",
        body: "# Closing a month\n\nThe books close on the fifth working day.\n\n\
            | Step | Done when |\n|---|---|\n\
            | Post open invoices | No draft is dated in the month |\n\
            | Reconcile the bank | The difference is zero |\n\
            | Accrue uninvoiced receipts | Account 2210 agrees with the receipts |\n\n\
            Never post to a closed period: report the entry instead.",
    },
    SkillSketch {
        name: "case-priorities",
        endpoint: Endpoint::Crm,
        description: "How to choose the priority of a support case.",
        body: "# Priorities\n\n\
            - **High:** a safety concern, or a delivery that holds up an office move.\n\
            - **Normal:** damaged or missing parts.\n\
            - **Low:** questions about care, assembly or warranty.",
    },
];

pub const AGENTS: &[AgentSketch] = &[
    AgentSketch {
        name: "Order desk",
        look: (Icon::Cart, Color::Blue),
        category: "Sales",
        description: "Everything between a customer's first question and their delivery.",
        instructions: "You work at Contoso's order desk. Keep answers short. Always give the document number and the \
            customer's name. Hand quotes, returns and questions about a delivery to your sub-agents.",
        quick_prompts: &["Show today's new orders", "Find a customer"],
        roles: &["Sales clerk", "Support desk"],
        bc_skills: &["bc_sales", "bc_customers", "bc_items", "quote-checklist"],
        ..AgentSketch::BLANK
    },
    AgentSketch {
        name: "Quotes",
        parent: Some("Order desk"),
        look: (Icon::Document, Color::Blue),
        category: "Sales",
        description: "Prepares quotes from the customer's price list.",
        instructions: "Follow the quote checklist. Read the lines and the total back before you save a quote.",
        roles: &["Sales clerk"],
        ..AgentSketch::BLANK
    },
    AgentSketch {
        name: "Quote follow-up",
        parent: Some("Quotes"),
        look: (Icon::Megaphone, Color::Blue),
        category: "Sales",
        description: "Writes to customers whose quotes are about to expire.",
        instructions: "Find open quotes that expire within a week. Write one friendly email for each customer, \
            and show it before you send it. Never offer a discount.",
        quick_prompts: &["Which quotes expire this week?"],
        roles: &["Sales viewer"],
        tools: &["bc_sales_read", "bc_customers_read", "plure_recall"],
        send_email: true,
        ..AgentSketch::BLANK
    },
    AgentSketch {
        name: "Order status",
        parent: Some("Order desk"),
        look: (Icon::Truck, Color::Teal),
        category: "Sales",
        description: "Says where an order is, and when it will arrive.",
        instructions: "Give the state of the order and its promised delivery date. You never change an order. \
            If it is late, say so first, and look for an open case about it.",
        roles: &["Sales viewer", "Support desk"],
        tools: &["bc_sales_read", "bc_customers_read", "bc_items_read", "crm_query", "crm_get", "plure_recall"],
        ..AgentSketch::BLANK
    },
    AgentSketch {
        name: "Returns",
        parent: Some("Order desk"),
        look: (Icon::Package, Color::Amber),
        category: "Sales",
        description: "Turns a complaint into a return order and a case.",
        instructions: "Find the original invoice first. Goods can be returned for 30 days after delivery.",
        bc_skills: &["bc_sales", "bc_items"],
        ..AgentSketch::BLANK
    },
    AgentSketch {
        name: "Summer sale",
        parent: Some("Order desk"),
        look: (Icon::Megaphone, Color::Red),
        category: "Sales",
        description: "Answered questions about the summer prices.",
        bc_skills: &["bc_items"],
        ..AgentSketch::BLANK
    },
    AgentSketch {
        name: "Finance",
        look: (Icon::Wallet, Color::Violet),
        category: "Finance",
        description: "The ledger, payments and balances, for the finance team.",
        instructions: "You assist Contoso's accountants. State the currency and the posting date with every amount.",
        roles: &["Accountant"],
        bc_skills: &[
            "bc_finance",
            "bc_payments",
            "bc_sales",
            "bc_customers",
            "bc_purchases",
            "bc_vendors",
            "month-end-close",
        ],
        audience: &["Accountant", "Full Business Central"],
        ..AgentSketch::BLANK
    },
    AgentSketch {
        name: "Collections",
        parent: Some("Finance"),
        look: (Icon::Wallet, Color::Red),
        category: "Finance",
        description: "Finds overdue invoices, and drafts reminders.",
        instructions: "Draft a reminder once an invoice is 14 days overdue. Check for an unapplied payment first.",
        bc_skills: &["bc_payments", "bc_sales", "bc_customers"],
        ..AgentSketch::BLANK
    },
    AgentSketch {
        name: "Month-end close",
        parent: Some("Finance"),
        look: (Icon::Chart, Color::Violet),
        category: "Finance",
        description: "Goes through the closing steps, and reports what is left.",
        instructions: "Take the steps of the month-end-close skill in order, and stop at the first that fails.",
        quick_prompts: &["What is left before we can close?"],
        bc_skills: &["bc_finance", "bc_sales", "bc_purchases", "month-end-close"],
        ..AgentSketch::BLANK
    },
    AgentSketch {
        name: "Customer care",
        look: (Icon::Headset, Color::Green),
        category: "Support",
        description: "Support cases, and the conversations round them.",
        instructions: "Read the case's earlier activities before you answer. Log every contact as an activity.",
        roles: &["Support desk"],
        ..AgentSketch::BLANK
    },
    AgentSketch {
        name: "Case triage",
        parent: Some("Customer care"),
        look: (Icon::People, Color::Green),
        category: "Support",
        description: "Gives each new case a priority and an owner.",
        instructions: "Set the priority by the case-priorities skill. Do not write to the customer.",
        tools: &["crm_describe", "crm_query", "crm_get", "crm_update", "plure_recall"],
        ..AgentSketch::BLANK
    },
    AgentSketch {
        name: "Trade fair leads",
        look: (Icon::People, Color::Amber),
        category: "Marketing",
        description: "Turns notes from the stand into leads. Switched off between fairs.",
        instructions: "Look for an existing contact before you create a lead.",
        roles: &["Full CRM"],
        tools: &["crm_query", "crm_get", "crm_create"],
        ..AgentSketch::BLANK
    },
    AgentSketch {
        name: "Cycle counts",
        parent: Some("WMS Basic"),
        look: (Icon::Warehouse, Color::Teal),
        category: "Warehouse",
        description: "Guides the weekly count, one aisle at a time.",
        instructions: "Ask for the counted quantity before you reveal the expected one.",
        bc_skills: &["bc_items", "bc_inventory", "bc_wms_counts"],
        ..AgentSketch::BLANK
    },
];

/// Proposed, and not yet published.
pub const VENDOR_PAYMENTS: AgentSketch = AgentSketch {
    name: "Vendor payments",
    parent: Some("Finance"),
    look: (Icon::Wallet, Color::Green),
    category: "Finance",
    description: "Prepares the weekly payment run.",
    instructions: "List what falls due in the next seven days, by vendor. Prepare the journal, but never post it.",
    bc_skills: &["bc_payments", "bc_vendors"],
    ..AgentSketch::BLANK
};
