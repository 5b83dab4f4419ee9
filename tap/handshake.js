// The experiment `handshake`: the beacon does whatever part of the handshake the widget leaves undone.
// It is joined into one line, as beacon.js is.
function finishHandshake({ host, seen, post, request, step, later }) {
  const WAIT_FOR_WIDGET_MS = 1000;
  const POLL_MS = 200;
  const USUAL_HEIGHT = 400;
  const MAX_HEIGHT = 2000;
  const PARAMS = {
    appInfo: { name: "renderjournal-tap", version: "1" },
    appCapabilities: {},
    protocolVersion: "2026-01-26",
  };
  let hasAsked = false;
  let sentHeight;

  async function initialize() {
    hasAsked = true;
    const { result } = await request("ui/initialize", PARAMS, 10000);
    step({ asked: true, invalidParams: [], lacksId: false, answer: result ? "accepted" : "rejected" });
    return result;
  }

  // The widget gets the answer to our request in place of the error for its own, so that it goes on.
  function takeOverRejection(event) {
    if (hasAsked) return false;
    event.stopImmediatePropagation();
    const { data, origin } = event;
    initialize().then((result) => {
      const answer = result ? { jsonrpc: "2.0", id: data.id, result } : data;
      dispatchEvent(new MessageEvent("message", { data: answer, origin, source: host }));
    });
    return true;
  }

  function reportHeight() {
    const root = document.documentElement;
    const content = root.scrollHeight > innerHeight ? root.scrollHeight : root.getBoundingClientRect().height;
    // A page that fills its frame has no height of its own, and one that overfills it would grow for ever.
    const height = Math.min(Math.ceil(content) || USUAL_HEIGHT, MAX_HEIGHT);
    const widgetReports = seen.reportedHeight !== undefined && seen.reportedHeight !== sentHeight;
    if (widgetReports || height === sentHeight) return;
    seen.reportedHeight = sentHeight = height;
    post({ method: "ui/notifications/size-changed", params: { height } });
  }

  let waited = 0;
  let hadItsTurn = false;
  function poll() {
    later(poll, POLL_MS);
    // Until the page has loaded, its listeners may not be there to hear the result.
    if (document.readyState !== "complete") return;
    waited += POLL_MS;
    if ((!seen.asked || seen.lacksId) && !hasAsked && waited >= WAIT_FOR_WIDGET_MS) initialize();
    if (seen.confirmed) {
      reportHeight();
    } else if (hadItsTurn) {
      post({ method: "ui/notifications/initialized", params: {} });
      step({ confirmed: true });
    }
    hadItsTurn = seen.answer === "accepted";
  }

  later(poll, POLL_MS);
  return { takeOverRejection };
}
