use std::io::{Cursor, Write};

use plure_domain::people::{Language, Standing};
use plure_service::{
    Error, Paging, Result, invitations,
    people::{
        self, Bulk,
        import::{self, Effect, Preview},
    },
    roles,
};
use uuid::Uuid;

use crate::{
    invitations::pending,
    support::{Caller, World, problems},
};

const CLEAN: &str = "Email,Name,Standing,Roles\n\
    ana@contoso.example,Ana Peña,Reviewer,Sales|Almacén\n\
    inigo@contoso.example,\"Muñoz, Íñigo\",,\n";

async fn world() -> World {
    let world = World::new().await;
    for name in ["Sales", "Almacén", "Pay, collect"] {
        world.admin.add_role(name, &[]).await;
    }
    world
}

async fn upload(by: &Caller, file: impl AsRef<[u8]>) -> Result<(Uuid, Preview)> {
    let cx = by.cx().await;
    let id = import::upload(&cx, "people.csv", file.as_ref().to_vec(), Language::English).await?;
    Ok((id, import::preview(&cx, id, None, Paging::first(50)).await?))
}

async fn plan(by: &Caller, file: impl AsRef<[u8]>) -> Vec<String> {
    let policy = by.cx().await.policy().await.unwrap();
    let describe = |step: import::Step| {
        let roles: Vec<_> = step.after.roles.iter().map(|id| policy.role(*id).unwrap().name()).collect();
        format!("{:?} {} {} {:?} {roles:?}", step.effect, step.email, step.name, step.after.standing)
    };
    upload(by, file).await.unwrap().1.steps.items.into_iter().map(describe).collect()
}

