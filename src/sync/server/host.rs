//! Serves the calls of one user, each from start to end with no pause, so that none sees half of another.

use serde_json::{Value, json};

use super::account::Account;
use super::config::Config;
use super::gate::{self, Call, Grant, Session, Task};
use super::ledger::Ledger;
use super::rows::Rows;
use super::ticket::{Purpose, Salt, Ticket};
use crate::base::{Code, Id, Millis, Result};
use crate::sync::identity::device_of;
use crate::sync::wire::{self, Action, Cursor, Hello, Notice, Owner, Page, Reply, Request, Slot, Welcome};

const PAGE_BYTES: usize = 256 << 10;
/// Larger batches are announced live but fetched.
const LIVE_BYTES: usize = 64 << 10;
const KEYRING_BYTES: usize = 1 << 20;
/// How far tombstones may go over the quota; without it a full account could never be emptied.
const RESERVE: usize = 1 << 20;
const MINUTE: Millis = 60_000;
const PAIRING_LIFETIME: Millis = 10 * MINUTE;
const RENEWAL_LIFETIME: Millis = 400 * 24 * 60 * MINUTE;

pub enum Answer {
    Json(Value),
    /// JSON, and the value of a `Set-Cookie` header.
    Cookie(Value, String),
    Bytes(Vec<u8>),
    /// Accept a WebSocket for this session.
    Socket(Session),
}

/// What becomes of the user's open sockets.
pub enum Live {
    Nothing,
    /// Send this to every device but one. An empty message means "pull".
    Tell {
        except: Id,
        message: Vec<u8>,
        /// Devices that were just revoked, whose sockets close instead.
        revoked: Vec<Id>,
    },
    Close(Id),
    CloseAll,
}

/// One call's surroundings.
pub struct CallContext<'a> {
    pub config: &'a Config,
    pub rows: &'a mut dyn Rows,
    pub now: Millis,
    pub salt: Salt,
}

/// What a Durable Object keeps in memory. Hibernation loses it, but only after ten idle seconds.
#[derive(Default)]
pub struct Host {
    /// When the requests made so far will have been paid for at the allowed rate, in microseconds.
    paid_until: i64,
}

impl Host {
    fn charge(&mut self, context: &CallContext) -> Result<()> {
        let (now, limit) = (context.now * 1000, context.config.rate_limit);
        let paid_until = self.paid_until.max(now) + MINUTE * 1000 / limit as i64;
        if paid_until - now > MINUTE * 1000 {
            return Err(
                Code::RateLimited.because(format!("the Worker allows a user {limit} requests a minute"))
            );
        }
        self.paid_until = paid_until;
        Ok(())
    }

    pub fn serve(&mut self, mut context: CallContext, call: Call, body: Vec<u8>) -> Result<(Answer, Live)> {
        let before = Account::load(context.rows)?;
        let mut account = before.clone();
        // A revoked device is turned away before it can spend the user's allowance.
        let outcome = match call {
            Call::Open { user, grant, hello } => {
                // An enrolled account does not outlive its deletion: its tickets name no generation.
                let generation = if matches!(grant, Grant::Jwt(_)) { hello.generation } else { Some(0) };
                account.check_device(device_of(hello.seed), generation)?;
                self.charge(&context)?;
                if let Some(generation) = generation.filter(|generation| *generation > account.generation) {
                    // A restore brought back an account that was deleted.
                    account.erase(context.rows, generation)?;
                }
                (context.open(&mut account, user, grant, hello)?, Live::Nothing)
            }
            Call::Do { session, task } => {
                account.check_session(&session)?;
                self.charge(&context)?;
                context.perform(&mut account, session, task, body)?
            }
        };
        if account != before {
            account.save(context.rows)?;
        }
        Ok(outcome)
    }
}

