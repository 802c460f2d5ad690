//! One connection to an IndexedDB database of named values. The values never enter WebAssembly memory.
//! Failures are the browser's own exceptions, which `js/sdk/stores/indexeddb.ts` gives a code.

use std::cell::Cell;
use std::rc::Rc;

use js_sys::{Array, Function, Object, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{IdbDatabase, IdbFactory, IdbObjectStore, IdbRequest, IdbTransaction};

const RECORDS: &str = "records";

#[wasm_bindgen]
extern "C" {
    /// web-sys offers a transaction's options only among its unstable bindings.
    type WithOptions;

    #[wasm_bindgen(method, catch)]
    fn transaction(
        this: &WithOptions,
        store: &str,
        mode: &str,
        options: &Object,
    ) -> Result<IdbTransaction, JsValue>;
}

#[wasm_bindgen]
pub struct Database {
    connection: IdbDatabase,
    open: Rc<Cell<bool>>,
    _on_lost: Closure<dyn Fn()>,
}

#[wasm_bindgen]
impl Database {
    /// Opens the database at whatever version it has, and creates it if there is none.
    pub async fn open(factory: IdbFactory, name: String) -> Result<Database, JsValue> {
        let request = factory.open(&name)?;
        let upgrading = request.clone();
        let on_upgrade = Closure::<dyn Fn() -> Result<(), JsValue>>::new(move || {
            upgrading.result()?.unchecked_into::<IdbDatabase>().create_object_store(RECORDS).map(drop)
        });
        request.set_onupgradeneeded(Some(on_upgrade.as_ref().unchecked_ref()));
        settled(|succeed, fail| {
            request.set_onsuccess(Some(succeed));
            request.set_onerror(Some(fail));
        })
        .await
        .map_err(|event| request.error().ok().flatten().map_or(event, JsValue::from))?;

        // A connection left open would block whoever is deleting or upgrading the database.
        let connection: IdbDatabase = request.result()?.unchecked_into();
        let open = Rc::new(Cell::new(true));
        let (lost, flag) = (connection.clone(), Rc::clone(&open));
        let on_lost = Closure::<dyn Fn()>::new(move || {
            flag.set(false);
            lost.close();
        });
        connection.set_onversionchange(Some(on_lost.as_ref().unchecked_ref()));
        connection.set_onclose(Some(on_lost.as_ref().unchecked_ref()));
        Ok(Database { connection, open, _on_lost: on_lost })
    }

    /// False once the database has been deleted, upgraded or evicted.
    #[wasm_bindgen(getter, js_name = isOpen)]
    pub fn is_open(&self) -> bool {
        self.open.get()
    }

    /// The value under each name, or `undefined`.
    #[wasm_bindgen(unchecked_return_type = "Promise<unknown[]>")]
    pub fn read(&self, #[wasm_bindgen(unchecked_param_type = "readonly string[]")] names: &Array) -> Promise {
        self.transact("readonly", |records| names.iter().map(|name| records.get(&name)).collect())
    }

    /// Puts each value, or deletes its name where it is `null`.
    pub fn write(
        &self,
        #[wasm_bindgen(unchecked_param_type = "readonly (readonly [string, unknown])[]")] changes: &Array,
    ) -> Promise {
        self.transact("readwrite", |records| {
            for change in changes.iter().map(JsCast::unchecked_into::<Array>) {
                let (name, value) = (change.get(0), change.get(1));
                if value.is_null() { records.delete(&name) } else { records.put_with_key(&value, &name) }?;
            }
            Ok(Vec::new())
        })
    }

    /// Puts a value under a new name. Rejects with a `ConstraintError` if the name is taken.
    pub fn add(&self, name: &JsValue, value: &JsValue) -> Promise {
        self.transact("readwrite", |records| records.add_with_key(value, name).map(|_| Vec::new()))
    }

    pub fn clear(&self) -> Promise {
        self.transact("readwrite", |records| records.clear().map(|_| Vec::new()))
    }
}

impl Database {
    /// Runs `issue` in one transaction. Once that is on disk, resolves to the results of the requests
    /// that `issue` returned.
    fn transact(
        &self,
        mode: &str,
        issue: impl FnOnce(&IdbObjectStore) -> Result<Vec<IdbRequest>, JsValue>,
    ) -> Promise {
        let transaction = match self.begin(mode) {
            Ok(transaction) => transaction,
            Err(error) => return Promise::reject(&error),
        };
        match transaction.object_store(RECORDS).and_then(|records| issue(&records)) {
            Ok(requests) => wasm_bindgen_futures::future_to_promise(results(transaction, requests)),
            // Left alone, the transaction would commit the requests issued before the failure.
            Err(error) => Promise::reject(&transaction.abort().err().unwrap_or(error)),
        }
    }

    fn begin(&self, mode: &str) -> Result<IdbTransaction, JsValue> {
        // Chrome's default reports success before the bytes reach the disk.
        let options = Object::new();
        Reflect::set(&options, &"durability".into(), &"strict".into())?;
        self.connection.unchecked_ref::<WithOptions>().transaction(RECORDS, mode, &options)
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        self.connection.set_onversionchange(None);
        self.connection.set_onclose(None);
        self.connection.close();
    }
}

async fn results(transaction: IdbTransaction, requests: Vec<IdbRequest>) -> Result<JsValue, JsValue> {
    settled(|succeed, fail| {
        transaction.set_oncomplete(Some(succeed));
        transaction.set_onabort(Some(fail));
    })
    .await
    .map_err(|event| transaction.error().map_or(event, JsValue::from))?;
    requests.iter().map(IdbRequest::result).collect::<Result<Array, JsValue>>().map(JsValue::from)
}

/// Waits until one of two event handlers, which `listen` installs, is called.
fn settled(mut listen: impl FnMut(&Function, &Function)) -> JsFuture {
    JsFuture::from(Promise::new(&mut |succeed, fail| listen(&succeed, &fail)))
}
