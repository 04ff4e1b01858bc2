//! Pages, in the shape that Relay-style clients expect. A cursor is made only when it is selected.

use async_graphql::Object;

use crate::domain::page::Page;

pub struct Paged<T> {
    pub page: Page<T>,
    pub cursor: Box<dyn Fn(&T) -> String + Send + Sync>,
    /// Where the next page starts, if that is past the last item.
    pub end: Option<String>,
}

pub struct PageInfo<'a>(pub &'a dyn Ends);

/// What `PageInfo` needs of a page, whatever its items are.
pub trait Ends: Send + Sync {
    fn has_previous(&self) -> bool;
    fn has_next(&self) -> bool;
    fn cursors(&self) -> (Option<String>, Option<String>);
}

impl<T: Send + Sync> Ends for Paged<T> {
    fn has_previous(&self) -> bool {
        self.page.has_previous
    }

    fn has_next(&self) -> bool {
        self.page.has_next
    }

    fn cursors(&self) -> (Option<String>, Option<String>) {
        (
            self.page.items.first().map(&self.cursor),
            self.end.clone().or_else(|| self.page.items.last().map(&self.cursor)),
        )
    }
}

#[Object]
impl PageInfo<'_> {
    async fn has_previous_page(&self) -> bool {
        self.0.has_previous()
    }

    async fn has_next_page(&self) -> bool {
        self.0.has_next()
    }

    async fn start_cursor(&self) -> Option<String> {
        self.0.cursors().0
    }

    async fn end_cursor(&self) -> Option<String> {
        self.0.cursors().1
    }
}

/// `connection!(Connection, Edge, Node)`, optionally followed by one more field.
macro_rules! connection {
    ($connection:ident, $edge:ident, $node:ty $(, #[doc = $doc:literal] $field:ident: $type:ty)?) => {
        pub struct $connection {
            paged: $crate::graphql::connection::Paged<$node>,
            $($field: $type,)?
        }

        #[derive(async_graphql::SimpleObject)]
        pub struct $edge<'a> {
            cursor: String,
            node: $crate::graphql::written::Written<&'a $node>,
        }

        impl $connection {
            pub fn new(
                page: $crate::domain::page::Page<$node>,
                cursor: impl Fn(&$node) -> String + Send + Sync + 'static,
                $($field: $type,)?
            ) -> Self {
                Self { paged: $crate::graphql::connection::Paged { page, cursor: Box::new(cursor), end: None } $(, $field)? }
            }
        }

        #[async_graphql::Object]
        impl $connection {
            async fn page_info(&self) -> $crate::graphql::connection::PageInfo<'_> {
                $crate::graphql::connection::PageInfo(&self.paged)
            }

            #[graphql(tag = "items=page")]
            async fn edges(&self) -> Vec<$crate::graphql::written::Written<$edge<'_>>> {
                use $crate::graphql::written::Written;
                let edge = |node| Written($edge { cursor: (self.paged.cursor)(node), node: Written(node) });
                self.paged.page.items.iter().map(edge).collect()
            }

            #[graphql(tag = "items=page")]
            async fn nodes(&self) -> $crate::graphql::written::WrittenList<'_, $node> {
                $crate::graphql::written::WrittenList(&self.paged.page.items)
            }

            $(
                #[doc = $doc]
                async fn $field(&self) -> $type {
                    self.$field
                }
            )?
        }
    };
}
pub(super) use connection;
