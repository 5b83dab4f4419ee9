// Runs in the widget's frame before its own code: reports violations, and tells when it is at rest.
(() => {
  if (window === top || parent !== top) return;
  const SOON_MS = 1000;
  const MAX_REPORTS = 200;
  const { setTimeout: later, clearTimeout: cancel, requestAnimationFrame: nextFrame } = window;
  const dueSoon = new Set();
  let mutations = 0;
  let mutationsAtResult = null;
  let reports = 0;

  // Some violations reach no console.
  addEventListener("securitypolicyviolation", (event) => {
    if (event.disposition !== "enforce" || ++reports > MAX_REPORTS) return;
    __probeReport("violation", JSON.stringify([event.effectiveDirective, event.blockedURI]));
  }, true);

  addEventListener("message", (event) => {
    if (event.data?.method === "ui/notifications/tool-result") mutationsAtResult = mutations;
  });

  new MutationObserver(() => mutations++).observe(document, {
    subtree: true, childList: true, attributes: true, characterData: true,
  });

  // Knowing which work is about to run spares a fixed wait for it.
  window.setTimeout = (handler, delay, ...rest) => {
    const id = later(handler, delay, ...rest);
    if (!(delay > SOON_MS)) {
      dueSoon.add(id);
      later(() => dueSoon.delete(id), delay);
    }
    return id;
  };
  window.clearTimeout = (id) => {
    dueSoon.delete(id);
    cancel(id);
  };

  const frameDrawn = () => new Promise((resolve) => {
    nextFrame(resolve);
    later(resolve, 100);
  });

  async function rest() {
    const deadline = performance.now() + SOON_MS * 1.2;
    let before;
    do {
      before = mutations;
      await frameDrawn();
      await frameDrawn();
    } while ((mutations !== before || dueSoon.size) && performance.now() < deadline);
  }

  const parentOf = (element) => element.assignedSlot ?? element.parentElement ?? element.getRootNode().host;

  function containerOf(element) {
    if (!/^(fixed|absolute)$/.test(getComputedStyle(element).position)) return parentOf(element);
    const anchor = element.offsetParent;
    return anchor && getComputedStyle(anchor).position !== "static" ? anchor : null;
  }

  const hasColour = (colour) => !/^(transparent|rgba\(.*, 0\))$/.test(colour);

  // Whether some of `box` is left once every ancestor that hides its overflow has cut it.
  function survivesClipping(box, element) {
    let { top, bottom, left, right } = box;
    for (let each = element; each && each !== document.documentElement; each = containerOf(each)) {
      const style = getComputedStyle(each);
      if (style.overflow !== "visible" && !/^(inline|contents)$/.test(style.display)) {
        const edge = each.getBoundingClientRect();
        [top, bottom] = [Math.max(top, edge.top), Math.min(bottom, edge.bottom)];
        [left, right] = [Math.max(left, edge.left), Math.min(right, edge.right)];
      }
    }
    return bottom - Math.max(top, -scrollY) > 1 && right - Math.max(left, -scrollX) > 1;
  }

  function draws(element) {
    if (element.matches("img, svg, canvas, video, audio, iframe, input, button, select, textarea, progress, meter")) {
      return true;
    }
    const style = getComputedStyle(element);
    const decorated = hasColour(style.backgroundColor) || parseFloat(style.borderWidth) > 0;
    return style.backgroundImage !== "none"
      || (decorated && !element.matches("html, body"))
      || ["::before", "::after"].some((part) => !/^(none|normal|"")$/.test(getComputedStyle(element, part).content));
  }

  function isPainted(element) {
    const boxed = (each) => (getComputedStyle(each).display === "contents" ? boxed(parentOf(each)) : each);
    const children = [...element.childNodes, ...(element.shadowRoot?.childNodes ?? [])];
    if (boxed(element).checkVisibility({ opacityProperty: true, visibilityProperty: true })) {
      if (draws(element) && survivesClipping(element.getBoundingClientRect(), element)) return true;
      // What a closed shadow root holds cannot be seen from here.
      if (element.localName.includes("-") && !children.length && element.offsetHeight > 1) return true;
      for (const text of children.filter((node) => node.nodeType === Node.TEXT_NODE && node.data.trim())) {
        const range = new Range();
        range.selectNodeContents(text);
        if (survivesClipping(range.getBoundingClientRect(), element)) return true;
      }
    }
    return children.some((node) => node.nodeType === Node.ELEMENT_NODE && isPainted(node));
  }

  window.__probeMeasure = async () => {
    await rest();
    const root = document.documentElement;
    return {
      url: location.href,
      painted: Boolean(root) && isPainted(root),
      changed: mutationsAtResult !== null && mutations > mutationsAtResult,
      height: root?.scrollHeight ?? 0,
    };
  };
})();
