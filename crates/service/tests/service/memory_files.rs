use plure_domain::{
    memory::{Entry, Kind, MemoryArea, Source},
    people::Standing,
};
use plure_service::{
    Paging, Result,
    memory::{self, Filter, Format, Imported, Record, Strangers},
};
use sea_orm::ConnectionTrait;

use crate::{
    memory::{entry, fill, keys, personal},
    support::{Caller, World, problems},
};

async fn import(caller: &Caller, file: impl Into<Vec<u8>>) -> Result<Imported> {
    memory::import(&caller.cx().await, file.into(), Strangers::Refuse).await
}

pub async fn records(caller: &Caller) -> Vec<Record> {
    let page = memory::list(&caller.cx().await, &Filter::default(), Paging::first(500)).await.unwrap();
    page.items.into_iter().map(|stored| stored.record).collect()
}

/// Entries with every field set, and with the text that files most often get wrong.
async fn add_awkward_entries(world: &World) {
    let text = |key: &str, content: &str| Entry { content: content.to_owned(), ..entry(key) };
    let records = vec![
        text("=1+1", "@SUM(A1:A9)").into(),
        text("'=kept", "Steps:\n- one, \"two\";=3\n\n+ año 😀").into(),
        text("key", "content").into(),
        Entry { tags: vec!["-5".into(), "a b".into()], kind: Kind::Procedure, disabled: true, ..entry("007") }.into(),
        Record {
            entry: Entry { area: MemoryArea::Crm, ..personal("Mine", &world.member) },
            source: Source::Model,
            use_count: 1_234,
            last_used_at: Some(1_790_000_000_123),
        },
    ];
    memory::add_all(&world.admin.cx().await, records).await.unwrap();
}

#[tokio::test]
async fn export_then_import_into_another_tenant_gives_the_same_entries() {
    for format in [Format::Json, Format::Csv] {
        let world = World::new().await;
        add_awkward_entries(&world).await;
        let file = memory::export(&world.admin.cx().await, format).await.unwrap();
        let stranger = problems(import(&world.outsider, file.clone()).await).to_string();
        assert!(stranger.contains("“owner”: Nobody in this tenant has the address “member@contoso.example”"));
        assert_eq!(records(&world.outsider).await, []);

        let join = "INSERT INTO memberships (tenant_id, user_id, standing, roles, active, joined_at) \
            SELECT t.id, u.id, 'member', '[]', TRUE, 0 FROM tenants t, users u \
            WHERE t.slug = 'fabrikam' AND u.email = 'member@contoso.example'";
        world.installation.raw().await.execute_unprepared(join).await.unwrap();
        assert_eq!(import(&world.outsider, file.clone()).await.unwrap(), Imported { added: 5, ..Default::default() });
        assert_eq!(records(&world.outsider).await, records(&world.admin).await);
        assert_eq!(import(&world.outsider, file).await.unwrap(), Imported { unchanged: 5, ..Default::default() });
    }
}

#[tokio::test]
async fn entries_of_strangers_can_be_left_out_and_are_never_shared() {
    let world = World::new().await;
    add_awkward_entries(&world).await;
    world.outsider.add_person("member", Standing::Member, &[]).await;
    let file = memory::export(&world.admin.cx().await, Format::Csv).await.unwrap();
    let imported = memory::import(&world.outsider.cx().await, file, Strangers::LeaveOut).await.unwrap();
    assert_eq!(imported, Imported { added: 4, left_out: 1, ..Default::default() });
    assert!(!keys(&world.outsider, Filter::default()).await.contains(&"Mine".to_owned()));
}

#[tokio::test]
async fn no_exported_cell_is_a_formula_whichever_separator_opens_it() {
    let world = World::new().await;
    add_awkward_entries(&world).await;
    let file = memory::export(&world.admin.cx().await, Format::Csv).await.unwrap();
    for (separator, quoting) in [(b',', true), (b';', false)] {
        let mut builder = csv::ReaderBuilder::new();
        let reader = builder.delimiter(separator).quoting(quoting).flexible(true).from_reader(&file[..]);
        let rows: Vec<_> = reader.into_records().map(Result::unwrap).collect();
        assert!(rows.len() >= 5);
        assert_eq!(rows.iter().flatten().find(|cell| cell.trim().starts_with(['=', '+', '-', '@'])), None);
    }
}

