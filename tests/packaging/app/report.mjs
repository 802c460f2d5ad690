// How a page and its Web Worker hand their outcomes to the test.

export const settled = (work) => work.catch((error) => `${error.code}: ${error.message}`);

export function report(page, worker) {
  const fromWorker = new Promise((resolve) => {
    worker.onmessage = (event) => resolve(event.data);
    worker.onerror = (event) => resolve(`The worker failed: ${event.message}`);
  });
  Promise.all([settled(page), fromWorker]).then(([page, worker]) => (globalThis.outcome = { page, worker }));
}
