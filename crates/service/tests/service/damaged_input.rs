//! Damaged input is refused with a reason, or else what is made of it is sound.

#[path = "../../../../fuzz/targets/mod.rs"]
mod targets;

use plure_domain::{
    area::Endpoint,
    people::{Language, Standing},
};
use plure_service::{
    Error, Paging, Result,
    memory::{self, Format, Strangers},
    people::import,
    skills,
    transfer::{self, Files},
};
use serde_json::json;
use url::Url;

use crate::{
    damage::damaged,
    memory_files::records,
    oauth_client::{Client, error},
    people_import::workbook_of,
    support::World,
};

/// How many inputs share a tenant, which they would otherwise fill.
const BATCH: usize = 100;
const SKILL: &str = "---\nname: close\ndescription: 'Month end: the steps'\nlicense: MIT\n---\n\n# Close\n";

/// Fails on anything but success or a refusal.
#[track_caller]
fn accepted<T>(result: Result<T>, input: &[u8]) -> Option<T> {
    match result {
        Ok(value) => Some(value),
        Err(Error::Invalid(problems)) if !problems.is_empty() => None,
        Err(other) => panic!("{other} for {}", input.escape_ascii()),
    }
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    transfer::zip(files.iter().copied()).unwrap()
}

#[test]
fn each_fuzz_target_takes_its_seeds_and_holds_for_damaged_ones() {
    for target in &targets::TARGETS {
        let verdicts: Vec<_> = damaged(target.seeds).iter().map(|input| target.accepts(input)).collect();
        assert!(!verdicts[..target.seeds.len()].contains(&false), "{}", target.name);
    }
}

#[tokio::test]
async fn a_file_of_people_invites_only_plain_addresses_and_promotes_nobody() {
    let world = World::new().await;
    world.admin.add_role("Sales", &[]).await;
    let cx = world.admin.cx().await;
    let texts = [
        "Email,Name,Standing,Roles\nana@a.example,\"Peña, \"\"Ana\"\"\",Reviewer,Sales\nluis@a.example,Luis,,\n",
        "\u{FEFF}Personas;;\r\nNombre;Correo;Idioma\r\n'=Íñigo; INIGO@a.example ;es\r\n",
    ];
    let sheet = r#"<row r="2"><c r="B2" t="str"><v>Email</v></c><c r="C2" t="inlineStr"><is><t>Name</t></is></c></row>
        <row r="3"><c r="B3" t="str"><v>ana@a.example</v></c><c r="C3" s="1"><v>1.5</v></c></row>"#;
    let sheets = damaged(&[sheet]).into_iter().map(|sheet| workbook_of(&String::from_utf8_lossy(&sheet)));
    let mut taken = 0;
    for file in damaged(&texts).into_iter().chain(sheets).chain(damaged(&[workbook_of(sheet)])) {
        let Some(id) = accepted(import::upload(&cx, "a", file.clone(), Language::English).await, &file) else {
            continue;
        };
        for step in import::preview(&cx, id, None, Paging::first(50)).await.unwrap().steps.items {
            let is_plain = !step.email.contains(|c: char| c.is_uppercase() || " \t\r\n\",;<>".contains(c));
            assert!(
                is_plain && step.email.matches('@').count() == 1 && !step.name.contains(char::is_control),
                "{step:?}"
            );
            assert!(step.after.standing < Standing::Administrator, "{step:?}");
        }
        taken += 1;
    }
    assert!(taken >= 4);
}

#[tokio::test]
async fn a_memory_file_changes_nothing_or_else_survives_an_export() {
    let seeds = [
        "key,content,tags,enabled,use_count,last_used\n\
        '=a,\"One\n- two\",\"x;y\",no,12.0,2026-12-31T09:30:00Z\nb,Año,,,,\n",
        r#"{"entries": [{"key": "c", "content": "+1", "tags": ["x", 2], "area": "crm",
            "owner": "member@contoso.example"}]}"#,
    ];
    let mut taken = 0;
    for batch in damaged(&seeds).chunks(BATCH) {
        let world = World::new().await;
        let (cx, mut before) = (world.admin.cx().await, Vec::new());
        for (file, format) in batch.iter().zip([Format::Csv, Format::Json].into_iter().cycle()) {
            if accepted(memory::import(&cx, file.clone(), Strangers::Refuse).await, file).is_some() {
                (before, taken) = (records(&world.admin).await, taken + 1);
                let again = memory::import(&cx, memory::export(&cx, format).await.unwrap(), Strangers::Refuse).await;
                assert_eq!(accepted(again, file).map(|again| again.unchanged), Some(before.len()), "{before:?}");
            }
            assert_eq!(records(&world.admin).await, before);
        }
    }
    assert!(taken >= seeds.len());
}

