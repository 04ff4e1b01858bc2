//! The sample data. It goes through the same services as the API, under fixed ids, so a second run adds nothing.

use std::sync::Arc;

use super::{picture, workflow};
use crate::domain::conversation::ConversationFilter;
use crate::domain::conversation::arranged::Arrangement;
use crate::domain::conversation::group::NewGroup;
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, InboxId, StickerId, StickerSetId, UserId};
use crate::domain::inbox::inquiry::{InquiryStatus, Rating};
use crate::domain::inbox::label::Label;
use crate::domain::inbox::labelling::SetLabel;
use crate::domain::inbox::notes::Note;
use crate::domain::inbox::opening::InquiryDetails;
use crate::domain::inbox::{InboxKind, InboxRole, InboxUpdate};
use crate::domain::message::card::{Card, CardButton};
use crate::domain::message::content::{Content, Draft};
use crate::domain::message::reaction::{React, ReactionChange};
use crate::domain::message::revise::Edit;
use crate::domain::message::send::Sent;
use crate::domain::message::sticker::{Sticker, StickerSet};
use crate::domain::outcome::Switch;
use crate::domain::page::PageRequest;
use crate::domain::people::identity::{Caller, Subject};
use crate::domain::people::user::UserUpdate;
use crate::domain::safety::report::AbuseCategory;
use crate::domain::safety::reporting::{ReportRequest, Reported};
use crate::domain::visibility::Visibility;
use crate::service::{LastMessages, Service};

const CUSTOMER: &str = "demo-customer";
const AGENT: &str = "demo-agent";
const MANAGER: &str = "demo-manager";
const SUPPORT: &str = "demo-support";
const SELLER: &str = "demo-seller";
const STRANGER: &str = "demo-stranger";
const SHOP: &str = "demo-shop";
const TEAM: &str = "demo-team";

/// A sticker is a link to an image that is kept elsewhere.
const STICKER_IMAGES: &str = "https://cdn.jsdelivr.net/npm/@twemoji/svg@15.0.0";

/// Id, name, and part in the story.
pub const PEOPLE: [(&str, &str, &str); 6] = [
    (CUSTOMER, "Sample Customer", "who writes to the shop"),
    (AGENT, "Sample Agent", "who answers for the shop"),
    (MANAGER, "Sample Manager", "who runs the shop"),
    (SUPPORT, "Sample Support", "of the platform's team, who moderates"),
    (SELLER, "Sample Seller", "who has sold the customer a bicycle"),
    (STRANGER, "Sample Stranger", "whom the customer has reported"),
];

/// Written last of all, so that its presence means that there is nothing left to do.
const LAST_KEY: &str = "order-1003";

fn user(id: &str) -> UserId {
    UserId(id.into())
}

fn caller(id: &str) -> Caller {
    Caller::User(user(id))
}

fn text(body: &str) -> Content {
    Content { body: body.into(), ..Content::default() }
}

/// A message's own words make its client id.
fn draft(content: Content) -> Result<Draft> {
    Draft::new(content.body.clone(), content, None)
}

struct Story<'a>(&'a Arc<Service>);

pub async fn fill(service: &Arc<Service>) -> Result<()> {
    let filter = ConversationFilter { key: Some(LAST_KEY.into()), ..Default::default() };
    let page = PageRequest { size: 1, after: None };
    if !service.conversations(&user(CUSTOMER), &filter, &page, LastMessages::Skip).await?.items.is_empty() {
        return Ok(());
    }
    let story = Story(service);
    story.cast().await?;
    story.chats().await?;
    story.sale().await?;
    story.report().await?;
    workflow::set_up(service, &caller(MANAGER), InboxId(SHOP.into())).await?;
    story.inquiries().await
}

