//! Checking the whole of an import's file, before anything is stored.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use tokio::sync::mpsc;

use super::import_folder::ImportFolder;
use crate::clock::now;
use crate::domain::custody::format::Line;
use crate::domain::custody::import::outline::{self, Name, Outline, Sort};
use crate::domain::custody::imported::{self, TOP};
use crate::domain::custody::parsing;
use crate::domain::custody::summary::{Counted, Summary};
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, InboxId, UserId};
use crate::domain::message::attachment::FileRules;
use crate::progress::Stage;
use crate::store::{Db, Entries, Known, Scratch};

const CLOCKS_DIFFER_BY: Duration = Duration::from_secs(60);
const FAULTS_NAMED: usize = 20;
const UNKNOWN_FIELDS_NAMED: usize = 100;
const ENTRIES_PER_STATEMENT: usize = 4_096;
const NAMES_PER_LOOK: usize = 512;

#[derive(Default)]
pub struct Findings {
    /// The first few, each with its line.
    pub faults: Vec<(i64, String)>,
    pub fault_count: u64,
    /// The fields that are passed over, each with the first line that has it.
    pub ignored: BTreeMap<String, i64>,
    /// The line of the first message that is dated after now, and how many are.
    pub in_future: Option<(i64, u64)>,

    pub contents: Summary,
    pub lines: u64,
}

