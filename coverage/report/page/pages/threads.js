// The list of threads, and the page of one.

import { catalogue, found, isMeasured, part, threads } from "page/data.js";
import { element, joined } from "page/dom.js";
import { HAND_OVERS, loadListing } from "page/listing.js";
import { findingTable } from "page/pages/findings.js";
import { link, objectLinks, placeLink, placeRank, threadLink } from "page/widgets/links.js";
import { requirementList } from "page/widgets/requirements.js";
import { statusCounts } from "page/widgets/status.js";
import { table } from "page/widgets/table.js";
import { aside, breakable, counted, facts, grouped, heading, kindLabel, note, section, tag } from "page/widgets/text.js";
import { views } from "page/widgets/views.js";

/** @import { Child, Edge, Page, Route, Thread } from "page/model.d.ts" */
/** @import { Listing } from "page/listing.js" */

/** The edges that go to another thread, and that come from it. @typedef {{ thread: Thread, ways: [Edge[], Edge[]] }} Peer */

/** @type {Record<string, [outward: string, inward: string]>} */
const RELATIONS = {
  channel: ["receives from this one", "sends to this one"],
  signal: ["waits for this one's signal", "signals this one"],
  lock: ["shares a lock", "shares a lock"],
  spawn: ["is started by this one", "starts this one"],
  join: ["waits for this one to end", "is waited for by this one"],
};

const BY_PLACE = "A hand-over is between two places. Where several threads reach a place, any of them may have covered it.";

/** @returns {Page} */
export function threadsPage() {
  const list = table({
    rows: catalogue.threads.filter((it) => it.hasPage),
    empty: "The source has no entry and starts no thread.",
    words: (it) => `${it.name} ${it.kind} ${it.runs}`,
    columns: [
      { title: "Thread", class: "name", cell: (it) => threadLink(it.id), rank: (it) => it.name.toLowerCase() },
      { title: "Kind", class: "tight", cell: kindOf, rank: (it) => it.kind },
      { title: "Instances", class: "tight", cell: instancesOf, rank: (it) => it.instances },
      { title: "Runs", class: "name", cell: (it) => element("code", {}, breakable(it.runs)) },
      { title: "Starts at", cell: (it) => it.start && placeLink(it.start), rank: (it) => (it.start ? placeRank(it.start) : 0) },
    ],
  });
  const left = catalogue.testThreads > 0 && note(`Not shown: ${grouped(catalogue.testThreads)} that only tests run.`);
  return { title: "Threads", section: "threads", content: [element("h1", {}, "Threads"), left, list] };
}

/** @param {Route} route @returns {Promise<Page>} */
export async function threadPage({ id, query }) {
  const thread = found(threads.get(+id));
  const [sheet, listing] = await Promise.all([part("thread", id), loadListing()]);
  const own = await listing.select(new URLSearchParams({ thread: id }));
  const findings = catalogue.findings.filter((it) => it.threads.includes(thread.id));
  const content = [
    heading("Thread", breakable(thread.name)),
    neverStarted(listing, thread) && element("p", { class: "notice" }, "No run started this thread. Other threads covered what is covered in its code."),
    facts({
      Kind: kindOf(thread),
      Instances: instancesOf(thread),
      Runs: element("code", {}, breakable(thread.runs)),
      "Starts at": thread.start && placeLink(thread.start),
      Requirements: statusCounts(own.map((it) => listing.status(it)), { thread: id }),
    }),
    section("Threads that it talks to", peerTable(listing, thread), isMeasured && note(BY_PLACE)),
    section("Drawings", views(sheet, query, "lanes")),
    findings.length > 0 && section("Findings", findingTable(findings)),
    catalogue.summary.some((it) => it.name === HAND_OVERS) &&
      section(
        link("requirements", "Hand-overs", { criterion: HAND_OVERS, thread: id }),
        await requirementList(listing, own.filter((it) => listing.criterion(it) === HAND_OVERS)),
      ),
  ];
  return { title: thread.name, section: "threads", content };
}

