//! Taking in a reply that has come by mail.

use std::slice::from_ref;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::OptionFuture;
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

use crate::delivery::Mailer;
use crate::domain::error::{Code, Error, Reason, Result};
use crate::domain::ids::{ConversationId, FileKey};
use crate::domain::limits;
use crate::domain::message::attachment::{self, Upload};
use crate::domain::message::content::{Content, Draft};
use crate::domain::message::request_key;
use crate::domain::notify::mail::incoming::Headers;
use crate::domain::notify::mail::mime::{self, Enclosed};
use crate::domain::notify::mail::own_words::own_words;
use crate::domain::notify::mail::tokens::Token;
use crate::domain::notify::mail_thread::MailThread;
use crate::domain::notify::reminding;
use crate::domain::people::identity::{Caller, Subject};
use crate::domain::people::user::User;
use crate::domain::write::scope::Scope;
use crate::service::Service;
use crate::service::write::writer::detached;

/// One large mail at a time is taken apart, which can take a core and several times its size.
static READING: Semaphore = Semaphore::const_new(1);

/// What became of a mail, with the reason.
pub enum Received {
    Sent,
    Ignored(&'static str),
    Refused(&'static str),
}

/// Whom a mail is from, by its token and its `From` together.
struct Replier {
    user: User,
    conversation: ConversationId,
    token: Token,
}

async fn compute<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    spawn_blocking(work).await.map_err(|_| Error::internal())
}

fn retry_may_help(error: &Error) -> bool {
    matches!(error.code, Code::Unavailable | Code::RateLimited | Code::Internal)
}

impl Service {
    /// Of a mail that is past the limit, `raw` need be no more than one byte past it. An error means that a retry may help.
    pub async fn receive_mail(self: &Arc<Self>, raw: Bytes) -> Result<Received> {
        let (service, raw) = (self.clone(), raw.slice_ref(mime::without_postmark(&raw)));
        detached(async move { service.judge_mail(raw).await }).await
    }

    async fn judge_mail(self: &Arc<Self>, raw: Bytes) -> Result<Received> {
        let (mailer, whole) = (self.mailer.as_ref().ok_or_else(Error::unavailable)?, raw.clone());
        let headers = compute(move || Headers::of(&whole)).await?;
        if headers.is_automatic {
            return Ok(Received::Ignored("AUTOMATIC"));
        }
        let replier = match self.replier(mailer, &headers).await? {
            Ok(replier) => replier,
            Err(reason) => return Ok(Received::Refused(reason)),
        };
        let caller = Caller::User(replier.user.id.clone());
        if self.store.has_request(request_key(replier.conversation, &caller, &headers.id)).await? {
            return Ok(Received::Sent);
        }
        match Box::pin(self.send_reply(mailer, &replier, &headers, raw)).await {
            Err(error) if retry_may_help(&error) => Err(error),
            // A repeat that has crossed the first.
            Err(error) if error.reason == Some(Reason::ClientIdReused) => Ok(Received::Sent),
            Err(error) => {
                self.tell_of_refusal(&replier, &headers.id, &error).await?;
                Ok(Received::Refused(error.reason.map_or(error.code.into(), Into::into)))
            }
            received => received,
        }
    }

    async fn replier(&self, mailer: &Mailer, headers: &Headers) -> Result<Result<Replier, &'static str>> {
        let mut reason = "UNKNOWN_TOKEN";
        for token in &headers.tokens {
            let Some(holder) = self.store.token_holder(token.key()).await? else { continue };
            let user = self.store.users(from_ref(&holder.user_id)).await?.pop();
            let Some((user, conversation)) = user.zip(holder.conversation_id) else { continue };
            let is_current = |address: &_| mailer.tokens.for_replying(&user, address, conversation).key() == holder.key;
            match user.contact.proven_email().filter(|address| is_current(address)) {
                Some(address) if headers.from.as_ref().is_some_and(|from| from.is(address)) => {
                    return Ok(Ok(Replier { user, conversation, token: token.clone() }));
                }
                Some(_) => reason = "WRONG_SENDER",
                None => reason = "TOKEN_ENDED",
            }
        }
        Ok(Err(reason))
    }

