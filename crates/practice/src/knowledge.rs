//! Sample knowledge for two of the first company's agents.

use plure_domain::agent::Definition;
use plure_service::{
    OpContext, Result,
    knowledge::{self, NewEntry},
};

const TERMS: &str = "# Terms of sale (sample)

These terms are sample data. Contoso is an invented company.

## Delivery

Stock items ordered before 14:00 leave the warehouse on the same working day. Made-to-order desks and cabinets take \
four to six weeks. Delivery is to the ground floor and is free for orders of 1,500 euros or more; below that it costs \
45 euros. Assembly on site is quoted separately and must be booked five working days ahead.

## Payment

New customers pay in advance for their first two orders. After that, invoices are due in 30 days. An order that would \
take a customer past their credit limit waits for Finance, and the customer is told on the same day.

## Discounts

Sales may give up to 10% without approval. A larger discount needs the sales manager, and is never combined with a \
campaign price. Framework contracts carry their own price list, which replaces every other discount.

## Warranty

Frames and mechanisms are guaranteed for five years, and fabrics for two. The warranty does not cover wear from use \
of more than 12 hours a day. A claim needs the invoice number and a photograph of the fault. We repair first, and \
replace only what cannot be repaired within 15 working days.
";

/// The agent, the title and the text.
const NOTES: [(&str, &str, &str); 3] = [
    (
        "Order desk",
        "Rush orders (sample)",
        "A rush order ships within four hours for a surcharge of 60 euros. It is only for stock items, and only until \
        15:00. Ask the warehouse to confirm before you promise one.",
    ),
    (
        "Order desk",
        "Changing an order (sample)",
        "An open order can be changed until it is released. After that, only the delivery address can change, and \
        only until the goods are picked. Made-to-order items cannot be cancelled once production has started.",
    ),
    (
        "Returns",
        "Return policy (sample)",
        "Stock items can be returned within 30 days, unassembled and in their packaging. Damage in transit must be \
        reported within two working days, with a photograph. Refunds are made by credit memo.",
    ),
];

/// Stores the agent's entries, if it has any, and lists them in its definition.
pub async fn add(cx: &OpContext, agent: &mut Definition) -> Result<()> {
    let notes = NOTES.iter().filter(|note| note.0 == agent.name).map(|note| NewEntry::typed(note.1, note.2));
    let file = (agent.name == NOTES[0].0).then(|| NewEntry::file("sample-terms-of-sale.md", TERMS.as_bytes()));
    let entries = notes.chain(file).collect::<Result<Vec<_>>>()?;
    agent.knowledge = entries.iter().map(|new| new.entry().clone()).collect();
    knowledge::store(cx, &entries).await
}
