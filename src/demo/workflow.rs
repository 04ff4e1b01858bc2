//! How the sample shop runs its day.

use crate::domain::error::Result;
use crate::domain::ids::InboxId;
use crate::domain::inbox::hours::{Hours, OpenSpan, Weekday};
use crate::domain::inbox::saved_reply::SavedReply;
use crate::domain::inbox::settings::SettingsUpdate;
use crate::domain::people::identity::Caller;
use crate::service::Service;

const SAVED_REPLIES: [(&str, &str); 3] = [
    ("On its way", "Hello {{requester}}, {{subject}} has left our shop, and should reach you in two days."),
    ("Returns", "You can return anything unused within 30 days. Please quote {{key}}."),
    ("お礼", "{{requester}}様、{{inbox}}をご利用いただき、ありがとうございます。"),
];

pub async fn set_up(service: &Service, manager: &Caller, shop: InboxId) -> Result<()> {
    use Weekday::{Friday, Monday, Saturday, Thursday, Tuesday, Wednesday};
    let weekdays = [Monday, Tuesday, Wednesday, Thursday, Friday].map(|day| OpenSpan::new(day, "10:00", "19:00"));
    let spans = weekdays.into_iter().chain([OpenSpan::new(Saturday, "10:00", "15:00")]).collect::<Result<_>>()?;
    let settings = SettingsUpdate {
        hours: Some(Some(Hours::new("Asia/Tokyo", spans, Vec::new())?)),
        reply_within: Some(Some(4 * 3600)),
        asks_for_rating: Some(true),
        ..SettingsUpdate::default()
    };
    service.configure_inbox(manager, &shop, settings).await?;
    for (title, body) in SAVED_REPLIES {
        service.upsert_saved_reply(manager, SavedReply::new(shop.clone(), title, body)?).await?;
    }
    Ok(())
}
