//! The bytes beneath a WebSocket. A large message is read only once its sender has room for it.
//!
//! tungstenite takes in whatever comes, so this looks at each frame's header first. It also hands over nothing past a
//! frame's end, so that between messages tungstenite holds no bytes, and can be replaced.

use std::io::{Cursor, Error, Result};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncBufRead, AsyncRead, AsyncWrite, BufReader, ReadBuf};
use tokio_tungstenite::tungstenite::protocol::frame::FrameHeader;
use tokio_tungstenite::tungstenite::protocol::frame::coding::OpCode;

use crate::domain::error;
use crate::http::body::{Reserved, SMALL_BYTES};
use crate::http::{App, MAX_REQUEST_BYTES};
use crate::service::Share;

const BUFFER_BYTES: usize = 1024;

pub struct Frames {
    io: BufReader<TokioIo<Upgraded>>,
    app: Arc<App>,
    pub share: Arc<Share>,
    /// What has come of a frame's header, and has not been handed over.
    header: Vec<u8>,
    /// Of the frame that is being handed over, its header included.
    left: u64,
    /// Of the frames so far of the message that is arriving.
    message_bytes: u64,
    asking: Option<BoxFuture<'static, error::Result<Reserved>>>,
    /// For that message, if it is large.
    pub room: Option<Reserved>,
}

impl Frames {
    pub fn new(io: Upgraded, app: Arc<App>, share: Arc<Share>) -> Self {
        let io = BufReader::with_capacity(BUFFER_BYTES, TokioIo::new(io));
        Self { io, app, share, header: Vec::new(), left: 0, message_bytes: 0, asking: None, room: None }
    }

    fn poll_room(&mut self, context: &mut Context, header: &FrameHeader, length: u64) -> Poll<Result<()>> {
        let is_data = matches!(header.opcode, OpCode::Data(_));
        let bytes = if is_data { self.message_bytes.saturating_add(length) } else { length };
        // tungstenite refuses a longer frame by its header.
        if bytes > SMALL_BYTES as u64 && length <= MAX_REQUEST_BYTES as u64 && self.room.is_none() {
            let wanted = if header.is_final { MAX_REQUEST_BYTES.min(bytes as usize) } else { MAX_REQUEST_BYTES };
            let (app, share) = (self.app.clone(), self.share.clone());
            let asking =
                self.asking.get_or_insert_with(|| async move { app.bodies.to_arrive(&share, wanted).await }.boxed());
            let room = ready!(asking.poll_unpin(context));
            self.asking = None;
            self.room = Some(room.map_err(|_| Error::from(std::io::ErrorKind::OutOfMemory))?);
        }
        if is_data {
            self.message_bytes = if header.is_final { 0 } else { bytes };
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncRead for Frames {
    fn poll_read(self: Pin<&mut Self>, context: &mut Context, into: &mut ReadBuf) -> Poll<Result<()>> {
        let this = self.get_mut();
        while this.left == 0 {
            if let Some((header, length)) = FrameHeader::parse(&mut Cursor::new(&this.header)).map_err(Error::other)? {
                ready!(this.poll_room(context, &header, length))?;
                this.left = length.saturating_add(this.header.len() as u64);
            } else {
                let Some(&byte) = ready!(Pin::new(&mut this.io).poll_fill_buf(context))?.first() else {
                    return Poll::Ready(Ok(()));
                };
                this.header.push(byte);
                Pin::new(&mut this.io).consume(1);
            }
        }
        let in_header = !this.header.is_empty();
        let ready = if in_header { &this.header } else { ready!(Pin::new(&mut this.io).poll_fill_buf(context))? };
        let count = this.left.min(ready.len().min(into.remaining()) as u64) as usize;
        into.put_slice(&ready[..count]);
        this.left -= count as u64;
        if in_header {
            this.header.drain(..count);
        } else {
            Pin::new(&mut this.io).consume(count);
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Frames {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<Result<usize>> {
        Pin::new(&mut self.io).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Result<()>> {
        Pin::new(&mut self.io).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Result<()>> {
        Pin::new(&mut self.io).poll_shutdown(context)
    }
}
