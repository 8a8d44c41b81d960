// Sends each chosen or dropped file by itself and follows its import. What it
// says of an import is taken from that import's own page.

const form = document.querySelector("form.dropzone");
const input = form.querySelector("input[type=file]");
const list = document.getElementById("uploads");

// At most this many imports are asked about at a time.
const watchedAtOnce = 6;

let sending = Promise.resolve();
let unsent = 0;
const importing = [];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// A Row is one file's line in the list.
class Row {
  constructor(file) {
    this.title = element("a", { className: "title" }, file.name);
    this.outcome = element("div", { className: "outcome" });
    // The whole line is read out, so that a verdict comes with its file's name.
    list.append(element("li", { ariaAtomic: "true" }, element("div", {}, this.title, this.outcome)));
    this.outcome.addEventListener("submit", (event) => this.answer(event));
  }

  // answer sends a form in the outcome without leaving the page, where other files may be on their way.
  async answer(event) {
    event.preventDefault();
    const request = { method: "POST", body: new URLSearchParams(new FormData(event.target, event.submitter)) };
    const address = event.target.action;
    this.say("", "Waiting");
    await fetch(address, request).catch(() => {}); // If it did not arrive, the question comes back.
    if (importing.push(this) === 1) watch();
  }

  say(tone, status, text = "") {
    this.outcome.replaceChildren(element("p", {}, element("span", { className: `badge ${tone}` }, status), " ", text));
  }

  // follow copies the outcome from the import's page, and reports whether the import goes on.
  follow(page) {
    const fresh = page?.querySelector("#import .outcome");
    if (!fresh) {
      this.say("warn", "Sent", "Open it to see how the import went.");
      return false;
    }
    const [bar, freshBar] = [this.outcome, fresh].map((outcome) => outcome.querySelector("progress"));
    if (fresh.textContent !== this.outcome.textContent) this.outcome.replaceChildren(...fresh.childNodes);
    else if (bar && freshBar) bar.value = freshBar.value;
    return "poll" in page.getElementById("import").dataset;
  }
}

function add(files) {
  document.getElementById("files-error")?.remove();
  for (const file of files) {
    const row = new Row(file);
    if (file.size > Number(form.dataset.limit)) {
      row.say("bad", "Not sent", `It is larger than ${form.dataset.limitText}, the most that one upload may be. Split it into smaller archives.`);
      continue;
    }
    row.say("", "Waiting");
    unsent++;
    sending = sending.then(() => send(file, row)).finally(() => {
      unsent--;
      refreshImports();
    });
  }
}

// send resolves when the request has ended, however it ended.
function send(file, row) {
  const bar = element("progress", { className: "meter", max: 1, value: 0, ariaLabel: "Progress of the upload" });
  row.say("", "Sending", "Keep this tab open until it has arrived.");
  row.outcome.append(bar);

  const body = new FormData();
  body.append(input.name, file);
  // Unlike fetch, this reports progress in every browser.
  const request = new XMLHttpRequest();
  request.open("POST", form.action);
  request.responseType = "document";
  request.setRequestHeader("X-CSRF-Token", form.elements.csrf.value);
  request.upload.onprogress = (event) => (bar.value = event.total ? event.loaded / event.total : 0);
  request.onerror = () => row.say("bad", "Not sent", "The connection broke, or this is a folder. Send it again; put a folder in a ZIP first.");
  request.onload = () => {
    if (request.status !== 200) return row.say("bad", "Not imported", refusal(request));
    row.title.href = request.responseURL;
    if (row.follow(request.response) && importing.push(row) === 1) watch();
  };
  return new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(body);
  });
}

function refusal(request) {
  const reason = request.response?.querySelector("#main [role=alert]");
  if (reason) return reason.textContent;
  if (request.status === 413) return "A proxy in front of Musette refused a file of this size. Ask the admin to raise its limit.";
  return `The server answered with status ${request.status}. Send it again in a moment.`;
}

// load gives null while the server is restarting or the network is away.
async function load(address) {
  try {
    const reply = await fetch(address, { headers: { "X-Requested-With": "poll" } });
    return reply.status < 500 ? new DOMParser().parseFromString(await reply.text(), "text/html") : null;
  } catch {
    return null;
  }
}

async function watch() {
  for (let wait = 300; importing.length > 0; wait = Math.min(wait * 1.2, 3000)) {
    await new Promise((resolve) => setTimeout(resolve, wait));
    for (const row of importing.slice(0, watchedAtOnce)) {
      const page = await load(row.title.href);
      if (!page || row.follow(page)) continue;
      importing.splice(importing.indexOf(row), 1);
      wait = 200;
    }
  }
  refreshImports();
}

async function refreshImports() {
  if (unsent > 0 || importing.length > 0) return; // The last to end asks again.
  const fresh = (await load("/imports"))?.getElementById("imports");
  if (fresh) document.getElementById("imports").replaceChildren(...fresh.childNodes);
}

form.querySelector("button").hidden = true;
input.addEventListener("change", () => {
  add([...input.files]);
  input.value = "";
});

// The whole page takes a drop, since a near miss would open the file in its place.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.toggle("over", type === "dragover");
    if (type === "drop") add([...event.dataTransfer.files]);
  });
}

addEventListener("beforeunload", (event) => {
  if (unsent > 0) event.preventDefault();
});
