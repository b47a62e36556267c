use std::io::{Cursor, Write};

use plure_domain::{SkillId, area::Endpoint, layer::Layer};
use plure_service::{drafts::Then, sidebar, skills};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::support::World;

const CLEAN: &str = "---\nname: cierre-de-mes\ndescription: Cómo cerrar el período en España\nlicense: MIT\n---\n\n\
    # Cierre\n\nRevisa los albaranes del año y envía la declaración el último día.\n";

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        zip.start_file(*path, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(order).collect()
}

#[tokio::test]
async fn a_skill_file_reads_the_same_however_it_was_saved() {
    let World { installation: _site, admin, .. } = World::new().await;
    let crlf = CLEAN.replace('\n', "\r\n");
    let folder = [("cierre/SKILL.md", crlf.as_bytes()), ("__MACOSX/cierre/._SKILL.md", b"x"), ("cierre/a.py", b"x")];
    for (variant, file, left_out) in [
        ("clean", CLEAN.as_bytes().to_vec(), 0),
        ("CRLF", crlf.clone().into_bytes(), 0),
        ("byte-order mark", format!("\u{feff}{crlf}").into_bytes(), 0),
        ("UTF-16 LE", utf16(&crlf, u16::to_le_bytes), 0),
        ("UTF-16 BE", utf16(CLEAN, u16::to_be_bytes), 0),
        ("Windows-1252", encoding_rs::WINDOWS_1252.encode(&crlf).0.into_owned(), 0),
        ("zipped folder", zipped(&folder), 1),
        ("zipped on Windows", zipped(&[("cierre\\skill.md", &utf16(&crlf, u16::to_le_bytes))]), 0),
    ] {
        let imported = skills::import(&admin.cx().await, &file, Endpoint::Bc).await.expect(variant);
        let (cx, id) = (admin.cx().await, SkillId(imported.saved.subject.id()));
        assert_eq!(
            (skills::export(&cx, id).await.unwrap().as_str(), imported.files_left_out),
            (CLEAN, left_out),
            "{variant}"
        );
        skills::delete(&cx, id).await.unwrap();
    }
}

#[tokio::test]
async fn a_bad_file_is_refused_with_its_cause() {
    let World { installation: site, admin, .. } = World::new().await;
    let (cx, clean) = (admin.cx().await, CLEAN.as_bytes());
    let large = format!("{CLEAN}{}", "x".repeat(2 << 20)).into_bytes();
    for (file, cause) in [
        (Vec::new(), "is empty"),
        (CLEAN.replace("cierre-de-mes", "Cierre de mes").into_bytes(), "“name”: Use lower-case letters"),
        (CLEAN.replace("Cierre", "a\0b").into_bytes(), "NUL"),
        (zipped(&[("README.md", clean)]), "has no SKILL.md"),
        (zipped(&[("a/SKILL.md", clean), ("b/SKILL.md", clean)]), "holds 2 skills"),
        (zipped(&[("SKILL.md", clean)])[..40].to_vec(), "damaged"),
        (zipped(&[("SKILL.md", &large)]), "at most 256 KB"),
        (large[..300_000].to_vec(), "at most 256 KB"),
    ] {
        let refusal = site.refusal(skills::import(&cx, &file, Endpoint::Bc)).await;
        assert!(refusal.starts_with("file: ") && refusal.contains(cause), "{refusal}");
    }
}

#[tokio::test]
async fn importing_a_known_name_drafts_its_next_version() {
    let World { installation: site, admin, .. } = World::new().await;
    let first = admin.add_skill("cierre-de-mes", Then::Publish).await;
    let (cx, id) = (admin.cx().await, SkillId(first.subject.id()));
    assert!(site.refusal(skills::import(&cx, CLEAN.as_bytes(), Endpoint::Crm)).await.starts_with("endpoint:"));
    let second = skills::import(&cx, CLEAN.as_bytes(), Endpoint::Bc).await.unwrap().saved;
    assert!(
        site.refusal(skills::import(&cx, CLEAN.as_bytes(), Endpoint::Bc)).await.contains("already have an open draft")
    );
    assert!(skills::export(&admin.cx().await, id).await.unwrap().ends_with("Steps.\n"));
    assert_eq!(admin.approve(second).await.unwrap(), 2);
    assert_eq!(skills::export(&admin.cx().await, id).await.unwrap(), CLEAN);
}

#[tokio::test]
async fn a_listed_skill_is_published_first_and_cannot_be_deleted() {
    let World { installation: site, admin, reviewer, .. } = World::new().await;
    let skill = admin.add_skill("returns", Then::Submit).await;
    let (cx, id) = (admin.cx().await, SkillId(skill.subject.id()));
    assert_eq!(sidebar::waiting(&reviewer.cx().await).await.unwrap().skills, 1);
    let listed = Layer::only([id.to_string()]);
    let agent = admin
        .save(None, Then::Keep, |agent| (agent.name, agent.limits.skills.bc) = ("A".into(), listed))
        .await
        .unwrap();
    assert_eq!(site.refusal(admin.approve(agent)).await, "skills_bc: Publish the skill returns first.");
    assert!(site.refusal(skills::delete(&cx, id)).await.starts_with("returns is listed by open drafts of A."));
    reviewer.approve(skill).await.unwrap();
    admin.approve(agent).await.unwrap();
    assert!(site.refusal(skills::delete(&cx, id)).await.starts_with("returns is listed by A."));
}
