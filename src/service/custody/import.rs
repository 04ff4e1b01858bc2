//! Storing a file that has passed its check, in small writes that a server beside it takes for another node's.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;

use super::import_commits::{Attempt, Commits};
use super::import_files::Intake;
use super::import_folder::Lines;
use crate::clock::now;
use crate::domain::custody::format::Line;
use crate::domain::custody::import::batch::{Batch, Cutter, Heading, Planned};
use crate::domain::custody::import::conversations::Originals;
use crate::domain::custody::import::directory;
use crate::domain::custody::import::earlier::Earlier;
use crate::domain::custody::import::history::{Additions, Import};
use crate::domain::custody::import::messages::Attachments;
use crate::domain::custody::import::positions;
use crate::domain::custody::import::voices::Voices;
use crate::domain::custody::imported::{self, TOP};
use crate::domain::custody::spelling::Id;
use crate::domain::custody::summary::{Counted, Summary};
use crate::domain::digest::Digest;
use crate::domain::error::{Error, Result};
use crate::domain::event::Event;
use crate::domain::ids::{ConversationId, MessageId};
use crate::domain::message::attachment::Upload;
use crate::domain::outcome::Switch;
use crate::domain::time::Timestamp;
use crate::domain::write::scope::Scope;
use crate::domain::write::working_set::{Conversations, WorkingSet};
use crate::live::Hub;
use crate::progress::Stage;
use crate::service::write::writer::{Write, Writer};
use crate::store::{PlanRow, Scratch, Stickers, Store, Turns};

const PLANNED_PER_LOOK: usize = 2_048;

pub struct Importer {
    store: Arc<Store>,
    turns: Option<Turns>,
    intake: Intake,
    retention: Option<Duration>,
    run: u32,
}

impl Importer {
    pub fn new(store: Arc<Store>, intake: Intake, retention: Option<Duration>) -> anyhow::Result<Self> {
        Ok(Self { turns: store.turns()?, store, intake, retention, run: fastrand::u32(..) })
    }

    /// `summary` counts what has been stored, also when this fails.
    pub async fn run(&self, mut scratch: Scratch, lines: u64, summary: &mut Summary) -> anyhow::Result<()> {
        let sorting = Stage::begin("Sorting", 0);
        scratch.make_plan().await?;
        drop(sorting);
        let (stage, (batches, mut queue)) = (Stage::begin("Storing lines", lines), mpsc::channel(1));
        let reading = tokio::spawn(read_batches(scratch, self.intake.folder.lines()?, batches));
        let mut commits = Commits::new(self.store.can_overlap_writes(), summary);
        let storing = async {
            while let Some(batch) = queue.recv().await {
                match batch.pieces.is_empty() {
                    true => commits.stored.merge(self.in_turn(self.store_directory(&batch)).await?),
                    false => self.store_history(&batch, &mut commits).await?,
                }
                stage.advance(batch.length);
            }
            reading.await?
        };
        let outcome = storing.await;
        commits.finish().await.and(outcome)
    }

    /// One for each write, since a writer lets only one be under way.
    fn writer(&self) -> Writer {
        Writer::new(self.store.clone(), Arc::new(Hub::new(0)), Switch::Off, tokio::runtime::Handle::current())
    }

    async fn in_turn<T>(&self, write: impl Future<Output = T>) -> T {
        match &self.turns {
            Some(turns) => turns.take(write).await,
            None => write.await,
        }
    }

    async fn store_directory(&self, batch: &Batch) -> Result<Summary> {
        let mut write = self.writer().begin(batch.scope().barrier()).await?;
        let Write { set, tx, .. } = &mut write;
        let has_stickers = batch.lines.iter().any(|line| matches!(line, Line::StickerSet(_)));
        let stored = directory::Existing {
            imported: tx
                .imported(&Vec::from_iter(batch.lines.iter().filter_map(directory::key_of).map(|key| (TOP, key))))
                .await?,
            has_moderation_inbox: tx.moderation_inbox().await?.is_some(),
            sticker_sets: tx.catalogue(if has_stickers { Stickers::All } else { Stickers::Only(&[]) }, &[]).await?.sets,
        };
        let directory::NewRows {
            blocks,
            inbox_blocks,
            opt_outs,
            sticker_sets,
            imported,
            saved_replies,
            known_labels,
            last_seen,
            summary,
        } = directory::apply(set, &batch.lines, stored)?;
        tx.add_blocks(blocks).await?;
        tx.add_inbox_blocks(inbox_blocks).await?;
        tx.add_opt_outs(opt_outs).await?;
        tx.save_replies(&saved_replies).await?;
        tx.save_known_labels(&known_labels).await?;
        tx.add_last_seen(&last_seen).await?;
        for set in sticker_sets {
            tx.save_sticker_set(set).await?;
        }
        tx.remember_imported(&imported).await?;
        write.commit().await.map(|()| summary)
    }

