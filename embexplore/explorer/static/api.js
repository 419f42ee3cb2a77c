// Talks to the server.

const RESTARTED = 412; // The status by which a server refuses the page of an earlier one.

export async function send(path, parameters = {}, method = "GET") {
  const headers = { "Embexplore-Run": document.documentElement.dataset.run };
  let response;
  try {
    response = await fetch(`/api/${path}?${new URLSearchParams(parameters)}`, { method, headers });
  } catch {
    throw new Error("The explorer has stopped: run 'embexplore serve' again, and reload this page.");
  }
  if (response.ok) return response;
  if (response.status === RESTARTED) dispatchEvent(new Event("restarted"));
  const failure = await response.json().catch(() => ({}));
  throw new Error(failure.error ?? `The server refused the request: ${response.statusText}.`);
}

export const ask = async (...request) => (await send(...request)).json();

/**
 * Runs one job at a time. Of the wishes made meanwhile only the last is kept, so work never queues, and
 * answers cannot arrive out of order. `work(wish, newer)` may call `newer()` for the wish that waits, if any.
 */
export function oneAtATime(work) {
  let waiting;
  let isRunning = false;
  return async (wish) => {
    waiting = wish;
    if (isRunning) return;
    isRunning = true;
    try {
      while (waiting !== undefined) {
        const current = waiting;
        waiting = undefined;
        await work(current, () => waiting);
      }
    } finally {
      isRunning = false;
    }
  };
}
