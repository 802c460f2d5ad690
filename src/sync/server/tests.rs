//! The Worker's decisions, one request at a time. `tests/worker` covers them over HTTP.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::config::Config;
use super::gate::{Route, Task};
use super::jwt::{Jwt, KeySet};
use super::local::{LocalWorker, SECRET, config, jwt};
use crate::base::{Code, Id, Result};
use crate::sync::identity::{account_of, device_of};
use crate::sync::wire::{self, Action, Cursor, Hello, Owner, Replace, Reply, Request, Slot, Welcome};

const KEYRING: &[u8] = b"keyring";

fn hello(device: u8) -> Hello {
    Hello { seed: Id([device; 12]), name: "phone".into(), user: None, generation: None, cookie: false }
}

fn code<T>(result: Result<T>) -> Option<Code> {
    result.err().map(|error| error.code)
}

/// A device that is signed in to an account with a vault.
struct Caller {
    worker: LocalWorker,
    session: String,
}

impl Caller {
    fn new(settings: &[(&str, &str)]) -> Caller {
        let mut worker = LocalWorker::new(settings);
        let session = worker.open(&worker.token("alice"), &hello(1)).unwrap().session.unwrap();
        let mut caller = Caller { worker, session };
        let publish = Action::Publish { expected: wire::digest(&[]), keyring: KEYRING.into() };
        assert_eq!(caller.ask(Cursor::default(), publish), Ok(Reply::Done(Cursor::default())));
        caller
    }

    fn ask(&mut self, cursor: Cursor, action: Action) -> Result<Reply> {
        let request = Request { proof: [1; 16], keyring: wire::digest(KEYRING), cursor, action };
        wire::decode(&self.worker.log(&self.session, wire::encode(&request)?)?.0)
    }

    fn push(&mut self, cursor: Cursor, batch: &[u8]) -> Cursor {
        match self.ask(cursor, Action::Push { batch: batch.into(), frees: false }) {
            Ok(Reply::Done(head)) => head,
            other => panic!("{other:?}"),
        }
    }

    fn slots(&mut self) -> Vec<Slot> {
        let (mut cursor, mut slots) = (Cursor::default(), Vec::new());
        while let Ok(Reply::Page(page)) = self.ask(cursor, Action::Pull) {
            slots.extend(page.slots);
            cursor = page.end;
            if cursor.seq == page.head {
                break;
            }
        }
        slots
    }
}

#[test]
fn missing_or_weak_settings_are_named() {
    let refusal = |settings: &[(&str, &str)]| config(settings).err().unwrap().message;
    assert!(Config::read(|_| None).err().unwrap().message.contains("SESSION_SECRET and at least one of"));
    assert!(refusal(&[("JWT_SECRET", ""), ("ENROLL_TOKEN", "")]).contains("JWKS_URL"));
    assert!(refusal(&[("JWT_SECRET", "short")]).contains("JWT_SECRET must be at least"));
    assert!(refusal(&[("JWKS_URL", "https://id.example/keys")]).contains("JWT_AUDIENCE"));
    assert!(refusal(&[("RATE_LIMIT", "0")]).contains("RATE_LIMIT"));
}

#[test]
fn origins_match_whole() {
    let config =
        config(&[("ALLOWED_ORIGINS", "https://a.example/, https://*.b.example, http://localhost:*")])
            .unwrap();
    for origin in ["https://a.example", "https://x.b.example", "http://localhost:5173"] {
        assert!(config.allows(origin), "{origin}");
    }
    for origin in
        ["https://a.example.net", "http://a.example", "https://xb.example", "http://localhost.net", "null"]
    {
        assert!(!config.allows(origin), "{origin}");
    }
}

