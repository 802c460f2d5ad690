//! `prepare`: one request's way through Kedge, as a pipeline whose stages take and return plain data.
//!
//! | Stage | File | Gives |
//! |---|---|---|
//! | Read | `read.rs` | The parsed request and its limits |
//! | Store | `store.rs` | Its history, lined up with the thread; what is new is written and learned from |
//! | Retrieve | `retrieve.rs` | The anchor, the profile, and the candidates for the memory block |
//! | Plan | `window/plan.rs` | The window: where it is cut, and what is added |
//! | Render | `render.rs` | The outgoing messages and the trace |
//! | Commit | `commit.rs` | What was sent, written so that the next request can repeat it |

mod anchor;
mod commit;
mod opening;
mod read;
mod render;
mod retrieve;
mod store;
mod stored_history;
mod trace;

pub use read::Prepare;
pub use render::Prepared;
pub use trace::{Addition, KeptTrace, additions};

use super::context::Context;
use crate::base::Result;
use crate::formats::request::Body;
use crate::storage::{Persistence, ThreadRef};
use crate::window::{History, Offer, Planner, Session};

/// `None` if the request left out messages that the engine no longer has, and must be given whole.
pub async fn prepare(cx: &mut Context, args: Prepare) -> Result<Option<Prepared>> {
    let mut thread = cx.vault.resolve(&args.thread)?;
    if !args.record {
        thread.persistence = Persistence::Preview;
    }
    let mut session = cx.sessions.take(thread.key);
    let prepared = run(cx, &args, &thread, &mut session).await;
    cx.sessions.put(thread.key, session);
    prepared
}

async fn run(
    cx: &mut Context,
    args: &Prepare,
    thread: &ThreadRef,
    session: &mut Session,
) -> Result<Option<Prepared>> {
    let text = args.request.text();
    let body = Body::parse(&text, args.format, args.url.as_deref())?;
    let Some(request) = read::read(cx, args, &body, session).await? else { return Ok(None) };
    if session.conversation().is_empty() {
        return Ok(Some(render::untouched(&request, cx.vault.new_id())));
    }

    let (stored, mut history) = store::store(cx, args, thread, &request, session).await?;
    let intent = cx.env.host.stopwatch();

    let retrieve::Retrieved { found, profile, renews_profile } =
        retrieve::retrieve(cx, thread, &stored, &mut history, &args.omit).await?;
    let search = cx.env.host.stopwatch();

    let plan = Planner {
        situation: &stored.situation,
        offer: Offer { candidates: &found.candidates, omit: &args.omit },
        profile,
        renews_profile,
        instruction_tokens: &|history: &History| opening::instruction_tokens(cx, &stored, history),
        opening: &|history: &History, start, tokens| {
            opening::write(cx, thread.key, &stored, history, start, tokens)
        },
        markers: &cx.keys.markers,
    }
    .plan(&mut history)?;

    let trace = trace::Trace::of(args, &request, &stored, &history, &plan, found.references);
    let prepared = render::render(args, &body, session, &history, &plan, trace, [intent, search]);

    commit::commit(cx, thread, &stored, &history, &plan, found.ops);
    session.remember(history, &plan, args.record);
    Ok(Some(prepared))
}
