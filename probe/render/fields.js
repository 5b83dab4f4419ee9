// Records which fields of a result the widget reads, and which it looks for in vain. Only reruns have it.
// `fill` names a missing field that is to have a value: that of the key `from` beside it, or else an empty list.
function recordFields(fill) {
  const DEEPEST = 12;
  const RESULT = "result";
  // What libraries ask of any object.
  const ROUTINE = /^(?:[_$@]|\d+$|(?:then|toJSON|length|nodeType|window|isError|structuredContent)$)/;

  const holders = new Map(); // path -> the keys that any object there has, and those that were read
  const misses = new Map();
  const recorded = new WeakSet();
  const texts = new Set();
  const isData = (value) => Array.isArray(value) || Object.prototype.toString.call(value) === "[object Object]";
  const join = (path, key) => (path ? `${path}.${key}` : key);

  function below(path, key, isList) {
    if (path === RESULT) return key === "structuredContent" ? "" : key;
    return isList ? `${path}[]` : join(path, key);
  }

  // The children are wrapped at once, since a frozen object's proxy must return what the object holds.
  function wrap(value, path, depth = 0) {
    if (!isData(value) || recorded.has(value) || depth > DEEPEST) return value;
    const isList = Array.isArray(value);
    const keys = Object.keys(value);
    for (const key of keys) value[key] = wrap(value[key], below(path, key, isList), depth + 1);
    if (isList) return value;
    if (!holders.has(path)) holders.set(path, { keys: new Set(), read: new Set() });
    const holder = holders.get(path);
    for (const key of keys) holder.keys.add(key);
    const proxy = new Proxy(value, {
      get(target, key, receiver) {
        if (typeof key !== "string") return Reflect.get(target, key, receiver);
        holder.read.add(key);
        if (key in target || ROUTINE.test(key)) return Reflect.get(target, key, receiver);
        const beside = { ...misses.get(join(path, key))?.[2], ...target };
        misses.delete(join(path, key));
        misses.set(join(path, key), [path, key, beside]);
        return fill?.holder === path && fill.key === key ? target[fill.from] ?? [] : undefined;
      },
    });
    recorded.add(proxy);
    return proxy;
  }

  const delivered = new WeakSet();
  // Takes each message after look.js has read it, and before the widget does.
  function hear(message) {
    const key = message?.method === "ui/notifications/tool-result" ? "params" : "result";
    if (!Array.isArray(message?.[key]?.content) || delivered.has(message)) return;
    delivered.add(message);
    for (const block of message[key].content) texts.add(block?.text);
    message[key] = wrap(message[key], RESULT);
  }

  const { parse } = JSON;
  JSON.parse = (text, ...rest) => (texts.has(text) ? wrap(parse(text, ...rest), "") : parse(text, ...rest));

  // The SDK validates a result by copying its top level. Those reads are not the widget's, and it gets the copy.
  Object.defineProperty(Object.prototype, "structuredContent", {
    configurable: true,
    get: () => undefined,
    set(value) {
      if (isData(value) && !recorded.has(value) && holders.has("")) holders.get("").read.clear();
      const own = { value: holders.has("") ? wrap(value, "") : value, writable: true, enumerable: true, configurable: true };
      Object.defineProperty(this, "structuredContent", own);
    },
  });

  // A proxy cannot be cloned.
  function plain(value, depth = 0) {
    if (!isData(value) || depth > 2 * DEEPEST) return value;
    if (Array.isArray(value)) return value.map((each) => plain(each, depth + 1));
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, plain(each, depth + 1)]));
  }
  for (const [owner, name] of [[window, "structuredClone"], [Worker.prototype, "postMessage"], [MessagePort.prototype, "postMessage"]]) {
    const native = owner[name];
    owner[name] = function (value, ...rest) {
      try {
        return native.call(this ?? window, value, ...rest);
      } catch {
        return native.call(this ?? window, plain(value), ...rest);
      }
    };
  }

  // The fields are those of MissingField in diagnosis/trace.py.
  function missing() {
    const unreadOf = ({ keys, read }) => [...keys].filter((key) => !read.has(key));
    const ofData = [...holders].filter(([path]) => path !== RESULT && !/^content\b/.test(path));
    // A key that some rows have is an optional one.
    return [...misses.values()].filter(([path, key]) => !holders.get(path).keys.has(key)).slice(-20).map(([path, key, beside]) => {
      const [other] = ofData.find(([, holder]) => unreadOf(holder).includes(key)) ?? [];
      const inData = ofData.some(([each]) => each === path);
      const elsewhere = other === undefined ? "" : join(inData ? other : join("structuredContent", other).replace(/\.$/, ""), key);
      // The results of all calls share their paths, so only the keys beside the miss count.
      const unread = inData ? unreadOf(holders.get(path)).filter((each) => Object.hasOwn(beside, each)).slice(0, 50) : [];
      const collection = unread.find((each) => isData(beside[each]) && Object.keys(beside[each]).length > 0) ?? "";
      return { holder: path, key, unread, collection, elsewhere, is_in_data: inData };
    });
  }

  return { hear, missing };
}
