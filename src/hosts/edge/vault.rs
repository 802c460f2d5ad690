//! The Durable Object of one user: its storage and its hibernating WebSockets.

use std::cell::RefCell;

use worker::{
    DurableObject, Env, Request, Response, State, WebSocket, WebSocketIncomingMessage, WebSocketPair,
    WebSocketRequestResponsePair, durable_object,
};

use super::http;
use super::sql::SqlRows;
use crate::base::{Code, Result};
use crate::sync::server::gate::{SUBPROTOCOL, Session};
use crate::sync::server::host::{Answer, CallContext, Host, Live};
use crate::sync::server::ticket::Salt;

const NORMAL_CLOSURE: u16 = 1000;
const UNSUPPORTED_DATA: u16 = 1003;
/// A device needs one for each process; more are the remains of connections that dropped.
const SOCKETS_PER_DEVICE: usize = 8;

#[durable_object(websocket)]
pub struct Vault {
    state: State,
    env: Env,
    host: RefCell<Host>,
}

fn close(socket: &WebSocket, code: u16) {
    // It may be closed already.
    let _ = socket.close(Some(code), None::<&str>);
}

/// A close can take seconds to arrive. A pull tells the device the reason at once.
fn dismiss(socket: &WebSocket) {
    let _ = socket.send_with_bytes([]);
    close(socket, NORMAL_CLOSURE);
}

impl Vault {
    /// Never awaits, so its writes commit together, and the runtime holds back the response and the live
    /// messages until they are durable.
    fn serve(&self, request: &Request, body: Vec<u8>, rows: &mut SqlRows) -> Result<Response> {
        let mut salt = Salt::default();
        getrandom::fill(&mut salt).map_err(|_| Code::Unavailable.because("the Worker has no randomness"))?;
        let context = CallContext { config: &http::config(&self.env)?, rows, now: http::now(), salt };
        let (answer, live) = self.host.borrow_mut().serve(context, http::call_of(request)?, body)?;
        self.tell(&live);
        Ok(match answer {
            Answer::Json(value) => Response::from_json(&value)?,
            Answer::Cookie(value, cookie) => {
                Response::builder().with_header("set-cookie", &cookie)?.from_json(&value)?
            }
            Answer::Bytes(bytes) => Response::from_bytes(bytes)?,
            Answer::Socket(session) => self.accept(&session)?,
        })
    }

    fn accept(&self, session: &Session) -> worker::Result<Response> {
        let tag = session.device.to_string();
        if self.state.get_websockets_with_tag(&tag).len() >= SOCKETS_PER_DEVICE {
            self.tell(&Live::Close(session.device));
        }
        let WebSocketPair { client, server } = WebSocketPair::new()?;
        self.state.accept_websocket_with_tags(&server, &[&tag]);
        server.serialize_attachment(session)?;
        self.state.set_websocket_auto_response(&WebSocketRequestResponsePair::new("ping", "pong")?);
        let response = Response::from_websocket(client)?;
        response.headers().set("sec-websocket-protocol", SUBPROTOCOL)?;
        Ok(response)
    }

    fn tell(&self, live: &Live) {
        if matches!(live, Live::Nothing) {
            return;
        }
        for socket in self.state.get_websockets() {
            let session = socket.deserialize_attachment::<Session>().ok().flatten();
            match (session.filter(|session| session.expires > http::now()), live) {
                (None, _) | (_, Live::CloseAll) => dismiss(&socket),
                (Some(session), Live::Close(device)) if session.device == *device => dismiss(&socket),
                (Some(session), Live::Tell { revoked, .. }) if revoked.contains(&session.device) => {
                    dismiss(&socket)
                }
                (Some(session), Live::Tell { except, message, .. }) if session.device != *except => {
                    // A device that misses this pulls when it connects again.
                    let _ = socket.send_with_bytes(message);
                }
                _ => {}
            }
        }
    }
}

impl DurableObject for Vault {
    fn new(state: State, env: Env) -> Vault {
        Vault { state, env, host: RefCell::default() }
    }

    async fn fetch(&self, mut request: Request) -> worker::Result<Response> {
        let body = request.bytes().await?;
        let mut rows = match SqlRows::open(self.state.storage().sql()) {
            Ok(rows) => rows,
            Err(error) => return http::refusal(&error),
        };
        let response = self.serve(&request, body, &mut rows).or_else(|error| http::refusal(&error))?;
        response.headers().set(http::ROWS_WRITTEN, &rows.written.to_string())?;
        Ok(response)
    }

    /// The runtime answers pings, and a device has nothing else to say here.
    async fn websocket_message(&self, socket: WebSocket, _: WebSocketIncomingMessage) -> worker::Result<()> {
        close(&socket, UNSUPPORTED_DATA);
        Ok(())
    }

    async fn websocket_close(&self, socket: WebSocket, _: usize, _: String, _: bool) -> worker::Result<()> {
        close(&socket, NORMAL_CLOSURE);
        Ok(())
    }

    async fn websocket_error(&self, socket: WebSocket, _: worker::Error) -> worker::Result<()> {
        close(&socket, NORMAL_CLOSURE);
        Ok(())
    }
}