#[test]
fn every_claim_of_a_token_is_checked() {
    let mut worker = LocalWorker::new(&[("JWT_ISSUER", "me"), ("JWT_AUDIENCE", "app")]);
    let seconds = worker.now / 1000;
    let mut open = |header: Value, name: &str, value: Value| {
        let mut claims = json!({ "sub": "alice", "exp": seconds + 9, "iss": "me", "aud": ["other", "app"] });
        claims[name] = value;
        code(worker.open(&jwt(header, claims), &hello(1)))
    };
    let hs256 = || json!({ "alg": "HS256" });
    assert_eq!(open(hs256(), "aud", json!("app")), None);
    assert_eq!(open(hs256(), "nbf", json!(seconds + 30)), None);
    assert_eq!(open(hs256(), "exp", json!(seconds)), Some(Code::TokenExpired));
    let wrong = json!({ "exp": null, "sub": "", "iss": "you", "aud": ["other"], "nbf": seconds + 90 });
    for (name, value) in wrong.as_object().unwrap() {
        assert_eq!(open(hs256(), name, value.clone()), Some(Code::Unauthorized), "{name}");
    }
    for header in
        [json!({ "alg": "none" }), json!({ "alg": "RS256" }), json!({ "alg": "HS256", "crit": ["x"] })]
    {
        assert_eq!(open(header, "jti", json!(1)), Some(Code::Unauthorized));
    }
}

#[test]
fn a_token_with_no_audience_must_come_from_an_authorized_party() {
    let provider = [("JWKS_URL", "u"), ("JWT_ISSUER", "me")];
    let parties = ("JWT_AUTHORIZED_PARTIES", "https://a.example, https://b.example");
    let audience = ("JWT_AUDIENCE", "app");
    let accepts = |settings: &[(&str, &str)], mut claims: Value| {
        let mut worker = LocalWorker::new(&[&provider, settings].concat());
        claims["sub"] = json!("alice");
        claims["iss"] = json!("me");
        claims["exp"] = json!(worker.now / 1000 + 9);
        worker.open(&jwt(json!({ "alg": "HS256" }), claims), &hello(1)).is_ok()
    };
    assert!(accepts(&[parties], json!({ "azp": "https://b.example" })));
    assert!(!accepts(&[parties], json!({ "azp": "https://b.example.net" })));
    assert!(!accepts(&[parties], json!({})));
    assert!(!accepts(&[parties], json!({ "azp": "https://b.example", "aud": "another service" })));
    assert!(!accepts(&[audience], json!({ "azp": "https://b.example" })));
    assert!(accepts(&[parties, audience], json!({ "azp": "https://a.example", "aud": "app" })));
    assert!(!accepts(&[parties, audience], json!({ "azp": "https://a.example" })));
    assert!(config(&[provider[0], provider[1], (parties.0, " , ")]).is_err());
}

#[test]
fn an_unknown_key_id_refetches_the_keys_but_not_at_once() {
    let config = config(&[("JWKS_URL", "u"), ("JWT_ISSUER", "i"), ("JWT_AUDIENCE", "a")]).unwrap();
    let [known, unknown] = ["one", "two"].map(|kid| jwt(json!({ "alg": "ES256", "kid": kid }), json!({})));
    let [known, unknown] = [&known, &unknown].map(|token| Jwt::parse(token, &config).unwrap());
    let mut keys = KeySet::default();
    assert_eq!(code(keys.key_for(&known)), Some(Code::Unavailable));
    keys.update(Some(json!({ "keys": [{ "kty": "RSA", "kid": "two" }, { "kty": "EC", "kid": "one" }] })), 0);
    keys.update(None, 0);
    assert!(keys.key_for(&known).is_ok() && keys.key_for(&unknown).is_err());
    assert!(!keys.is_stale_for(&unknown, 1000) && keys.is_stale_for(&unknown, 60_000));
    assert!(!keys.is_stale_for(&known, 60_000) && keys.is_stale_for(&known, 600_000));
}

