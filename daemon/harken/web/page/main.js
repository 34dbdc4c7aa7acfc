// Signing in, and keeping the page in step with the daemon.

import { SignedOut, events, setToken } from "./api.js";
import { refreshCommands } from "./commands.js";
import { showCount, showLevel, showState, showStatus } from "./health.js";
import { refreshHeard, updateAges } from "./heard.js";
import { $, toast } from "./parts.js";
import { followState } from "./recorder.js";

const next = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));
const complain = (error) => toast(error.message, 10);

function takeTokenFromLink() {
  if (!location.hash) return false;
  setToken(location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
  return true;
}

async function follow() {
  let model;
  for await (const event of events()) {
    if (event.type === "level") {
      showLevel(event.level);
    } else if (event.type === "status") {
      showStatus(event);
      followState(event.state);
      updateAges();
      if (model !== `${event.run} ${event.revision}`) {
        model = `${event.run} ${event.revision}`;
        Promise.all([refreshCommands(), refreshHeard()]).catch((error) => {
          model = undefined;
          complain(error);
        });
      }
    } else if (event.type === "silent") {
      showState("away", "The daemon does not answer. Start it with harken listen, or check its keys.");
    } else if (["detection", "near_miss", "notice"].includes(event.type)) {
      if (event.type === "detection") showCount(event.sequence);
      refreshHeard().catch(complain);
    }
  }
}

async function signIn() {
  [document.querySelector("main").hidden, $("sign-in").hidden] = [true, false];
  (await next($("sign-in"), "submit")).preventDefault();
  setToken($("token").value);
  $("sign-in").reset();
  toast("");
}

takeTokenFromLink();
addEventListener("hashchange", () => takeTokenFromLink() && location.reload());
if (!localStorage.getItem("token")) await signIn();
for (;;) {
  [document.querySelector("main").hidden, $("sign-in").hidden] = [false, true];
  try {
    if (document.hidden) await next(document, "visibilitychange");
    await follow();
  } catch (error) {
    if (error instanceof SignedOut) {
      complain(error);
      await signIn();
    } else {
      showState("away", "Cannot reach harken web. Trying again.");
      await new Promise((resolve) => setTimeout(resolve, 2000));
    }
  }
}
