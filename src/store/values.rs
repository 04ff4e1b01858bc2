//! How each of the domain's values is kept in a column.

use sea_orm::sea_query::Nullable;
use sea_orm::{ColIdx, DbErr, QueryResult, TryGetError, TryGetable, Value};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::sql_types::{Borrowed, SqlType};
use crate::domain::conversation::{ConversationKind, MemberRole, Pin};
use crate::domain::digest::Digest;
use crate::domain::ids::{
    BroadcastId, ConversationId, FileKey, InboxId, MessageId, StickerId, StickerSetId, UserId, WebhookId,
};
use crate::domain::inbox::inquiry::{InquiryStatus, Workflow};
use crate::domain::inbox::log::LogEntryKind;
use crate::domain::inbox::settings::InboxSettings;
use crate::domain::inbox::{InboxKind, InboxRole, IntakeMode};
use crate::domain::job::JobKind;
use crate::domain::message::attachment::File;
use crate::domain::message::reply::Quote;
use crate::domain::message::{Extras, UnreadExemption};
use crate::domain::notify::device::PushProvider;
use crate::domain::notify::notification::{NotificationKind, NotificationLevel};
use crate::domain::notify::outbox::{DeliveryTopic, Lane};
use crate::domain::people::contact::Contact;
use crate::domain::people::identity::{Actor, Caller, Identity};
use crate::domain::people::user::DirectMessagePolicy;
use crate::domain::safety::report::AbuseCategory;
use crate::domain::safety::suspension::Suspension;
use crate::domain::text::Metadata;
use crate::domain::time::Timestamp;

/// A value that is kept in one column.
pub trait Stored: Sized {
    /// The type of the entity's field.
    type Sql: TryGetable + Into<Value> + SqlType;

    fn to_sql(&self) -> Self::Sql;
    fn from_borrowed(sql: Borrowed<'_, Self::Sql>) -> Result<Self, DbErr>;

    fn from_sql(sql: Self::Sql) -> Result<Self, DbErr> {
        Self::from_borrowed(sql.borrowed())
    }

    fn from_cell(cell: Option<&[u8]>) -> Result<Self, DbErr> {
        Self::from_borrowed(Self::Sql::read(cell).ok_or_else(|| unreadable("a cell is not of its column's type"))?)
    }

    fn value(&self) -> Value {
        self.to_sql().into()
    }
}

macro_rules! as_itself {
    ($($type:ty),+) => { $(impl Stored for $type {
        type Sql = Self;

        fn to_sql(&self) -> Self {
            self.clone()
        }

        fn from_borrowed(sql: Borrowed<'_, Self>) -> Result<Self, DbErr> {
            Ok(sql.into())
        }

        fn from_sql(sql: Self) -> Result<Self, DbErr> {
            Ok(sql)
        }
    })+ };
}

/// `stored!(Type as Sql, to_sql, from_borrowed)`. SeaORM then takes the type in a filter, and returns it in a tuple.
macro_rules! stored {
    ($type:ty as $sql:ty, $to:expr, $from:expr) => {
        impl Stored for $type {
            type Sql = $sql;

            fn to_sql(&self) -> $sql {
                ($to as fn(&Self) -> $sql)(self)
            }

            fn from_borrowed(sql: Borrowed<'_, $sql>) -> Result<Self, DbErr> {
                ($from as fn(Borrowed<'_, $sql>) -> Result<Self, DbErr>)(sql)
            }
        }

        impl From<&$type> for Value {
            fn from(stored: &$type) -> Self {
                stored.value()
            }
        }

        impl TryGetable for $type {
            fn try_get_by<I: ColIdx>(row: &QueryResult, index: I) -> Result<Self, TryGetError> {
                Self::from_sql(TryGetable::try_get_by(row, index)?).map_err(TryGetError::DbErr)
            }
        }
    };
}

macro_rules! as_text {
    ($($type:ident),+) => { $(stored!($type as String, |text| text.0.to_string(), |sql| Ok($type(sql.into())));)+ };
}
macro_rules! as_number {
    ($($type:ident),+) => { $(stored!($type as i64, |number| number.0, |sql| Ok($type(sql)));)+ };
}
macro_rules! by_name {
    ($($type:ident),+) => {
        $(stored!($type as String, |value| <&str>::from(value).into(), |sql| sql.parse().map_err(unreadable));)+
    };
}
macro_rules! as_json {
    ($($type:ident),+) => { $(stored!($type as String, to_json, from_json);)+ };
}
macro_rules! as_json_unless_default {
    ($($type:ident),+) => { $(stored!(
        $type as Option<String>,
        |value| (*value != $type::default()).then(|| to_json(value)),
        |sql| sql.map_or(Ok($type::default()), from_json)
    );)+ };
}

as_itself!(String, bool, i32, i64);
as_text!(WebhookId, FileKey, StickerId, StickerSetId, UserId, InboxId, Metadata);
as_number!(BroadcastId, ConversationId, Timestamp);
by_name!(ConversationKind, MemberRole, InboxKind, InboxRole, IntakeMode, InquiryStatus, JobKind, LogEntryKind);
by_name!(AbuseCategory, PushProvider, UnreadExemption, NotificationKind, NotificationLevel, DirectMessagePolicy);
as_json!(MessageId, DeliveryTopic, Pin, Quote, Identity, File, Suspension);
as_json_unless_default!(Contact, Extras, InboxSettings, Workflow);
stored!(Lane as String, Lane::to_string, |sql| sql.parse().map_err(unreadable));
stored!(Caller as Option<String>, |caller| caller.user_id().map(UserId::to_sql), |sql| {
    sql.map_or(Ok(Caller::Backend), |id| UserId::from_borrowed(id).map(Caller::User))
});
stored!(Actor as Option<String>, |actor| actor.user().map(to_json), |sql| {
    sql.map_or(Ok(Actor::Backend), |json| from_json(json).map(Actor::User))
});

stored!(Digest as Vec<u8>, |digest| digest.0.into(), |sql| {
    sql.try_into().map(Digest).map_err(|_| unreadable("a digest has the wrong length"))
});

impl<T: Stored<Sql: Nullable>> Stored for Option<T> {
    type Sql = Option<T::Sql>;

    fn to_sql(&self) -> Self::Sql {
        self.as_ref().map(T::to_sql)
    }

    fn from_borrowed(sql: Borrowed<'_, Self::Sql>) -> Result<Self, DbErr> {
        sql.map(T::from_borrowed).transpose()
    }
}

/// A JSON array, or NULL when it is empty.
impl<T: Serialize + DeserializeOwned> Stored for Vec<T> {
    type Sql = Option<String>;

    fn to_sql(&self) -> Self::Sql {
        (!self.is_empty()).then(|| to_json(self))
    }

    fn from_borrowed(sql: Option<&str>) -> Result<Self, DbErr> {
        sql.map_or(Ok(Vec::new()), from_json)
    }
}

pub fn to_json<T: Serialize + ?Sized>(value: &T) -> String {
    // Only a map whose keys are not strings can fail, and nothing stored has one.
    serde_json::to_string(value).unwrap_or_default()
}

/// The parser's own message is left out, since it can quote people's words.
pub fn from_json<T: DeserializeOwned>(json: &str) -> Result<T, DbErr> {
    serde_json::from_str(json).map_err(|error| unreadable(format_args!("unreadable JSON: {:?}", error.classify())))
}

fn unreadable(detail: impl std::fmt::Display) -> DbErr {
    DbErr::Type(detail.to_string())
}
