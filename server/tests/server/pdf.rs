//! PDFs, made here, through the real indexer and a real child process.

use std::time::Duration;

use pdf_extract::{Document, EncryptionState, EncryptionVersion, Object, Permissions, Stream, dictionary};
use plure_domain::knowledge::{PAGES_LIMIT, Status};
use plure_runner::knowledge::{Indexer, pdf::Reader};
use plure_service::knowledge::{self, NewEntry};

use crate::site::Site;

/// A grey square of one pixel, as a scanner's page is one picture.
const PICTURE: &str = "q 500 0 0 700 0 0 cm /Scan Do Q";

fn words(text: &str) -> String {
    format!("BT /F1 12 Tf 72 700 Td ({text}) Tj ET")
}

/// Each page is given as its drawing instructions. `Loop` is a form that draws itself.
fn document(pages: &[String]) -> Document {
    let mut document = Document::with_version("1.5");
    let (tree, endless) = (document.new_object_id(), document.new_object_id());
    let scan = dictionary! {
        "Subtype" => "Image", "Width" => 1, "Height" => 1, "ColorSpace" => "DeviceGray", "BitsPerComponent" => 8,
    };
    let scan = document.add_object(Stream::new(scan, vec![0x80]));
    document.set_object(endless, Stream::new(dictionary! { "Subtype" => "Form" }, b"/Loop Do".to_vec()));
    let font = dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica" };
    let resources = dictionary! { "Font" => dictionary! { "F1" => font }, "XObject" => dictionary! { "Scan" => scan, "Loop" => endless } };
    let mut page = |drawing: &String| {
        let contents = document.add_object(Stream::new(dictionary! {}, drawing.clone().into_bytes()));
        Object::from(document.add_object(dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => contents }))
    };
    let (kids, size) = (Vec::from_iter(pages.iter().map(&mut page)), Vec::from([0, 0, 595, 842].map(Object::from)));
    let count = pages.len() as i64;
    document.set_object(
        tree,
        dictionary! { "Type" => "Pages", "Kids" => kids, "Count" => count, "Resources" => resources, "MediaBox" => size },
    );
    let catalog = document.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
    document.trailer.set("Root", catalog);
    document.trailer.set("ID", vec![Object::string_literal("sample"), Object::string_literal("sample")]);
    document
}

fn saved(mut document: Document) -> Vec<u8> {
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

fn encrypted(user_password: &str) -> Vec<u8> {
    let mut document = document(&[words("Restricted")]);
    let (owner_password, permissions) = ("owner", Permissions::empty());
    let version =
        EncryptionVersion::V2 { document: &document, owner_password, user_password, key_length: 128, permissions };
    let state = EncryptionState::try_from(version).unwrap();
    document.encrypt(&state).unwrap();
    saved(document)
}

fn reader() -> Reader {
    Reader { program: env!("CARGO_BIN_EXE_plure").into(), ..Reader::default() }
}

#[tokio::test]
async fn each_kind_of_pdf_gets_its_own_status_and_a_passage_names_its_page() {
    let site = Site::new().await;
    let cx = site.account("admin").await.enter("contoso").unwrap();
    let manual = saved(document(&[words("Welcome"), PICTURE.into(), words("Pallets weigh 25 kilos")]));
    let cases = [
        ("manual.pdf", manual.clone(), Status::Ready),
        ("no-copying.pdf", encrypted(""), Status::Ready),
        ("scan.pdf", saved(document(&[PICTURE.into()])), Status::Scanned),
        ("locked.pdf", encrypted("a password"), Status::Encrypted),
        ("cut.pdf", manual[..manual.len() / 2].to_vec(), Status::Broken),
        ("renamed.pdf", b"Plain text".to_vec(), Status::Broken),
        ("endless.pdf", saved(document(&["/Loop Do".into()])), Status::Broken),
        ("long.pdf", saved(document(&vec![words("Page"); PAGES_LIMIT + 1])), Status::TooManyPages),
    ];
    let new = Vec::from_iter(cases.iter().map(|(name, bytes, _)| NewEntry::file(name, bytes).unwrap()));
    knowledge::store(&cx, &new).await.unwrap();
    Indexer { service: site.service.clone(), pdf: reader() }.drain().await.unwrap();

    let entries = Vec::from_iter(new.iter().map(|new| new.entry().clone()));
    let stored = knowledge::list(&cx, &entries).await.unwrap();
    let statuses = Vec::from_iter(stored.iter().map(|stored| (stored.entry.title.as_str(), stored.status)));
    assert_eq!(statuses, cases.map(|(name, _, status)| (name, status)));
    let found = knowledge::preview(&cx, &entries, "pallet").await.unwrap();
    assert_eq!((found.hits[0].passage.page, found.hits[0].passage.text.as_str()), (Some(3), "Pallets weigh 25 kilos"));
    assert_eq!((stored[0].pages, found.skipped.len()), (3, 6));
}

#[tokio::test]
async fn a_pdf_past_the_limit_on_time_or_memory_ends_only_its_own_process() {
    let heavy = saved(document(&["q Q ".repeat(1_000_000)]));
    let hurried = Reader { time: Duration::ZERO, ..reader() };
    assert_eq!(hurried.read(heavy.clone()).await.unwrap(), Err(Status::TooSlow));
    if cfg!(target_os = "linux") {
        assert_eq!(Reader { memory: 48 << 20, ..reader() }.read(heavy).await.unwrap(), Err(Status::TooLarge));
    }
}
