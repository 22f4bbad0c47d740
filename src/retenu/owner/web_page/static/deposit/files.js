// Finds the files of a dropped folder, and checks files before they are sent.

import { words } from "./words.js";

// What the server takes in one request.
const MAX_FILES = 100;
const MAX_BYTES = 200 << 20;

// Call it during the event: afterwards the browser no longer gives the items.
export async function filesIn(transfer) {
  const items = [...transfer.items].filter(item => item.kind === "file")
    .map(item => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const files = [];
  for (const { entry, file } of items) {
    if (!entry?.isDirectory) {
      files.push(file);
      continue;
    }
    const before = files.length;
    for await (const inside of filesUnder(entry)) {
      if (files.push(inside) > MAX_FILES) throw new Error(words.tooManyFiles);
    }
    if (files.length === before) throw new Error(words.emptyFolder(entry.name));
  }
  return files;
}

// Hidden and empty files, such as .DS_Store, are left out.
async function* filesUnder(folder) {
  const reader = folder.createReader();
  const call = (object, method) => new Promise((resolve, reject) => {
    object[method](resolve, () => reject(new Error(words.unreadable(folder.name))));
  });
  for (let batch; (batch = await call(reader, "readEntries")).length;) {
    for (const entry of batch.filter(each => !each.name.startsWith("."))) {
      if (entry.isDirectory) yield* filesUnder(entry);
      else yield* [await call(entry, "file")].filter(file => file.size);
    }
  }
}

// A request with such files would only fail as if the server had not answered.
export async function checkFiles(files) {
  if (files.length > MAX_FILES) throw new Error(words.tooManyFiles);
  if (files.reduce((sum, file) => sum + file.size, 0) > MAX_BYTES) throw new Error(words.tooHeavy);
  for (const file of files) {
    const reader = file.stream().getReader();
    await reader.read().catch(() => { throw new Error(words.unreadable(file.name)); });
    reader.cancel();
  }
}
