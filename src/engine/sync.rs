//! The calls that `js/sdk/sync` makes: signing in, and stepping the log's client.

use serde::Serialize;
use serde_json::Value;

use super::sync_keys::not_portable;
use super::{Engine, Host, Ink};
use crate::base::{Code, Error, Id, Millis, Result};
use crate::storage::log::{Entry, Log, Op, Progress};
use crate::sync::identity::{device_of, wrong_user};
use crate::sync::wire::Hello;
use crate::sync::{Cipher, Client, Replica, State, Step, Token, keys};

#[derive(Serialize)]
pub struct Greeting {
    device: Id,
    credentials: Vec<String>,
    hello: Hello,
}

/// Arguments are read from a `Value`, since a derived reader for each call would add to the download.
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// With `next` as "send", the call's file is the request.
#[derive(Default, Serialize)]
pub struct Stepped {
    next: &'static str,
    wait: Option<Millis>,
    problems: Vec<Error>,
    merged: bool,
}

impl Replica for Engine {
    fn log(&mut self) -> &mut Log {
        &mut self.log
    }

    fn merge(&mut self, entries: &[Entry]) -> Progress<u32> {
        Engine::merge(self, entries.to_vec(), true)?;
        let received = self.log.record_count();
        entries.iter().try_for_each(|entry| self.keep_attachments(entry))?;
        Ok(received)
    }
}

impl Engine {
    /// Another device has erased attachments that it saw no use for. Those that a message here still uses
    /// are written again, later than the tombstone, so that they reach it and the Worker anew.
    fn keep_attachments(&mut self, forget: &Entry) -> Progress<()> {
        let Op::Forget(tombstone) = &forget.op else { return Ok(()) };
        for blob in &tombstone.blobs {
            let Some(&number) = self.log.catalog.blobs.get(blob) else { continue };
            let record = self.log.record(number)?;
            let held =
                record.entries.iter().rfind(|entry| matches!(entry.op, Op::Blob { id, .. } if id == *blob));
            if let Some(held) = held.filter(|held| held.stamp < forget.stamp) {
                let again = self.log.stamp(forget.stamp.time(), held.trace, None, held.op.clone());
                self.append(again, Ink::Stored, false);
            }
        }
        Ok(())
    }

    pub(super) fn sync_state(&self) -> Result<State> {
        State::decode(self.log.sync_state())
    }

    pub(super) fn keep_sync_state(&mut self, state: &State) -> Result<()> {
        self.log.set_sync_state(state.encode()?);
        Ok(())
    }

    /// What to sign in with. It refuses, before anything is sent, a vault that must not sync.
    pub(super) fn sync_hello(&mut self, host: &Host, args: &Value) -> Progress<Greeting> {
        let (mut state, token) = (self.sync_state()?, Token::read(text(&args["token"]))?);
        let credentials = token.credentials(&state)?;
        self.follow_keyring(&mut state, host.now)?;
        if matches!(token, Token::Jwt { .. }) && !self.is_portable() && self.secrets.portable()?.is_empty() {
            return Err(not_portable().into());
        }
        let seed = *state.seed.get_or_insert_with(|| Id(self.log.random.bytes()));
        self.keep_sync_state(&state)?;
        let hello = Hello {
            seed,
            name: text(&args["name"]).into(),
            user: state.user,
            generation: state.generation,
            cookie: args["cookie"] == true,
        };
        Ok(Greeting { device: device_of(seed), credentials, hello })
    }

    /// Binds the vault to the account and, after pairing, puts it under the account's key.
    pub(super) fn sync_welcome(&mut self, args: &Value) -> Progress<()> {
        let (mut state, welcome) = (self.sync_state()?, &args["welcome"]);
        let number = |name: &str| welcome[name].as_u64().and_then(|number| u32::try_from(number).ok());
        let (Ok(user), Ok(device), Some(generation), Some(body_limit)) = (
            text(&welcome["user"]).parse(),
            text(&welcome["device"]).parse(),
            number("generation"),
            number("bodyLimit"),
        ) else {
            return Err(Code::Unavailable
                .because("sync.url answered, but not as a Kedge Worker does")
                .into());
        };
        if state.seed.map(device_of) != Some(device) {
            // The vault was reset meanwhile. The next step asks for a new session.
            return Ok(());
        }
        if state.user.is_some_and(|bound| bound != user) {
            return Err(wrong_user().into());
        }
        if let Token::Pairing { secret, .. } = Token::read(text(&args["token"]))?
            && let Some(parcel) = welcome["parcel"].as_str()
        {
            self.pair_with(keys::unwrap(parcel, secret)?)?;
        }
        (state.user, state.generation, state.body_limit) =
            (Some(user), Some(generation), body_limit as usize);
        state.renewal = welcome["renewal"].as_str().map(String::from);
        Ok(self.keep_sync_state(&state)?)
    }

    /// Makes this a new device, which compares all it holds with the Worker. It stays bound to its user.
    pub(super) fn sync_reset(&mut self) -> Progress<()> {
        let mut state = self.sync_state()?;
        if state.renewal.take().is_some() {
            // An enrolled account is no person, and enrolling again makes another.
            state.user = None;
        }
        (state.seed, state.generation) = (None, None);
        state.ask_repair();
        Ok(self.keep_sync_state(&state)?)
    }

    /// `input` says what has happened since the last step, and the call's file holds its bytes. `device` is
    /// the one that the host has a session for.
    pub(super) fn sync_step(&mut self, host: &Host, args: &Value) -> Progress<Stepped> {
        let mut state = self.sync_state()?;
        if state.generation.is_none() || state.seed.map(device_of) != text(&args["device"]).parse().ok() {
            return Ok(Stepped { next: "signIn", ..Stepped::default() });
        }
        let (held, vault) = (self.sync.take(), self.key.id());
        let mut client =
            held.unwrap_or_else(|| Box::new(Client::new(Cipher::new(&self.key, self.log.random.fork()))));
        let stepped = self.step_client(&mut client, &mut state, &args["input"], host.now);
        // Joining changes the key, and the next step makes a client for the new one.
        self.sync = Some(client).filter(|_| self.key.id() == vault);
        let stepped = stepped?;
        self.keep_sync_state(&state)?;
        Ok(stepped)
    }

    fn step_client(
        &mut self,
        client: &mut Client,
        state: &mut State,
        input: &Value,
        now: Millis,
    ) -> Progress<Stepped> {
        // Taking the file keeps a call that halts from hearing its input twice.
        if let Some(bytes) = self.file().take() {
            match (text(input), input["full"].as_str()) {
                ("pull", _) => client.begin(true),
                ("push", _) => client.begin(false),
                ("notice", _) => client.notice(&bytes),
                ("reply", _) => client.hear(&bytes)?,
                (_, Some(refusal)) => client.hear_full(Code::QuotaExceeded.because(refusal))?,
                _ => {}
            }
        }
        self.follow_keyring(state, now)?;
        let published = self.published(state)?;
        let mut stepped = Stepped { next: "again", ..Stepped::default() };
        match client.step(self, state, &published, now)? {
            Step::Again => stepped.merged = self.changed,
            Step::Send(request) => (stepped.next, *self.file()) = ("send", Some(request)),
            Step::Keyring { owner, keyring } => self.settle_keyring(client, state, owner, &keyring)?,
            Step::Done { wait } => {
                stepped = Stepped {
                    next: "done",
                    wait,
                    problems: std::mem::take(&mut client.problems),
                    merged: false,
                };
            }
        }
        Ok(stepped)
    }
}