impl Story<'_> {
    async fn cast(&self) -> Result<()> {
        let person = |(id, name, _): (&str, &str, &str)| UserUpdate {
            id: user(id),
            name: Some(Some(name.into())),
            avatar_url: None,
            active: None,
            bot: None,
            metadata: None,
            email: None,
            locale: None,
        };
        self.0.upsert_users(&Caller::Backend, PEOPLE.map(person).into()).await?;
        let team = (TEAM, InboxKind::Team, "Sample Platform Team", None, vec![(SUPPORT, InboxRole::Manager)]);
        let staff = vec![(AGENT, InboxRole::Agent), (MANAGER, InboxRole::Manager)];
        for (id, kind, name, supervisor, staff) in
            [team, (SHOP, InboxKind::Shop, "Sample Bike Shop", Some(TEAM), staff)]
        {
            let supervisor_id = Some(supervisor.map(|id| InboxId(id.into())));
            let inbox = InboxUpdate {
                id: InboxId(id.into()),
                kind,
                name: name.into(),
                avatar_url: None,
                metadata: None,
                supervisor_id,
            };
            let staff = staff.into_iter().map(|(id, role)| (user(id), role)).collect();
            self.0.upsert_inbox(&Caller::Backend, inbox, Some(staff)).await?;
        }
        Ok(())
    }

    async fn say(&self, who: &str, id: ConversationId, content: Content) -> Result<Sent> {
        self.0.send(&caller(who), id, draft(content)?.into(), None).await
    }

    async fn ask(&self, key: &str, subject: &str, body: &str) -> Result<ConversationId> {
        let details = InquiryDetails {
            inbox_id: InboxId(SHOP.into()),
            requester_id: user(CUSTOMER),
            key: Some(key.into()),
            subject: Some(Some(subject.into())),
            metadata: None,
        };
        Ok(self.0.open_inquiry(details, draft(text(body))?).await?.access.conversation().id)
    }

    async fn label(&self, who: &str, id: ConversationId, name: &str) -> Result<()> {
        let label = Label { name: name.into(), team_only: false };
        self.0.set_label(&caller(who), id, SetLabel { label, applied: Switch::On }).await.map(drop)
    }

    async fn chats(&self) -> Result<()> {
        let direct = self.0.open_direct(&caller(AGENT), &user(CUSTOMER)).await?.conversation().id;
        self.say(AGENT, direct, text("This is a sample DM. Only the two of us can read it.")).await?;
        self.say(CUSTOMER, direct, text("Not even the shop or the platform?")).await?;
        self.say(AGENT, direct, text("Not even them.")).await?;

        let club = NewGroup {
            key: "sample-club".into(),
            title: "Sample Cycling Club".into(),
            member_ids: vec![user(CUSTOMER), user(AGENT)],
            avatar_url: None,
            metadata: None,
        };
        let club = self.0.create_group(&caller(MANAGER), club).await?.value.conversation().id;
        let plan = self.say(MANAGER, club, text("Sunday's ride starts at 8, by the river.")).await?.message.id();
        self.0
            .edit_message(&caller(MANAGER), plan, Edit::new("Sunday's ride starts at 9, by the river.", None)?)
            .await?;
        self.0.pin_message(&caller(MANAGER), club, Some(&plan.to_string()), None).await?;
        for (who, emoji) in [(CUSTOMER, "👍"), (AGENT, "👍"), (AGENT, "🚲")] {
            self.0
                .react(&caller(who), plan, React { emoji: emoji.into(), change: ReactionChange::Add, acting_as: None })
                .await?;
        }
        let slip = self.say(AGENT, club, text("This was meant for another chat.")).await?.message.id();
        self.0.delete_message(&caller(AGENT), slip).await?;
        let mut spool = self.0.begin_upload(&caller(CUSTOMER)).await?;
        spool.write(&picture::bicycle().map_err(|_| Error::internal())?).await?;
        let photo = self.0.finish_upload(&caller(CUSTOMER), "bicycle.png".into(), spool).await?;
        let (uploads, reply_to) = (vec![photo.key], Some(plan.to_string()));
        self.say(CUSTOMER, club, Content { uploads, reply_to, ..text("I'll be there, on this.") }).await?;
        self.say(AGENT, club, Content { sticker: Some(self.stickers().await?), ..text("See you there!") })
            .await
            .map(drop)
    }

    /// Returns the id of one of them.
    async fn stickers(&self) -> Result<StickerId> {
        let sticker = |(name, code): (&str, &str)| Sticker {
            id: StickerId(format!("demo-{code}").into()),
            image_url: format!("{STICKER_IMAGES}/{code}.svg"),
            alt_text: name.into(),
        };
        let stickers = [("A cyclist", "1f6b4"), ("A party popper", "1f389"), ("A waving hand", "1f44b")].map(sticker);
        let first = stickers[0].id.clone();
        let set = StickerSet {
            id: StickerSetId("demo-stickers".into()),
            name: "Sample stickers (Twemoji, CC BY 4.0)".into(),
            enabled_by_default: true,
            stickers: stickers.into(),
        };
        self.0.upsert_sticker_set(&Caller::Backend, set).await.map(|_| first)
    }

    async fn sale(&self) -> Result<()> {
        let subject = Some(Some("Sample listing: a red city bicycle".into()));
        let arrangement = Arrangement::new(vec![user(CUSTOMER), user(SELLER)], "listing-7".into(), subject, None)?;
        let chat = self.0.arrange_chat(&Caller::Backend, arrangement).await?.value.conversation().id;
        self.say(CUSTOMER, chat, text("Is it still for sale?")).await?;
        self.say(SELLER, chat, text("It is. You can collect it this weekend.")).await?;
        let card = Card {
            title: "Sample order 2001 is paid".into(),
            text: Some("When will the bicycle be collected?".into()),
            image_url: None,
            buttons: ["On Saturday", "On Sunday"].map(|label| CardButton { label: label.into(), url: None }).into(),
        };
        let content =
            Content { card: Some(card.into()), ..text("Sample order 2001 is paid. When will it be collected?") };
        self.0.send(&Caller::Backend, chat, draft(content)?.into(), None).await.map(drop)
    }

    async fn report(&self) -> Result<()> {
        self.0.set_moderation_inbox(&Caller::Backend, Some(&InboxId(TEAM.into()))).await?;
        let direct = self.0.open_direct(&caller(STRANGER), &user(CUSTOMER)).await?.conversation().id;
        self.say(STRANGER, direct, text("I have the same bicycle for half the price.")).await?;
        self.say(CUSTOMER, direct, text("Where is it listed?")).await?;
        let scam = self.say(STRANGER, direct, text("It is not listed. Send me a gift card first.")).await?.message.id();
        let (reported, comment) = (Reported::Message(scam), "They want me to pay with a gift card.");
        let report =
            ReportRequest::new(user(CUSTOMER), "sample-report".into(), reported, AbuseCategory::Scam, comment)?;
        self.0.report_abuse(report).await.map(drop)
    }

    async fn inquiries(&self) -> Result<()> {
        let solved = self.ask("order-1001", "Sample order 1001", "Has my helmet been sent?").await?;
        self.say(AGENT, solved, text("It left this morning, and should reach you tomorrow.")).await?;
        self.0.set_status(&caller(AGENT), solved, InquiryStatus::Solved, None).await?;
        self.label(AGENT, solved, "Shipping").await?;
        self.0
            .rate_inquiry(&caller(CUSTOMER), solved, Rating::new(5, Some("A sample rating: quick and friendly."))?)
            .await?;

        let recognised =
            self.ask("order-1002", "Sample order 1002", "I think I was charged twice for the pump.").await?;
        let mentions = vec![Subject::Inbox(InboxId(TEAM.into()))];
        self.say(
            MANAGER,
            recognised,
            Content { mentions, ..text("Sorry about that. We have asked the platform to look.") },
        )
        .await?;

        self.0.assign(&caller(MANAGER), recognised, Some(user(AGENT))).await?;
        self.label(MANAGER, recognised, "Refund").await?;
        let promise = "I promised a refund by Friday if the platform confirms the second charge.";
        self.0
            .add_note(
                &caller(MANAGER),
                recognised,
                Note::new(recognised, &caller(MANAGER), "promise", promise, Visibility::Staff)?,
            )
            .await?;
        let japanese = self.ask("order-1004", "サンプル注文 1004", "注文したライトを店舗で受け取れますか？").await?;
        self.say(AGENT, japanese, text("はい、明日の10時から店舗でお渡しできます。")).await?;
        self.ask(LAST_KEY, "Sample order 1003", "Does the rack fit a 26-inch wheel?").await.map(drop)
    }
}