    async fn store_history(&self, batch: &Batch, commits: &mut Commits<'_>) -> anyhow::Result<()> {
        let (originals, mut files) = (self.originals_of_evidence(batch, commits).await?, Attachments::default());
        loop {
            // Before the write, since it says what to lock.
            let known = self.store.imported(&conversation_keys(batch)).await?;
            match self.in_turn(commits.attempt(self.decide(batch, known, &originals, &mut files))).await? {
                Attempt::Committing => return Ok(()),
                Attempt::Again => {
                    self.intake.store_missing(&mut files, async |uploads| self.add_uploads(uploads).await).await?
                }
            }
        }
    }

    async fn add_uploads(&self, uploads: Vec<Upload>) -> Result<()> {
        let scope = Scope::default().uploads(uploads.iter().map(|upload| &upload.key));
        let add = |set: &mut WorkingSet| {
            uploads.into_iter().for_each(|upload| set.referenced.uploads.put(upload.key.clone(), upload));
            Ok(())
        };
        self.in_turn(self.writer().run(scope, add)).await
    }

    async fn originals_of_evidence(&self, batch: &Batch, commits: &mut Commits<'_>) -> anyhow::Result<Originals> {
        let copies = Vec::from_iter(batch.pieces.iter().flat_map(|piece| piece.heading.evidence()));
        // No lock covers them, and they may be in the batch before.
        if !copies.is_empty() {
            commits.finish().await?;
        }
        let homes = Vec::from_iter(copies.iter().map(|copy| (TOP, imported::conversation_key(&copy.conversation.0))));
        let ids = self.store.imported(&homes).await?;
        let places = copies
            .iter()
            .zip(&homes)
            .filter_map(|(copy, (_, home))| Some((ConversationId(*ids.get(home)?), copy.key())));
        let places = Vec::from_iter(places);
        let sequences = self.store.imported(&places).await?;
        let original =
            |(conversation_id, key)| Some((key, MessageId { conversation_id, sequence: *sequences.get(&key)? as i32 }));
        Ok(places.into_iter().filter_map(original).collect())
    }

    /// Gives the commit that stores the batch, unless it has to be decided again.
    async fn decide(
        &self,
        batch: &Batch,
        known: HashMap<Digest, i64>,
        originals: &Originals,
        attachments: &mut Attachments,
    ) -> Result<Option<impl Future<Output = Result<Summary>> + use<>>> {
        let targets = Vec::from_iter(batch.pieces.iter().map(|piece| Target::of(&piece.heading, &known, originals)));
        // The claims keep two writes from both finding a conversation new. One with several refs has its unique key for that.
        let references = batch.pieces.iter().filter_map(|piece| piece.heading.references.first());
        let claims = references.map(|reference| imported::conversation_key(&reference.0));
        let scope =
            claims.fold(batch.scope(), Scope::claiming).uploads(attachments.stored.values().map(|file| &file.key));
        let mut write = self.writer().begin(targets.iter().fold(scope, |scope, target| target.add_to(scope))).await?;
        if write.tx.imported(&conversation_keys(batch)).await? != known {
            return Ok(None);
        }
        let earlier = look_up_earlier(&mut write, batch, &targets, known).await?;

        let WorkingSet { conversations, people, inboxes, new_ids, effects, .. } = &mut write.set;
        let cutoff = self.retention.map_or(Timestamp(0), |period| now().minus(period));
        let voices = Voices { people, inboxes };
        let mut import = Import {
            voices,
            effects,
            attachments,
            originals,
            cutoff,
            run: self.run,
            earlier,
            added: Additions::default(),
        };
        for (piece, target) in batch.pieces.iter().zip(&targets) {
            let id = match (target.find(conversations), target, &piece.heading.line) {
                (Some(id), ..) => {
                    import.pass_over_heading(piece);
                    id
                }
                (None, Target::New { .. }, Some(line)) => {
                    let id = ConversationId(new_ids.next().ok_or_else(Error::internal)?);
                    conversations.0.put(id, import.create(id, line, piece)?);
                    id
                }
                _ => {
                    import.skip_deleted(piece);
                    continue;
                }
            };
            import.add(conversations.get_mut(id)?, piece)?;
        }
        let Additions { imported, unindexed, sticker_choices, concerned, mut summary } = import.added;
        if !attachments.missing.is_empty() {
            return Ok(None);
        }
        summary.add(Counted::Files, attachments.finish(&mut write.set)?);
        write
            .set
            .effects
            .events
            .extend((!concerned.is_empty()).then(|| Event::Resync { users: concerned.into_iter().collect() }));
        Ok(Some(async move {
            write.tx.remember_imported(&imported).await?;
            write.tx.leave_to_be_indexed(&unindexed).await?;
            write.tx.save_sticker_choices(sticker_choices).await?;
            write.commit().await.map(|()| summary)
        }))
    }
}

