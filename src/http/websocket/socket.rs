//! A WebSocket that keeps no large buffer: tungstenite's grow with the largest message, and never shrink.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use futures_util::{SinkExt, StreamExt};
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};

use super::frames::Frames;
use crate::http::MAX_REQUEST_BYTES;
use crate::http::body::Reserved;
use crate::service::Share;

/// A client that says nothing, not even a pong, or takes nothing for this long is gone.
pub const SILENCE: Duration = Duration::from_secs(40);
/// The stock buffers would make an idle socket cost 145 KiB.
const READ_BUFFER_BYTES: usize = 256;
/// A longer message goes out in several frames.
const FRAME_BYTES: usize = 16 * 1024;

/// A close code, and its reason.
pub type Close = (u16, &'static str);

pub const GONE: Close = (1000, "");
pub const TRY_LATER: Close = (1013, "Try again later");
const UNREADABLE: Close = (1009, "The frame is broken or over 1 MiB");

/// `None` only while it is being replaced.
pub struct Socket(Option<WebSocketStream<Frames>>);

impl Socket {
    pub async fn new(frames: Frames) -> Self {
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BUFFER_BYTES)
            .write_buffer_size(0)
            // Pongs would otherwise pile up without end for a client that does not read.
            .max_write_buffer_size(2 * FRAME_BYTES)
            .max_frame_size(Some(MAX_REQUEST_BYTES))
            .max_message_size(Some(MAX_REQUEST_BYTES));
        Self(Some(WebSocketStream::from_raw_socket(frames, Role::Server, Some(config)).await))
    }

    fn stream(&mut self) -> Result<&mut WebSocketStream<Frames>, Close> {
        self.0.as_mut().ok_or(GONE)
    }

    /// Whose share its large messages arrive in.
    pub fn charge_to(&mut self, share: Arc<Share>) -> Result<(), Close> {
        self.stream().map(|stream| stream.get_mut().share = share)
    }

    /// The next text or binary message, or `None` for a ping or a pong. Dropping it loses nothing.
    pub async fn receive(&mut self) -> Result<Option<Bytes>, Close> {
        match self.stream()?.next().await {
            None | Some(Ok(Message::Close(_))) => Err(GONE),
            Some(Err(Error::Io(error))) if error.kind() == ErrorKind::OutOfMemory => Err(TRY_LATER),
            Some(Err(_)) => Err(UNREADABLE),
            Some(Ok(Message::Ping(_) | Message::Pong(_))) => Ok(None),
            Some(Ok(message)) => Ok(Some(message.into_data())),
        }
    }

    /// Comes after each message. If that was large, it lets go of the buffer, and returns the message's room.
    pub async fn settle(&mut self) -> Result<Option<Reserved>, Close> {
        let Some(room) = self.stream()?.get_mut().room.take() else { return Ok(None) };
        // A pong may be half written.
        timeout(SILENCE, self.stream()?.flush()).await.map_err(|_| GONE)?.map_err(|_| GONE)?;
        *self = Self::new(self.0.take().ok_or(GONE)?.into_inner()).await;
        Ok(Some(room))
    }

    async fn send(&mut self, message: Message) -> Result<(), Close> {
        timeout(SILENCE, self.stream()?.send(message)).await.map_err(|_| GONE)?.map_err(|_| GONE)
    }

    pub async fn send_text(&mut self, mut text: Bytes) -> Result<(), Close> {
        let mut sort = Data::Text;
        while !text.is_empty() {
            let part = text.split_to(text.len().min(FRAME_BYTES));
            self.send(Message::Frame(Frame::message(part, OpCode::Data(sort), text.is_empty()))).await?;
            sort = Data::Continue;
        }
        Ok(())
    }

    pub async fn ping(&mut self) -> Result<(), Close> {
        self.send(Message::Ping(Bytes::new())).await
    }

    pub async fn close(mut self, (code, reason): Close) {
        let goodbye = async {
            self.send(Message::Close(Some(CloseFrame { code: code.into(), reason: reason.into() }))).await.ok();
            // Dropping a socket with unread bytes resets it, and the client would never see the code.
            while self.receive().await.is_ok() {}
        };
        timeout(Duration::from_secs(1), goodbye).await.ok();
    }
}
