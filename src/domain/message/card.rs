//! Cards: what the backend or a bot shows in place of a message's body.

use serde::{Deserialize, Serialize};

use crate::domain::digest::{Digest, Digester};
use crate::domain::error::Result;
use crate::domain::{limits, text};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Card {
    pub title: String,
    pub text: Option<String>,
    pub image_url: Option<String>,
    pub buttons: Vec<CardButton>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CardButton {
    pub label: String,
    pub url: Option<String>,
}

impl Card {
    pub fn check(&self) -> Result<()> {
        text::not_blank("title", &self.title)?;
        text::label("title", &self.title)?;
        text::optional("text", self.text.as_ref(), text::paragraph)?;
        text::optional("imageUrl", self.image_url.as_ref(), text::web_url)?;
        limits::at_most("buttons", self.buttons.len(), limits::CARD_BUTTONS)?;
        self.buttons.iter().try_for_each(|button| {
            text::not_blank("label", &button.label)?;
            text::label("label", &button.label)?;
            text::optional("url", button.url.as_ref(), text::web_url)
        })
    }

    pub fn fingerprint(&self) -> Digest {
        let card = Digester::new("card").with("title", &self.title);
        let card = card.with_each("text", &self.text).with_each("image", &self.image_url);
        let with_button =
            |card: Digester, button: &CardButton| card.with("label", &button.label).with_each("url", &button.url);
        self.buttons.iter().fold(card, with_button).finish()
    }

    /// About how much memory its words take.
    pub fn bytes(&self) -> usize {
        let buttons = self.buttons.iter().flat_map(|button| button.url.iter().chain([&button.label]));
        self.text.iter().chain(&self.image_url).chain([&self.title]).chain(buttons).map(String::len).sum()
    }
}
