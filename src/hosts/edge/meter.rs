//! Gathers the counters of all isolates. Each adds its own to one Durable Object, at most once a minute
//! and when it is scraped, so an isolate that is shut down takes its last counts with it.

use std::cell::{Cell, RefCell};

use worker::js_sys::Uint8Array;
use worker::{DurableObject, Env, Method, Request, RequestInit, Response, State, durable_object};

use super::http;
use super::sql::SqlRows;
use crate::base::{Millis, Result};
use crate::sync::server::metrics::{Metrics, Sample};
use crate::sync::server::rows;
use crate::sync::wire;

const FLUSH_EVERY: Millis = 60_000;

thread_local! {
    static UNSENT: RefCell<Metrics> = RefCell::default();
    static FLUSHED: Cell<Millis> = const { Cell::new(0) };
}

pub fn count(sample: &Sample) {
    UNSENT.with_borrow_mut(|metrics| metrics.count(sample));
}

pub fn is_due() -> bool {
    http::now() - FLUSHED.get() >= FLUSH_EVERY
}

/// Hands over this isolate's counts. The response is the Prometheus text of the totals.
pub async fn flush(env: &Env) -> Result<Response> {
    FLUSHED.set(http::now());
    let body = Uint8Array::from(wire::encode(&UNSENT.take())?.as_slice());
    let mut init = RequestInit::new();
    init.with_method(Method::Post).with_body(Some(body.into()));
    let meter = env.durable_object("METER")?.get_by_name("meter")?;
    Ok(meter.fetch_with_request(Request::new_with_init("https://meter/", &init)?).await?)
}

#[durable_object(fetch)]
pub struct Meter {
    state: State,
}

impl Meter {
    fn add(&self, body: &[u8]) -> Result<Response> {
        let mut storage = SqlRows::open(self.state.storage().sql())?;
        let mut totals: Metrics = rows::load(&storage, 0, 0)?.map(|(_, totals)| totals).unwrap_or_default();
        totals.add(wire::decode(body)?);
        rows::save(&mut storage, 0, &totals)?;
        let response = Response::ok(totals.text())?;
        response.headers().set("content-type", "text/plain; version=0.0.4; charset=utf-8")?;
        Ok(response)
    }
}

impl DurableObject for Meter {
    fn new(state: State, _: Env) -> Meter {
        Meter { state }
    }

    async fn fetch(&self, mut request: Request) -> worker::Result<Response> {
        self.add(&request.bytes().await?).or_else(|error| http::refusal(&error))
    }
}
