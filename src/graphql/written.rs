//! Objects that are written as JSON as soon as their fields are in, for the types that a page holds by the dozen.
//!
//! The resolvers, their guards and their errors are async-graphql's as ever. What this spares is what it does around them:
//! a boxed future for each field, and a hash map for each object, which lasts until the whole answer is written.

use std::borrow::Cow;
use std::io;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::Poll;

use async_graphql::parser::types::{Field, Selection, SelectionSet};
use async_graphql::registry::Registry;
use async_graphql::{ContainerType, ContextSelectionSet, OutputType, Positioned, ServerResult, Value};
use bytes::Bytes;
use futures_util::TryFutureExt;
use futures_util::future::{poll_fn, try_join_all};
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use super::errors::refusal;
use super::running::meter::Meter;
use crate::domain::error::Error;

/// Repeated keys are found by comparing each with each, so a wider selection is left to async-graphql.
const WIDEST: usize = 64;

/// In the schema it is `T`.
pub struct Written<T>(pub T);

/// In the schema it is `[T!]!`.
pub struct WrittenList<'a, T>(pub &'a [T]);

/// The schema has no binary scalar, so such a value is JSON that has been written already.
struct Splicing;

impl Formatter for Splicing {
    fn write_byte_array<W: ?Sized + io::Write>(&mut self, writer: &mut W, json: &[u8]) -> io::Result<()> {
        writer.write_all(json)
    }
}

/// Whatever holds an answer's data must be written by this.
pub fn write_json(bytes: &mut Vec<u8>, value: &impl Serialize) -> serde_json::Result<()> {
    value.serialize(&mut Serializer::with_formatter(bytes, Splicing))
}

/// As `try_join_all`, but a future that needs no waiting hands its memory on to the next.
async fn all_of<F>(futures: impl ExactSizeIterator<Item = F>) -> ServerResult<Vec<Value>>
where
    F: Future<Output = ServerResult<Value>>,
{
    let mut values = Vec::with_capacity(futures.len());
    let (mut places, mut waiting, mut futures) = (Vec::new(), Vec::new(), futures);
    poll_fn(|context| {
        let mut spare: Option<Pin<Box<F>>> = None;
        for future in &mut futures {
            let mut boxed = match spare.take() {
                Some(mut boxed) => {
                    boxed.set(future);
                    boxed
                }
                None => Box::pin(future),
            };
            match boxed.as_mut().poll(context) {
                Poll::Ready(value) => {
                    values.push(value?);
                    spare = Some(boxed);
                }
                Poll::Pending => {
                    places.push(values.len());
                    values.push(Value::Null);
                    waiting.push(boxed);
                }
            }
        }
        Poll::Ready(ServerResult::Ok(()))
    })
    .await?;
    if !waiting.is_empty() {
        places.into_iter().zip(try_join_all(waiting).await?).for_each(|(place, value)| values[place] = value);
    }
    Ok(values)
}

/// `None` if they are too many. Every fragment applies, since the schema has no unions or interfaces, and `document/merge.rs`
/// has left no repeated key but of the same scalar.
fn collect<'a>(
    ctx: &ContextSelectionSet<'a>,
    set: &'a SelectionSet,
    fields: &mut Vec<&'a Positioned<Field>>,
) -> Option<()> {
    for selection in &set.items {
        match &selection.node {
            Selection::Field(field) => {
                if fields.iter().all(|earlier| key(earlier) != key(field)) {
                    fields.push(field);
                }
            }
            Selection::InlineFragment(fragment) => collect(ctx, &fragment.node.selection_set.node, fields)?,
            Selection::FragmentSpread(spread) => {
                let fragment = ctx.query_env.fragments.get(&spread.node.fragment_name.node)?;
                collect(ctx, &fragment.node.selection_set.node, fields)?;
            }
        }
        (fields.len() <= WIDEST).then_some(())?;
    }
    Some(())
}

fn key(field: &Positioned<Field>) -> &str {
    &field.node.response_key().node
}

