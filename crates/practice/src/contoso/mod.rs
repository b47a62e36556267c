//! The first sample company, a wholesaler of office furniture: its people and roles, and what happened there.

mod definitions;
mod memory;

use plure_domain::{area::Endpoint, people::Standing};
use plure_service::{
    Result, agents,
    drafts::{self, Then},
    trash,
};

use crate::{
    sketch::{self, Company, PersonSketch, RoleSketch},
    workshop::{Workshop, tick, untick},
};

const ADMIN: &str = "Alex Morgan";
pub const SECOND_ADMIN: &str = "Priya Nair";
const REVIEWER: &str = "Robin Okafor";

pub const COMPANY: Company = Company {
    name: "Contoso",
    slug: "contoso",
    email_domains: "contoso.example, northwind.example, adatum.example",
    founder: (ADMIN, "admin"),
    roles: ROLES,
    people: PEOPLE,
    skills: definitions::SKILLS,
    agents: definitions::AGENTS,
    memory: memory::ENTRIES,
};

const ROLES: &[RoleSketch] = &[
    RoleSketch {
        name: "Full Business Central",
        description: "Every section, and proposing agents and skills.",
        write_everything: true,
        ..RoleSketch::BLANK
    },
    RoleSketch {
        name: "Sales clerk",
        description: "Enters quotes and orders, and keeps customers up to date.",
        write: &["bc_sales", "bc_customers"],
        read: &["bc_items"],
        ..RoleSketch::BLANK
    },
    RoleSketch {
        name: "Sales viewer",
        description: "Looks up orders, customers and items.",
        read: &["bc_sales", "bc_customers", "bc_items"],
        ..RoleSketch::BLANK
    },
    RoleSketch {
        name: "Accountant",
        description: "Keeps the ledger and records payments.",
        write: &["bc_finance", "bc_payments"],
        read: &["bc_sales", "bc_customers", "bc_purchases", "bc_vendors"],
        ..RoleSketch::BLANK
    },
    RoleSketch {
        name: "Buyer",
        description: "Orders from vendors, and watches stock.",
        write: &["bc_purchases", "bc_vendors"],
        read: &["bc_items", "bc_inventory"],
        ..RoleSketch::BLANK
    },
    RoleSketch {
        name: "Warehouse operator",
        description: "For shared scanners, so it works only on a client that is locked to WMS.",
        write: &["bc_wms_receipts", "bc_wms_shipments", "bc_wms_putaways", "bc_wms_picks", "bc_wms_counts"],
        read: &["bc_items", "bc_inventory"],
        requires: &["WMS"],
        ..RoleSketch::BLANK
    },
    RoleSketch {
        name: "Full CRM",
        description: "Every group of tables.",
        endpoint: Endpoint::Crm,
        write_everything: true,
        ..RoleSketch::BLANK
    },
    RoleSketch {
        name: "Support desk",
        description: "Works on cases, and looks up who raised them.",
        endpoint: Endpoint::Crm,
        write: &["crm_cases", "crm_activities"],
        read: &["crm_accounts"],
        ..RoleSketch::BLANK
    },
    RoleSketch {
        name: "Connected tools",
        description: "The company's other MCP servers.",
        endpoint: Endpoint::Mcp,
        write_everything: true,
        ..RoleSketch::BLANK
    },
];

const EVERYTHING: sketch::Names = &["Full Business Central", "Full CRM", "Connected tools"];

const PEOPLE: &[PersonSketch] = &[
    PersonSketch::member(SECOND_ADMIN, EVERYTHING).appointed(Standing::Administrator).signs_in("second_admin"),
    PersonSketch::member(REVIEWER, &["Accountant"]).appointed(Standing::Reviewer).signs_in("reviewer"),
    PersonSketch::member("Maya Chen", EVERYTHING).signs_in("member"),
    PersonSketch::member("Daniel Weiss", &["Sales clerk", "Full CRM"]),
    PersonSketch::member("Sofia Rossi", &["Sales clerk", "Full CRM"]),
    PersonSketch::member("Tom Becker", &["Sales clerk"]),
    PersonSketch::member("Grace Adeyemi", &["Sales viewer", "Support desk"]),
    PersonSketch::member("Noah Lindqvist", &["Sales viewer", "Support desk", "Connected tools"]),
    PersonSketch::member("Hannah Kim", &["Accountant"]),
    PersonSketch::member("Omar Haddad", &["Buyer", "Sales viewer"]),
    PersonSketch::member("Jack Murphy", &["Warehouse operator"]),
    PersonSketch::member("Elena Petrova", &["Warehouse operator", "Buyer"]),
];

pub async fn history(shop: &mut Workshop) -> Result<()> {
    later_versions(shop).await?;
    retirements(shop).await?;
    closed_and_unfinished_drafts(shop).await?;
    shop.remember(&COMPANY).await?;
    waiting_proposals(shop).await
}