/** @param {Listing} listing @param {Thread} thread @returns {boolean} */
function neverStarted(listing, { id }) {
  const { edges, threadSets } = listing.index;
  const starts = edges.filter((it) => it.kind === "spawn" && threadSets[it.threads[1]].includes(id)).flatMap((it) => it.requirements);
  return isMeasured && starts.length > 0 && starts.every((it) => listing.status(it) === "open");
}

/** @param {Thread} thread @returns {Child} */
function kindOf({ kind, canEnd }) {
  return [kind, !canEnd && [" ", tag("never ends")]];
}

/** @param {Thread} thread @returns {Child} */
function instancesOf({ instances, contexts }) {
  return [instances, contexts > 1 && aside(`in ${counted(contexts, "context")}`)];
}

/** @param {Listing} listing @param {Thread} thread @returns {Child} */
function peerTable(listing, thread) {
  const edgesOf = (/** @type {Peer} */ { ways }) => Array.from(new Set(ways.flat()));
  const handOvers = (/** @type {Peer} */ peer) => {
    if ([thread, peer.thread].some((it) => neverStarted(listing, it))) return "none happened";
    const statuses = edgesOf(peer).flatMap((edge) => edge.requirements.map((it) => listing.status(it)));
    return statusCounts(statuses, { criterion: HAND_OVERS, thread: thread.id, peer: peer.thread.id });
  };
  return table({
    rows: peersOf(listing, thread),
    first: 10,
    empty: "No channel, lock, signal, start or join connects it with another thread.",
    words: (it) => it.thread.name,
    columns: [
      {
        title: "Thread",
        class: "name",
        cell: (it) => (it.thread === thread ? "another instance of itself" : threadLink(it.thread.id)),
        rank: (it) => it.thread.name.toLowerCase(),
      },
      { title: "How", class: "main", cell: relations },
      { title: "Hand-overs", cell: handOvers },
    ],
  });
}

/** Those with a message, a signal or a start come before those that only share a lock. @param {Listing} listing @param {Thread} thread @returns {Peer[]} */
function peersOf(listing, thread) {
  const holds = listing.setsWith(thread.id);
  const programs = new Set(thread.programs);
  const together = catalogue.threads.filter((it) => it.programs.some((program) => programs.has(program)));
  /** @type {Map<number, Peer>} */
  const peers = new Map(together.map((it) => [it.id, { thread: it, ways: [[], []] }]));
  if (thread.instances === "1" && thread.contexts === 1) peers.delete(thread.id);
  for (const edge of listing.index.edges) {
    const wasMet = edge.requirements.some((it) => listing.status(it) === "covered");
    for (const way of edge.infeasible && !wasMet ? [] : [0, 1]) {
      if (!holds[edge.threads[way]]) continue;
      for (const other of listing.index.threadSets[edge.threads[1 - way]]) {
        const [from, to] = way === 0 ? [thread.id, other] : [other, thread.id];
        // One place can start many threads, each for another starter.
        const isReal = edge.kind !== "spawn" || (threads.get(to)?.parent ?? from) === from;
        if (isReal) peers.get(other)?.ways[way].push(edge);
      }
    }
  }
  const met = Array.from(peers.values()).filter(({ ways }) => ways.some((it) => it.length > 0));
  const onlyLocks = new Set(met.filter(({ ways }) => ways.every((edges) => edges.every((it) => it.kind === "lock"))));
  return [...met.filter((it) => !onlyLocks.has(it)), ...onlyLocks];
}

/** @param {Peer} peer @returns {Child} */
function relations({ ways }) {
  /** @type {Map<string, { kind: string, objects: Set<number> }>} */
  const phrases = new Map();
  ways.forEach((edges, way) => {
    for (const { kind, objects } of edges) {
      const phrase = phrases.get(RELATIONS[kind][way]) ?? { kind, objects: new Set() };
      phrases.set(RELATIONS[kind][way], phrase);
      for (const object of objects) phrase.objects.add(object);
    }
  });
  return Array.from(phrases, ([phrase, { kind, objects }]) => {
    const through = objects.size > 0 ? [objectLinks(Array.from(objects))] : [];
    return element("div", {}, kindLabel(kind), " ", joined([phrase, ...through], ": "));
  });
}