impl CallContext<'_> {
    fn ticket(&self, user: Id, lifetime: Millis, purpose: Purpose) -> Result<String> {
        Ticket { user: user.0, expires: self.now + lifetime, salt: self.salt, purpose }.sign(self.config)
    }

    fn open(&mut self, account: &mut Account, user: Id, grant: Grant, hello: Hello) -> Result<Answer> {
        let (device, generation) = (device_of(hello.seed), account.generation);
        let (enrolled, lifetime) = (!matches!(grant, Grant::Jwt(_)), self.config.session_lifetime);
        let parcel = account.admit(device, hello.name, grant, self.now)?;
        let session =
            self.ticket(user, lifetime, Purpose::Session { device: device.0, generation, enrolled })?;
        let renewal = self.ticket(user, RENEWAL_LIFETIME, Purpose::Renewal { device: device.0 })?;
        let welcome = json!(Welcome {
            session: (!hello.cookie).then(|| session.clone()),
            lifetime,
            user,
            device,
            generation,
            body_limit: self.config.body_limit,
            renewal: enrolled.then_some(renewal),
            parcel,
        });
        if !hello.cookie {
            return Ok(Answer::Json(welcome));
        }
        let (name, seconds) = (gate::cookie_name(device), lifetime / 1000);
        let cookie =
            format!("{name}={session}; Max-Age={seconds}; Path=/; HttpOnly; Secure; SameSite=Strict");
        Ok(Answer::Cookie(welcome, cookie))
    }

    fn perform(
        &mut self,
        account: &mut Account,
        by: Session,
        task: Task,
        body: Vec<u8>,
    ) -> Result<(Answer, Live)> {
        Ok(match task {
            Task::Log => {
                let (request, version) = (wire::decode(&body)?, body.first().copied().unwrap_or_default());
                drop(body);
                // Devices of an earlier version sync on until a later one publishes its keyring.
                if account.keyring.first().is_some_and(|held| (version + 1..=wire::VERSION).contains(held)) {
                    return Err(Code::NewerVersion.because(
                        "another device of this account runs a later Kedge: update this one. Nothing on it is lost",
                    ));
                }
                let known = account.revoked.len();
                let (reply, message) = self.exchange(account, request)?;
                let revoked = account.revoked[known..].to_vec();
                let live = message.map_or(Live::Nothing, |message| Live::Tell {
                    except: by.device,
                    message,
                    revoked,
                });
                (Answer::Bytes(wire::encode_as(version, &reply)?), live)
            }
            Task::Live => (Answer::Socket(by), Live::Nothing),
            Task::Devices => (Answer::Json(json!({ "devices": account.devices })), Live::Nothing),
            Task::Revoke(device) => {
                account.revoke(device)?;
                (Answer::Json(json!({})), Live::Close(device))
            }
            Task::Pair => (Answer::Json(self.pair(account, by, &body)?), Live::Nothing),
            Task::Delete => {
                account.erase(self.rows, account.generation.saturating_add(1))?;
                (Answer::Json(json!({})), Live::CloseAll)
            }
        })
    }

    fn pair(&self, account: &mut Account, by: Session, body: &[u8]) -> Result<Value> {
        // A paired device needs no token, so the app could never sign it out.
        if !by.enrolled {
            return Err(Code::InvalidRequest.because(
                "pairing is for enrolled vaults: sign in on the other device and give the passphrase",
            ));
        }
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        let parcel = body["parcel"].as_str();
        let parcel =
            parcel.ok_or_else(|| Code::InvalidRequest.because("the body must be JSON with `parcel`"))?;
        account.offer_pairing(by.device, self.salt, parcel.into(), self.now + PAIRING_LIFETIME);
        let ticket = self.ticket(by.user, PAIRING_LIFETIME, Purpose::Pairing)?;
        Ok(json!({ "ticket": ticket, "lifetime": PAIRING_LIFETIME }))
    }

    /// The reply, and the message for the other devices if anything changed.
    fn exchange(&mut self, account: &mut Account, request: Request) -> Result<(Reply, Option<Vec<u8>>)> {
        let Request { proof, keyring, cursor, action } = request;
        let vault = wire::digest(&proof);
        let owner = match account.vault {
            None => Owner::Nobody,
            Some(held) if held == vault => Owner::ThisVault,
            Some(_) => Owner::OtherVault,
        };
        let held = wire::digest(&account.keyring);
        let agrees = match &action {
            Action::Publish { expected, .. } => owner != Owner::OtherVault && *expected == held,
            Action::Rekey { expected, former, .. } => {
                let succeeds = || former.iter().any(|proof| Some(wire::digest(proof)) == account.vault);
                (owner != Owner::OtherVault || succeeds()) && *expected == held
            }
            _ => owner == Owner::ThisVault && keyring == held,
        };
        if !agrees {
            return Ok((Reply::Keyring { owner, keyring: account.keyring.clone() }, None));
        }

        let mut ledger = Ledger::open(self.rows)?;
        let (quota, budget) = (self.config.quota, PAGE_BYTES.min(self.config.body_limit / 2));
        let (size, head) = (ledger.size(), ledger.head());
        let make_room = |bytes: usize, reserve: usize| {
            match size + bytes > quota + reserve && bytes > 0 {
            true => Err(Code::QuotaExceeded.because(format!(
                "the account has reached the Worker's quota of {quota} bytes: forget something, or raise QUOTA_BYTES"
            ))),
            false => Ok(()),
        }
        };
        let mark = std::array::from_fn(|i| self.salt[i]);
        Ok(match action {
            Action::Publish { keyring, .. } | Action::Rekey { keyring, .. }
                if keyring.len() > KEYRING_BYTES =>
            {
                return Err(Code::TooLarge.because(format!("a keyring is at most {KEYRING_BYTES} bytes")));
            }
            Action::Publish { keyring, .. } => {
                account.set_keyring(vault, keyring, &[]);
                (Reply::Done(head), Some(Vec::new()))
            }
            Action::Rekey { keyring, removed, .. } => {
                account.set_keyring(vault, keyring, &removed);
                (Reply::Done(head), Some(Vec::new()))
            }
            _ if !ledger.holds(cursor)? => (Reply::Diverged, None),
            Action::Push { batch, frees } if cursor == head => {
                make_room(batch.len(), if frees { RESERVE } else { 0 })?;
                append(&mut ledger, batch, mark)?
            }
            Action::Pull | Action::Push { .. } => {
                (Reply::Page(ledger.read(cursor.seq, head.seq, budget)?), None)
            }
            Action::Read { after, through } => (Reply::Page(ledger.read(after, through, budget)?), None),
            Action::Replace(replace) => match ledger.growth(&replace, budget)? {
                None => (Reply::Conflict, None),
                Some(growth) => {
                    make_room(growth, RESERVE)?;
                    ledger.edit(replace.edits)?;
                    append(&mut ledger, replace.note, mark)?
                }
            },
        })
    }
}

fn append(ledger: &mut Ledger, batch: Vec<u8>, mark: [u8; 4]) -> Result<(Reply, Option<Vec<u8>>)> {
    let after = ledger.head();
    let live = (batch.len() <= LIVE_BYTES).then(|| batch.clone());
    let end: Cursor = ledger.append(batch, mark)?;
    let notice = live.map(|batch| {
        let slots = Vec::from_iter((!batch.is_empty()).then_some(Slot { seq: end.seq, batch }));
        wire::encode(&Notice { after, page: Page { after: after.seq, slots, end, head: end.seq } })
    });
    Ok((Reply::Done(end), Some(notice.transpose()?.unwrap_or_default())))
}
