// All that a site keeps in localStorage and IndexedDB, as JSON and back. Both functions run in a page.

export async function dumpSiteData() {
  const done = (request) =>
    new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
  async function pack(value) {
    if (value === undefined) return { $: "undefined" };
    if (value === null || typeof value !== "object") return value;
    if (Array.isArray(value)) return Promise.all(value.map(pack));
    const kind = value.constructor.name;
    if (kind === "Object") return Object.fromEntries(await pack(Object.entries(value)));
    if (!["Blob", "ArrayBuffer", "Uint8Array"].includes(kind)) throw new Error(`A ${kind} cannot be dumped.`);
    return { $: kind, type: value.type, hex: (await new Blob([value]).bytes()).toHex() };
  }
  const databases = [];
  for (const { name, version } of await indexedDB.databases()) {
    const database = await done(indexedDB.open(name));
    const stores = [];
    for (const storeName of database.objectStoreNames) {
      const store = database.transaction(storeName).objectStore(storeName);
      if (store.autoIncrement || store.indexNames.length > 0) throw new Error(`${storeName} cannot be dumped.`);
      const [keys, values] = await pack(await Promise.all([done(store.getAllKeys()), done(store.getAll())]));
      stores.push({ name: storeName, keyPath: store.keyPath, keys, values });
    }
    databases.push({ name, version, stores });
  }
  return { local: { ...localStorage }, databases };
}

export async function restoreSiteData({ local, databases }) {
  function unpack(value) {
    if (value === null || typeof value !== "object") return value;
    if (Array.isArray(value)) return value.map(unpack);
    if (!value.$) return Object.fromEntries(unpack(Object.entries(value)));
    const bytes = Uint8Array.from(value.hex?.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
    return { Uint8Array: bytes, ArrayBuffer: bytes.buffer, Blob: new Blob([bytes], { type: value.type }) }[value.$];
  }
  Object.assign(localStorage, local);
  for (const { name, version, stores } of databases) {
    const request = indexedDB.open(name, version);
    request.addEventListener("upgradeneeded", () => {
      for (const { name: storeName, keyPath, keys, values } of stores) {
        const store = request.result.createObjectStore(storeName, { keyPath });
        values.forEach((value, n) => store.put(unpack(value), keyPath ? undefined : unpack(keys[n])));
      }
    });
    await new Promise((resolve, reject) => {
      request.addEventListener("success", resolve);
      request.addEventListener("error", () => reject(request.error));
    });
    request.result.close();
  }
}