#[test]
fn a_session_expires_survives_rotation_and_cannot_be_altered() {
    let Caller { mut worker, session } = Caller::new(&[]);
    for at in 0..session.len() {
        let other = if &session[at..=at] == "A" { "B" } else { "A" };
        let altered = [&session[..at], other, &session[at + 1..]].concat();
        assert_eq!(code(worker.json(&altered, Task::Devices, json!({}))), Some(Code::Unauthorized));
    }
    assert_eq!(code(worker.open(&session, &hello(1))), Some(Code::Unauthorized));

    let next = "n".repeat(32);
    worker.config = config(&[("SESSION_SECRET", &next)]).unwrap();
    assert_eq!(code(worker.json(&session, Task::Devices, json!({}))), Some(Code::Unauthorized));
    worker.config = config(&[("SESSION_SECRET", &next), ("SESSION_SECRET_PREVIOUS", SECRET)]).unwrap();
    assert_eq!(code(worker.json(&session, Task::Devices, json!({}))), None);
    worker.now += 3_600_000;
    assert_eq!(code(worker.json(&session, Task::Devices, json!({}))), Some(Code::TokenExpired));
}

#[test]
fn a_bound_vault_is_refused_before_the_other_account_is_touched() {
    let mut worker = LocalWorker::new(&[]);
    let bound = Hello { user: Some(account_of("alice")), ..hello(1) };
    assert_eq!(code(worker.open(&worker.token("bob"), &bound)), Some(Code::WrongUser));
    assert!(worker.users.is_empty());
}

#[test]
fn a_pairing_code_admits_one_device_and_revoking_it_is_final() {
    let mut worker = LocalWorker::new(&[]);
    let first = worker.open(SECRET, &hello(1)).unwrap();
    let session = first.session.unwrap();
    let mut offer = || worker.json(&session, Task::Pair, json!({ "parcel": "sealed" })).unwrap();
    let [ticket, late] = [offer(), offer()].map(|offer| offer["ticket"].as_str().unwrap().to_owned());
    worker.open(&ticket, &hello(2)).unwrap();
    let Welcome { user, parcel, renewal, .. } = worker.open(&ticket, &hello(2)).unwrap();
    assert_eq!((user, parcel.as_deref()), (first.user, Some("sealed")));
    assert_eq!(code(worker.open(&ticket, &hello(3))), Some(Code::Unauthorized));

    let renewal = renewal.unwrap();
    assert_eq!(code(worker.open(&renewal, &hello(3))), Some(Code::Unauthorized));
    let second = worker.open(&renewal, &hello(2)).unwrap().session.unwrap();
    worker.json(&session, Task::Revoke(device_of(hello(2).seed)), json!({})).unwrap();
    assert_eq!(code(worker.open(&renewal, &hello(2))), Some(Code::Revoked));
    assert_eq!(code(worker.json(&second, Task::Devices, json!({}))), Some(Code::Revoked));
    worker.now += 600_000;
    assert_eq!(code(worker.open(&late, &hello(3))), Some(Code::TokenExpired));
}

#[test]
fn a_deleted_account_stays_deleted_even_through_a_restore() {
    let mut caller = Caller::new(&[]);
    caller.push(Cursor::default(), b"secret");
    let Caller { mut worker, session } = caller;
    let (token, backup) = (worker.token("alice"), worker.backup());
    worker.json(&session, Task::Delete, json!({})).unwrap();
    assert_eq!(code(worker.json(&session, Task::Devices, json!({}))), Some(Code::AccountDeleted));
    assert_eq!(
        code(worker.open(&token, &Hello { generation: Some(0), ..hello(1) })),
        Some(Code::AccountDeleted)
    );
    assert_eq!(worker.open(&token, &hello(2)).unwrap().generation, 1);

    worker.restore(&backup);
    worker.open(&token, &Hello { generation: Some(1), ..hello(2) }).unwrap();
    assert_eq!(worker.backup()[&account_of("alice")].len(), 1);
}

#[test]
fn a_repeated_push_is_stored_once_and_a_rewound_log_is_noticed() {
    let mut caller = Caller::new(&[]);
    let first = caller.push(Cursor::default(), b"one");
    let backup = caller.worker.backup();
    let second = caller.push(first, b"two");
    assert!(matches!(
        caller.ask(first, Action::Push { batch: b"two".into(), frees: false }),
        Ok(Reply::Page(_))
    ));
    assert_eq!(caller.slots().len(), 2);

    caller.worker.restore(&backup);
    assert_eq!(caller.ask(second, Action::Pull), Ok(Reply::Diverged));
    assert_eq!(caller.push(first, b"other").seq, second.seq);
    assert_eq!(caller.ask(second, Action::Pull), Ok(Reply::Diverged));
}

