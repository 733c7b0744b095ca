// Chooses the view: the key form, the comfort chart, or the zones.

import { refresh, startComfort } from "./comfort.js";
import { byId } from "./dom.js";
import { keepKey, needsKey } from "./service.js";
import { showZones } from "./zones.js";

function route() {
  const [name, ...rest] = location.hash.slice(1).split("/");
  const wanted = name === "zones" ? "zones" : "comfort";
  const view = needsKey() ? "key-form" : `${wanted}-view`;
  for (const id of ["key-form", "comfort-view", "zones-view"]) byId(id).hidden = id !== view;
  for (const link of document.querySelectorAll("nav a")) link.setAttribute("aria-current", link.hash === `#${wanted}`);
  if (view === "key-form") byId("key").focus();
  else if (view === "zones-view") showZones(rest.join("/"));
  else refresh();
}

byId("key-form").onsubmit = (event) => {
  event.preventDefault();
  keepKey(byId("key").value.trim());
  event.target.reset();
  byId("key-error").textContent = "";
  route();
};
addEventListener("keyrefused", () => {
  byId("key-error").textContent = "The service does not know that key.";
  route();
});
addEventListener("hashchange", route);
startComfort();
route();
