// Conveniences on top of pages that work without them. Each is switched on by
// a data attribute; controls that need script have the class "needs-script".

document.documentElement.classList.add("scripted");

// <button data-copy="ID"> copies the text of the element with that id, and says so in its first child.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  const label = button.firstElementChild;
  button.dataset.label ??= label.textContent;
  try {
    await navigator.clipboard.writeText(source.textContent);
    label.textContent = "Copied";
  } catch {
    // Browsers offer the clipboard only over HTTPS and on localhost.
    getSelection().selectAllChildren(source);
    label.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
  setTimeout(() => (label.textContent = button.dataset.label), 2000);
});

// <input data-timezone> is offered this device's zone, and a list of all zones.
for (const input of document.querySelectorAll("input[data-timezone]")) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  input.list.append(...(Intl.supportedValuesOf?.("timeZone") ?? []).map((name) => new Option(name)));
  if (!zone) continue;
  input.value ||= zone;
  const offer = input.closest(".field").querySelector("[data-timezone-offer]");
  offer.textContent = `Use ${zone}, as on this device`;
  const update = () => (offer.hidden = input.value === zone);
  offer.addEventListener("click", () => {
    input.value = zone;
    input.focus();
    update();
  });
  input.addEventListener("input", update);
  update();
}

// An element with data-unless-utc is for those whose device keeps another time.
for (const element of document.querySelectorAll("[data-unless-utc]")) {
  const year = new Date().getFullYear();
  element.hidden = [0, 6].every((month) => new Date(year, month).getTimezoneOffset() === 0);
}

// An element with an id and data-poll="URL" is kept equal to the element with
// the same id on that page, until that one comes without data-poll.
async function poll(element) {
  for (let wait = 1000; element.dataset.poll; wait = Math.min(wait * 1.05, 10000)) {
    await new Promise((resolve) => setTimeout(resolve, wait));
    if (document.hidden) continue;
    let page;
    try {
      const reply = await fetch(element.dataset.poll, { headers: { "X-Requested-With": "poll" } });
      if (reply.status >= 500) continue;
      page = new DOMParser().parseFromString(await reply.text(), "text/html");
    } catch {
      continue; // The server is restarting, or the network is away.
    }
    const fresh = page.getElementById(element.id);
    if (!fresh) return;
    if (fresh.innerHTML !== element.innerHTML) replaceKeepingFocus(element, fresh);
    if (!fresh.dataset.poll) delete element.dataset.poll;
  }
}
document.querySelectorAll("[data-poll]").forEach(poll);

// The keyboard stays on the link or button that still does the same.
function replaceKeepingFocus(element, fresh) {
  const purpose = (control) => control.href ?? `${control.form?.action} ${control.value}`;
  const focused = element.contains(document.activeElement) && purpose(document.activeElement);
  element.replaceChildren(...fresh.childNodes);
  [...element.querySelectorAll("a, button")].find((control) => purpose(control) === focused)?.focus({ preventScroll: true });
}

// A polled page carries no CSRF token, so a form taken from one borrows this page's.
document.addEventListener("submit", (event) => {
  const token = event.target.elements.csrf;
  if (token) token.value ||= document.querySelector('[name=csrf]:not([value=""])')?.value ?? "";
}, { capture: true });

// <form data-once> ignores the second half of a double click, whose reply
// would replace the only page that shows a new secret.
for (const form of document.querySelectorAll("form[data-once]")) {
  let sentAt = -Infinity;
  form.addEventListener("submit", (event) => {
    if (event.timeStamp - sentAt < 5000) event.preventDefault();
    else sentAt = event.timeStamp;
  });
}
