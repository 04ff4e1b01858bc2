//! Users, and the two sources of their profiles: tokens and the backend.

use strum::{EnumString, IntoStaticStr, VariantNames};

use super::contact::{Contact, ContactClaims, Locale, MailAddress};
use super::identity::{Actor, Caller, Identity, Sender, SenderRole, Subject};
use crate::domain::error::{Error, Result};
use crate::domain::ids::UserId;
use crate::domain::outcome::Switch;
use crate::domain::safety::suspension::{Standing, Suspension};
use crate::domain::text::{self, Metadata, Patch};
use crate::domain::time::Timestamp;

/// What is shown in place of an erased user's name.
pub const ERASED_NAME: &str = "Deleted user";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct User {
    pub id: UserId,
    pub name: String,
    pub avatar_url: Option<String>,
    pub active: bool,
    pub bot: bool,
    pub metadata: Option<Metadata>,
    pub direct_policy: DirectMessagePolicy,
    pub name_from_backend: bool,
    pub avatar_from_backend: bool,
    /// The `iat` of the newest token whose profile claims were seen.
    pub profile_issued_at: Timestamp,
    pub erased: bool,
    /// When the erasure finished.
    pub erased_at: Option<Timestamp>,
    /// It may have run out: ask [`Self::suspension_at`].
    pub suspension: Option<Suspension>,
    /// Tokens that were issued before it have been revoked.
    pub sessions_from: Option<Timestamp>,
    /// No inquiry is assigned to them automatically.
    pub away: bool,
    pub contact: Contact,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum DirectMessagePolicy {
    Everyone,
    Known,
    Nobody,
}

/// What a verified token says of its user.
#[derive(Clone, Debug)]
pub struct Profile {
    pub id: UserId,
    name: Option<String>,
    avatar_url: Option<String>,
    contact: ContactClaims,
    /// The epoch, for a token that does not say.
    pub issued_at: Timestamp,
}

impl Profile {
    /// A claim that is not usable is ignored: it must not lock anyone out.
    pub fn new(
        id: UserId,
        name: Option<&str>,
        picture: Option<&str>,
        contact: ContactClaims,
        issued_at: Timestamp,
    ) -> Self {
        let name = name.filter(|name| !name.trim().is_empty() && text::label("name", name).is_ok());
        let picture = picture.filter(|url| text::web_url("picture", url).is_ok());
        Self { id, name: name.map(Into::into), avatar_url: picture.map(Into::into), contact, issued_at }
    }

    /// Refuses the token unless signing in with it would pass, and change nothing.
    pub fn require_signed_in(&self, stored: Option<&User>, mail: Switch) -> Result<()> {
        match stored.filter(|_| self.update(stored, mail).is_none()) {
            Some(user) => user.require_session(self.issued_at),
            None => Err(Error::unauthenticated("This token has to be signed in again.")),
        }
    }

    /// The user as this token leaves them, or `None` if it changes nothing. `mail` is whether a mail server is set.
    pub fn update(&self, stored: Option<&User>, mail: Switch) -> Option<User> {
        let mut user = stored.cloned().unwrap_or_else(|| User::new(self.id.clone()));
        let name = self.name.as_ref().filter(|_| !user.name_from_backend);
        let avatar_url = self.avatar_url.as_ref().filter(|_| !user.avatar_from_backend);
        if user.require_session(self.issued_at).is_ok()
            && self.issued_at >= user.profile_issued_at
            && (name.is_some() || avatar_url.is_some() || self.contact.count(mail))
        {
            user.name = name.cloned().unwrap_or(user.name);
            user.avatar_url = avatar_url.cloned().or(user.avatar_url);
            user.contact.take_claims(&self.contact);
            user.profile_issued_at = self.issued_at;
        }
        user.contact.token_email.take_if(|_| mail == Switch::Off);
        (stored != Some(&user)).then_some(user)
    }
}

/// The backend's change to one user.
#[derive(Clone, Debug)]
pub struct UserUpdate {
    pub id: UserId,
    pub name: Patch<String>,
    pub avatar_url: Patch<String>,
    pub active: Option<bool>,
    pub bot: Option<bool>,
    pub metadata: Patch<Metadata>,
    pub email: Patch<MailAddress>,
    pub locale: Patch<Locale>,
}

/// A user's change to their own settings. `None` leaves one as it is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Preferences {
    pub away: Option<bool>,
    pub wants_email: Option<bool>,
    pub shows_presence: Option<bool>,
}

impl User {
    pub fn new(id: UserId) -> Self {
        Self {
            name: id.to_string(),
            id,
            avatar_url: None,
            active: true,
            bot: false,
            metadata: None,
            direct_policy: DirectMessagePolicy::Everyone,
            name_from_backend: false,
            avatar_from_backend: false,
            profile_issued_at: Timestamp::default(),
            erased: false,
            erased_at: None,
            suspension: None,
            sessions_from: None,
            away: false,
            contact: Contact::default(),
        }
    }

