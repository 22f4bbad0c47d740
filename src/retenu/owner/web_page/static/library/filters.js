// The filters: those in the address, which can be taken off, and those that can be added.

import { $, element, link } from "../common.js";
import { fragment } from "../navigation.js";
import { language } from "../words.js";
import { counted, words } from "./words.js";

export const GROUPS = ["kind", "tag", "site"];

// The pairs of the present address that say which notes are listed.
export const criteria = () =>
  [...fragment()].filter(([name, value]) => value.trim() && ["q", ...GROUPS].includes(name));

export function filterLabel(group, value) {
  if (group === "tag") return `#${value}`;
  return group === "kind" && Object.hasOwn(words.kinds, value) ? words.kinds[value] : value;
}

// A note has several tags, but one kind and one site.
export function filterLink(group, value, ...more) {
  const kept = criteria().filter(([name, other]) => name !== group || (group === "tag" && other !== value));
  return link([...kept, [group, value]], element("span", {}, filterLabel(group, value)), ...more);
}

export function drawChosen() {
  const all = criteria(), chosen = all.filter(([name]) => name !== "q");
  $("chosen-filters").replaceChildren(...chosen.map(pair => {
    const label = filterLabel(...pair);
    return Object.assign(link(all.filter(other => other !== pair), `${label} ×`),
      { className: "chip", ariaLabel: `${words.removeFilter} ${label}` });
  }), ...(all.length > 1 ? [link({}, words.clearFilters)] : []));
}

// `offerMore(group)` loads more of a group. Without `hasCounts`, the counts would only be partial.
export function drawOffered(filters, hasCounts, offerMore) {
  const groups = GROUPS.filter(group => filters[group].values.length);
  const focused = $("offered").contains(document.activeElement) && document.activeElement;
  $("filters").hidden = !groups.length;
  $("offered").replaceChildren(...groups.map(group => {
    const { values, more } = filters[group];
    const item = ({ value, count }) => element("li", {}, filterLink(group, value, " ",
      element("span", { className: "count" }, hasCounts ? count.toLocaleString(language) : "")));
    const others = element("button", { id: `more-${group}`, onclick: () => offerMore(group) },
      hasCounts ? counted(words.others, more) : words.otherFilters);
    return element("div", { id: `offered-${group}` },
      element("h2", {}, words.groups[group]), element("ul", {}, ...values.map(item)), more ? others : "");
  }));
  if (!focused) return;
  const controls = [...$("offered").querySelectorAll("a, button")];
  controls.find(each => each.href === focused.href && each.id === focused.id)?.focus({ preventScroll: true });
}
