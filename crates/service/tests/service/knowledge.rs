use plure_domain::{
    AgentId, KnowledgeId,
    area::Endpoint,
    cloning::Choices,
    draft::Subject,
    knowledge::{ENTRIES_LIMIT, Entry, FILE_LIMIT, INDEX_LIMIT, Status, WORDS_LIMIT},
};
use plure_service::{
    DAY, Paging, Service,
    drafts::{self, Start, Then},
    jobs::LEASE,
    knowledge::{self, NewEntry, indexing},
    platform::clones::{self, Request},
    trash,
};
use sea_orm::ConnectionTrait;

use crate::{
    client::assert_refused,
    support::{Caller, World},
};

async fn content(cx: &plure_service::OpContext, id: plure_domain::KnowledgeId) -> plure_service::Result<Vec<u8>> {
    futures_util::TryStreamExt::try_concat(knowledge::content(cx, id).await?).await
}

fn note(title: &str, text: &str) -> NewEntry {
    NewEntry::typed(title, text).unwrap()
}

async fn publish(admin: &Caller, agent: AgentId, new: NewEntry) -> Entry {
    let entry = new.entry().clone();
    admin.approve(knowledge::add(&admin.cx().await, agent, new).await.unwrap()).await.unwrap();
    entry
}

/// Does an indexer's work on text files.
async fn index(service: &Service) {
    while let Some(claim) = indexing::claim(service).await.unwrap() {
        let text = String::from_utf8(claim.content(service).await.unwrap()).unwrap();
        indexing::finish(service, claim, Ok(vec![text])).await.unwrap();
    }
}

async fn sources(person: &Caller, agent: AgentId, query: &str) -> Vec<String> {
    let entries = person.agent(agent).await.definition.knowledge;
    let found = knowledge::preview(&person.cx().await, &entries, query).await.unwrap();
    found.hits.into_iter().map(|hit| hit.entry.title).collect()
}

async fn status(person: &Caller, id: KnowledgeId) -> Status {
    knowledge::get(&person.cx().await, id).await.unwrap().status
}

#[tokio::test]
async fn knowledge_belongs_to_the_version_and_to_the_agent_alone() {
    let world = World::new().await;
    let (admin, role) = (&world.admin, world.admin.add_role("Clerk", &[]).await);
    let clerk = admin.add_person("clerk", Default::default(), &[role]).await;
    let desk = admin.add_agent("Desk", None, |_| {}).await;
    let child = admin.add_agent("Child", Some(desk), |_| {}).await;
    let found = async |agent| {
        let call = world.client(&clerk, Endpoint::Bc, agent).await.call().await;
        Vec::from_iter(knowledge::search(&call, "refund").await.unwrap().hits.into_iter().map(|hit| hit.passage.text))
    };
    let first = publish(admin, desk, note("Returns", "Refunds take 30 days.")).await;
    let draft = knowledge::replace(&admin.cx().await, desk, first.id, note("Returns", "Refunds take a week.")).await;
    assert_eq!(found(Some(desk)).await, ["Refunds take 30 days."]);
    admin.approve(draft.unwrap()).await.unwrap();
    assert_eq!(found(Some(desk)).await, ["Refunds take a week."]);
    assert!(found(Some(child)).await.is_empty() && found(None).await.is_empty());

    let back = drafts::start(&admin.cx().await, Start::Rollback(Subject::Agent(desk), 2)).await.unwrap();
    admin.approve(back).await.unwrap();
    assert_eq!(found(Some(desk)).await, ["Refunds take 30 days."]);
}

