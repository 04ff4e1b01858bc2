//! The moderation inbox, reports, and removing what was reported.

use std::collections::HashMap;
use std::slice::from_ref;
use std::sync::Arc;

use crate::domain::error::Result;
use crate::domain::ids::{InboxId, UserId};
use crate::domain::inbox::Inbox;
use crate::domain::limits;
use crate::domain::outcome::Saved;
use crate::domain::people::identity::Caller;
use crate::domain::policy::{AbuseReport, Access};
use crate::domain::safety::moderating::{self, RemovalRequest};
use crate::domain::safety::report::Evidence;
use crate::domain::safety::reporting::{ReportFacts, ReportRequest, Reported};
use crate::domain::write::scope::Scope;
use crate::service::Service;
use crate::service::write::writer::Write;

impl Service {
    pub async fn moderation_inbox(&self) -> Result<Option<Inbox>> {
        self.store.moderation_inbox().await
    }

    /// For each user, whether they are a member of the moderation inbox.
    pub async fn are_moderators(&self, users: &[UserId]) -> Result<Vec<bool>> {
        let roles: HashMap<_, _> = self.store.moderators_among(users).await?.into_iter().collect();
        Ok(users.iter().map(|user| roles.contains_key(user)).collect())
    }

    pub async fn set_moderation_inbox(&self, caller: &Caller, chosen: Option<&InboxId>) -> Result<Option<Inbox>> {
        caller.require_backend()?;
        let mut write = self.writer.begin(chosen.into_iter().fold(Scope::of(caller).barrier(), Scope::inbox)).await?;
        let current = write.load_moderation_inbox().await?;
        let inbox = moderating::choose_inbox(&mut write.set.inboxes, current.as_ref(), chosen)?;
        write.commit().await.map(|()| inbox)
    }

    pub async fn report_abuse(&self, request: ReportRequest) -> Result<Saved<Access>> {
        let mut write = self.writer.begin(request.scope()).await?;
        if let Some(report) = request.replay(&write.set)? {
            return Ok(Saved::existing(report));
        }
        let leading_up = match request.reported {
            Reported::Message(id) => {
                write.tx.last_undeleted(id.conversation_id, 1..=id.sequence, limits::EVIDENCE as u64).await?
            }
            Reported::User(_) => Vec::new(),
        };
        let unsolved = write.tx.unsolved_reports_by(&request.reporter).await?;
        let facts = ReportFacts { moderation_inbox: write.load_moderation_inbox().await?, leading_up, unsolved };
        let report = request.file(&mut write.set, facts)?;
        write.commit().await.map(|()| Saved::new(report))
    }

    pub async fn remove_reported_message(&self, caller: &Caller, request: RemovalRequest) -> Result<Access> {
        let (report, message) = (request.report_id, request.message_id);
        let scope = Scope::of(caller).conversation(report).conversations(message.map(|id| id.conversation_id));
        let mut write = self.writer.begin(scope.messages(message)).await?;
        let evidence = write.tx.evidence_of(from_ref(&report)).await?;
        let left = match message {
            Some(id) => write.inquiry_without(id).await?,
            None => None,
        };
        let access = request.carry_out(&mut write.set, caller, evidence, left)?;
        write.commit().await.map(|()| access)
    }

    pub async fn evidence(&self, reports: &[AbuseReport]) -> Result<Vec<Vec<Arc<Evidence>>>> {
        let mut of_report: HashMap<_, Vec<_>> = HashMap::new();
        for piece in self.store.evidence_of(&Vec::from_iter(reports.iter().map(AbuseReport::id))).await? {
            of_report.entry(piece.report_id).or_default().push(Arc::new(piece));
        }
        Ok(reports.iter().map(|report| of_report.get(&report.id()).cloned().unwrap_or_default()).collect())
    }

    /// For each report, how many different people have reported its user. With no user, there is only its own reporter.
    pub async fn reporter_counts(&self, reports: &[AbuseReport]) -> Result<Vec<i64>> {
        let users: Vec<UserId> = reports.iter().filter_map(|report| report.user_id.clone()).collect();
        let counts: HashMap<_, _> = self.store.reporter_counts(&users).await?.into_iter().collect();
        Ok(reports
            .iter()
            .map(|report| report.user_id.as_ref().and_then(|id| counts.get(id)).copied().unwrap_or(1))
            .collect())
    }
}

impl Write {
    /// It takes no lock of its own: which inbox it is, and its staff, change only under a barrier.
    async fn load_moderation_inbox(&mut self) -> Result<Option<InboxId>> {
        let Some(Inbox { id, .. }) = self.tx.moderation_inbox().await? else { return Ok(None) };
        self.set.inboxes.load(self.tx.staffed_inboxes(from_ref(&id)).await?.0.values().cloned());
        Ok(Some(id))
    }
}
