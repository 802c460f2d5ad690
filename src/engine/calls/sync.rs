//! The commands that `js/sdk/sync` makes: signing in, and stepping the log's client.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::base::{Bytes, Code, Error, Id, JsonText, Millis, Result, json};
use crate::engine::context::Context;
use crate::engine::keys::{Secrets, not_portable};
use crate::storage::store::VACANT;
use crate::sync::identity::{device_of, wrong_user};
use crate::sync::wire::{Hello, Owner, Welcome};
use crate::sync::{Cipher, Client, State, Step, Token, keys};

#[derive(Deserialize, Tsify)]
pub struct SignIn {
    token: String,
    name: String,
    cookie: bool,
}

#[derive(Serialize, Tsify)]
pub struct Greeting {
    device: Id,
    /// To be tried in order.
    credentials: Vec<String>,
    /// The body of the request for a session.
    hello: JsonText,
}

#[derive(Deserialize, Tsify)]
pub struct SignedIn {
    token: String,
    /// The Worker's answer to the greeting.
    welcome: JsonText,
}

/// What has happened since the last step.
#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum StepInput {
    Pull,
    Push,
    Notice(Bytes),
    Reply(Bytes),
    /// The Worker refused a push for the quota, in these words.
    Full(String),
    Nothing,
}

#[derive(Deserialize, Tsify)]
pub struct TakeStep {
    /// The device that the host has a session for.
    device: Option<Id>,
    input: StepInput,
}

#[derive(Serialize, Tsify)]
#[serde(tag = "next", rename_all = "camelCase")]
pub enum Stepped {
    SignIn,
    Send {
        request: Bytes,
    },
    Again {
        merged: bool,
    },
    /// `wait` is how long until there is more to do, and `problems` went wrong without stopping the rest.
    Done {
        wait: Option<Millis>,
        #[tsify(type = "Failure[]")]
        problems: Vec<Error>,
    },
    /// The vault could not join the account. This is a reply and not a failure, since it stores a mark.
    Refused {
        #[tsify(type = "Failure")]
        error: Error,
    },
}

/// What to sign in with. It refuses, before anything is sent, a vault that must not sync.
pub async fn hello(cx: &mut Context, SignIn { token, name, cookie }: SignIn) -> Result<Greeting> {
    let log = &mut cx.vault.log;
    let (mut state, token) = (State::of(log)?, Token::read(&token)?);
    let credentials = token.credentials(&state)?;
    cx.keys.follow_keyring(log, &mut state, cx.env.now).await?;
    if matches!(token, Token::Jwt { .. }) && !cx.keys.is_portable() && cx.keys.secrets.portable()?.is_empty()
    {
        return Err(not_portable());
    }
    let seed = *state.seed.get_or_insert_with(|| Id(log.random.bytes()));
    state.keep_in(log)?;
    let hello = Hello { seed, name, user: state.user, generation: state.generation, cookie };
    Ok(Greeting { device: device_of(seed), credentials, hello: JsonText::of(&hello) })
}

/// Binds the vault to the account and, after pairing, puts it under the account's key.
pub async fn welcome(cx: &mut Context, SignedIn { token, welcome }: SignedIn) -> Result<()> {
    let mut state = State::of(&cx.vault.log)?;
    let welcome: Welcome = json::parse(&welcome.text(), Code::Unavailable, "")
        .map_err(|_| Code::Unavailable.because("sync.url answered, but not as a Kedge Worker does"))?;
    if state.seed.map(device_of) != Some(welcome.device) {
        // The vault was reset meanwhile. The next step asks for a new session.
        return Ok(());
    }
    if state.user.is_some_and(|bound| bound != welcome.user) {
        return Err(wrong_user());
    }
    if let (Token::Pairing { secret, .. }, Some(parcel)) = (Token::read(&token)?, &welcome.parcel) {
        cx.keys.pair_with(&mut cx.vault.log, keys::unwrap(parcel, secret)?).await?;
        cx.sync = None;
    }
    (state.user, state.generation) = (Some(welcome.user), Some(welcome.generation));
    (state.body_limit, state.renewal) = (welcome.body_limit, welcome.renewal);
    state.keep_in(&mut cx.vault.log)
}

/// Makes this a new device, which compares all it holds with the Worker. It stays bound to its user.
pub async fn reset(cx: &mut Context, (): ()) -> Result<()> {
    let mut state = State::of(&cx.vault.log)?;
    if state.renewal.take().is_some() {
        // An enrolled account is no person, and enrolling again makes another.
        state.user = None;
    }
    (state.seed, state.generation) = (None, None);
    state.ask_repair();
    state.keep_in(&mut cx.vault.log)
}

pub async fn offer(cx: &mut Context, secrets: Secrets) -> Result<bool> {
    cx.keys.offer(secrets)
}

/// The secret half of a pairing code, and the parcel for the Worker.
pub async fn pair(cx: &mut Context, (): ()) -> Result<(String, String)> {
    keys::wrap(&cx.keys.key, &mut cx.vault.log.random)
}

pub async fn step(cx: &mut Context, TakeStep { device, input }: TakeStep) -> Result<Stepped> {
    let mut state = State::of(&cx.vault.log)?;
    if state.generation.is_none() || state.seed.map(device_of) != device {
        return Ok(Stepped::SignIn);
    }
    let Context { vault, keys, sync, env, .. } = cx;
    let client = sync.get_or_insert_with(|| Client::new(Cipher::new(&keys.key, vault.log.random.fork())));
    match input {
        StepInput::Pull => client.begin(true),
        StepInput::Push => client.begin(false),
        StepInput::Notice(message) => client.notice(&message),
        StepInput::Reply(reply) => client.hear(&reply)?,
        StepInput::Full(refusal) => client.hear_full(Code::QuotaExceeded.because(refusal))?,
        StepInput::Nothing => {}
    }
    keys.follow_keyring(&vault.log, &mut state, env.now).await?;
    let (published, key) = (keys.published(&state)?, keys.key.id());
    let stepped = match client.step(vault, &mut state, &published, env.now).await? {
        Step::Again => Stepped::Again { merged: vault.changed },
        Step::Send(request) => Stepped::Send { request: request.into() },
        Step::Done { wait } => Stepped::Done { wait, problems: std::mem::take(&mut client.problems) },
        Step::Keyring { owner, keyring } => {
            let may_be_mistyped =
                owner == Owner::OtherVault && state.renewal.is_none() && vault.log.record_count() == 0;
            match keys.settle_keyring(&mut vault.log, client, &mut state, owner, &keyring).await {
                Ok(()) => Stepped::Again { merged: false },
                Err(error) if may_be_mistyped && !vault.log.is_dirty() => {
                    vault.log.sealed.put_raw(VACANT, Some(vec![]));
                    return Ok(Stepped::Refused { error });
                }
                Err(error) => return Err(error),
            }
        }
    };
    // Joining changes the key, and the next step makes a client for the new one.
    sync.take_if(|_| keys.key.id() != key);
    state.keep_in(&mut vault.log)?;
    Ok(stepped)
}
