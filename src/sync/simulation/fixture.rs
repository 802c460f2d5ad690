//! Version 1 of the protocol, frozen in `tests/fixtures/sync-v1.json`. Never write that file again.

use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::world::World;
use super::{export, view};
use crate::base::{Code, Random};
use crate::engine::testing::Contents;
use crate::formats::encryption::{Sealer, VaultKey};
use crate::sync::batch::Notes;
use crate::sync::identity::account_of;
use crate::sync::server::gate::Task;
use crate::sync::server::local::Backup;
use crate::sync::wire::{self, Action, Cursor, Notice, Owner, Page, Replace, Reply, Request, Slot};
use crate::sync::{Cipher, State};

fn fixture() -> Value {
    serde_json::from_str(include_str!("../../../tests/fixtures/sync-v1.json")).unwrap()
}

fn bytes(value: &Value) -> Vec<u8> {
    hex::decode(value.as_str().unwrap()).unwrap()
}

fn holds_still<T: Serialize + DeserializeOwned + PartialEq + Debug>(name: &str, messages: &[T]) {
    let frozen: Vec<Vec<u8>> = fixture()[name].as_array().unwrap().iter().map(bytes).collect();
    for (frozen, message) in frozen.iter().zip(messages) {
        assert_eq!(wire::encode(message).unwrap(), [&[wire::VERSION], &frozen[1..]].concat());
    }
    assert_eq!(frozen.iter().map(|bytes| wire::decode(bytes).unwrap()).collect::<Vec<T>>(), messages);
}

#[test]
fn messages_keep_their_bytes() {
    let (cursor, slots) =
        (Cursor { seq: 300, mark: 70_000 }, vec![Slot { seq: 300, batch: b"sealed".into() }]);
    let page = Page { after: 299, slots: slots.clone(), end: cursor, head: 301 };
    let actions = [
        Action::Pull,
        Action::Push { batch: b"sealed".into(), frees: true },
        Action::Read { after: 1, through: 2 },
        Action::Replace(Replace {
            after: 299,
            through: 300,
            expected: wire::digest_slots(&slots),
            edits: slots,
            note: vec![9],
        }),
        Action::Publish { expected: wire::digest(b"old"), keyring: b"new".into() },
    ];
    holds_still(
        "requests",
        &actions.map(|action| Request { proof: [1; 16], keyring: [2; 16], cursor, action }),
    );
    let keyring = Reply::Keyring { owner: Owner::OtherVault, keyring: b"held".into() };
    holds_still(
        "replies",
        &[Reply::Page(page.clone()), Reply::Done(cursor), Reply::Conflict, Reply::Diverged, keyring],
    );
    holds_still("notices", &[Notice { after: Cursor { seq: 299, mark: 1 }, page }]);
}

fn stored_account() -> World {
    let (fixture, mut world) = (fixture(), World::new(0, &[]));
    let rows =
        fixture["rows"].as_object().unwrap().iter().map(|(key, row)| (key.parse().unwrap(), bytes(row)));
    world.worker.restore(&Backup::from([(account_of("alice"), rows.collect())]));
    world
}

#[test]
fn a_new_device_joins_the_stored_account() {
    let (fixture, mut world) = (fixture(), stored_account());
    world.worker.json(fixture["session"].as_str().unwrap(), Task::Devices, json!({})).unwrap();
    assert_eq!(
        State::decode(fixture["deviceState"].as_str().unwrap()).unwrap().user,
        Some(account_of("alice"))
    );

    let peer = world.add_peer(Contents::default(), 0);
    assert!(world.sync(peer).is_empty());
    let shown = view(&mut world, peer);
    assert_eq!(shown[0][0]["value"], "aisle");
    assert_eq!(shown[1][0]["text"], "Never mention walruses.");
    assert_eq!(shown[2], json!([{ "role": "user", "content": "请核对账单" }]));
    assert!(!export(&mut world, peer).contains("forgotten"));
}

#[test]
fn a_device_of_version_1_syncs_on_until_a_later_one_joins_and_is_then_told_to_update() {
    let (fixture, mut world) = (fixture(), stored_account());
    let pull = bytes(&fixture["requests"][0]);
    let session = fixture["session"].as_str().unwrap();
    assert_eq!(world.worker.log(session, pull.clone()).unwrap().0[0], 1);
    let peer = world.add_peer(Contents::default(), 0);
    assert!(world.sync(peer).is_empty());
    assert_eq!(world.worker.log(session, pull).unwrap_err().code, Code::NewerVersion);
}

#[test]
fn a_later_version_is_refused_by_name_and_not_taken_for_damage() {
    assert_eq!(wire::decode::<Reply>(&[3, 2]).unwrap_err().code, Code::NewerVersion);
    let key = VaultKey::generate(&mut Random::new([1; 32]));
    let mut cipher = Cipher::new(&key, [], Random::new([2; 32]));
    let later_format = Sealer::new(&key, "sync", Random::new([3; 32])).seal("batch", vec![3, 0]);
    let later_op = r#"{"stamp":[1,0,1],"trace":"000000000000000000000000","op":{"teleport":{}}}"#;
    for batch in [later_format, cipher.seal(Notes::default(), &[later_op.into()]).unwrap()] {
        assert_eq!(cipher.open(&batch).err().map(|error| error.code), Some(Code::NewerVersion));
    }
}