#[test]
fn a_session_without_the_vault_key_can_neither_read_nor_write_the_log() {
    let mut caller = Caller::new(&[]);
    let publish = Action::Publish { expected: wire::digest(KEYRING), keyring: vec![1] };
    for action in [Action::Pull, Action::Push { batch: vec![1], frees: false }, publish] {
        let request =
            Request { proof: [2; 16], keyring: wire::digest(KEYRING), cursor: Cursor::default(), action };
        let (reply, _) = caller.worker.log(&caller.session, wire::encode(&request).unwrap()).unwrap();
        assert_eq!(
            wire::decode(&reply),
            Ok(Reply::Keyring { owner: Owner::OtherVault, keyring: KEYRING.into() })
        );
    }
}

#[test]
fn a_range_is_replaced_only_as_it_was_read_and_old_cursors_still_fit() {
    let mut caller = Caller::new(&[]);
    let mut cursors = vec![Cursor::default()];
    for n in 0..120 {
        cursors.push(caller.push(cursors[n], &[n as u8; 5000]));
    }
    let before = caller.slots();
    let edit = |seq| Slot { seq, batch: if seq == 50 { b"packed".into() } else { vec![] } };
    let (expected, edits) = (wire::digest_slots(&before[10..50]), (11..=50).map(edit).collect());
    let replace = Replace { after: 10, through: 50, expected, edits, note: vec![] };
    let outside = Replace { through: 49, ..replace.clone() };
    assert_eq!(code(caller.ask(cursors[120], Action::Replace(outside))), Some(Code::InvalidRequest));
    assert!(matches!(caller.ask(cursors[120], Action::Replace(replace.clone())), Ok(Reply::Done(_))));
    assert_eq!(caller.ask(cursors[120], Action::Replace(replace)), Ok(Reply::Conflict));
    assert_eq!(caller.slots(), [&before[..10], &[edit(50)], &before[50..]].concat());
    assert!(
        matches!(caller.ask(cursors[30], Action::Pull), Ok(Reply::Page(page)) if page.slots[0] == edit(50))
    );
}

#[test]
fn the_guards_refuse_by_name_and_recover() {
    let mut caller =
        Caller::new(&[("RATE_LIMIT", "5"), ("QUOTA_BYTES", "1000"), ("BODY_LIMIT_BYTES", "90000")]);
    let mut push = |frees| code(caller.ask(Cursor::default(), Action::Push { batch: vec![0; 2000], frees }));
    assert_eq!([push(false), push(true), push(true)], [Some(Code::QuotaExceeded), None, None]);
    assert_eq!(push(true), Some(Code::RateLimited));
    caller.worker.now += 12_000;
    assert_eq!(code(caller.ask(Cursor::default(), Action::Pull)), None);
    let length = |bytes| code(Route::User(Task::Log).check_length(bytes, &caller.worker.config));
    assert_eq!(
        [length(Some(90_000)), length(Some(90_001)), length(None)],
        [None, Some(Code::TooLarge), Some(Code::InvalidRequest)]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(3), ..Default::default() })]

    #[test]
    fn no_request_panics_or_harms_the_log(after: u64, through: u64, shift in 0..64u32, noise: Vec<u8>) {
        let mut caller = Caller::new(&[]);
        let head = caller.push(Cursor::default(), b"kept");
        let (after, through) = (after >> shift, through >> shift);
        let edits = vec![Slot { seq: through, batch: vec![] }];
        let _ = caller.ask(head, Action::Replace(Replace { after, through, expected: [0; 16], edits, note: vec![] }));
        let _ = caller.ask(head, Action::Read { after, through });
        let _ = caller.ask(Cursor { seq: after, mark: 0 }, Action::Pull);
        let _ = caller.worker.log(&caller.session, [&[wire::VERSION], &noise[..]].concat());
        prop_assert_eq!(caller.slots(), vec![Slot { seq: 1, batch: b"kept".into() }]);
    }
}
