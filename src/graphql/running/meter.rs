//! Measures an answer as it grows, and has a long one give way to others.
//!
//! It is an extension, and any extension makes a page cost half as much again. So the schema is also built without it,
//! for the operations whose answers cannot be large.

use std::collections::{BTreeMap, HashMap};
use std::future::{pending, poll_fn};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Poll, Waker};

use async_graphql::async_trait::async_trait;
use async_graphql::extensions::{Extension, ExtensionContext, ExtensionFactory, NextResolve, ResolveInfo};
use async_graphql::parser::types::Field;
use async_graphql::{Pos, QueryPathNode, QueryPathSegment, ServerResult, Value};
use futures_util::future::OptionFuture;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::task::coop::unconstrained;
use tokio::task::yield_now;

use super::room::{Capacity, LargeRoom, ROOT_FIELDS_TOGETHER, usual_answer_bytes};
use crate::graphql::document::{Operation, walk};
use crate::service::Share;

/// It is held twice for a moment, as values and as JSON.
pub const MAX_ANSWER_BYTES: usize = 100_000_000;
/// What any value takes in memory, beside its text.
const VALUE_BYTES: usize = 128;
/// An error repeats its field's path. No more than this is counted as nothing.
const USUAL_PATH_BYTES: usize = 1_000;
/// A few milliseconds' work.
const FIELDS_PER_TURN: usize = 2_000;
/// Enough for a full page of a real screen, whose look-ups would otherwise be repeated in each turn.
const FIELDS_IN_FIRST_TURN: usize = 12_000;
const USUAL_WIDTH: usize = 8;

pub struct Meter {
    share: Arc<Share>,
    capacity: Arc<Capacity>,
    usual_bytes: usize,
    /// An object sets up all its fields at once, and `__typename` never comes by here, so a wide one counts them in advance.
    widths: HashMap<Pos, usize>,
    root_fields: Semaphore,
    /// Held by the one field that asks for the large room.
    asking: tokio::sync::Mutex<()>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    bytes: usize,
    large: Option<LargeRoom>,
    started_this_turn: usize,
    has_given_way: bool,
    /// The look-ups that its fields are waiting for.
    loading: usize,
    /// The fields that wait for a turn, by their depth.
    waiting: BTreeMap<usize, Vec<Waker>>,
}

impl Meter {
    pub fn new(operation: &mut Operation, share: Arc<Share>, capacity: Arc<Capacity>) -> Self {
        Self {
            share,
            capacity,
            usual_bytes: usual_answer_bytes(operation.kind),
            widths: operation
                .request
                .parsed_query()
                .map(|document| walk::widths(document, USUAL_WIDTH))
                .unwrap_or_default(),
            root_fields: Semaphore::new(ROOT_FIELDS_TOGETHER),
            asking: Default::default(),
            state: Mutex::default(),
        }
    }