/// The server's database, as far as there is one.
#[derive(Clone, Copy)]
pub enum Holdings<'a> {
    Nothing,
    /// From before imports, and not to be migrated by a dry run.
    OlderFormat(&'a Db),
    Current(&'a Db),
}

impl Findings {
    fn fault(&mut self, n: i64, cause: String) {
        self.fault_count += 1;
        self.faults.extend((self.faults.len() < FAULTS_NAMED).then_some((n, cause)));
    }

    fn ignore(&mut self, n: i64, field: String) {
        if self.ignored.len() < UNKNOWN_FIELDS_NAMED {
            self.ignored.entry(field).or_insert(n);
        }
    }

    fn check_line(&mut self, n: i64, line: &Line, folder: &ImportFolder, rules: &FileRules) {
        if let Err(error) = line.check() {
            self.fault(n, error.message.trim_end_matches('.').into());
        }
        if let Line::Conversation(line) = line {
            line.idle_fields()
                .for_each(|field| self.ignore(n, format!("conversation.{field} ({})", <&str>::from(line.kind.0))));
        }
        if matches!(line, Line::Message(line) if line.created_at.0 > now().plus(CLOCKS_DIFFER_BY)) {
            self.in_future.get_or_insert((n, 0)).1 += 1;
        }
        for file in line.files() {
            folder.check_file(&file.path, rules).unwrap_or_else(|cause| self.fault(n, cause));
            self.contents.add(Counted::Files, 1);
        }
        self.contents.add(Counted::of(line), 1);
        self.lines += 1;
    }
}

/// It blocks its thread while it reads. Without faults, the scratch index then has all that the plan is made from.
pub async fn check(
    folder: &ImportFolder,
    rules: &FileRules,
    holdings: Holdings<'_>,
    mut scratch: Scratch,
) -> anyhow::Result<(Findings, Scratch)> {
    let (to_index, mut queue) = mpsc::channel(2);
    let indexing = tokio::spawn(async move {
        while let Some(entries) = queue.recv().await {
            scratch.add(entries).await?;
        }
        scratch.index().await.map(|()| scratch)
    });
    let mut findings = check_each_line(folder, rules, to_index).await?;

    let _stage = Stage::begin("Checking references", 0);
    let mut scratch = indexing.await??;
    for skipped in (0..).step_by(NAMES_PER_LOOK) {
        let wanted = scratch.wanted(skipped, NAMES_PER_LOOK).await?;
        if wanted.is_empty() {
            break;
        }
        scratch.add_known(holdings.find(wanted).await?).await?;
    }
    let (clashes, count) = scratch.clashes(FAULTS_NAMED).await?;
    findings.fault_count += count;
    findings.faults.extend(clashes.into_iter().map(|(n, sort, clash)| (n, clash.describe(sort))));
    findings.faults.sort_by_key(|(n, _)| *n);
    findings.faults.truncate(FAULTS_NAMED);
    Ok((findings, scratch))
}

async fn check_each_line(
    folder: &ImportFolder,
    rules: &FileRules,
    to_index: mpsc::Sender<Entries>,
) -> anyhow::Result<Findings> {
    let (stage, mut lines) = (Stage::begin("Checking bytes", folder.size), folder.lines()?);
    let (mut findings, mut entries) = (Findings::default(), Entries::default());
    for n in 1.. {
        let Some((extent, bytes)) = lines.next_line()? else { break };
        stage.advance(extent.length as u64);
        let json = match parsing::json(bytes) {
            Ok(Some(json)) => json,
            Ok(None) => continue,
            Err(cause) => {
                findings.fault(n, cause);
                continue;
            }
        };
        match parsing::line(&json, &mut |field| findings.ignore(n, field)) {
            Ok(line) => {
                findings.check_line(n, &line, folder, rules);
                entries.declare(n, extent, Outline::of(&line));
                outline::references(&line).into_iter().for_each(|(field, name)| entries.refer(n, field, name));
            }
            Err(cause) => {
                findings.fault(n, cause);
                Outline::of_faulty(&json).into_iter().for_each(|outline| entries.declare(n, extent, outline));
            }
        }
        // If the index has failed, its own error says why.
        if entries.count() >= ENTRIES_PER_STATEMENT && to_index.send(std::mem::take(&mut entries)).await.is_err() {
            break;
        }
    }
    to_index.send(entries).await.ok();
    Ok(findings)
}

impl Holdings<'_> {
    /// Those of `wanted` that the server has.
    async fn find(self, wanted: Vec<Name>) -> Result<Vec<Known>> {
        let (Self::OlderFormat(db) | Self::Current(db)) = self else { return Ok(Vec::new()) };
        let of_sort = |sort| wanted.iter().filter(move |name| name.sort == sort);
        let users =
            db.existing_users(&Vec::from_iter(of_sort(Sort::User).map(|name| UserId(name.name.clone())))).await?;
        let inboxes =
            db.inbox_kinds(&Vec::from_iter(of_sort(Sort::Inbox).map(|name| InboxId(name.name.clone())))).await?;

        let conversation_key = |name: &Name| {
            imported::conversation_key(if name.sort == Sort::Message { &name.within } else { &name.name })
        };
        let message_key = |name: &Name| imported::message_key(&name.within, &name.name);
        let (mut stored, mut states) = (HashMap::new(), BTreeMap::new());
        if let Self::Current(db) = self {
            let keys =
                of_sort(Sort::Conversation).chain(of_sort(Sort::Message)).map(|name| (TOP, conversation_key(name)));
            stored = db.imported(&Vec::from_iter(keys)).await?;
            states = db.conversations_alone(&Vec::from_iter(stored.values().map(|id| ConversationId(*id)))).await?;
            let keys = of_sort(Sort::Message)
                .filter_map(|name| Some((ConversationId(*stored.get(&conversation_key(name))?), message_key(name))));
            stored.extend(db.imported(&Vec::from_iter(keys)).await?);
        }

        let known = |name: Name| {
            let id = stored.get(&conversation_key(&name)).copied();
            let state = id.and_then(|id| states.get(&ConversationId(id)));
            let (kind, conversation) = match name.sort {
                Sort::User if users.contains(&UserId(name.name.clone())) => (None, None),
                Sort::Inbox => (Some((*inboxes.get(&InboxId(name.name.clone()))?).into()), None),
                Sort::Conversation => {
                    let parties = state.map(|state| outline::parties(&state.conversation, state.inquiry.as_ref()));
                    (state.map(|state| state.conversation.kind.into()), Some((id?, parties)))
                }
                // The lines of a deleted conversation are skipped, whatever they name.
                Sort::Message if stored.contains_key(&message_key(&name)) || (id.is_some() && state.is_none()) => {
                    (None, None)
                }
                _ => return None,
            };
            Some(Known { name: Name { kind, ..name }, conversation })
        };
        Ok(wanted.iter().cloned().filter_map(known).collect())
    }
}