#[tokio::test]
async fn a_skill_in_a_zip_or_in_utf_16_is_read_or_refused() {
    let wide: Vec<_> = format!("\u{FEFF}{SKILL}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let world = World::new().await;
    let (cx, mut taken) = (world.admin.cx().await, 0);
    for file in damaged(&[zip(&[("close/SKILL.md", SKILL.as_bytes()), ("close/a.txt", b"a")]), wide]) {
        taken += accepted(skills::import(&cx, &file, Endpoint::Bc).await, &file).into_iter().count();
    }
    assert!(taken > 0);
}

#[tokio::test]
async fn definitions_are_planned_or_refused_and_no_path_leaves_their_folder() {
    let agent = "name: Desk\nicon: bot\ntemperature: 0.5\naccess:\n  roles: [Reader]\n  skills:\n    bc: \
        {mode: only, items: [close]}\n  audience:\n    people: [member@contoso.example]\n\
        instructions: |\n  Año\nknowledge:\n- title: a\n  text: b\n";
    let role = "name: Reader\nendpoint: bc\nlevels:\n  bc_sales: read\nrequires: [Desk]\n";
    let pack = |agent: &[u8], role: &[u8]| {
        zip(&[("agents/a.yaml", agent), ("roles/a.yaml", role), ("skills/bc/close/SKILL.md", SKILL.as_bytes())])
    };
    let mut uploads = damaged(&[pack(agent.as_bytes(), role.as_bytes())]);
    uploads.extend(damaged(&[agent]).iter().map(|agent| pack(agent, role.as_bytes())));
    uploads.extend(damaged(&[role]).iter().map(|role| pack(agent.as_bytes(), role)));
    let mut taken = 0;
    for batch in uploads.chunks(BATCH) {
        let world = World::new().await;
        let cx = world.admin.cx().await;
        for file in batch {
            taken += accepted(transfer::upload(&cx, "a.zip", file.clone()).await, file).into_iter().count();
        }
    }
    assert!(taken >= 3);

    for path in damaged(&["export/agents/sales/mobile.yaml", r".\knowledge\desk\terms.txt"]) {
        let path = String::from_utf8_lossy(&path).into_owned();
        for kept in Files::of(vec![(path, Vec::new())]).unwrap_or_default().0.into_keys() {
            let is_relative = !kept.contains('\\') && kept.as_bytes().get(1) != Some(&b':');
            assert!(is_relative && kept.split('/').all(|part| !["", ".", ".."].contains(&part)), "{kept}");
        }
    }
}

#[test]
fn a_path_is_judged_by_what_is_left_of_it_once_it_is_tidied() {
    let of = |path: &str| Files::of(vec![(path.to_owned(), Vec::new())]).map_err(|why| why.to_string());
    assert_eq!(of("."), Ok(Files::default()));
    assert_eq!(of("./C:a"), Err("“C:a” leads outside the archive's folder.".to_owned()));
}

#[tokio::test]
async fn a_code_goes_only_to_a_registered_address_that_cannot_expose_it() {
    let world = World::new().await;
    let register =
        async |uris: &[&str]| Client::register(&world.installation.service, &json!({"redirect_uris": uris})).await;
    let seeds = ["https://app.example/oauth/cb?a=1", "http://localhost:4000/cb", "http://[::1]/cb", "editor://auth/cb"];
    let known = register(&seeds).await.unwrap();
    let place = |url: &Url| {
        let port = url.port().filter(|_| url.scheme() != "http");
        (url.scheme().to_owned(), url.host_str().map(str::to_owned), port, url.path().to_owned())
    };
    for uri in damaged(&seeds).iter().filter_map(|uri| str::from_utf8(uri).ok()) {
        let sent_to = async |client: &Client| {
            let request = accepted(client.ask(&[("redirect_uri", uri)]).await, uri.as_bytes())?;
            Some(Url::parse(&request.decline()).unwrap())
        };
        if let Some(url) = sent_to(&known).await {
            assert!(seeds.iter().any(|seed| place(&seed.parse().unwrap()) == place(&url)), "{uri}");
        }
        match register(&[uri]).await {
            Ok(client) => {
                let url = sent_to(&client).await.unwrap();
                let is_loopback = matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
                assert!(url.scheme() != "http" || is_loopback, "{uri}");
                assert!(url.username().is_empty() && url.password().is_none() && url.fragment().is_none(), "{uri}");
            }
            refused => assert_eq!(error(refused), "invalid_redirect_uri", "{uri}"),
        }
    }
}
