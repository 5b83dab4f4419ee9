// What the host gives a page: its answer to ui/initialize, the frame, and its policy where the browser reveals it.
// It is joined into one line, as beacon.js is. The fields are those of HostReading in parsers/tap_format.py.
function measureHost(declared) {
  const MOST_PIXELS = 10000;
  const LONGEST_POLICY = 700;
  const KEYS = { "connect-src": "connectDomains", "frame-src": "frameDomains", "base-uri": "baseUriDomains" };
  const META = "meta[http-equiv=Content-Security-Policy i]";

  const agent = navigator.userAgent;
  const browser = /Chrome\//.test(agent) ? "Chromium" : /Firefox\//.test(agent) ? "Firefox" : /WebKit/.test(agent) ? "WebKit" : null;
  const reading = { browser, isOpaque: origin === "null" };

  const pixels = (value) => Math.min(Math.max(Math.round(value) || 0, 0), MOST_PIXELS);
  const text = (value) => String(value ?? "").replace(/[^ -~]/g, "?").slice(0, 40);
  const oneOf = (value, ...known) => (known.includes(value) ? value : null);
  const withoutPath = (source) => String(source).replace(/([^/:])\/.*/, "$1");

  // A frame that is still hidden has no size yet. Once the widget has asked for a height, it is not the first.
  function measureFrame(hasAskedForHeight) {
    reading.width ||= pixels(innerWidth);
    if (!hasAskedForHeight) reading.firstHeight ||= pixels(innerHeight);
  }

  function takeAnswer({ hostInfo, hostCapabilities, hostContext: context }) {
    Object.assign(reading, {
      name: text(hostInfo?.name),
      version: text(hostInfo?.version),
      platform: oneOf(context?.platform, "web", "desktop", "mobile"),
      capabilities: Object.keys(hostCapabilities ?? {}).slice(0, 16).map(text),
      displayModes: [context?.availableDisplayModes ?? []].flat().slice(0, 4).map(text),
      theme: oneOf(context?.theme, "light", "dark"),
      hasStyles: Object.keys(context?.styles?.variables ?? {}).length > 0,
      tellsLayout: Boolean(context?.containerDimensions),
      tellsTool: Boolean(context?.toolInfo),
      maxHeight: pixels(context?.containerDimensions?.maxHeight),
    });
  }

  // To provoke a violation would put an error into the host's logs, so only those that happen anyway count.
  function takePolicy(policy) {
    if (reading.csp || [...document.querySelectorAll(META)].some((meta) => meta !== hostsMeta && meta.content.trim() === policy.trim())) return;
    const csp = {};
    for (const [directive, ...sources] of policy.split(";").map((each) => each.trim().split(/\s+/))) {
      if (!/-src|^base-uri$|^form-action$/.test(directive)) continue;
      const key = KEYS[directive] ?? "resourceDomains";
      const own = (declared[key] ?? []).map(withoutPath);
      const words = sources.filter((each) => !/^'(nonce|sha)/.test(each)).map(withoutPath);
      csp[directive] = [...new Set(words.map((word) => (own.includes(word) ? key : word)))].join(" ");
    }
    const fits = JSON.stringify(csp).length <= LONGEST_POLICY && Object.values(csp).every((each) => each.length <= 400);
    if (fits && Object.keys(csp).length <= 20) Object.assign(reading, { csp, declared: Object.keys(declared) });
  }

  // The beacon stands before any policy of the page's own, so one that is here already is the host's.
  const hostsMeta = document.querySelector(META);
  if (hostsMeta) takePolicy(hostsMeta.content);
  measureFrame();
  return { reading, measureFrame, takeAnswer, takePolicy };
}
