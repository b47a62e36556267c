//! A process reads again only what its own changes touched, and still misses nothing.

use plure_domain::people::Standing;
use plure_service::{
    agents,
    people::{self, Bulk},
    sample,
};

use crate::support::World;

#[tokio::test]
async fn changes_on_two_replicas_are_all_seen_on_both_in_either_order() {
    let World { installation, admin, member, .. } = World::new().await;
    let (first, second) = (admin.add_agent("First", None, |_| ()).await, admin.add_agent("Second", None, |_| ()).await);
    let there = sample::administrator(&installation.replica().await, "contoso").await.unwrap().unwrap();
    let replicas = [admin.cx().await, there];
    for (round, (disabled, standing)) in [(true, Standing::Reviewer), (false, Standing::Member)].into_iter().enumerate()
    {
        let (one, other) = (&replicas[round], &replicas[1 - round]);
        agents::set_disabled(one, first, disabled).await.unwrap();
        people::change_all(other, [member.id()].into(), Bulk::Appoint(standing)).await.unwrap();
        agents::set_disabled(one, second, disabled).await.unwrap();
        for cx in &replicas {
            let policy = cx.refreshed().await.unwrap().policy().await.unwrap();
            assert_eq!([first, second].map(|id| policy.agent(id).unwrap().disabled), [disabled; 2]);
            assert_eq!(policy.people.get(member.id()).unwrap().standing, standing);
        }
    }
}
