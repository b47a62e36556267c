//! The second sample company, a Spanish food distributor. It shares no name with the first, so a leak would show.

use plure_domain::{
    agent::{Color, Icon},
    area::Endpoint,
    memory::{Kind, Source},
    people::Standing,
};
use plure_service::{
    Result,
    drafts::Then,
    people::{self, Bulk},
};

use crate::{
    sketch::{self, AgentSketch, Company, MemorySketch, PersonSketch, RoleSketch, SkillSketch},
    workshop::{Workshop, tick},
};

const SECOND_ADMIN: &str = "Javier Ortega";
const REVIEWER: &str = "Inés Navarro";

pub const COMPANY: Company = Company {
    name: "Fabrikam",
    slug: "fabrikam",
    email_domains: "fabrikam.example",
    founder: ("Lucía Fernández", "other_admin"),
    roles: ROLES,
    people: &[
        PersonSketch::member(SECOND_ADMIN, &["Comercial", "Captación"]).appointed(Standing::Administrator),
        PersonSketch::member(REVIEWER, &["Aprovisionamiento"]).appointed(Standing::Reviewer),
        PersonSketch::member("Álvaro Muñoz", &["Comercial", "Captación"]),
        PersonSketch::member("Carmen Ibáñez", &["Comercial"]),
        PersonSketch::member("Raúl Castaño", &["Mozo de almacén"]),
        PersonSketch::member("Nuria Peña", &["Aprovisionamiento", "Mozo de almacén"]),
    ],
    skills: &[SkillSketch {
        name: "lotes-y-caducidad",
        endpoint: Endpoint::Bc,
        description: "Cómo elegir el lote de un pedido.",
        body: "# Lotes\n\n1. Sirve primero el lote que caduca antes.\n\
            2. No sirvas un lote al que le queden menos de **15 días**.",
    }],
    agents: AGENTS,
    memory: &[
        MemorySketch {
            key: "Horeca",
            content: "Los clientes de hostelería: hoteles, restaurantes y cafeterías.",
            kind: Kind::Glossary,
            uses: 18,
            ..MemorySketch::BLANK
        },
        MemorySketch {
            key: "Reparto en Canarias",
            content: "Los pedidos a Canarias salen los martes y llevan IGIC en lugar de IVA.",
            source: Source::Model,
            uses: 4,
            ..MemorySketch::BLANK
        },
    ],
};

const ROLES: &[RoleSketch] = &[
    RoleSketch {
        name: "Comercial",
        description: "Toma pedidos y consulta existencias.",
        write: &["bc_sales", "bc_customers"],
        read: &["bc_items", "bc_inventory"],
        ..RoleSketch::BLANK
    },
    RoleSketch {
        name: "Aprovisionamiento",
        description: "Compra a proveedores.",
        write: &["bc_purchases", "bc_vendors"],
        read: &["bc_items", "bc_inventory"],
        ..RoleSketch::BLANK
    },
    RoleSketch {
        name: "Mozo de almacén",
        description: "Recibe y expide mercancía.",
        write: &["bc_wms_receipts", "bc_wms_shipments"],
        read: &["bc_items", "bc_inventory"],
        ..RoleSketch::BLANK
    },
    RoleSketch {
        name: "Captación",
        description: "Trabaja con clientes potenciales.",
        endpoint: Endpoint::Crm,
        write: &["crm_leads", "crm_opportunities"],
        read: &["crm_accounts"],
        ..RoleSketch::BLANK
    },
];

const AGENTS: &[AgentSketch] = &[
    AgentSketch {
        name: "Ventas en ruta",
        look: (Icon::Truck, Color::Green),
        category: "Ventas",
        description: "Acompaña a los comerciales en sus visitas.",
        instructions: "Responde en español y en pocas palabras. Confirma las cantidades antes de crear un pedido.",
        quick_prompts: &["¿Qué pidió este cliente la última vez?"],
        roles: &["Comercial", "Captación"],
        ..AgentSketch::BLANK
    },
    AgentSketch {
        name: "Pedidos de hostelería",
        parent: Some("Ventas en ruta"),
        look: (Icon::Cart, Color::Amber),
        category: "Ventas",
        description: "Pedidos de bares, hoteles y restaurantes.",
        instructions: "Los pedidos anteriores a las 17:00 se entregan al día siguiente.",
        roles: &["Comercial"],
        bc_skills: &["bc_sales", "bc_items", "bc_inventory", "lotes-y-caducidad"],
        ..AgentSketch::BLANK
    },
    AgentSketch {
        name: "Consulta de existencias",
        parent: Some("Pedidos de hostelería"),
        look: (Icon::Package, Color::Teal),
        category: "Almacén",
        description: "Dice cuánto queda y de qué lote.",
        tools: &["bc_items_read", "bc_inventory_read"],
        ..AgentSketch::BLANK
    },
    AgentSketch {
        name: "Reposición",
        look: (Icon::Warehouse, Color::Violet),
        category: "Compras",
        description: "Propone compras cuando bajan las existencias.",
        instructions: "Revisa los pedidos de compra abiertos antes de proponer otro.",
        roles: &["Aprovisionamiento"],
        ..AgentSketch::BLANK
    },
];

pub async fn history(shop: &mut Workshop) -> Result<()> {
    let founder = shop.founder().await?;
    for &role in sketch::roles(&*founder.policy().await?, &["Comercial"])?.items() {
        people::change_all(&founder, [founder.user()].into(), Bulk::AddRole(role)).await?;
    }

    shop.wait_until_hours_ago(12 * 24);
    let draft = shop.reword_skill(SECOND_ADMIN, "lotes-y-caducidad", "15 días", "20 días").await?;
    shop.publish(REVIEWER, draft).await?;

    shop.wait_until_hours_ago(30);
    shop.remember(&COMPANY).await?;
    let draft = shop.edit_agent(SECOND_ADMIN, "Pedidos de hostelería", Then::Submit, |agent| {
        tick(&mut agent.limits.skills.bc, "bc_customers");
    });
    draft.await.map(drop)
}