    /// Clearing a name, picture, address or locale hands it back to the user's tokens.
    pub fn apply(&mut self, update: UserUpdate) -> Result<()> {
        // Otherwise a person's messages could be tapped through a bot's webhook.
        if update.bot.is_some_and(|bot| bot != self.bot) {
            return Err(Error::invalid("bot", "stay what the user was created with"));
        }
        if self.erased {
            let sets_personal_data = update.name.flatten().or(update.avatar_url.flatten()).is_some()
                || update.metadata.flatten().is_some()
                || update.email.flatten().is_some()
                || update.locale.flatten().is_some();
            let revived = sets_personal_data || update.active == Some(true);
            return if revived {
                Err(Error::invalid("users", "not bring back an erased user; give the person a new id"))
            } else {
                Ok(())
            };
        }
        if let Some(name) = update.name {
            text::optional("name", name.as_ref(), text::label)?;
            let name = name.filter(|name| !name.trim().is_empty());
            self.name_from_backend = name.is_some();
            self.name = name.unwrap_or_else(|| self.id.to_string());
        }
        if let Some(avatar_url) = update.avatar_url {
            text::optional("avatarUrl", avatar_url.as_ref(), text::web_url)?;
            self.avatar_from_backend = avatar_url.is_some();
            self.avatar_url = avatar_url;
        }
        self.active = update.active.unwrap_or(self.active);
        text::apply(&mut self.metadata, update.metadata);
        text::apply(&mut self.contact.backend_email, update.email);
        text::apply(&mut self.contact.backend_locale, update.locale);
        Ok(())
    }

    pub fn prefer(&mut self, Preferences { away, wants_email, shows_presence }: Preferences) {
        let contact = &mut self.contact;
        self.away = away.unwrap_or(self.away);
        contact.declines_email = wants_email.map_or(contact.declines_email, |wants| !wants);
        contact.hides_presence = shows_presence.map_or(contact.hides_presence, |shows| !shows);
    }

    /// Where mail about their unread messages goes, if any does.
    pub fn mailed_at(&self) -> Option<&MailAddress> {
        self.contact.email(Switch::On).filter(|_| self.active && !self.contact.declines_email)
    }

    /// So that a host's routine sync cannot put back what an erasure has removed from their conversations.
    pub fn require_describable(
        &self,
        field: &'static str,
        subject: &Patch<String>,
        metadata: &Patch<Metadata>,
    ) -> Result<()> {
        let sets_personal_data = matches!(subject, Some(Some(_))) || matches!(metadata, Some(Some(_)));
        if self.erased && sets_personal_data { Err(Error::invalid(field, "not name an erased user")) } else { Ok(()) }
    }

    /// The account as an erasure leaves it.
    pub fn erased(&self) -> Self {
        Self { name: ERASED_NAME.into(), active: false, erased: true, bot: self.bot, ..Self::new(self.id.clone()) }
    }

    /// Whether becoming `changed` alters what other people's writes may do, so that it takes a barrier.
    pub fn bears_on_others(&self, changed: &Self) -> bool {
        (self.active, self.erased, self.direct_policy) != (changed.active, changed.erased, changed.direct_policy)
    }

    /// Whether becoming `changed` alters who may see their presence.
    pub fn bears_on_presence(&self, changed: &Self) -> bool {
        self.bears_on_others(changed) || self.contact.hides_presence != changed.contact.hides_presence
    }

    /// Whether they differ in no more than the time of the newest token.
    pub fn looks_like(&self, other: &Self) -> bool {
        *self == Self { profile_issued_at: self.profile_issued_at, ..other.clone() }
    }

    pub fn suspension_at(&self, now: Timestamp) -> Option<&Suspension> {
        self.suspension.as_ref().filter(|suspension| suspension.until.is_none_or(|until| now < until))
    }

    pub fn standing_at(&self, now: Timestamp) -> Standing {
        if self.suspension_at(now).is_some() { Standing::Suspended } else { Standing::Good }
    }

    pub fn require_active(&self) -> Result<()> {
        if self.active { Ok(()) } else { Err(Error::unauthenticated("This account is not active.")) }
    }

    pub fn require_session(&self, issued_at: Timestamp) -> Result<()> {
        self.require_active()?;
        if self.sessions_from.is_some_and(|from| issued_at < from) {
            return Err(Error::unauthenticated("This session has been ended. Get a new token, which must have `iat`."));
        }
        Ok(())
    }

    /// Returns the time from which tokens count again: the next whole second, since `iat` counts those.
    pub fn revoke_sessions(&mut self, now: Timestamp) -> Timestamp {
        let from = Timestamp::of_whole_seconds(now.seconds() + 1);
        self.sessions_from = self.sessions_from.max(Some(from));
        from
    }

    /// Tokens that were issued before this do not count.
    pub fn shut_out_before(&self) -> Option<Timestamp> {
        if self.active { self.sessions_from } else { Some(Timestamp::NEVER) }
    }

    /// Whether the caller may see more than the name and picture.
    pub fn is_open_to(&self, caller: &Caller) -> bool {
        caller.user_id().is_none_or(|id| *id == self.id)
    }

    pub fn actor(&self, role: SenderRole) -> Actor {
        Actor::User(Sender { user_id: self.id.clone(), name: self.name.clone(), role })
    }

    pub fn identity(&self) -> Identity {
        Identity {
            subject: Subject::User(self.id.clone()),
            name: self.name.clone(),
            avatar_url: self.avatar_url.clone(),
        }
    }
}
