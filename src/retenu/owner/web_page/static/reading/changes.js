// Asks for a change to a note, and shows that it is pending, done or refused.

import { ask, element } from "../common.js";
import { failureLines } from "../messages.js";
import { button, notePath, quiet } from "./parts.js";
import { say } from "./words.js";

const SERVED_MILLISECONDS = 400;
const IDLE_MILLISECONDS = 2000;
const REMARK_MILLISECONDS = 10_000;

export class Changes {
  element = element("div", { className: "changes", role: "status" });
  #awaited = new Map(); // the kind of each request that has not ended, by its id
  #shown = "";
  #timer;
  #turn = 0;

  // `onChange` draws the view again, once a request has ended.
  constructor(id, onChange) {
    this.id = id;
    this.onChange = onChange;
  }

  // Returns false if it was refused at once.
  async request(kind, body) {
    this.#show([say.sending]);
    try {
      const options = { method: "POST", body: body && JSON.stringify(body) };
      const { request } = await ask(notePath(this.id, `/${kind}`), options);
      if (request) this.#awaited.set(request, kind);
      await this.follow(request ? [] : [unrecorded(kind)]);
      return true;
    } catch (error) {
      this.refuse(error);
      return false;
    }
  }

  refuse(error) {
    clearTimeout(this.#timer);
    if (this.#awaited.size) this.#followLater(REMARK_MILLISECONDS);
    this.#shown = "";
    this.element.replaceChildren(element("p", { className: "reason" }, `${say.refused} ${error.message}`));
  }

  // Also picks up the requests of an earlier visit, and those of a command.
  async follow(remarks = []) {
    clearTimeout(this.#timer);
    const turn = ++this.#turn;
    let pause = IDLE_MILLISECONDS;
    try {
      const progress = await ask(notePath(this.id, "/progress"));
      if (turn !== this.#turn) return;
      const { pending, served } = progress;
      const ended = [...this.#awaited].filter(([id]) => !pending.some(item => item.id === id));
      this.#awaited = new Map(pending.map(item => [item.id, item.kind]));
      if (ended.length) await this.onChange();
      remarks = [...new Set([...remarks, ...ended.map(([id, kind]) => result(id, kind, progress))])];
      this.#show(remarks, pending, served);
      if (!pending.length) {
        this.#timer = setTimeout(() => this.#show([]), REMARK_MILLISECONDS);
        return;
      }
      if (served && !pending.some(item => item.failed)) pause = SERVED_MILLISECONDS;
    } catch (error) {
      this.#show([error.message]);
    }
    if (turn === this.#turn) this.#followLater(pause);
  }

  #followLater(pause) {
    this.#timer = setTimeout(() => this.element.isConnected && this.follow(), pause);
  }

  // Nothing is redrawn unless it differs, so that a button keeps the focus.
  #show(remarks, pending = [], served = true) {
    const key = JSON.stringify([remarks, pending, served]);
    if (key === this.#shown) return;
    this.#shown = key;
    this.element.replaceChildren(
      ...remarks.map(remark => element("p", {}, remark)),
      ...[...Map.groupBy(pending, item => (item.failed ? item.id : item.kind)).values()]
        .map(alike => this.#pendingRow(alike, served)),
      ...(pending.length && !served ? [quiet(say.noService)] : []),
    );
  }

  // Requests of one kind share a row, whose button cancels the latest.
  #pendingRow(alike, served) {
    const item = alike.at(-1);
    const answer = (label, kind) => button(label, () => ask(`${kind}/${item.id}`, { method: "POST" })
      .then(() => {
        if (kind === "dismiss") this.#awaited.delete(item.id);
        this.follow(kind === "dismiss" ? [say.calledOff] : []);
      }, error => this.refuse(error)));
    if (!item.failed) {
      const cancel = served ? [] : [answer(say.cancel, "dismiss")];
      return element("p", {}, say.pending[item.kind], alike.length > 1 ? ` (${alike.length}) ` : " ", ...cancel);
    }
    return element("div", {},
      element("p", { className: "reason" }, say.failed),
      ...failureLines(item).map(line => element("p", line)),
      element("p", {}, answer(say.retry, "retry"), " ", answer(say.cancel, "dismiss")));
  }
}

function result(id, kind, { applied, forgotten }) {
  if (kind === "forget") return forgotten ? say.forgotten : say.unchanged;
  if (kind === "restore") return forgotten ? say.notRestored : say.restored;
  return say.effects[applied[id]] ?? unrecorded(kind);
}

// A redo that only writes a deleted note again leaves no record, like one that finds nothing new.
const unrecorded = kind => (kind === "redo" ? say.upToDate : say.unchanged);
