use std::io::{Cursor, Write};

use base64::{Engine, engine::general_purpose::STANDARD};
use plure_domain::layer::Layer;
use plure_service::transfer::{self, Files};
use serde_json::{Value, json};

use super::IMPORT;
use crate::site::Site;

fn archive(files: &[(String, Vec<u8>)]) -> Value {
    let zip = transfer::zip(files.iter().map(|(path, content)| (path.as_str(), content.as_slice()))).unwrap();
    json!({"archive": STANDARD.encode(zip)})
}

#[tokio::test]
async fn files_edited_on_windows_read_the_same() {
    let site = Site::new().await;
    let text = "Atención al público: el año más próximo.\n\nDespués, envía la información según el almacén.\n";
    site.publish(site.desk, |it| it.instructions = text.into()).await;
    let api = site.api().await;
    let export = api.export().await;
    let saves: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.chars().map(|c| c as u8).collect(),
    ];
    for save in saves {
        let file = |(path, text): (&String, &Value)| {
            (format!("agents\\{}", path.replace('/', "\\")), save(&text.as_str().unwrap().replace('\n', "\r\n")))
        };
        let mut files: Vec<_> = export["files"].as_object().unwrap().iter().map(file).collect();
        files.extend([("agents\\Thumbs.db".to_owned(), vec![0, 255]), ("__MACOSX/._desk.yaml".to_owned(), vec![0])]);
        let plan = api.dry_run(IMPORT, &archive(&files)).await.ok()["plan"].take();
        assert_eq!(json!([plan["changes"], plan["unchanged"], plan["ignored_files"]]), json!([[], 4, ["Thumbs.db"]]));
    }
}

#[tokio::test]
async fn a_bad_file_is_refused_with_its_path_and_line_and_nothing_is_imported() {
    let site = Site::new().await;
    site.publish(site.desk, |it| it.limits.skills.bc = Layer::only(["bc_sales"])).await;
    let api = site.api().await;
    for (path, text, start) in [
        (
            "agents/a.yaml",
            "name: A\ninstrucions: B",
            "agents/a.yaml:2: This cannot be read: unknown field `instrucions`",
        ),
        ("agents/a.yaml", "name: A\ndescription: b: c\n", "agents/a.yaml:2: This cannot be read"),
        ("agents/a.yaml", "name: A\nname: B", "agents/a.yaml:2: This cannot be read"),
        ("agents/a.yaml", "name: A\naccess:\n  tools:\n    mode: onyl", "agents/a.yaml:"),
        ("agents/a.yaml", "name:\u{a0}A", "agents/a.yaml:1: This line has an invisible character (U+00A0)."),
        ("agents/a.yaml", "name: WMS\u{a0}Basic", "agents/a.yaml:1: name: This line has an invisible character"),
        ("agents/a.yaml", "name:\nicon: cart", "agents/a.yaml:1: Fill this in."),
        ("agents/a.yaml", "name: &a A\ncategory: *a", "agents/a.yaml:2: Write this out in full"),
        ("agents/a.yaml", " \n", "agents/a.yaml: This file is empty."),
        ("agents/a.yaml", "# A\nname: None", "agents/a.yaml:2: name: “none” is reserved"),
        ("agents/a.yaml", "name: Sales", "agents/a.yaml:1: name: This is a system agent's name."),
        ("agents/a.yaml", "name: Sales\nsystem_agent: sales\ncategory: X", "agents/a.yaml:2: system_agent: A system"),
        ("agents/a.yaml", "name: Desk\nparent: Pricing", "agents/a.yaml:2: parent: Its ancestors form a loop"),
        (
            "agents/a.yaml",
            "name: A\nparent: Desk\naccess:\n  skills:\n    bc: [bc_items]",
            "agents/a.yaml:5: bc: Not allowed by parent",
        ),
        ("agents/a.yaml", "name: A\naccess:\n  audience: {}", "agents/a.yaml:3: audience: List either"),
        (
            "agents/a.yaml",
            "name: A\nknowledge:\n- file: knowledge/b.pdf",
            "agents/a.yaml:2: knowledge: Entry 1: There is no file",
        ),
        ("agents/z.yaml", "name: GOOD", "agents/z.yaml:1: name: agents/good.yaml has the same name."),
        ("agents/a.yaml.txt", "name: A", "agents/a.yaml.txt: Its name ends in .txt."),
        ("roles/a.yaml", "name: Clerk\nendpoint: crm", "roles/a.yaml:2: endpoint: The endpoint is fixed"),
        ("roles/a.yaml", "name: A", "roles/a.yaml: endpoint: Fill this in."),
        ("skills/a/SKILL.md", "---\nname: a\ndescription: b\n---\nc", "skills/a/SKILL.md: A skill's folder goes in"),
    ] {
        let answer =
            api.send(IMPORT, &json!({"files": {"agents/good.yaml": "name: Good", path: text}}), json!({})).await;
        assert!(answer.problem().starts_with(start), "{text}: {}", answer.problem());
    }
    assert_eq!(api.names().await, ["Desk", "Pricing", "Quotes"]);
    assert!(api.dry_run(IMPORT, &json!({"files": {"a.yaml": "name: A"}})).await.problem().contains("no definitions"));
}

