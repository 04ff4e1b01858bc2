//! Cards.

use async_graphql::{InputObject, Object};

use crate::domain::message::card;

pub struct Card<'a>(pub &'a card::Card);

/// Something to show in place of the body, such as an order or a question with answers to choose from.
#[Object]
impl Card<'_> {
    async fn title(&self) -> &str {
        &self.0.title
    }

    #[graphql(tag = "points=10")]
    async fn text(&self) -> Option<&str> {
        self.0.text.as_deref()
    }

    #[graphql(tag = "points=5")]
    async fn image_url(&self) -> Option<&str> {
        self.0.image_url.as_deref()
    }

    #[graphql(tag = "items=2", tag = "most=5")]
    async fn buttons(&self) -> Vec<CardButton<'_>> {
        self.0.buttons.iter().map(CardButton).collect()
    }
}

struct CardButton<'a>(&'a card::CardButton);

#[Object]
impl CardButton<'_> {
    async fn label(&self) -> &str {
        &self.0.label
    }

    /// An http or https URL to open. Without one, pressing it sends `label` as a reply to the card's message.
    #[graphql(tag = "points=5")]
    async fn url(&self) -> Option<&str> {
        self.0.url.as_deref()
    }
}

#[derive(InputObject)]
pub struct CardInput {
    title: String,
    /// At most 1,000 code points.
    text: Option<String>,
    image_url: Option<String>,
    /// At most 5.
    buttons: Option<Vec<CardButtonInput>>,
}

#[derive(InputObject)]
struct CardButtonInput {
    label: String,
    url: Option<String>,
}

impl From<CardInput> for card::Card {
    fn from(CardInput { title, text, image_url, buttons }: CardInput) -> Self {
        let buttons =
            buttons.into_iter().flatten().map(|CardButtonInput { label, url }| card::CardButton { label, url });
        Self { title, text, image_url, buttons: buttons.collect() }
    }
}
