//! The most memory that an operation's answer can take, whatever is stored. Unlike its cost, this refuses nothing: it
//! says how much to set aside, and whether the answer has to be measured as it grows.

use async_graphql::parser::types::{Field, Selection, SelectionSet};

use super::cost::{ARGUMENT_BYTES_PER_POINT, Estimator, UNSTATED_PAGE};
use super::prices::{Items, TypePrices};
use super::walk::inner;

/// A field of one point holds at most a label, a field of five a URL, and none more than a body.
const BYTES_PER_POINT: usize = 1_700;
const LONGEST_TEXT_BYTES: usize = 41_000;
/// Metadata can take forty times its size once it is parsed.
const JSON_BYTES: usize = 330_000;
const LONGEST_LIST: usize = 1_000;

impl Estimator<'_> {
    /// `path_bytes` is the length of the response keys above the set, which an error would repeat.
    pub(super) fn bulk(
        &self,
        set: &SelectionSet,
        of: Option<&TypePrices>,
        parent: Option<&Field>,
        path_bytes: usize,
    ) -> usize {
        let of_selection = |selection: &Selection| match selection {
            Selection::Field(field) => self.field_bulk(&field.node, of, parent, path_bytes),
            fragment => inner(self.document, fragment).map_or(0, |set| self.bulk(set, of, parent, path_bytes)),
        };
        set.items.iter().map(|selection| of_selection(&selection.node)).fold(0, usize::saturating_add)
    }

    fn field_bulk(&self, field: &Field, of: Option<&TypePrices>, parent: Option<&Field>, path_bytes: usize) -> usize {
        let (selected, path_bytes) = (&field.selection_set.node, path_bytes + field.response_key().node.len());
        let own = path_bytes.saturating_add(self.arguments(&field.arguments).saturating_mul(ARGUMENT_BYTES_PER_POINT));
        let Some(price) = of.and_then(|fields| fields.get(field.name.node.as_str())) else {
            // It is `__typename`, or introspection, whose lists do not say how long they are.
            return if selected.items.is_empty() { own.saturating_add(BYTES_PER_POINT) } else { usize::MAX };
        };
        let value = match price.type_name.as_str() {
            "JSON" => JSON_BYTES,
            _ => LONGEST_TEXT_BYTES.min(price.points * BYTES_PER_POINT),
        };
        let items = match price.items {
            None => 1,
            Some(Items::Fixed(_)) => price.most.unwrap_or(LONGEST_LIST),
            Some(Items::Page) => parent.map_or(UNSTATED_PAGE, |parent| self.page_size(parent)),
        };
        let each = self.bulk(selected, self.prices.of_type(&price.type_name), Some(field), path_bytes);
        own.saturating_add(each.saturating_add(value).saturating_mul(items))
    }
}
