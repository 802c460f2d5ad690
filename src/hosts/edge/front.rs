//! The Worker's entry. It hands a request to the user's Durable Object only once it has passed the gate.

use worker::{Context, Env, Headers, Method, Request, RequestInit, Response, event};

use super::http::{self, header};
use super::{jwks, meter};
use crate::base::{Code, Result};
use crate::sync::server::config::Config;
use crate::sync::server::gate::{self, Call, Credential, Grant, Route, Task};
use crate::sync::server::metrics::Sample;

#[event(fetch)]
async fn fetch(mut request: Request, env: Env, context: Context) -> worker::Result<Response> {
    let start = http::now();
    let origin = header(&request, "origin");
    let route = Route::of(request.method().as_ref(), &request.path());
    let config = http::config(&env).and_then(|config| check_origin(&request, origin.as_deref(), config));
    let response = match (&config, &route) {
        // Every preflight passes, so that a refused page can read why. Its request then does nothing.
        _ if request.method() == Method::Options => preflight(),
        (Err(error), _) | (_, Err(error)) => http::refusal(error),
        (Ok(config), Ok(route)) => {
            serve(&mut request, *route, config, &env).await.or_else(|error| http::refusal(&error))
        }
    }?;

    if config.is_ok_and(|config| config.metrics_token.is_some()) {
        let rows_written = response.headers().get(http::ROWS_WRITTEN)?.and_then(|rows| rows.parse().ok());
        meter::count(&Sample {
            route: route.map_or("other", Route::name),
            status: response.status_code(),
            duration: http::now() - start,
            received: rows_written.and(length(&request)).unwrap_or(0),
            rows_written: rows_written.unwrap_or(0),
        });
        // The header shows that the request passed the gate. One that did not must wake nothing.
        if rows_written.is_some() && meter::is_due() {
            context.wait_until(async move { drop(meter::flush(&env).await) });
        }
    }
    with_cors(response, origin)
}

fn length(request: &Request) -> Option<u64> {
    header(request, "content-length")?.parse().ok()
}

fn check_origin(request: &Request, origin: Option<&str>, config: Config) -> Result<Config> {
    match origin {
        Some(origin) if !config.allows(origin) && origin != request.url()?.origin().ascii_serialization() => {
            Err(Code::OriginRefused.because("this page's origin is not in the Worker's ALLOWED_ORIGINS"))
        }
        _ => Ok(config),
    }
}

async fn serve(request: &mut Request, route: Route, config: &Config, env: &Env) -> Result<Response> {
    let url = request.url()?;
    let device = url.query_pairs().find(|(name, _)| name == "device").and_then(|(_, id)| id.parse().ok());
    let token = gate::presented(|name| header(request, name), device)?;
    route.check_length(length(request), config)?;
    let call = match route {
        Route::Metrics => {
            gate::check_metrics_token(&token, config)?;
            return meter::flush(env).await;
        }
        Route::User(task) => Call::with_session(&token, task, config, http::now())?,
        Route::Session => {
            let grant = match gate::credential(&token, config, http::now())? {
                Credential::Verified(grant) => grant,
                Credential::Jwt(jwt) => {
                    Grant::Jwt(jwt.account(jwks::is_signed(&jwt, config).await?, config, http::now())?)
                }
            };
            Call::open(grant, &request.bytes().await?)?
        }
    };

    let mut init = RequestInit::new();
    init.with_headers(http::headers_for(&call)?);
    if route == Route::User(Task::Live) {
        if !header(request, "upgrade").is_some_and(|to| to.eq_ignore_ascii_case("websocket")) {
            return Err(Code::InvalidRequest.because("/v1/live is a WebSocket"));
        }
        init.headers.set("upgrade", "websocket")?;
    } else if route.has_body() && route != Route::Session {
        // Streamed, since the front has 10 ms of CPU on the free plan.
        init.with_method(Method::Post).with_body(request.inner().body().map(Into::into));
    }
    let vault = env.durable_object("VAULTS")?.get_by_name(&call.user().to_string())?;
    Ok(vault.fetch_with_request(Request::new_with_init("https://vault/", &init)?).await?)
}

fn preflight() -> worker::Result<Response> {
    Ok(Response::empty()?.with_status(204).with_headers(Headers::from_iter([
        ("access-control-allow-methods", "GET, POST, DELETE"),
        ("access-control-allow-headers", "authorization, content-type"),
        ("access-control-max-age", "86400"),
    ])))
}

fn with_cors(response: Response, origin: Option<String>) -> worker::Result<Response> {
    // The headers of a Durable Object's response are frozen.
    let headers = response.headers().clone();
    headers.set("cache-control", "no-store")?;
    if let Some(origin) = origin {
        headers.set("access-control-allow-origin", &origin)?;
        headers.set("access-control-allow-credentials", "true")?;
        headers.set("access-control-expose-headers", "retry-after")?;
        headers.set("vary", "origin")?;
    }
    Ok(response.with_headers(headers))
}
