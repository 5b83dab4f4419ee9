// A host on the official AppBridge. `toServer` is the test's way to the tap.
import { AppBridge, PostMessageTransport, getToolUiResourceUri } from "@modelcontextprotocol/ext-apps/app-bridge";

window.refusals = {};
window.linkOf = getToolUiResourceUri;

window.mount = async ({ name, html, result, frameKind, style, refuses, delivers }) => {
  const cell = document.body.appendChild(document.createElement("div"));
  const frame = cell.appendChild(document.createElement("iframe"));
  frame.sandbox = frameKind === "opaque" ? "allow-scripts" : "allow-scripts allow-same-origin";
  frame.style.cssText = `width: 180px; height: 80px; border: 0; ${style}`;
  frame.id = name;

  const capabilities = { serverTools: {}, serverResources: {} };
  const bridge = new AppBridge(null, { name: "test-host", version: "1" }, capabilities);
  const relay = (method) => async (params) => {
    if (refuses.includes(method)) {
      window.refusals[name] = [...(window.refusals[name] ?? []), method];
      throw new Error("Method not found");
    }
    const reply = await window.toServer(method, params);
    if (reply.error) throw new Error(reply.error.message);
    return reply.result;
  };
  bridge.onreadresource = relay("resources/read");
  bridge.oncalltool = relay("tools/call");
  bridge.onsizechange = ({ height }) => {
    if (!style) frame.style.height = `${Math.min(height, 100)}px`;
  };
  bridge.oninitialized = async () => {
    await bridge.sendToolInput({ arguments: {} });
    if (delivers) await bridge.sendToolResult(result);
  };
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  if (frameKind === "written") {
    frame.contentDocument.open();
    frame.contentDocument.write(html);
    frame.contentDocument.close();
  } else {
    frame.srcdoc = html;
  }
};
