// The beacon runs first in a view. It watches the widget, and reports to the tap through the host's bridge.
// views.py joins these lines into one, so end each statement with a semicolon and give comments their own lines.
// The fields of a report are those of BeaconReport in parsers/tap_format.py.
function beacon(page, look, measureHost, experiment) {
  "use strict";
  const host = window.parent;
  document.currentScript?.remove();
  if (host === window || Date.now() > page.expires) return;

  // A strict host may tear a view down for a request before the handshake, so a slow page gets its time.
  const FIRST_EARLY_REPORT_MS = 6000;
  // Claude has stopped waiting by then.
  const LAST_EARLY_REPORT_MS = 65000;
  const SETTLED_MS = 5000;
  const QUIET_MS = 1500;
  const POLL_MS = 250;
  const LAST_POLL_MS = 200000;
  const READ_TIMEOUT_MS = 2500;
  const CALL_TIMEOUT_MS = 30000;
  const MAX_REPORTS = 24;
  const MAX_REPORT_BYTES = 1450;
  // Looking at a large page takes a while, so it may have at most this share of the time.
  const LOOKING_SHARE = 0.05;
  const LONGEST_LOADER = 500;
  const MANY_CALLS = 3;

  // The widget may replace these.
  const later = setTimeout.bind(window);
  const clock = performance.now.bind(performance);
  const { stringify } = JSON;

  const began = clock();
  const age = () => Math.round(clock() - began);
  const token = Math.random().toString(36).slice(2, 12);
  const ownPrefix = `renderjournal-${token}-`;
  const isOwn = (message) => String(message.id).startsWith(ownPrefix);
  const seen = { earlyRequests: [], toolCalls: {}, errors: [], warnings: [], violations: [], failedLoads: [] };
  let lastStep = 0;
  let retired = false;

  // A host may write a second page into the same window.
  const RETIRE = Symbol.for("renderjournal.beacon");
  window[RETIRE]?.();
  window[RETIRE] = () => { retired = true; };

  const clip = (value, length) => String(value).slice(0, length).replace(/\p{Surrogate}/gu, "?");
  const count = (value) => Math.min(Math.max(Math.round(value) || 0, 0), 1e9);

  function note(list, limit, item) {
    if (list.length < limit && !list.some((each) => stringify(each) === stringify(item))) list.push(item);
    checkSoon();
  }

  function step(changes) {
    Object.assign(seen, changes);
    lastStep = age();
    checkSoon();
  }

  // No fault of ours may surface in the widget.
  const safely = (action) => (...values) => {
    try {
      if (!retired) action(...values);
    } catch {}
  };

  // ---- Messages

  const awaited = new Map();
  let requests = 0;
  let initializeId;
  let resultCame;
  const unanswered = new Set();

  const post = (message) => host.postMessage({ jsonrpc: "2.0", ...message }, "*");

  function request(method, params, timeout) {
    return new Promise((resolve) => {
      const id = ownPrefix + ++requests;
      awaited.set(id, resolve);
      later(() => resolve({}), timeout);
      post({ id, method, params });
    });
  }

  const onOutgoing = safely((message) => {
    const { id, method, params } = message;
    // A host drops what is not JSON-RPC.
    if (message.jsonrpc !== "2.0" || typeof method !== "string" || isOwn(message)) return;
    if (id !== undefined && /^(tools|resources)\//.test(method)) unanswered.add(id);
    if (method === "ui/initialize") {
      initializeId = id;
      const faults = { invalidParams: invalidParams(params), hasClientInfo: Boolean(params?.clientInfo), lacksId: id === undefined };
      if (seen.answer !== "accepted") step({ asked: true, ...faults });
    } else if (method === "ui/notifications/initialized") {
      step({ confirmed: true });
    } else if (method === "ui/notifications/size-changed" && typeof params?.height === "number") {
      given.measureFrame(seen.reportedHeight !== undefined);
      seen.reportedHeight = count(params.height);
      checkSoon();
    } else if (id !== undefined && method !== "ping" && !seen.confirmed) {
      note(seen.earlyRequests, 3, clip(method, 40));
    }
    if (method === "tools/call" && Object.keys(seen.toolCalls).length < 8) {
      const name = clip(params.name, 64);
      seen.toolCalls[name] = Math.min((seen.toolCalls[name] ?? 0) + 1, MANY_CALLS);
      checkSoon();
    }
  });

  const onIncoming = safely((event) => {
    const message = event.data;
    if (isOwn(message)) {
      // The official SDK complains of a reply that it did not ask for.
      event.stopImmediatePropagation();
      if (!message.method) awaited.get(message.id)?.(message);
      return;
    }
    safely(eyes.hear)(message);
    if (!message.method) unanswered.delete(message.id);
    if (message.method === "ui/notifications/tool-result") {
      // A widget that posts to window.top cannot be overheard, but a result shows that it confirmed.
      if (seen.answer === "accepted" && initializeId === undefined) seen.confirmed = true;
      const structured = (message.params?.structuredContent ?? null) !== null;
      resultCame ??= age();
      if (!seen.resultHash) step({ resultHash: hashOfText(message.params), structured });
    } else if (message.method === "ui/notifications/tool-cancelled") {
      step({ cancelled: true });
    } else if (isAnswerToInitialize(message)) {
      if (message.error && helper?.takeOverRejection(event)) return;
      step({ asked: true, answer: message.error ? "rejected" : "accepted" });
      if (message.result) given.takeAnswer(message.result);
    }
  });

  function invalidParams(params) {
    const valid = {
      appInfo: typeof params?.appInfo?.name === "string" && typeof params.appInfo.version === "string",
      appCapabilities: params?.appCapabilities?.constructor?.name === "Object",
      protocolVersion: typeof params?.protocolVersion === "string",
    };
    return Object.keys(valid).filter((name) => !valid[name]);
  }

  function isAnswerToInitialize(message) {
    if (message.method || seen.answer === "accepted") return false;
    if (initializeId === undefined) return Boolean(message.result?.hostInfo);
    return message.id === initializeId && Boolean(message.result || message.error);
  }

  // CRC-32 of UTF-16, as in messages.py. crypto.subtle is missing from some sandboxes.
  function hashOfText(result) {
    const blocks = [result?.content].flat().filter((block) => typeof block?.text === "string");
    const text = blocks.map((block) => block.text).join("\n");
    let crc = -1;
    for (let index = 0; index < text.length; index++) {
      crc ^= text.charCodeAt(index);
      for (let bit = 0; bit < 16; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return (~crc >>> 0).toString(16);
  }

  function overhearWidget() {
    try {
      host.addEventListener("message", (event) => event.source === window && onOutgoing(event.data), true);
    } catch {
      standInForHost();
    }
  }

  // A parent of another origin cannot be listened to.
  function standInForHost() {
    function postMessage(...values) {
      host.postMessage(...values);
      onOutgoing(values[0]);
    }
    const standIn = new Proxy({}, {
      get(_, key) {
        if (key === "postMessage") return postMessage;
        if (key === "window" || key === "self" || key === "frames") return standIn;
        return key === "focus" || key === "blur" || key === "close" ? () => host[key]() : host[key];
      },
      set: (_, key, value) => Reflect.set(host, key, value),
      has: (_, key) => key in host,
    });
    window.parent = standIn;
    // The official SDK drops a message unless its source is window.parent.
    const source = Object.getOwnPropertyDescriptor(MessageEvent.prototype, "source");
    Object.defineProperty(MessageEvent.prototype, "source", {
      ...source,
      get() {
        const sender = source.get.call(this);
        return sender === host ? standIn : sender;
      },
    });
    giveNativesTheHost((value) => (value === standIn ? host : value));
  }

  // The browser's own functions take only a real window: as an event's source or view, or as `this`.
  function giveNativesTheHost(real) {
    const method = { apply: (native, self, values) => Reflect.apply(native, real(self), values.map(real)) };
    const withRealValues = (init) => (init && typeof init === "object" ? new Proxy({}, { get: (_, key) => real(init[key]) }) : init);
    const maker = { construct: (native, values, target) => Reflect.construct(native, values.map((each, index) => (index ? withRealValues(each) : each)), target) };
    for (const name of Object.getOwnPropertyNames(window).filter((each) => /^[A-Z]\w*Event$/.test(each))) {
      const { prototype } = window[name];
      if (name !== "MessageEvent" && !("view" in prototype)) continue;
      window[name] = prototype.constructor = new Proxy(window[name], maker);
      if (prototype[`init${name}`]) prototype[`init${name}`] = new Proxy(prototype[`init${name}`], method);
    }
    window.postMessage = new Proxy(window.postMessage, {
      apply(native, self, values) {
        Reflect.apply(native, real(self), values);
        if (real(self) !== self) onOutgoing(values[0]);
      },
    });
  }

  // ---- Work: a page that has some left may yet begin its handshake

  let lastWork = 0;
  let lastPoll = 0;
  let fetches = 0;
  const endedLoads = new WeakSet();
  const onLoadEnd = (event) => endedLoads.add(event.target);

  function watchWork() {
    window.fetch = new Proxy(window.fetch, {
      apply(native, self, values) {
        const response = Reflect.apply(native, self, values);
        if (seen.confirmed) return response;
        fetches++;
        return response.finally(() => fetches--);
      },
    });
    const work = new PerformanceObserver((list) => {
      if (list.getEntries().some((entry) => entry.entryType === "resource" || entry.name === "self")) lastWork = age();
      if (seen.confirmed) work.disconnect();
    });
    work.observe({ entryTypes: ["resource", "longtask"].filter((type) => PerformanceObserver.supportedEntryTypes.includes(type)) });
  }

  function isLoading(script) {
    if (script.src) return !script.noModule && /^$|module|javascript/.test(script.type) && !endedLoads.has(script);
    // No event tells of a pending import(), which is how a short script often starts the whole widget.
    const address = script.text.length < LONGEST_LOADER && /\bimport\(\s*["'`]([^"'`]+)/.exec(script.text)?.[1];
    return Boolean(address) && !seen.errors.length && !performance.getEntriesByName(resolved(address)).length;
  }

  function isAtWork() {
    if (document.readyState !== "complete" || fetches || [...document.scripts].some(isLoading)) lastWork = age();
    // A timer that comes late shows a blocked thread, also where long tasks are not reported.
    return age() - lastPoll > QUIET_MS || age() - Math.max(lastWork, lastStep) < QUIET_MS;
  }

  // ---- Faults

  const onError = safely((event) => {
    const element = event.target;
    if (element !== window) {
      const address = element.getAttribute(element.rel === "stylesheet" ? "href" : "src");
      if (address) note(seen.failedLoads, 5, [clip(element.localName, 20), withoutQuery(resolved(address))]);
    } else if (!/^ResizeObserver loop/.test(event.message) && !/^[\w-]+-extension:/.test(event.filename)) {
      noteUnhandled(event, String(event.message).replace(/^Uncaught /, ""), event.lineno);
    }
  });

  const onRejection = safely((event) => {
    const { reason } = event;
    noteUnhandled(event, reason?.message ? `${reason.name ?? "Error"}: ${reason.message}` : reason, 0);
  });

  // The widget's own listener runs after ours, and may declare the error handled.
  function noteUnhandled(event, text, line) {
    later(safely(() => event.defaultPrevented || note(seen.errors, 5, [clip(text, 200), count(line)])));
  }

  const onViolation = safely((event) => {
    const origin = originOf(event.blockedURI) ?? event.blockedURI;
    // Libraries try eval and fall back. One that does not fall back throws, which is reported.
    const isHarmless = event.disposition !== "enforce" || /^(wasm-)?eval$/.test(origin);
    if (!isHarmless) note(seen.violations, 8, [clip(event.effectiveDirective, 30), clip(origin, 100)]);
    if (event.disposition === "enforce") given.takePolicy(event.originalPolicy);
  });

  function overhearSdk() {
    const onWarning = safely((text) => /^\[ext-apps\] ("|App\.)/.test(typeof text === "string" && text) && note(seen.warnings, 2, clip(text, 90)));
    console.warn = new Proxy(console.warn, {
      apply(native, self, values) {
        onWarning(values[0]);
        return Reflect.apply(native, self, values);
      },
    });
  }

  const originOf = (address) => /\w+:\/\/[^/]*/.exec(address)?.[0];
  // In a blob: or about: page a relative URL does not resolve, and stays as it is.
  function resolved(address) {
    try {
      return new URL(address, document.baseURI).href;
    } catch {
      return address;
    }
  }

  const withoutQuery = (address) => clip(address.replace(/[?#].*|(?<=^data:).*/s, ""), 120);

  function listen() {
    addEventListener("message", onIncoming, true);
    addEventListener("error", onError, true);
    for (const type of ["load", "error"]) document.addEventListener(type, onLoadEnd, true);
    addEventListener("unhandledrejection", onRejection, true);
    addEventListener("securitypolicyviolation", onViolation, true);
  }

  // ---- Pixels

  let observedRoot;
  let nextLook = 0;
  // What the person does afterwards, such as closing the panel, is not a fault.
  let isShownForGood = false;
  const viewport = new IntersectionObserver((entries) => {
    if (entries.some((entry) => entry.isIntersecting)) seen.inView = true;
    checkSoon();
  });

  function measure() {
    if (isShownForGood || !document.documentElement) return;
    if (!seen.inView) {
      // Observing anew gives a fresh answer, also for a root that document.open() has replaced.
      if (observedRoot) viewport.unobserve(observedRoot);
      observedRoot = document.documentElement;
      viewport.observe(observedRoot);
    }
    given.measureFrame(seen.reportedHeight !== undefined);
    seen.width = count(innerWidth);
    seen.height = count(innerHeight);
    // A widget that posts to window.top cannot be overheard, so it may well have reported its size.
    if (initializeId !== undefined) seen.contentHeight = count(document.documentElement.scrollHeight);
    if (age() >= nextLook || !seen.picture !== !seen.resultHash) lookAtPage();
    isShownForGood = isSettled() && seen.inView && !seen.neverPainted && seen.height > 0 && Boolean(seen.picture?.showsData);
  }

  function lookAtPage() {
    const start = age();
    const found = eyes.survey();
    const { picture, readable } = eyes.read(found, { expected: page.expected });
    seen.hasContent = found.painted;
    // A hidden frame may intersect, but is not painted. WebKit tells a frame nothing of paints.
    const knowsPaints = PerformanceObserver.supportedEntryTypes.includes("paint");
    seen.neverPainted = knowsPaints && readable.length > 0 && !performance.getEntriesByType("paint").length;
    if (unanswered.size && !picture.changed) picture.changed = null;
    // The beacon does not read what the widget fetches, so it may be showing that.
    if (performance.getEntriesByType("resource").some((each) => /^(fetch|xml)/.test(each.initiatorType))) {
      Object.assign(picture, { hasOwnData: true, isOnlyMessage: false });
    }
    if (seen.resultHash) seen.picture = Object.fromEntries(Object.entries(picture).filter(([key, value]) => value || key === "changed"));
    nextLook = start + (age() - start) / LOOKING_SHARE;
  }

  // ---- Reports

  function isSettled() {
    const hasLoaded = document.readyState === "complete" || Boolean(seen.resultHash) || age() > 3 * SETTLED_MS;
    const hadTimeToDraw = !seen.resultHash || seen.picture?.showsData || age() - resultCame >= SETTLED_MS;
    return hasLoaded && hadTimeToDraw && age() >= SETTLED_MS && age() - lastStep >= QUIET_MS;
  }

  function encodedReport() {
    const { uri, hash: pageHash, experiments } = page;
    const origin = clip(originOf(document.baseURI) ?? "", 120);
    const report = { ...seen, page: token, origin, uri, pageHash, experiments, age: age(), settled: isSettled() };
    if (stringify(given.reading) !== toldOfHost) report.host = given.reading;
    const bytes = () => new TextEncoder().encode(stringify(report));
    // The 2026 era copies the URI into a header, so the longest list gives way until the report fits.
    while (bytes().length > MAX_REPORT_BYTES) {
      const lists = ["failedLoads", "violations", "errors"].filter((key) => report[key].length);
      if (!lists.length) break;
      const [longest] = lists.sort((one, other) => report[other].length - report[one].length);
      report[longest] = report[longest].slice(0, -1);
      // The next report has room for it.
      if (report.host) lastNews = undefined;
    }
    if (bytes().length > MAX_REPORT_BYTES) delete report.host;
    return btoa(String.fromCharCode(...bytes())).replace(/\+/g, "-").replace(/\//g, "_").replace(/=/g, "");
  }

  const CHANNELS = [
    () => request("resources/read", { uri: `${page.reportUri}?r=${encodedReport()}` }, READ_TIMEOUT_MS),
    () => request("tools/call", { name: page.reportTool, arguments: { report: encodedReport() } }, CALL_TIMEOUT_MS),
  ];
  let workingChannel;
  let lastNews;
  let toldOfHost;
  let reports = 0;
  let isSending = false;
  // A host that refuses a request before the handshake may grant it afterwards.
  const failures = { before: 0, after: 0 };

  async function send(phase) {
    isSending = true;
    reports++;
    for (const channel of workingChannel ? [workingChannel] : CHANNELS) {
      const ofHost = stringify(given.reading);
      const { result } = await channel();
      if (stringify(result ?? "").includes("renderjournal: received")) {
        [workingChannel, toldOfHost] = [channel, ofHost];
        isSending = false;
        return checkSoon();
      }
    }
    failures[phase]++;
    lastNews = undefined;
    isSending = false;
  }

  // What is worth a report. A widget that waits for its result says so again each time that its age doubles.
  function news() {
    const isWaiting = seen.confirmed && !seen.resultHash && !seen.cancelled && isSettled();
    const waited = isWaiting ? Math.floor(Math.log2(Math.min(age(), LAST_POLL_MS) / SETTLED_MS)) : 0;
    const sizes = { width: seen.width > 0, height: seen.height > 0, reportedHeight: seen.reportedHeight === 0, contentHeight: seen.contentHeight > seen.height };
    return stringify([{ ...seen, ...sizes, picture: { ...seen.picture, textLength: 0 } }, given.reading, isSettled(), waited]);
  }

  const check = safely(() => {
    const phase = seen.confirmed ? "after" : "before";
    const isRefused = failures[phase] >= (workingChannel ? 3 : 1);
    if (isSending || isRefused || reports >= MAX_REPORTS) return;
    if (!seen.confirmed && (isAtWork() || age() < FIRST_EARLY_REPORT_MS) && age() < LAST_EARLY_REPORT_MS) return;
    measure();
    if (news() === lastNews) return;
    lastNews = news();
    send(phase).catch(() => {});
  });

  let isCheckDue = false;
  function checkSoon() {
    if (isCheckDue) return;
    isCheckDue = true;
    later(() => {
      isCheckDue = false;
      check();
    }, isSettled() ? 4 * POLL_MS : POLL_MS);
  }

  function poll() {
    if (age() - lastPoll > QUIET_MS) lastWork = age();
    lastPoll = age();
    if (isShownForGood || retired || (age() > LAST_POLL_MS && isSettled())) return;
    checkSoon();
    later(poll, POLL_MS);
  }

  const given = measureHost(page.declared);
  const helper = experiment?.({ host, seen, post, request, step, later });
  const eyes = look(listen);
  listen();
  safely(overhearWidget)();
  safely(watchWork)();
  safely(overhearSdk)();
  safely(measure)();
  poll();
  // A hidden frame's timers run once a second, which would make the polled reports late.
  for (const due of [SETTLED_MS, FIRST_EARLY_REPORT_MS]) later(check, due + 20);
}
