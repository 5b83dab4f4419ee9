// Runs in the widget's frame before its own code. It reports violations, tells what work the page has
// pending (`status`), and lists what a person could see in it (`describe`).
(() => {
  if (window === top || parent !== top) return;
  const SOON_MS = 1000;
  const LATER_MS = 10000;
  const MAX_REPORTS = 200;
  const MAX_CONSOLE_LINES = 1000;
  const MAX_TEXTS = 2000;
  const { setTimeout: later, setInterval: every, clearTimeout: cancel, requestAnimationFrame: nextFrame } = window;

  // Some violations reach no console.
  let reports = 0;
  addEventListener("securitypolicyviolation", (event) => {
    if (event.disposition !== "enforce" || ++reports > MAX_REPORTS) return;
    __probeReport("violation", JSON.stringify([event.effectiveDirective, event.blockedURI]));
  }, true);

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

  // This listener is the first, so it sees the page as it was before the call.
  let textsBefore = null;
  addEventListener("message", (event) => {
    if (event.data?.method === "ui/notifications/tool-input") textsBefore ??= survey().texts.map(({ text }) => text);
  }, true);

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
  const isRunning = (animation) => animation.playState === "running";
  const isEndless = (animation) => animation.effect?.getComputedTiming().endTime === Infinity;

  async function status() {
    const before = changes;
    await frameDrawn();
    const framesBefore = framesRequested;
    await frameDrawn();
    // A delay that has come round three times is a loop, and waiting for its end is pointless.
    const due = [...timers.values()].filter((delay) => (timesFired.get(delay) ?? 0) < 3);
    const fading = document.getAnimations().some((each) => isRunning(each) && !isEndless(each));
    return {
      is_busy: changes !== before || fading || due.some((delay) => delay <= SOON_MS),
      has_timers: due.length > 0,
      has_loops: intervals.size > 0 || timers.size > due.length || framesRequested > framesBefore,
      keeps_growing: keepsGrowing(),
      height: innerHeight,
      content_height: document.documentElement?.scrollHeight ?? 0,
    };
  }

  // ---- What there is to see

  const MEDIA = "img, svg, canvas, video, audio, iframe, progress, meter";
  const CONTROLS = "button, select, textarea, input, summary, audio[controls], video[controls], "
    + "[contenteditable], [role=button], [role=tab], [role=slider], [onclick]";
  const FIELDS = "textarea, select, input:not([type=checkbox], [type=radio], [type=range], [type=color], "
    + "[type=password], [type=file])";
  const SPINNERS = "progress:indeterminate, [role=progressbar]:not([aria-valuenow]), svg:has([repeatCount=indefinite])";

  const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;
  const hasColour = (colour) => !/^(transparent|rgba\(.*, 0\))$/.test(colour);

  function childrenOf(element) {
    const assigned = element.assignedNodes?.() ?? [];
    return assigned.length ? assigned : (element.shadowRoot ?? element).childNodes;
  }

  function containerOf(element) {
    if (!/^(fixed|absolute)$/.test(getComputedStyle(element).position)) return parentOf(element);
    const anchor = element.offsetParent;
    return anchor && getComputedStyle(anchor).position !== "static" ? anchor : null;
  }

  // What is left of a box once its ancestors have cut it: null if nothing, and empty if it takes scrolling.
  function clipped({ left, top, right, bottom }, element) {
    for (let each = element; each && !each.matches("html, body"); each = containerOf(each)) {
      const style = getComputedStyle(each);
      if (style.overflow === "visible" || /^(inline|contents)$/.test(style.display)) continue;
      const edge = each.getBoundingClientRect();
      [top, bottom] = [Math.max(top, edge.top), Math.min(bottom, edge.bottom)];
      [left, right] = [Math.max(left, edge.left), Math.min(right, edge.right)];
      const isOutside = bottom <= top || right <= left;
      if (isOutside && /auto|scroll/.test(style.overflow) && edge.height > 1) return [0, 0, 0, 0];
    }
    const isLeft = bottom - Math.max(top, -scrollY) > 1 && right - Math.max(left, -scrollX) > 1;
    return isLeft ? [left, top, right, bottom].map(Math.round) : null;
  }

  function draws(element, style) {
    if (element.matches(`${MEDIA}, ${CONTROLS}`) || style.backgroundImage !== "none") return true;
    const isDecorated = hasColour(style.backgroundColor) || parseFloat(style.borderWidth) > 0;
    return isDecorated && !element.matches("html, body");
  }

  // Walks the page, with its open shadow roots and its frames of the same origin.
  function survey() {
    const found = { texts: [], spinners: [], painted: false, has_controls: false };
    let lastBlock = null;

    function addText(text, box, block) {
      const last = found.texts.at(-1);
      if (block === lastBlock) {
        last.text += text;
        if (box) last.box = last.box.map((side, index) => (index < 2 ? Math.min : Math.max)(side, box[index]));
      } else if (box) {
        found.texts.push({ text, box });
        [lastBlock, found.painted] = [block, true];
      }
    }

    function visit(element, block, isShown, x, y) {
      const style = getComputedStyle(element);
      if (style.display === "none" || style.opacity === "0" || found.texts.length >= MAX_TEXTS) return;
      if (style.display !== "contents") isShown = element.checkVisibility({ visibilityProperty: true });
      if (!/^(inline|contents)$/.test(style.display)) block = element;
      const place = (thing) => clipped(thing.getBoundingClientRect(), element)?.map((side, i) => side + (i % 2 ? y : x));
      if (element.localName === "br") lastBlock = null;
      if (isShown) {
        found.painted ||= draws(element, style) && Boolean(place(element));
        found.has_controls ||= element.matches(CONTROLS) && !element.disabled && Boolean(place(element));
        if (element.matches(SPINNERS)) found.spinners.push(place(element));
        if (element.matches(FIELDS)) {
          const text = element.selectedOptions?.[0]?.text ?? element.value;
          if (text) addText(text, place(element), element);
          return;
        }
        if (element.contentDocument?.body) {
          const { left, top } = element.getBoundingClientRect();
          visit(element.contentDocument.body, element, true, Math.round(x + left), Math.round(y + top));
        }
      }
      for (const node of childrenOf(element)) {
        if (node.nodeType === Node.ELEMENT_NODE) visit(node, block, isShown, x, y);
        if (node.nodeType !== Node.TEXT_NODE || !isShown) continue;
        const range = element.ownerDocument.createRange();
        range.selectNodeContents(node);
        const box = node.data.trim() && place(range);
        addText(box ? node.data : " ", box, block);
      }
      for (const animation of element.shadowRoot?.getAnimations() ?? []) addSpinner(animation);
    }

    function addSpinner(animation) {
      const target = animation.effect?.target;
      if (target && isRunning(animation) && isEndless(animation)) {
        found.spinners.push(clipped(target.getBoundingClientRect(), target));
      }
    }

    if (document.documentElement) visit(document.documentElement, null, true, 0, 0);
    document.getAnimations().forEach(addSpinner);
    for (const each of found.texts) each.text = each.text.trim().replace(/\s+/g, " ").toWellFormed();
    return { ...found, spinners: found.spinners.filter(Boolean) };
  }

  // As JSON text, which crosses to Python far faster than an object does.
  window.__probe = {
    status: async () => JSON.stringify(await status()),
    describe: () => JSON.stringify({ ...survey(), texts_before: textsBefore ?? [] }),
  };
})();