/// Where a conversation's lines go.
enum Target {
    /// If that is gone, it has been deleted.
    Imported(ConversationId),
    /// Unless one has this key, or has the id that an export of this very server gave as its ref.
    New { unique_key: Option<Digest>, own_id: Option<ConversationId> },
}

impl Target {
    fn of(heading: &Heading, known: &HashMap<Digest, i64>, originals: &Originals) -> Self {
        match heading.references.iter().find_map(|reference| known.get(&imported::conversation_key(&reference.0))) {
            Some(id) => Self::Imported(ConversationId(*id)),
            None => Self::New {
                unique_key: heading.unique_key(originals),
                own_id: heading.line.as_ref().and_then(|line| ConversationId::parse("ref", &line.r#ref.0).ok()),
            },
        }
    }

    fn add_to(&self, scope: Scope) -> Scope {
        match self {
            Self::Imported(id) => scope.conversation(*id),
            Self::New { unique_key, own_id } => scope.creating(*unique_key).conversations(*own_id),
        }
    }

    fn find(&self, conversations: &Conversations) -> Option<ConversationId> {
        let found = match self {
            Self::Imported(id) => conversations.0.get(id),
            Self::New { unique_key, own_id } => {
                own_id.and_then(|id| conversations.0.get(&id)).or_else(|| conversations.keyed((*unique_key)?))
            }
        };
        found.map(|state| state.conversation.id)
    }
}

fn conversation_keys(batch: &Batch) -> Vec<(ConversationId, Digest)> {
    let references = batch.pieces.iter().flat_map(|piece| &piece.heading.references);
    references.map(|reference| (TOP, imported::conversation_key(&reference.0))).collect()
}

/// What the conversations that exist already hold of the batch, and of what it refers to.
async fn look_up_earlier(
    write: &mut Write,
    batch: &Batch,
    targets: &[Target],
    known: HashMap<Digest, i64>,
) -> Result<Earlier> {
    let Write { set, tx, .. } = write;
    let existing =
        batch.pieces.iter().zip(targets).filter_map(|(piece, target)| Some((target.find(&set.conversations)?, piece)));
    let (existing, mut stored) = (Vec::from_iter(existing), Earlier { imported: known, ..Earlier::default() });
    let keys = BTreeSet::from_iter(existing.iter().flat_map(|(id, piece)| piece.keys().map(|key| (*id, key))));
    stored.imported.extend(tx.imported(&Vec::from_iter(keys)).await?);

    let mut answered = BTreeSet::new();
    for (conversation_id, piece) in existing {
        let sequences = piece.answered(&stored, conversation_id);
        answered.extend(sequences.map(|sequence| MessageId { conversation_id, sequence }));
        let state = set.conversations.get_mut(conversation_id)?;
        if let Some(inquiry) = state.inquiry.as_ref().filter(|_| piece.has_team_only_notes()) {
            stored.team_only_notes.insert(conversation_id, tx.team_only_count(inquiry).await?);
        }
        for at in Vec::from_iter(piece.late_entries(&stored, state.conversation.last_activity_at)) {
            stored.preceding.extend(
                tx.last_sequence_at(conversation_id, at).await?.map(|sequence| ((conversation_id, at), sequence)),
            );
        }
        if let Some(lowest) = positions::positions_read(state, &piece.heading, &stored).min() {
            state.uncounted = tx.uncounted_after(&[(conversation_id, lowest)]).await?.concat();
        }
    }
    stored.answered =
        tx.messages(&Vec::from_iter(answered)).await?.into_iter().map(|message| (message.id(), message)).collect();
    Ok(stored)
}

/// On a task of its own, so that the next batch is read while one is being stored.
async fn read_batches(mut scratch: Scratch, mut lines: Lines, batches: mpsc::Sender<Batch>) -> anyhow::Result<()> {
    let mut cutter = Cutter::default();
    for skipped in (0..).step_by(PLANNED_PER_LOOK) {
        let rows = scratch.plan(skipped, PLANNED_PER_LOOK).await?;
        if rows.is_empty() {
            break;
        }
        for PlanRow { extent, conversation, reference, place, tie } in rows {
            let (line, bytes) =
                (extent.map(|extent| lines.read_again(extent)).transpose()?, extent.map_or(0, |extent| extent.length));
            if let Some(batch) =
                cutter.push(Planned { line, bytes, conversation, reference: reference.map(Id::of), place, tie })
            {
                batches.send(batch).await?;
            }
        }
    }
    Ok(batches.send(cutter.finish()).await?)
}
