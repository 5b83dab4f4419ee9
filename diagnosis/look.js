// What a page shows of a call. The probe's browser and the tap's beacon both run this, before the widget's own code.
// The beacon gets it as one line of ASCII, so end each statement with a semicolon and give comments their own lines.
// `listen` adds the caller's listeners. It runs again whenever the page is rewritten, which removes them all.
function look(listen) {
  "use strict";
  const MAX_TEXTS = 2000;
  const MAX_ELEMENTS = 10000;
  const MAX_VALUES = 5000;
  const MAX_OPTIONS = 50;
  const LONGEST_ERROR = 300;
  const LONGEST_MESSAGE = 200;
  const MOST_LINES_OF_MESSAGE = 4;
  const LARGEST_ICON = 100;
  const HALF_A_LINE = 8;
  // The difference in a colour channel, out of 255, up to which two colours look alike.
  const FAINT = 10;

  // ---- What there is to see

  const OPAQUE = "canvas, video, iframe, object, embed";
  const MEDIA = `${OPAQUE}, img, svg, audio, progress, meter`;
  const CONTROLS = "button, select, textarea, input, summary, audio[controls], video[controls], "
    + "[contenteditable], [role=button], [role=tab], [role=slider], [onclick]";
  const FIELDS = "textarea, select, input:not([type=checkbox], [type=radio], [type=range], [type=color], "
    + "[type=password], [type=file])";
  const SPINNERS = "progress:indeterminate, [role=progressbar]:not([aria-valuenow]), [repeatCount=indefinite]";

  // An element does not tell of a closed shadow root.
  const shadowRoots = new WeakMap();
  const shadowOf = (element) => element.shadowRoot ?? shadowRoots.get(element);
  const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;
  const hasColour = (colour) => !/^(transparent|none|rgba\(.*, 0\)|.*\/ 0\))$/.test(colour);
  const channels = (colour) => /^rgb\((\d+), (\d+), (\d+)\)$/.exec(colour)?.slice(1);
  const isEndless = (animation) => animation.effect?.getComputedTiming().endTime === Infinity;
  let isDark = matchMedia("(prefers-color-scheme: dark)").matches;

  function childrenOf(element) {
    const assigned = element.assignedNodes?.() ?? [];
    return assigned.length ? assigned : (shadowOf(element) ?? element).childNodes;
  }

  function containerOf(element) {
    if (!/^(fixed|absolute)$/.test(getComputedStyle(element).position)) return parentOf(element);
    const anchor = element.offsetParent;
    return anchor && getComputedStyle(anchor).position !== "static" ? anchor : null;
  }

  // The root's overflow is the viewport's, and so is the body's if the root sets none.
  const scrollsViewport = (element) =>
    element.matches("html") || (element.matches("body") && getComputedStyle(element.parentElement).overflow === "visible");

  // What is left of a box once its ancestors have cut it: null if nothing, and empty if it takes scrolling.
  function clipped({ left, top, right, bottom }, element) {
    for (let each = element; each && !scrollsViewport(each); each = containerOf(each)) {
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

  // Only a script can scroll past an edge whose overflow is hidden.
  function isFrameLocked(axis) {
    const root = [document.documentElement, document.body].findLast((each) => each && scrollsViewport(each));
    return /hidden|clip/.test(getComputedStyle(root)[axis]);
  }

  // Says what cuts off a box's right side where no person can scroll to it. An ellipsis or a slide is meant so.
  function cutter({ right }, element) {
    for (let each = element; each && !scrollsViewport(each); each = containerOf(each)) {
      const style = getComputedStyle(each);
      const isMeant = style.textOverflow === "ellipsis" || style.transform !== "none" || style.position === "fixed";
      if (isMeant || each.ownerSVGElement || /auto|scroll/.test(style.overflowX)) return null;
      if (style.overflowX === "visible") continue;
      const edge = each.getBoundingClientRect();
      if (right > edge.right + HALF_A_LINE) return edge.width > 1 && edge.height > 1 ? "box" : null;
    }
    return right > innerWidth + HALF_A_LINE && isFrameLocked("overflowX") ? "frame" : null;
  }

  // Whether a person could get at it, by scrolling if need be.
  function isInReach(element) {
    const box = element.getBoundingClientRect();
    const isRight = box.left >= innerWidth && cutter(box, element);
    const isBelow = box.top >= innerHeight && isFrameLocked("overflowY");
    const left = clipped(box, parentOf(element));
    return Boolean(left) && !isRight && !(isBelow && left.some(Boolean));
  }

  function draws(element, style) {
    if (element.matches(`${MEDIA}, ${CONTROLS}`) || style.backgroundImage !== "none") return true;
    if (["::before", "::after"].some((part) => !/^(none|normal)$/.test(getComputedStyle(element, part).content))) return true;
    const isDecorated = hasColour(style.backgroundColor) || parseFloat(style.borderWidth) > 0;
    return isDecorated && !element.matches("html, body");
  }

  // As far as styles can tell. `backdrop` is the colour behind the text, or null over an image.
  function isFaint(element, style, backdrop) {
    if (!backdrop || style.textShadow !== "none" || parseFloat(style.webkitTextStrokeWidth) > 0) return false;
    const colour = element.ownerSVGElement ? style.fill : style.webkitTextFillColor;
    if (!hasColour(colour)) return true;
    const [ink, paper] = [channels(colour), channels(backdrop)];
    if (element.ownerSVGElement) return false;
    return ink && paper ? ink.every((value, index) => Math.abs(value - paper[index]) <= FAINT) : colour === backdrop;
  }

  // Walks the page, with its shadow roots and its frames of the same origin.
  function survey() {
    const found = { texts: [], cut: [], spinners: [], roots: [document], innerOverflow: 0 };
    Object.assign(found, { painted: false, hasControls: false, hasOpaqueParts: false, hasPictures: false });
    let elementsLeft = MAX_ELEMENTS;
    let lastBlock = null;

    function addText(text, box, block, faint) {
      const last = found.texts.at(-1);
      if (block === lastBlock && (!box || faint === last.faint)) {
        last.text += text;
        if (box) last.box = last.box.map((side, index) => (index < 2 ? Math.min : Math.max)(side, box[index]));
      } else if (box) {
        found.texts.push({ text, box, faint });
        [lastBlock, found.painted] = [block, true];
      }
    }

    function visit(element, { block, isShown, backdrop, x, y }) {
      if (found.texts.length >= MAX_TEXTS || --elementsLeft < 0) {
        found.painted = found.hasOpaqueParts = true;
        return;
      }
      const style = getComputedStyle(element);
      if (style.display === "none" || style.opacity === "0") return;
      if (style.display !== "contents") isShown = style.visibility === "visible" && (element.checkVisibility?.() ?? true);
      if (!/^(inline|contents)$/.test(style.display)) block = element;
      if (style.backgroundImage !== "none" || style.backgroundClip === "text") backdrop = null;
      else if (hasColour(style.backgroundColor)) backdrop = style.backgroundColor;
      const place = (thing) => clipped(thing.getBoundingClientRect(), element)?.map((side, i) => side + (i % 2 ? y : x));
      if (element.localName === "br") lastBlock = null;
      if (element.matches(SPINNERS)) found.spinners.push(place(element.ownerSVGElement ?? element));
      if (shadowOf(element)) found.roots.push(shadowOf(element));
      if (isShown) {
        found.painted ||= draws(element, style) && Boolean(place(element));
        found.hasControls ||= element.matches(CONTROLS) && !element.disabled && Boolean(place(element));
        found.hasOpaqueParts ||= element.matches(OPAQUE);
        found.hasPictures ||= element.matches(MEDIA) && Math.min(element.clientWidth, element.clientHeight) > LARGEST_ICON;
        if (style.overflowY !== "visible" && !scrollsViewport(element) && element.clientHeight > 1) {
          found.innerOverflow = Math.max(found.innerOverflow, element.scrollHeight - element.clientHeight);
        }
        if (element.matches(FIELDS)) {
          const text = element.selectedOptions?.[0]?.text ?? element.value;
          if (text) addText(text, place(element), element, isFaint(element, style, backdrop));
          // The rest of a menu takes a click, as other text takes scrolling.
          const others = place(element) && !element.disabled ? [...(element.options ?? [])].filter((each) => !each.selected) : [];
          for (const option of others.slice(0, MAX_OPTIONS)) addText(option.text, [0, 0, 0, 0], option, false);
          return;
        }
        if (element.contentDocument?.body) {
          const { left, top } = element.getBoundingClientRect();
          visit(element.contentDocument.body, { block: element, isShown, backdrop, x: Math.round(x + left), y: Math.round(y + top) });
        }
      }
      for (const node of childrenOf(element)) {
        if (node.nodeType === Node.ELEMENT_NODE) visit(node, { block, isShown, backdrop, x, y });
        if (node.nodeType !== Node.TEXT_NODE || !isShown) continue;
        const range = element.ownerDocument.createRange();
        range.selectNodeContents(node);
        let box = node.data.trim() && place(range);
        if (node.data.trim() && found.cut.length < MAX_TEXTS) {
          const whole = range.getBoundingClientRect();
          const by = (!box || whole.right > Math.min(box[2] - x, innerWidth) + HALF_A_LINE) && cutter(whole, element);
          if (by === "frame" && whole.left >= innerWidth) box = null;
          if (by || !box) found.cut.push({ text: node.data, by });
        }
        addText(box ? node.data : " ", box, block, Boolean(box) && isFaint(element, style, backdrop));
      }
    }

    const paper = isDark ? "rgb(38, 38, 36)" : "rgb(255, 255, 255)";
    if (document.documentElement) visit(document.documentElement, { block: null, isShown: true, backdrop: paper, x: 0, y: 0 });
    for (const animation of found.roots.flatMap((root) => root.getAnimations())) {
      const target = animation.playState === "running" && isEndless(animation) && animation.effect.target;
      if (target) found.spinners.push(clipped(target.getBoundingClientRect(), target));
    }
    for (const each of found.texts) each.text = each.text.trim().replace(/\s+/g, " ").replace(/\p{Surrogate}/gu, "\ufffd");
    return { ...found, spinners: found.spinners.filter(Boolean) };
  }

  // ---- The call, by whose strings and numbers its data is recognised on the screen

  const values = { arguments: new Set(), results: new Set(), errors: new Set() };
  const numbers = new Set();
  let resultIsError = false;
  let textsBefore = null;
  let isTouched = false;

  const startOf = (text) => text.slice(0, 400).toLowerCase().trim().split(/\s+/, 8).join(" ");

  function keepValues(payload, kept) {
    const pending = [payload];
    for (let left = MAX_VALUES; pending.length && left > 0 && kept.size < MAX_VALUES;) {
      const each = pending.pop();
      if (each && typeof each === "object") {
        pending.push(...Object.values(each).slice(0, MAX_VALUES).reverse());
      } else if (typeof each === "string" || typeof each === "number") {
        const start = startOf(String(each));
        // A value of one or two characters may stand in any text by chance.
        if (start.length >= 3) kept.add(start);
        // A widget often takes a long text apart, into lines or fields.
        const parts = each.length > LONGEST_MESSAGE ? each.split(/[\n\t[\]|;]|: /, MAX_OPTIONS).map(startOf) : [];
        for (const part of parts) if (/\S \S+ \S/.test(part)) kept.add(part);
        if (kept !== values.errors && start && Number.isFinite(Number(start))) numbers.add(Math.abs(start));
        left--;
      }
    }
  }

  function parsed(text) {
    try {
      return JSON.parse(text);
    } catch {
      return text;
    }
  }

  // Many tools return their failure as data, without isError.
  const reportsFailure = (data) =>
    Boolean(data?.error && (typeof data.error === "string" || Object.keys(data.error).length && !Array.isArray(data.error)))
    || data?.status === "error" || data?.ok === false || data?.success === false;

  // Returns whether the result reports a failure.
  function keepResult(result) {
    const payloads = [result.structuredContent, result._meta, ...[result.content].flat().map((block) => parsed(block?.text))];
    for (const payload of payloads) keepValues(payload, reportsFailure(payload) ? values.errors : values.results);
    return payloads.some(reportsFailure);
  }

  // The SDK sets the root's style to measure the page, and a theme goes into the head.
  const changes = new MutationObserver((records) => {
    isTouched ||= records.some(({ target, type }) =>
      !(type === "attributes" && target === document.documentElement) && !document.head?.contains(target));
    if (isTouched) changes.disconnect();
  });

  // Takes each message from the host, before the widget does.
  function hear(message) {
    const { method, params, result } = message ?? {};
    const theme = (result?.hostContext ?? params)?.theme;
    if (theme) isDark = theme === "dark";
    if (!textsBefore && /^ui\/notifications\/tool-(input|result)/.test(method)) {
      const before = survey();
      textsBefore = before.texts.map(({ text }) => text);
      for (const root of before.roots) changes.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    }
    if (method === "ui/notifications/tool-input") keepValues(params?.arguments, values.arguments);
    if (method === "ui/notifications/tool-result" && params) resultIsError = keepResult(params);
    if (result?.content && !result.isError) keepResult(result);
  }

  // Takes the body of a reply to the widget's own fetch.
  const hearFetched = (text) => keepResult({ content: { text } });

  // ---- What it drew from the call

  // These know only English. In any language, a short new text with no value from the call is no data.
  const WAITING = new RegExp("^[^\\p{L}\\p{N}]*(?:(?:still )?(?:loading|waiting|awaiting|fetching|connecting|initiali[sz]ing)\\b(?!:).{0,60}"
    + "|please wait.{0,40}|[a-z]+ing\\b.{0,60}(?:\\.\\.\\.|\\u2026))$", "iu");
  const ERROR = new RegExp("^[^\\p{L}\\p{N}]*(?:\\w*error|failed|oops)\\s*(?:$|[:!.(-]|loading|while|fetching|rendering|parsing)"
    + "|\\b(?:went wrong|error (?:has )?occurred|unexpected error|failed to|unable to|could(?: not|n['\\u2019]t)"
    + "|cannot (?:read|load|display|render)|(?:load|loading|request|fetch|render|connection) failed"
    + "|no (?:\\w+ )?(?:data|results?|content)|(?:invalid|missing) (?:\\w+ )?(?:data|result|response))\\b", "iu");
  const BROKEN_VALUE = /\b(?:undefined|NaN|Invalid Date)\b|\[object Object\]/;

  const squeezed = (text) => text.toLowerCase().replace(/\s+/g, "");
  // Only letters with a case: Chinese, Japanese and Thai have no spaces between words.
  const isInWord = (character) => /[\p{Lu}\p{Ll}\p{N}_]/u.test(character ?? "");

  function holdsAny(text, wanted) {
    text = text.toLowerCase();
    return wanted.some((value) => {
      let at = text.indexOf(value);
      while (at >= 0 && (isInWord(text[at - 1]) || isInWord(text[at + value.length]))) at = text.indexOf(value, at + 1);
      return at >= 0;
    });
  }

  // A number is mostly shown rounded, or with separators.
  const holdsNumber = (text) => (text.match(/\d+(?:[.,\u00a0\u202f]\d+)*/g) ?? []).some((written) =>
    [written.replace(/[^\d.]/g, ""), written.replace(/[^\d,]/g, "").replace(",", ".")].some((plain) => {
      const unit = 10 ** -(plain.split(".")[1]?.length ?? 0);
      return [...numbers].some((each) => Math.abs(each - plain) <= unit / 2);
    }));

  // Reads a survey. Only `picture` may leave a real host: it holds yes or no, and counts.
  // `invisible` is what a screenshot says of each text, `known` the texts of the page without any call,
  // and `expected` those that count as data. Without `hasEdge`, the frame's height is not the real one.
  function read(found, { invisible, known = [], expected = [], hasEdge = true } = {}) {
    const isLegible = (each, index) => !(invisible?.[index] ?? each.faint);
    const isInFrame = (each) => !hasEdge || each.box[1] <= innerHeight - HALF_A_LINE;
    const textsOf = (blocks) => blocks.map(({ text }) => text);
    const legible = found.texts.filter(isLegible);
    const readable = legible.filter(isInFrame);
    const texts = textsOf(readable);

    const ofResults = [...values.results].filter((each) => !values.arguments.has(each) && !values.errors.has(each));
    const isExpected = (text) => expected.some((each) => squeezed(text).includes(squeezed(each)));
    const holdsData = (some) => isExpected(some.join("\n")) || holdsAny(some.join("\n"), ofResults);
    const readsAsError = (text) => ERROR.test(text) || BROKEN_VALUE.test(text) || holdsAny(text, [...values.errors]);

    // A log viewer's rows may well read like errors.
    const isValue = (text) => ofResults.includes(startOf(text));

    const old = new Set([...(textsBefore ?? []), ...known]);
    // "Loading dock" may be data.
    const placeholders = texts.filter((text) => WAITING.test(text) && !holdsData([text]));
    const fresh = texts.filter((text) => !old.has(text) && !placeholders.includes(text));
    const errors = fresh.filter((text) => text.length <= LONGEST_ERROR && !isExpected(text) && readsAsError(text) && !isValue(text));
    const drawn = fresh.filter((text) => !errors.includes(text));
    // An error screen often repeats what was asked for, so there an argument proves nothing.
    const isError = errors.length > 0 || resultIsError;
    const showsData = holdsData(drawn) || (!isError && holdsAny(drawn.join("\n"), [...values.arguments]));
    const isUntouched = Boolean(textsBefore) && !isTouched && !found.hasOpaqueParts && !fresh.length;

    const isShort = fresh.length <= MOST_LINES_OF_MESSAGE && fresh.join("").length <= LONGEST_MESSAGE;
    const isOnlyMessage = fresh.length > 0 && isShort && !showsData && !found.hasPictures && !fresh.some(holdsNumber);
    const cutData = found.cut.filter(({ text }) => holdsData([text]));
    const sideways = cutData.filter(({ by }) => by);

    const picture = {
      changed: showsData || errors.length > 0 || (isUntouched ? false : null),
      showsData,
      dataIsCutOff: !showsData && holdsData(textsOf(legible.filter((each) => !isInFrame(each)))),
      dataIsUnreadable: !showsData && holdsData(textsOf(found.texts.filter((each, index) => !isLegible(each, index)))),
      dataHasNoRoom: !showsData && cutData.length > 0,
      dataIsClipped: sideways.some(({ by }) => by === "frame" || !showsData),
      clippedTexts: sideways.length,
      isOnlyMessage,
      isWaiting: placeholders.length > 0,
      showsError: errors.length > 0,
      resultIsError,
      hasControls: found.hasControls,
      hasOwnData: showsData || holdsData(texts),
      textLength: texts.join("\n").length,
    };
    // Only the probe asks for these, as finding them takes a while.
    const data = invisible ? found.texts.filter((each) => isInFrame(each) && holdsData([each.text])) : [];
    return { picture, readable, data, old: [...old], fresh, placeholders, errors };
  }

  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (...parameters) {
    const root = attachShadow.apply(this, parameters);
    shadowRoots.set(this, root);
    isTouched ||= Boolean(textsBefore);
    return root;
  };

  // document.open() removes every listener, and so does a late document.write().
  const { open, write, writeln } = Document.prototype;
  Document.prototype.open = function (...parameters) {
    const opened = open.apply(this, parameters);
    listen();
    return opened;
  };
  for (const [name, original] of Object.entries({ write, writeln })) {
    Document.prototype[name] = function (...parameters) {
      try {
        write.call(this, "");
      } catch {}
      listen();
      return original.apply(this, parameters);
    };
  }

  return { hear, hearFetched, survey, read, isEndless, isInReach, isFrameLocked };
}