#[tokio::test]
async fn passages_are_ranked_across_entries_whatever_the_accents_and_endings() {
    let World { installation: site, admin, .. } = World::new().await;
    let desk = admin.add_agent("Desk", None, |_| {}).await;
    let filler = "Los pedidos se sirven por orden de llegada.\n\n".repeat(30_000);
    let manual = format!("{filler}Las devoluciones de pedidos necesitan un albarán.");
    let file = publish(&admin, desk, NewEntry::file("manual.md", manual.as_bytes()).unwrap()).await;
    publish(&admin, desk, note("Garantía", "Cinco años para cualquier pedido.")).await;

    let early = knowledge::preview(&admin.cx().await, std::slice::from_ref(&file), "albarán").await.unwrap();
    assert_eq!((early.hits.len(), &early.skipped[..]), (0, &[(file.clone(), Status::Waiting)][..]));
    index(&site.service).await;
    let entries = admin.agent(desk).await.definition.knowledge;
    let found = knowledge::preview(&admin.cx().await, &entries, "pedido DEVOLUCIÓN albaranes").await.unwrap();
    assert!(found.hits[0].passage.text.ends_with("necesitan un albarán.") && found.left_out > 1_000);
    assert_eq!(sources(&admin, desk, "garantias").await, ["Garantía"]);
    let last = knowledge::passages(&admin.cx().await, file.id, Paging { number: 9_999, size: 1 }).await.unwrap();
    assert_eq!((&last.items[0], last.total), (&found.hits[0].passage, found.hits[0].number + 1));
    assert_eq!(content(&admin.cx().await, file.id).await.unwrap(), manual.as_bytes());
}

