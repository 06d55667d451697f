// Keeps a page up to date by fetching it again and changing only what differs,
// so that scrolling, selections and open details stay as they are.
"use strict";

const minPause = 1000;
// A page that is slow to make is asked for less often, so that watching takes at most a twentieth of the server's time.
const pausePerMillisecond = 20;

function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || old.id !== fresh.id) return old.replaceWith(fresh);
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.nodeValue = fresh.nodeValue);
  if (old.nodeName === "DETAILS") fresh.open = old.open;
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const olds = [...old.childNodes], freshes = [...fresh.childNodes];
  freshes.forEach((child, i) => (i < olds.length ? patch(olds[i], child) : old.append(child)));
  olds.slice(freshes.length).forEach((child) => child.remove());
}

function followLog() {
  const log = document.querySelector(".log");
  if (log) log.scrollTop = log.scrollHeight;
}

async function refresh() {
  const response = await fetch(location.origin + location.pathname + location.search);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!page.querySelector("main")) throw new Error("the reply is not one of these pages");
  document.body.toggleAttribute("data-live", page.body.hasAttribute("data-live"));
  // Another application may have taken the port, so the title and the header are kept up to date too.
  patch(document.querySelector("header"), page.querySelector("header"));
  document.title = page.title;
  const log = document.querySelector(".log");
  const atEnd = log && log.scrollHeight - log.scrollTop - log.clientHeight < 8;
  patch(document.querySelector("main"), page.querySelector("main"));
  if (atEnd) followLog();
}

async function keepFresh() {
  let pause = minPause;
  while (document.body.hasAttribute("data-live")) {
    await new Promise((resume) => setTimeout(resume, pause));
    if (document.hidden) continue;
    const start = performance.now();
    const answered = await refresh().then(() => true, () => false);
    document.getElementById("offline").hidden = answered;
    pause = Math.min(Math.max(minPause, pausePerMillisecond * (performance.now() - start)), 30000);
  }
}

document.addEventListener("submit", (event) => {
  if (!confirm(event.target.dataset.confirm)) event.preventDefault();
});
followLog();
keepFresh();