#[tokio::test]
async fn an_archive_that_leads_outside_its_folder_is_refused() {
    let site = Site::new().await;
    let api = site.api().await;
    for path in
        ["../agents/a.yaml", "agents/../../a.yaml", "/agents/a.yaml", "C:\\agents\\a.yaml", "agents\\..\\..\\a.yaml"]
    {
        for body in [archive(&[(path.to_owned(), "name: A".into())]), json!({"files": {path: "name: A"}})] {
            assert!(api.dry_run(IMPORT, &body).await.problem().contains("leads outside"), "{path}");
        }
    }
    assert!(
        api.dry_run(IMPORT, &json!({"archive": STANDARD.encode("PK, and no more")}))
            .await
            .problem()
            .contains("damaged")
    );
}

#[test]
fn an_archive_past_a_limit_is_refused() {
    assert_eq!(Files::of_zip(&vec![0; 20_000_001]).unwrap_err().to_string(), "An import can be at most 20 MB.");

    let options = zip::write::SimpleFileOptions::default();
    let mut swollen = zip::ZipWriter::new(Cursor::new(Vec::new()));
    swollen.start_file("agents/0.yaml", options).unwrap();
    swollen.write_all(&vec![b' '; 1_000_000]).unwrap();
    let mut one = swollen.finish_into_readable().unwrap();
    let mut swollen = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for number in 0..201 {
        swollen.raw_copy_file_rename(one.by_index(0).unwrap(), format!("agents/{number}.yaml")).unwrap();
    }
    let refusal = Files::of_zip(swollen.finish().unwrap().get_ref()).unwrap_err();
    assert_eq!(refusal.to_string(), "This zip file unpacks to more than 200 MB.");

    let mut linking = zip::ZipWriter::new(Cursor::new(Vec::new()));
    linking.add_symlink("agents/a.yaml", "../../elsewhere", options).unwrap();
    assert!(Files::of_zip(linking.finish().unwrap().get_ref()).unwrap_err().to_string().contains("leads outside"));
}

#[tokio::test]
async fn a_small_file_cannot_make_a_huge_plan() {
    let site = Site::new().await;
    let api = site.api().await;
    let tools: Vec<_> = (0..5_001).map(|number| format!("t{number}")).collect();
    let long_path = format!("agents/{}.yaml", "a".repeat(300));
    for (path, text, cause) in [
        ("agents/a.yaml", format!("name: A\naccess: {{tools: [{}]}}", tools.join(", ")), "More than 5000 things"),
        ("agents/a.yaml", format!("name: A\nkept: [{}]", "{from: B}, ".repeat(51)), "at most 50 former"),
        (long_path.as_str(), "name: A".to_owned(), "at most 300 characters"),
    ] {
        assert!(api.dry_run(IMPORT, &json!({"files": {path: text}})).await.problem().contains(cause), "{cause}");
    }
}
