// Requests to the service that served this page.

import { byId } from "./dom.js";

export const catalog = JSON.parse(byId("catalog").textContent);
const KEY = "comfortd-key";
const PATIENCE_MS = 15000;

export const needsKey = () => catalog.keyed && !sessionStorage.getItem(KEY);
export const keepKey = (key) => sessionStorage.setItem(KEY, key);

export class Refusal extends Error {
  constructor({ error, field, message }) {
    super(message);
    this.code = error;
    this.field = field;
  }
}

export async function request(path, { method, body } = {}) {
  const response = await fetch(path, {
    method: method ?? (body ? "POST" : "GET"),
    body: body && JSON.stringify(body),
    headers: catalog.keyed ? { "X-API-Key": sessionStorage.getItem(KEY) } : {},
    // Otherwise a wrong key opens the browser's own password dialog.
    credentials: catalog.keyed ? "omit" : "same-origin",
    cache: "no-store",
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(() => {
    throw new Refusal({ message: "The service does not answer. Check that it is running." });
  });
  if (response.ok) return response;
  if (response.status === 401 && catalog.keyed) {
    sessionStorage.removeItem(KEY);
    dispatchEvent(new Event("keyrefused"));
  }
  const fromProxy = { message: `The request failed with status ${response.status}.` };
  throw new Refusal(await response.json().catch(() => fromProxy));
}

export const ask = async (path, options) => (await request(path, options)).json();

export function curlLine(path, rest = "") {
  const url = new URL(path, location).href.replaceAll("'", "%27");
  const key = catalog.keyed ? ' -H "X-API-Key: $COMFORTD_KEY"' : "";
  return `curl${key} '${url}'${rest}`;
}