#[tokio::test]
async fn a_file_saved_by_a_spanish_excel_reads_like_a_clean_one() {
    let world = World::new().await;
    let clean = "key,content,kind,enabled\nAlbarán,Nota de envío que acompaña al camión,glossary,false\n";
    import(&world.outsider, clean).await.unwrap();
    let saved = "Memoria de la compañía;;;\r\n;;;\r\n TIPO ;Activada;Contenido;Clave\r\n\
        Glosario;FALSO; Nota de envío que acompaña al camión ;Albarán\r\n;;;\r\n";
    let utf16: Vec<_> = "\u{feff}".encode_utf16().chain(saved.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for file in [encoding_rs::WINDOWS_1252.encode(saved).0.into_owned(), utf16] {
        import(&world.admin, file).await.unwrap();
        assert_eq!(records(&world.admin).await, records(&world.outsider).await);
    }
}

#[tokio::test]
async fn a_key_or_a_count_spelled_another_way_is_the_same() {
    let world = World::new().await;
    import(&world.admin, "key,content,uses\nRush order,b,1200").await.unwrap();
    for row in ["Rush\u{a0}order,b,1200", "Rush order,b,1200.0", "Rush order,b,1.2E+03"] {
        let imported = import(&world.admin, format!("key,content,uses\n{row}")).await.unwrap();
        assert_eq!(imported, Imported { unchanged: 1, ..Default::default() }, "{row}");
    }
}

#[tokio::test]
async fn an_import_updates_only_what_the_file_says_and_keeps_history() {
    let world = World::new().await;
    let cx = world.admin.cx().await;
    let before = Entry { kind: Kind::Glossary, tags: vec!["t".into()], disabled: true, ..entry("terms") };
    let id = memory::add(&cx, before.clone()).await.unwrap();
    let imported = import(&world.admin, "key,content,notes\nterms,Net 60.,x").await.unwrap();
    assert_eq!(imported, Imported { updated: 1, ignored: vec!["notes".into()], ..Default::default() });
    assert_eq!(records(&world.admin).await[0].entry, Entry { content: "Net 60.".into(), ..before.clone() });
    assert_eq!(memory::earlier(&cx, id, Paging::first(9)).await.unwrap().items[0].entry, before);
}

#[tokio::test]
async fn a_bad_row_is_named_and_nothing_is_stored() {
    let world = World::new().await;
    fill(&world.admin, 498, None).await;
    for (file, refusal) in [
        ("Key,Content,Kind\na,b,fact\n\nc,d,rumour", "Line 4, column “Kind”: “rumour” is not one of fact, glossary,"),
        ("key,content\na,b\nA,c", "Line 3, column “key”: Line 2 has the same key, area and scope."),
        ("key,content\na,b\nc,", "Line 3, column “content”: Fill this in."),
        ("key,content,scope\na,b,personal", "Line 2, column “owner”: A personal entry needs its owner's email."),
        ("key,content,scope,owner\na,b,tenant,admin@contoso.example", "Line 2, column “owner”: A shared entry has"),
        ("key,content,owner\na,b,admin@fabrikam.example", "Line 2, column “owner”: Nobody in this tenant"),
        ("key,content,owner\na,b,c\0", "Line 2, column “owner”: Nobody in this tenant"),
        ("key,content,uses\na,b,1.234", "Line 2, column “uses”: “1.234” is not a count."),
        ("key,content,uses\na,b,1.000", "Line 2, column “uses”: “1.000” is not a count."),
        ("key,content,uses\na,b,-1", "Line 2, column “uses”: “-1” is not a count."),
        ("// Terms\n[{\"key\": \"a\"}]", "Line 1, column 1: this is not valid JSON."),
        ("key,content,last_used\na,b,01/02/2026", "Line 2, column “last_used”: “01/02/2026” is not a time"),
        ("key,content\na,1\nb,2\nc,3", "Line 4, column “key”: Memory is full"),
        ("key,content\n", "The file holds no entries."),
        (&format!("key,content\n{}", "a,b\n".repeat(501)), "The file has 501 entries, and memory holds 500."),
        (r#"[{"key":"a","content":"b"},{"key":"c","content":["d"]}]"#, "Entry 2, field “content”: This must be text"),
        ("{\"entries\": [\n{\"key\": }]}", "Line 2, column 9: this is not valid JSON."),
    ] {
        let problems = problems(import(&world.admin, file).await).to_string();
        assert!(problems.starts_with(&format!("file: {refusal}")), "{problems}");
    }
    assert_eq!(records(&world.admin).await.len(), 498);
}