#[test]
fn a_file_reads_the_same_however_it_was_saved_and_a_bad_one_is_refused_by_name() {
    let text = "Almacén número uno\nEnvíos de mañana, según el pedido.\n";
    let windows = text.replace('\n', "\r\n");
    let utf16: Vec<u8> = [0xFEFF].into_iter().chain(windows.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let latin: Vec<u8> = windows.chars().map(|letter| letter as u8).collect();
    for bytes in [format!("\u{feff}{windows}").into_bytes(), utf16, latin] {
        let read = NewEntry::file("C:\\Docs\\a.TXT", &bytes).unwrap();
        assert_eq!(read.entry(), NewEntry::file("a.TXT", text.as_bytes()).unwrap().entry());
    }
    assert_refused(NewEntry::file("a.docx", b"text"), "“a.docx” is not a .txt, .md or .pdf file");
    assert_refused(NewEntry::file("a.pdf", b""), "“a.pdf” is empty");
    assert_refused(NewEntry::file("a.txt", b"\x7fELF\0\0"), "does not hold text");
    assert_refused(NewEntry::file("a.pdf", &vec![0; FILE_LIMIT + 1]), "larger than 50 MB");
    assert_refused(NewEntry::typed("Title", " \n"), "content: Fill this in");
}

#[tokio::test]
async fn the_list_is_limited_and_names_only_what_its_own_tenant_holds() {
    let World { installation: site, admin, reviewer, member, outsider } = World::new().await;
    let all = Vec::from_iter((0..ENTRIES_LIMIT).map(|number| note(&format!("Note {number}"), "Text")));
    knowledge::store(&admin.cx().await, &all).await.unwrap();
    let entries = Vec::from_iter(all.iter().map(|new| new.entry().clone()));
    let desk = admin.add_agent("Desk", None, |agent| agent.knowledge = entries.clone()).await;
    let (cx, first) = (admin.cx().await, entries[0].id);
    assert_refused(knowledge::add(&cx, desk, note("One more", "Text")).await, "at most 50 knowledge entries");
    site.assert_not_found(knowledge::get(&cx, note("One more", "Text").entry().id)).await;
    assert_refused(knowledge::replace(&cx, desk, first, note("NOTE 1", "Other")).await, "already a knowledge entry");
    assert_refused(knowledge::remove(&reviewer.cx().await, desk, first).await, "Only an administrator");
    assert_refused(content(&member.cx().await, first).await, "administrators and reviewers");

    site.assert_not_found(content(&outsider.cx().await, first)).await;
    assert_eq!(sources(&admin, desk, "text").await.len(), 5);
    assert!(knowledge::preview(&outsider.cx().await, &entries, "text").await.unwrap().hits.is_empty());
    let theirs =
        outsider.save(None, Then::Keep, |agent| (agent.name, agent.knowledge) = ("Ours".into(), entries.clone()));
    assert_refused(theirs.await, "“Note 0” is not stored");
}

#[tokio::test]
async fn a_file_whose_indexer_died_is_taken_again_and_a_failed_one_when_it_is_uploaded_again() {
    let World { installation: site, admin, .. } = World::new().await;
    let (service, file) = (&site.service, NewEntry::file("a.txt", b"Pallets").unwrap());
    let (id, store) =
        (file.entry().id, async || knowledge::store(&admin.cx().await, std::slice::from_ref(&file)).await);
    store().await.unwrap();
    indexing::finish(service, indexing::claim(service).await.unwrap().unwrap(), Err(Status::TooSlow)).await.unwrap();
    assert_eq!(status(&admin, id).await, Status::TooSlow);

    store().await.unwrap();
    indexing::claim(service).await.unwrap().unwrap();
    plure_service::jobs::hand_back(service).await.unwrap();
    let slow = indexing::claim(service).await.unwrap().unwrap();
    assert!(indexing::claim(&site.replica().await).await.unwrap().is_none());
    site.clock.shift(LEASE);
    index(service).await;
    indexing::finish(service, slow, Ok(vec!["Pallets".into()])).await.unwrap();
    let stored = knowledge::get(&admin.cx().await, id).await.unwrap();
    assert_eq!((stored.status, stored.passages), (Status::Ready, 1));
}

#[tokio::test]
async fn overlays_duplicates_and_clones_carry_it() {
    let World { installation: site, admin, outsider, .. } = World::new().await;
    let sales = admin.agent_named("Sales").await;
    publish(&admin, sales, NewEntry::file("prices.md", b"Chairs cost 90.").unwrap()).await;
    assert!(admin.agent(sales).await.is_customised());
    let copy = drafts::start(&admin.cx().await, Start::Duplicate(sales, "Copy".into())).await.unwrap();
    let (source, target) = (admin.tenant_id().await, outsider.tenant_id().await);
    let request = Request { source, agent: sales, target, with_sub_agents: false, as_root: true };
    let choices = Choices { name: "Clone".into(), ..Choices::default() };
    let clone = clones::clone(&site.staff_member().await, request, &choices).await.unwrap()[0];
    admin.approve(drafts::start(&admin.cx().await, Start::RemoveOverlay(sales)).await.unwrap()).await.unwrap();

    index(&site.service).await;
    assert!(sources(&admin, sales, "chair").await.is_empty());
    assert_eq!(sources(&admin, AgentId(copy.subject.id()), "chair").await, ["prices.md"]);
    assert_eq!(sources(&outsider, clone, "chair").await, ["prices.md"]);
}

#[tokio::test]
async fn an_entry_lasts_while_any_version_lists_it_even_in_the_trash() {
    let World { installation: site, admin, .. } = World::new().await;
    let desk = admin.add_agent("Desk", None, |_| {}).await;
    let (old, stray) = (publish(&admin, desk, note("Old", "Text")).await.id, note("Stray", "Text"));
    admin.approve(knowledge::remove(&admin.cx().await, desk, old).await.unwrap()).await.unwrap();
    knowledge::store(&admin.cx().await, std::slice::from_ref(&stray)).await.unwrap();
    trash::delete(&admin.cx().await, desk).await.unwrap();
    let kept_after = async |days: i64| {
        site.clock.shift(days * DAY);
        trash::purge_expired(&site.service).await.unwrap();
        knowledge::purge_unused(&site.service).await.unwrap();
        let cx = admin.cx().await;
        [knowledge::get(&cx, old).await.is_ok(), knowledge::get(&cx, stray.entry().id).await.is_ok()]
    };
    assert_eq!(
        [kept_after(0).await, kept_after(2).await, kept_after(29).await],
        [[true; 2], [true, false], [false; 2]]
    );
}

#[tokio::test]
async fn an_index_is_limited_for_each_entry_and_for_each_agent() {
    let World { installation: site, admin, .. } = World::new().await;
    let desk = admin.add_agent("Desk", None, |_| {}).await;
    let codes = String::from_iter((0..=WORDS_LIMIT).map(|code| format!("{code} ")));
    for (name, text) in [("codes.txt", codes.as_str()), ("first.txt", "Pallets"), ("second.txt", "Pallets")] {
        publish(&admin, desk, NewEntry::file(name, text.as_bytes()).unwrap()).await;
    }
    index(&site.service).await;
    let swell = format!("UPDATE knowledge_entries SET index_size = {} WHERE index_size > 0", INDEX_LIMIT / 2 + 1);
    site.raw().await.execute_unprepared(&swell).await.unwrap();
    let listed = knowledge::list(&admin.cx().await, &admin.agent(desk).await.definition.knowledge).await.unwrap();
    assert_eq!(
        Vec::from_iter(listed.iter().map(|it| it.status)),
        [Status::TooManyWords, Status::Ready, Status::NoRoom]
    );
    for _ in ["built", "held"] {
        assert_eq!(sources(&admin, desk, "pallet").await, ["first.txt"]);
    }
}