async fn later_versions(shop: &mut Workshop) -> Result<()> {
    shop.wait_until_hours_ago(30 * 24);
    let ask_first = " Ask before you change an order that has been released.";
    let draft = shop.edit_agent(SECOND_ADMIN, "Order desk", Then::Submit, |agent| agent.instructions += ask_first);
    let draft = draft.await?;
    shop.wait_hours(5);
    shop.publish(REVIEWER, draft).await?;

    shop.wait_until_hours_ago(24 * 24);
    let draft = shop.reword_skill(SECOND_ADMIN, "month-end-close", "fifth working day", "third working day").await?;
    shop.publish(REVIEWER, draft).await?;

    shop.wait_until_hours_ago(19 * 24);
    let draft = shop.edit_agent(ADMIN, "Order desk", Then::Keep, |agent| {
        agent.instructions = agent.instructions.replace("Keep answers short.", "Answer in two or three sentences.");
        agent.quick_prompts.push("Which orders are late?".to_owned());
    });
    let draft = draft.await?;
    shop.publish(ADMIN, draft).await?;

    // Month-end close still lists this section afterwards, which shows what a parent's narrowing does to a child.
    shop.wait_until_hours_ago(15 * 24);
    let draft = shop.edit_agent(ADMIN, "Finance", Then::Submit, |agent| {
        untick(&mut agent.limits.skills.bc, "bc_purchases");
    });
    let draft = draft.await?;
    shop.wait_hours(20);
    shop.publish(REVIEWER, draft).await
}

async fn retirements(shop: &mut Workshop) -> Result<()> {
    let policy = shop.policy().await?;
    shop.wait_until_hours_ago(11 * 24);
    agents::set_disabled(&shop.founder().await?, sketch::agent_id(&policy, "Trade fair leads")?, true).await?;
    shop.wait_until_hours_ago(8 * 24);
    trash::delete(&shop.founder().await?, sketch::agent_id(&policy, "Summer sale")?).await
}

async fn closed_and_unfinished_drafts(shop: &mut Workshop) -> Result<()> {
    let full_crm = sketch::roles(&*shop.policy().await?, &["Full CRM"])?;
    shop.wait_until_hours_ago(7 * 24);
    let draft = shop.edit_agent(SECOND_ADMIN, "Customer care", Then::Submit, |agent| agent.limits.roles = full_crm);
    let draft = draft.await?;
    shop.wait_hours(3);
    let (cx, revision, _) = shop.read(REVIEWER, draft).await?;
    drafts::reject(&cx, draft, revision, "Support has no need to change opportunities or campaigns.").await?;

    shop.wait_until_hours_ago(6 * 24);
    let draft = shop.edit_agent(SECOND_ADMIN, "Case triage", Then::Submit, |agent| {
        tick(&mut agent.limits.tools, "crm_delete");
    });
    let draft = draft.await?;
    drafts::withdraw(&shop.person(SECOND_ADMIN).await?, draft).await?;

    shop.wait_until_hours_ago(4 * 24);
    let draft = shop.edit_agent(SECOND_ADMIN, "Collections", Then::Submit, |agent| {
        agent.instructions = agent.instructions.replace("14 days overdue", "3 days overdue");
    });
    let draft = draft.await?;
    shop.wait_hours(6);
    let (cx, revision, _) = shop.read(REVIEWER, draft).await?;
    drafts::send_back(&cx, draft, revision, "Transfers from abroad take up to a week. Could it be 7 days?").await?;

    shop.wait_until_hours_ago(3 * 24);
    let restocking = " Mention the 10% restocking fee for made-to-order items.";
    shop.edit_agent(ADMIN, "Returns", Then::Keep, |agent| agent.instructions += restocking).await.map(drop)
}

async fn waiting_proposals(shop: &mut Workshop) -> Result<()> {
    let policy = shop.policy().await?;
    shop.wait_until_hours_ago(50);
    shop.reword_skill(SECOND_ADMIN, "quote-checklist", "above 10%", "above 15%, or 20% for a framework contract,")
        .await?;

    shop.wait_until_hours_ago(27);
    shop.create(SECOND_ADMIN, definitions::VENDOR_PAYMENTS.definition(&policy)?.into(), Then::Submit).await?;

    shop.wait_until_hours_ago(5);
    let roles = sketch::roles(&policy, &["Sales clerk", "Support desk"])?;
    let draft = shop.edit_agent(SECOND_ADMIN, "Order status", Then::Submit, |agent| {
        agent.limits.roles = roles;
        tick(&mut agent.limits.tools, "bc_sales_write");
        untick(&mut agent.limits.tools, "bc_items_read");
        agent.instructions = agent
            .instructions
            .replace("You never change an order.", "You may move the delivery date of an open order.");
    });
    let draft = draft.await?;
    let why = "Customers who ask where an order is often want another delivery date. This saves a hand-off.";
    drafts::comment(&shop.person(SECOND_ADMIN).await?, draft, why).await
}
