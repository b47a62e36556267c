//! What Contoso's administrators and AI clients have put in memory.

use plure_domain::memory::{Kind, MemoryArea, Source};

use crate::sketch::MemorySketch;

pub const ENTRIES: &[MemorySketch] = &[
    MemorySketch {
        key: "MTO",
        content: "Made to order. These items are built after the order is released, and take six weeks.",
        kind: Kind::Glossary,
        tags: &["items", "delivery"],
        uses: 64,
        ..MemorySketch::BLANK
    },
    MemorySketch {
        key: "Key account",
        content: "A customer with a framework contract. They have their own price list and a named salesperson.",
        kind: Kind::Glossary,
        tags: &["customers"],
        source: Source::Model,
        uses: 31,
        ..MemorySketch::BLANK
    },
    MemorySketch {
        key: "Financial year",
        content: "The financial year runs from 1 April to 31 March. Q1 means April to June.",
        area: MemoryArea::Bc,
        tags: &["finance"],
        uses: 47,
        ..MemorySketch::BLANK
    },
    MemorySketch {
        key: "Showroom stock",
        content: "Stock at the SHOW location is on display. Leave it out when saying what is available.",
        kind: Kind::Correction,
        area: MemoryArea::Bc,
        tags: &["inventory"],
        source: Source::Model,
        uses: 22,
        ..MemorySketch::BLANK
    },
    MemorySketch {
        key: "Damaged on delivery",
        content: "1. Open a case and attach the photos.\n2. Create the return order.\n3. Send the replacement at once.",
        kind: Kind::Procedure,
        tags: &["returns", "support"],
        uses: 9,
        ..MemorySketch::BLANK
    },
    MemorySketch {
        key: "Hot lead",
        content: "A lead who has asked for a site visit or a sample in the last 14 days.",
        kind: Kind::Glossary,
        area: MemoryArea::Crm,
        source: Source::Model,
        uses: 5,
        ..MemorySketch::BLANK
    },
    MemorySketch {
        key: "Order lists",
        content: "Show orders as a table, by delivery date, with amounts before tax.",
        kind: Kind::Preference,
        area: MemoryArea::Bc,
        source: Source::Model,
        owner: Some("Maya Chen"),
        uses: 14,
        ..MemorySketch::BLANK
    },
    MemorySketch {
        key: "Pipeline summary",
        content: "Group opportunities by the month in which they should close.",
        kind: Kind::Preference,
        area: MemoryArea::Crm,
        source: Source::Model,
        owner: Some("Daniel Weiss"),
        uses: 2,
        ..MemorySketch::BLANK
    },
    MemorySketch {
        key: "Summer opening hours",
        content: "In August the warehouse ships only in the morning.",
        tags: &["delivery"],
        disabled: true,
        ..MemorySketch::BLANK
    },
];