/// A workbook of one sheet, whose rows start at B3.
fn workbook(rows: &[&[&str]]) -> Vec<u8> {
    let mut sheet = String::new();
    for (number, row) in (3..).zip(rows) {
        let cell = |(column, text)| format!(r#"<c r="{column}{number}" t="inlineStr"><is><t>{text}</t></is></c>"#);
        sheet += &format!(r#"<row r="{number}">{}</row>"#, ('B'..).zip(*row).map(cell).collect::<String>());
    }
    workbook_of(&sheet)
}

/// `sheet` is the XML of its rows.
pub fn workbook_of(sheet: &str) -> Vec<u8> {
    let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let relation = |kind: &str, target: &str| {
        format!(r#"<Relationships><Relationship Id="a" Type="{kinds}/{kind}" Target="{target}"/></Relationships>"#)
    };
    let book =
        format!(r#"<workbook xmlns:r="{kinds}"><sheets><sheet name="A" sheetId="1" r:id="a"/></sheets></workbook>"#);
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", book),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/a.xml")),
        ("xl/worksheets/a.xml", format!("<worksheet><sheetData>{sheet}</sheetData></worksheet>")),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[tokio::test]
async fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let World { admin, installation: _keep, .. } = world().await;
    let spanish = "Personas de Contoso;;;\r\n;;;\r\n ROL ;nombre;Correo electrónico;TIPO\r\n\r\n\
        \"almacén; sales\"; Ana Peña ; Ana@Contoso.example ;revisora\r\n;Muñoz, Íñigo;inigo@contoso.example;\r\n;;;\r\n";
    let utf16 = format!("\u{feff}{}", spanish.replace(';', "\t").replace("n\t s", "n, s"));
    let files = [
        CLEAN.as_bytes().to_vec(),
        format!("\u{feff}sep=,\n{CLEAN}").into_bytes(),
        spanish.as_bytes().to_vec(),
        encoding_rs::WINDOWS_1252.encode(spanish).0.into_owned(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        workbook(&[
            &["People"],
            &["E-mail", "Name", "Standing", "Roles"],
            &["ana@contoso.example", "Ana\nPeña", "Reviewer.", "Sales\nAlmacén"],
            &[],
            &["inigo@contoso.example", "Muñoz, Íñigo"],
        ]),
    ];
    for file in files {
        let expected = [
            r#"Invite ana@contoso.example Ana Peña Reviewer ["Sales", "Almacén"]"#,
            "Invite inigo@contoso.example Muñoz, Íñigo Member []",
        ];
        assert_eq!(plan(&admin, file).await, expected);
    }
}

#[tokio::test]
async fn bad_rows_are_named_by_line_and_column() {
    let World { admin, outsider, installation: _keep, .. } = world().await;
    outsider.add_role("Theirs", &[]).await;
    let file = "Correo;Tipo;Roles\n\na@b.example;;Sales\nnobody;Boss;\nA@b.example;;Sales, Theirs\n";
    let refusal = problems(upload(&admin, file).await);
    assert_eq!(
        refusal.on("file").map(ToString::to_string).collect::<Vec<_>>(),
        [
            "Line 4, column “Correo”: Enter an email address, such as name@example.com.",
            "Line 4, column “Tipo”: “Boss” is not a standing. Write Member, Reviewer or Administrator.",
            "Line 5, column “Correo”: a@b.example is also on line 3. Keep one of the two.",
            "Line 5, column “Roles”: There is no role named “Theirs”.",
        ]
    );
    for (file, cause) in [
        (workbook(&[&["Email"], &["nobody"]]), "Line 4, column “Email”"),
        (b"PK\x03\x04 cut short".to_vec(), "cannot be read"),
        (b"Email\n".to_vec(), "no rows"),
        (vec![b' '; import::FILE_LIMIT + 1], "larger than 20 MB"),
        (b"Email,Type\nadmin@contoso.example,Member".to_vec(), "Line 2 would end your own standing"),
        (format!("Email\n{}", "x\n".repeat(60)).into_bytes(), "10 more problems"),
    ] {
        assert!(problems(upload(&admin, file).await).to_string().contains(cause), "{cause}");
    }
    assert!(pending(&admin).await.is_empty());
}

#[tokio::test]
async fn an_import_does_what_its_preview_said_and_a_second_one_does_nothing() {
    let World { admin, member, installation: _keep, .. } = world().await;
    let gone = admin.add_person("gone", Standing::Member, &[]).await;
    people::change_all(&admin.cx().await, [gone.id()].into(), Bulk::Deactivate).await.unwrap();
    let file = "Email;Standing;Roles\nmember@contoso.example;Reviewer;Pay, collect|Sales\n\
        reviewer@contoso.example;;\ngone@contoso.example;Administrator;\nadmin@fabrikam.example;;Sales\n";
    assert_eq!(
        plan(&admin, file).await,
        [
            r#"Change member@contoso.example member Reviewer ["Sales", "Pay, collect"]"#,
            "Nothing reviewer@contoso.example reviewer Reviewer []",
            "StaysDeactivated gone@contoso.example gone Member []",
            r#"Invite admin@fabrikam.example  Member ["Sales"]"#,
        ]
    );
    let ((id, preview), cx) = (upload(&admin, file).await.unwrap(), admin.cx().await);
    assert_eq!(import::confirm(&cx, id, &preview.digest).await.unwrap(), preview.totals);
    let person = people::get(&cx, member.id()).await.unwrap().person;
    assert_eq!((person.standing, person.roles.len()), (Standing::Reviewer, 2));
    assert_eq!(pending(&admin).await[0].email, "admin@fabrikam.example");
    assert_eq!(upload(&admin, file).await.unwrap().1.totals.of(Effect::Nothing), 3);
    // Without the column, roles are left alone.
    assert_eq!(upload(&admin, "Email\nmember@contoso.example").await.unwrap().1.totals.of(Effect::Nothing), 1);
}

#[tokio::test]
async fn a_role_deleted_after_the_preview_stops_the_import() {
    let World { admin, outsider, installation: _keep, .. } = world().await;
    let ((id, preview), cx) = (upload(&admin, CLEAN).await.unwrap(), admin.cx().await);
    assert!(matches!(import::confirm(&outsider.cx().await, id, &preview.digest).await, Err(Error::NotFound)));
    roles::delete(&cx, cx.policy().await.unwrap().role_named("sales").unwrap().id).await.unwrap();
    assert!(problems(import::confirm(&cx, id, &preview.digest).await).to_string().contains("changed since"));
    assert!(pending(&admin).await.is_empty());
}

#[tokio::test]
async fn the_exported_people_run_no_formula_and_import_as_no_change() {
    let World { admin, member, installation: _keep, .. } = world().await;
    admin.add_role("=1+1", &[]).await;
    let cx = admin.cx().await;
    for role in cx.policy().await.unwrap().roles() {
        people::change_all(&cx, [member.id()].into(), Bulk::AddRole(role.id)).await.unwrap();
    }
    let file = people::export(&admin.cx().await, ToString::to_string).await.unwrap();
    let text = String::from_utf8(file.clone()).unwrap();
    assert!(text.contains("'=1+1") && !text.contains("fabrikam"), "{text}");
    let preview = upload(&admin, file).await.unwrap().1;
    assert_eq!((preview.totals.of(Effect::Nothing), preview.steps.total), (3, 3));
    assert!(matches!(people::export(&member.cx().await, ToString::to_string).await, Err(Error::Forbidden(_))));
}

#[tokio::test]
async fn more_rows_than_one_statement_takes_are_imported_sent_again_and_revoked() {
    let World { admin, installation, .. } = world().await;
    installation.service.enable_mail();
    let rows: String = (0..5_001).map(|number| format!("p{number}@contoso.example,Sales\n")).collect();
    let ((id, preview), cx) = (upload(&admin, format!("Email,Roles\n{rows}")).await.unwrap(), admin.cx().await);
    import::confirm(&cx, id, &preview.digest).await.unwrap();
    let all = invitations::matching(&cx, &Default::default()).await.unwrap();
    assert_eq!(invitations::resend(&cx, all.clone()).await.unwrap().len(), 5_001);
    assert_eq!(invitations::revoke(&cx, all).await.unwrap(), 5_001);
    assert_eq!(people::counts(&cx).await.unwrap().invited, 0);
}