    /// Runs the making of one answer, in turns. `None` if that grows too large, and has to be dropped.
    pub async fn run<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        // Under tokio's own budget, fields that hold a connection could starve behind thousands that wait for a loader.
        let mut work = pin!(unconstrained(work));
        loop {
            let turn = poll_fn(|context| match work.as_mut().poll(context) {
                Poll::Ready(answer) => Poll::Ready(Some(answer)),
                Poll::Pending if self.is_too_large() || self.wants_turn() => Poll::Ready(None),
                Poll::Pending => Poll::Pending,
            });
            match turn.await {
                None if !self.is_too_large() => self.next_turn().await,
                answer => return answer,
            }
        }
    }

    /// Resolves a field, or an item of its list, in its turn, and counts what comes of it. With no meter it just resolves it.
    pub async fn around(
        meter: Option<&Self>,
        path: Option<&QueryPathNode<'_>>,
        field: &Field,
        resolve: Pin<&mut impl Future<Output = ServerResult<Option<Value>>>>,
    ) -> ServerResult<Option<Value>> {
        let Some((meter, path)) = meter.zip(path) else { return resolve.await };
        let ((depth, path_bytes), is_scalar) = (depth_and_bytes(path), field.selection_set.node.items.is_empty());
        let _root = OptionFuture::from((depth == 1).then(|| Box::pin(meter.root_fields.acquire()))).await;
        meter.start_field(depth, meter.widths.get(&field.name.pos).copied().unwrap_or(0)).await;
        meter.count(path_bytes.saturating_sub(USUAL_PATH_BYTES)).await;
        let value = resolve.await?;
        meter.count(value.as_ref().map_or(0, if is_scalar { whole_bytes } else { own_bytes })).await;
        Ok(value)
    }

    /// For an object that comes back as JSON, in which [`Self::around`] cannot see its keys.
    pub async fn count_keys(&self, bytes: usize, keys: usize) {
        self.count(bytes + keys * VALUE_BYTES).await;
    }

    /// The answer's size and its large room, if it needed one. The next answer starts from nothing.
    pub fn finish(&self) -> (usize, Option<LargeRoom>) {
        let State { bytes, large, .. } = std::mem::take(&mut *self.state.lock());
        (bytes, large)
    }

    fn is_too_large(&self) -> bool {
        self.state.lock().bytes > MAX_ANSWER_BYTES
    }

    /// Not before the last turn's look-ups are in. They would otherwise pile up, and crowd others out of the loaders.
    fn wants_turn(&self) -> bool {
        let state = self.state.lock();
        state.loading == 0 && !state.waiting.is_empty()
    }

    /// For as long as a field waits for a loader.
    pub fn loading(&self) -> Loading<'_> {
        self.state.lock().loading += 1;
        Loading(self)
    }

    async fn next_turn(&self) {
        // Twice, since the task has woken itself during its turn, and so comes straight back from the first.
        yield_now().await;
        yield_now().await;
        let mut state = self.state.lock();
        (state.started_this_turn, state.has_given_way) = (0, true);
        // The deepest first, so that objects are finished before more are begun.
        if let Some(mut deepest) = state.waiting.last_entry() {
            let later = deepest.get().len().saturating_sub(FIELDS_PER_TURN);
            deepest.get_mut().drain(later..).for_each(Waker::wake);
            if later == 0 {
                deepest.remove();
            }
        }
    }

    async fn start_field(&self, depth: usize, width: usize) {
        poll_fn(|context| {
            let mut state = self.state.lock();
            if state.started_this_turn >= if state.has_given_way { FIELDS_PER_TURN } else { FIELDS_IN_FIRST_TURN } {
                state.waiting.entry(depth).or_default().push(context.waker().clone());
                return Poll::Pending;
            }
            state.started_this_turn += 1 + width;
            Poll::Ready(())
        })
        .await;
    }

    async fn count(&self, bytes: usize) {
        let lacks_room = |state: &State| state.bytes > self.usual_bytes && state.large.is_none();
        let (too_large, needs_room) = {
            let mut state = self.state.lock();
            state.bytes += bytes;
            (state.bytes > MAX_ANSWER_BYTES, lacks_room(&state))
        };
        if too_large {
            // `run` sees that, and drops the whole of it.
            pending::<()>().await;
        }
        if needs_room {
            let ask = async {
                let _asking = self.asking.lock().await;
                if lacks_room(&self.state.lock()) {
                    let large = self.capacity.large_room(&self.share).await;
                    self.state.lock().large = Some(large);
                }
            };
            Box::pin(ask).await;
        }
    }
}

pub struct Loading<'a>(&'a Meter);

impl Drop for Loading<'_> {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.loading = state.loading.saturating_sub(1);
    }
}

/// As JSON, where a control character takes six bytes.
fn text_bytes(text: &str) -> usize {
    text.len() + 5 * text.bytes().filter(|byte| *byte < b' ').count()
}

/// Less its fields and items, which have been counted as they were resolved.
fn own_bytes(value: &Value) -> usize {
    match value {
        Value::String(text) => text_bytes(text),
        Value::List(items) => items.len() * VALUE_BYTES,
        Value::Object(fields) => fields.keys().map(|key| VALUE_BYTES + key.len()).sum(),
        _ => 0,
    }
}

/// For a scalar, which may be JSON.
fn whole_bytes(value: &Value) -> usize {
    own_bytes(value)
        + match value {
            Value::List(items) => items.iter().map(whole_bytes).sum(),
            Value::Object(fields) => fields.values().map(whole_bytes).sum(),
            _ => 0,
        }
}

fn depth_and_bytes(path: &QueryPathNode) -> (usize, usize) {
    std::iter::once(path).chain(path.parents()).fold((0, 0), |(depth, bytes), node| match node.segment {
        QueryPathSegment::Name(key) => (depth + 1, bytes + key.len()),
        QueryPathSegment::Index(_) => (depth + 1, bytes),
    })
}

/// The extension. It finds the operation's [`Meter`] among the request's data.
pub struct Metering;

impl ExtensionFactory for Metering {
    fn create(&self) -> Arc<dyn Extension> {
        Arc::new(Self)
    }
}

#[async_trait]
impl Extension for Metering {
    async fn resolve(
        &self,
        ctx: &ExtensionContext<'_>,
        info: ResolveInfo<'_>,
        next: NextResolve<'_>,
    ) -> ServerResult<Option<Value>> {
        let (meter, path, field) = (ctx.data_opt::<Arc<Meter>>().map(Arc::as_ref), info.path_node, info.field);
        Meter::around(meter, Some(path), field, pin!(next.run(ctx, info))).await
    }
}