    async fn send_reply(
        self: &Arc<Self>,
        mailer: &Arc<Mailer>,
        replier: &Replier,
        headers: &Headers,
        raw: Bytes,
    ) -> Result<Received> {
        let (Replier { user, conversation, token }, caller) = (replier, Caller::User(replier.user.id.clone()));
        self.count_write(&caller)?;
        if raw.len() > limits::MAIL_BYTES {
            return Err(Error::too_long("mail", limits::MAIL_BYTES, "bytes").because(Reason::FileTooLarge));
        }
        let answered = mailer.answered_letter(&self.store, user, *conversation, &headers.follows).await?;
        let (sender, secrets) = (mailer.as_quoted(), [token.clone(), mailer.tokens.for_unsubscribing(&user.id)]);
        let turn = OptionFuture::from((raw.len() > limits::SMALL_MAIL_BYTES).then(|| READING.acquire())).await;
        let read = move || {
            let mime::Content { text, files } = mime::read(&raw)?;
            let words = own_words(&text, &sender, answered.as_ref());
            Ok::<_, Error>((secrets.iter().fold(words, |words, secret| secret.remove_from(&words)), files))
        };
        let (body, files) = compute(read).await??;
        drop(turn);
        if body.is_empty() && files.is_empty() {
            return Ok(Received::Ignored("EMPTY"));
        }
        limits::at_most("uploadIds", files.len(), limits::ATTACHMENTS)?;
        let content = Content { body, ..Content::default() };
        let mut draft = Draft::new(headers.id.clone(), content, Some(Subject::User(user.id.clone())))?;

        let stored = self.upload_enclosed(&caller, files, &mut draft.content.uploads).await;
        let uploads = draft.content.uploads.clone();
        let sent = async { self.send(&caller, *conversation, stored.map(|()| draft.into())?, None).await }.await;
        if !sent.as_ref().is_ok_and(|sent| !sent.replayed) && !uploads.is_empty() {
            // Otherwise they would count against the user for a day. After a failure they do, and the sweep takes them.
            self.discard_unsent(&uploads).await.ok();
        }
        sent.map(|_| Received::Sent)
    }

    async fn upload_enclosed(
        self: &Arc<Self>,
        caller: &Caller,
        files: Vec<Enclosed>,
        keys: &mut Vec<FileKey>,
    ) -> Result<()> {
        for Enclosed { name, bytes } in files {
            let (name, mut spool) = (attachment::file_name(&name)?, self.spool_for(caller).await?);
            for chunk in bytes.chunks(1 << 18) {
                spool.write(chunk).await?;
            }
            keys.push(self.finish_upload(caller, name, spool).await?.key);
        }
        Ok(())
    }

    async fn discard_unsent(&self, keys: &[FileKey]) -> Result<()> {
        self.writer
            .run(Scope::default().uploads(keys), |set| {
                for key in keys {
                    set.referenced
                        .uploads
                        .get_mut(key)
                        .filter(|upload| upload.sweep_at.is_some())
                        .into_iter()
                        .for_each(Upload::sweep_now);
                }
                Ok(())
            })
            .await
    }

    async fn tell_of_refusal(&self, replier: &Replier, reply_id: &str, error: &Error) -> Result<()> {
        let (id, user) = (replier.conversation, &replier.user.id);
        let mut write = self.writer.begin(Scope::default().conversation(id)).await?;
        let stored = write.tx.mail_threads(&[id], from_ref(user)).await?.pop();
        let mut thread = stored.unwrap_or_else(|| MailThread::new(id, user.clone()));
        reminding::tell_of_refusal(&mut thread, reply_id, error.into(), &mut write.set.effects);
        // Nothing may be left of a conversation that has just been deleted.
        write.tx.save_mail_threads(Vec::from_iter(write.set.conversations.get(id).ok().map(|_| &thread))).await?;
        write.commit().await
    }
}
