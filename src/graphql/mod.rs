//! The schema. Resolvers translate: the rules are in `domain`, and the use cases in `service`.

mod changes;
mod connection;
mod context;
mod conversation;
mod custody;
mod document;
mod enums;
mod errors;
mod guards;
mod inbox;
mod loaders;
mod message;
mod notify;
mod payload;
mod people;
mod running;
mod safety;
mod scalars;
mod server_info;
mod written;

use async_graphql::{MergedObject, MergedSubscription, SDLExportOptions, SchemaBuilder};

pub use self::document::persisted::EXTENSION as PERSISTED_QUERY;
pub use self::errors::refusal;
pub use self::running::executor::{Admitted, Encoded, Executor};
pub use self::running::outcome::Outcome;
pub use self::running::sign_in::SignIn;
pub use self::written::write_json;

#[derive(MergedObject, Default)]
struct Query(
    people::users::UserQuery,
    server_info::ServerInfoQuery,
    conversation::conversations::ConversationQuery,
    message::messages::MessageQuery,
    inbox::inboxes::InboxQuery,
    inbox::inquiries::InquiryQuery,
    notify::notifications::NotificationQuery,
    message::stickers::StickerQuery,
    notify::webhooks::WebhookQuery,
    inbox::broadcasts::BroadcastQuery,
    inbox::handling::HandlingQuery,
    inbox::report::ReportQuery,
    message::search::SearchQuery,
    safety::reports::ModerationQuery,
    safety::content_rules::ContentRuleQuery,
    custody::finding::FindingQuery,
    inbox::saved_replies::SavedReplyQuery,
);

#[derive(MergedObject, Default)]
struct Mutation(
    message::sending::SendMutation,
    conversation::reading::ReadMutation,
    conversation::direct::DirectMutation,
    inbox::inquiries::InquiryMutation,
    conversation::groups::GroupMutation,
    notify::notifications::NotificationMutation,
    inbox::inboxes::InboxMutation,
    custody::erasure::ErasureMutation,
    people::users::UserMutation,
    message::revising::ReviseMutation,
    message::reactions::ReactionMutation,
    message::pins::PinMutation,
    message::stickers::StickerMutation,
    conversation::typing::TypingMutation,
    notify::devices::DeviceMutation,
    inbox::broadcasts::BroadcastMutation,
    notify::webhooks::WebhookMutation,
    inbox::handling::HandlingMutation,
    conversation::arranged::ArrangedMutation,
    safety::reports::ModerationMutation,
    safety::sanctions::SanctionMutation,
    safety::content_rules::ContentRuleMutation,
    custody::deletion::DeletionMutation,
    custody::sessions::SessionMutation,
    inbox::settings::SettingsMutation,
    inbox::labels::LabelMutation,
    inbox::saved_replies::SavedReplyMutation,
    inbox::ratings::RatingMutation,
);

#[derive(MergedSubscription, Default)]
struct Subscription(
    changes::ChangeSubscription,
    conversation::typing::TypingSubscription,
    people::presence::PresenceSubscription,
);

type Schema = async_graphql::Schema<Query, Mutation, Subscription>;

fn schema() -> SchemaBuilder<Query, Mutation, Subscription> {
    // Looking for similar names takes time that the sender of a request would get to choose.
    Schema::build(Query::default(), Mutation::default(), Subscription::default()).disable_suggestions()
}

pub fn sdl() -> String {
    schema()
        .finish()
        .sdl_with_options(SDLExportOptions::new().prefer_single_line_descriptions().use_space_ident().indent_width(2))
}