fn json_object(fields: &[&Positioned<Field>], values: &[Value]) -> serde_json::Result<Bytes> {
    let guess = |(field, value): (&&Positioned<Field>, &Value)| {
        key(field).len()
            + match value {
                Value::String(text) => text.len() + 6,
                Value::Binary(json) => json.len() + 4,
                _ => 16,
            }
    };
    let mut json = Vec::with_capacity(fields.iter().zip(values).map(guess).sum::<usize>() + 2);
    json.push(b'{');
    for (field, value) in fields.iter().zip(values) {
        // A GraphQL name needs no escaping.
        [if json.len() > 1 { ",\"" } else { "\"" }, key(field), "\":"]
            .iter()
            .for_each(|part| json.extend(part.as_bytes()));
        write_json(&mut json, value)?;
    }
    json.push(b'}');
    // The meter knows nothing of the room that a wrong guess leaves.
    if json.capacity() > json.len() + 1_024 {
        json.shrink_to_fit();
    }
    Ok(json.into())
}

async fn resolve_object<T: ContainerType>(
    object: &T,
    ctx: &ContextSelectionSet<'_>,
    own: &Positioned<Field>,
    meter: Option<&Meter>,
) -> ServerResult<Value> {
    let mut fields = Vec::with_capacity(ctx.item.node.items.len());
    if collect(ctx, &ctx.item.node, &mut fields).is_none() {
        return Box::pin(object.resolve(ctx, own)).await;
    }
    let resolve = |place: usize| {
        let field = fields[place];
        async move {
            if field.node.name.node == "__typename" {
                return Ok(Value::String(T::type_name().into_owned()));
            }
            let ctx = ctx.with_field(field);
            let value = pin!(object.resolve_field(&ctx));
            Meter::around(meter, ctx.path_node.as_ref(), &field.node, value).await.map(Option::unwrap_or_default)
        }
    };
    let values = all_of((0..fields.len()).map(resolve)).await?;
    if let Some(meter) = meter {
        meter.count_keys(fields.iter().map(|field| key(field).len()).sum(), fields.len()).await;
    }
    json_object(&fields, &values).map(Value::Binary).map_err(|_| refusal(Error::internal()))
}

fn meter_of<'a>(ctx: &ContextSelectionSet<'a>) -> Option<&'a Meter> {
    ctx.data_opt::<Arc<Meter>>().map(Arc::as_ref)
}

impl<T: ContainerType> OutputType for Written<T> {
    fn type_name() -> Cow<'static, str> {
        T::type_name()
    }

    fn create_type_info(registry: &mut Registry) -> String {
        T::create_type_info(registry)
    }

    fn resolve(
        &self,
        ctx: &ContextSelectionSet<'_>,
        own: &Positioned<Field>,
    ) -> impl Future<Output = ServerResult<Value>> + Send {
        resolve_object(&self.0, ctx, own, meter_of(ctx))
    }
}

impl<T: ContainerType> OutputType for WrittenList<'_, T> {
    fn type_name() -> Cow<'static, str> {
        <&[T]>::type_name()
    }

    fn qualified_type_name() -> String {
        <&[T]>::qualified_type_name()
    }

    fn create_type_info(registry: &mut Registry) -> String {
        <&[T]>::create_type_info(registry)
    }

    async fn resolve(&self, ctx: &ContextSelectionSet<'_>, own: &Positioned<Field>) -> ServerResult<Value> {
        let meter = meter_of(ctx);
        let resolve = |place: usize| async move {
            let ctx = ctx.with_index(place);
            let value = pin!(resolve_object(&self.0[place], &ctx, own, meter).map_ok(Some));
            let value = Meter::around(meter, ctx.path_node.as_ref(), &own.node, value).await;
            value.map(Option::unwrap_or_default).map_err(|error| ctx.set_error_path(error))
        };
        all_of((0..self.0.len()).map(resolve)).await.map(Value::List)
    }
}
