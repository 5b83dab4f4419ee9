// A healthy widget on the official SDK. It shows any complaint of the SDK as an uncaught error.
import { App } from "@modelcontextprotocol/ext-apps";

const app = new App({ name: "sdk-widget", version: "1" });
app.onerror = (error) => reportError(error);
app.ontoolresult = (result) => {
  document.getElementById("out").textContent = result.structuredContent.city;
};
app.connect();
