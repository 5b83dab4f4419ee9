// Runs in the widget's frame before its own code. It reports violations, tells what work the page has
// pending (`status`), and asks look.js what a person could see in it.
function watch(look, recordFields) {
  if (window === top || parent !== top) return;
  // The host's page passes a rerun's options as the frame's name.
  const fields = window.name ? recordFields(JSON.parse(window.name)) : null;
  window.name = "";
  const SOON_MS = 1000;
  const LATER_MS = 10000;
  const MAX_REPORTS = 200;
  const MAX_CONSOLE_LINES = 1000;
  const { setTimeout: later, setInterval: every, clearTimeout: cancel, requestAnimationFrame: nextFrame } = window;

  // Some violations reach no console.
  let reports = 0;
  function onViolation(event) {
    if (event.disposition !== "enforce" || ++reports > MAX_REPORTS) return;
    __probeReport("violation", JSON.stringify([event.effectiveDirective, event.blockedURI]));
  }

  // A syntax error has no stack, and only this event tells its place.
  function onError({ error, filename, lineno, colno }) {
    if (error instanceof SyntaxError && ++reports <= MAX_REPORTS) __probeReport("place", `${filename}:${lineno}:${colno}`);
  }

  // These listeners are the first, so they see the page as it was before the call.
  function onMessage({ data }) {
    page.hear(data);
    fields?.hear(data);
  }
  function listen() {
    addEventListener("securitypolicyviolation", onViolation, true);
    addEventListener("message", onMessage, true);
    addEventListener("error", onError, true);
  }
  const page = look(listen);
  listen();

  // A loop that logs would bury the connection to the browser, so the console goes quiet after a while.
  // Wrapping its functions would hide each line's place, so the getters count and hand out the real ones.
  let logged = 0;
  for (const level of ["log", "debug", "info", "warn", "error"]) {
    let write = console[level];
    Object.defineProperty(console, level, {
      get: () => (++logged > MAX_CONSOLE_LINES ? () => {} : write),
      set: (replacement) => { write = replacement; },
    });
  }

  // ---- Pending work. Knowing what is about to run spares a fixed wait for it.

  const timers = new Map(); // id -> delay
  const intervals = new Set();
  const timesFired = new Map(); // delay -> count
  let changes = 0;
  let framesRequested = 0;

  new MutationObserver(() => changes++).observe(document, {
    subtree: true, childList: true, attributes: true, characterData: true,
  });

  // A page that overflows by the same amount after every resize is sized by its frame, and never fits.
  let overflow = 0;
  let sameOverflows = 0;
  const keepsGrowing = () => sameOverflows >= 6;
  addEventListener("resize", () => {
    const now = document.documentElement.scrollHeight - innerHeight;
    sameOverflows = now > 0 && Math.abs(now - overflow) <= 1 ? sameOverflows + 1 : 0;
    overflow = now;
    if (!keepsGrowing()) changes++;
  });

  window.setTimeout = (handler, delay, ...rest) => {
    const id = later(handler, delay, ...rest);
    const wait = Number(delay) || 0;
    if (wait <= LATER_MS) {
      timers.set(id, wait);
      later(() => timers.delete(id) && timesFired.set(wait, (timesFired.get(wait) ?? 0) + 1), wait);
    }
    return id;
  };
  window.setInterval = (...parameters) => {
    const id = every(...parameters);
    intervals.add(id);
    return id;
  };
  window.clearTimeout = window.clearInterval = (id) => {
    timers.delete(id);
    intervals.delete(id);
    cancel(id);
  };
  window.requestAnimationFrame = (callback) => {
    framesRequested++;
    return nextFrame(callback);
  };

  const frameDrawn = () => new Promise((resolve) => {
    nextFrame(resolve);
    later(resolve, 100);
  });

  async function status() {
    const before = changes;
    await frameDrawn();
    const framesBefore = framesRequested;
    await frameDrawn();
    // A delay that has come round three times is a loop, and waiting for its end is pointless.
    const due = [...timers.values()].filter((delay) => (timesFired.get(delay) ?? 0) < 3);
    const fading = document.getAnimations().some((each) => each.playState === "running" && !page.isEndless(each));
    return {
      is_busy: changes !== before || fading || due.some((delay) => delay <= SOON_MS),
      has_timers: due.length > 0,
      has_loops: intervals.size > 0 || timers.size > due.length || framesRequested > framesBefore,
      keeps_growing: keepsGrowing(),
      height: innerHeight,
      content_height: document.documentElement?.scrollHeight ?? 0,
      scrolls_sideways: document.documentElement?.scrollWidth > innerWidth + 8 && !page.isFrameLocked("overflowX"),
      can_scroll: !document.documentElement || !page.isFrameLocked("overflowY"),
    };
  }

  // As JSON text, which crosses to Python far faster than an object does.
  let found;
  window.__probe = {
    status: async () => JSON.stringify(await status()),
    survey() {
      found = page.survey();
      const { texts, spinners, painted, innerOverflow } = found;
      return JSON.stringify({ boxes: texts.map(({ box }) => box), spinners, painted, inner_overflow: innerOverflow });
    },
    hearFetched: (text) => JSON.stringify(page.hearFetched(text)),
    missingFields: () => JSON.stringify(fields.missing()),
    isInReach: page.isInReach,
    read: (options) => JSON.stringify(page.read(found, JSON.parse(options))),
  };
}
