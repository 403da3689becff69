// Turns the nodes of core/figures/live.py into values, for the controls as they stand now.

const live = (() => {
  const UNKNOWN = Symbol("a control that has not been drawn yet");
  const arrays = new WeakMap();
  const isObject = (item) => typeof item === "object" && item !== null;

  const operations = {
    first: ({ count, items }) => items.slice(0, count),
    svg: ({ parts }) => `data:image/svg+xml,${parts.flat().join("").replaceAll("#", "%23")}`,
    // The chance that two points meet in some table, given their chance under one hash.
    meeting: ({ single, hashes, tables }) => single.map((chance) => 1 - (1 - chance ** hashes) ** tables),
  };

  function unpacked({ dtype, data, shape: [count, columns] }) {
    const text = atob(data), bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    const all = new (dtype === "f4" ? Float32Array : Float64Array)(bytes.buffer);
    if (columns === undefined) return all;
    return Array.from({ length: count }, (_, row) => all.subarray(row * columns, (row + 1) * columns));
  }

  // Gives the tree's value, and a text that changes whenever that does. Gives nothing if a control is missing.
  function resolve(tree, values = window.liveValues ?? {}) {
    const taken = [];
    const note = (value) => (taken.push(value), value);
    function read(key) {
      if (key in values) return values[key];
      throw UNKNOWN;
    }
    function walk(item) {
      if (!isObject(item)) return item;
      if (Array.isArray(item)) return item.some(isObject) ? item.map(walk) : item;
      switch (item.$) {
        case "value":
          return note(read(item.key));
        case "place": {
          const value = read(item.key);
          return note(item.starts.findLastIndex((start) => (typeof start === "string" ? start === value : start <= value)));
        }
        case "pick":
          return walk(item.cases[Math.max(walk(item.index), 0)]);
        case "array":
          if (!arrays.has(item)) arrays.set(item, unpacked(item));
          return arrays.get(item);
      }
      const parts = Object.fromEntries(Object.entries(item).map(([name, part]) => [name, walk(part)]));
      return item.$ ? operations[item.$](parts) : parts;
    }
    try {
      return { value: walk(tree), state: taken.join() };
    } catch (error) {
      if (error !== UNKNOWN) throw error;
    }
  }

  // Wraps a component's function, which is then given resolved data, and called again whenever that changes.
  function following(draw) {
    return (component) => {
      const host = component.parentElement;
      let drawn, cleanUp;
      function follow() {
        const { value, state } = resolve(component.data) ?? { state: drawn };
        if (state !== drawn) cleanUp = draw({ ...component, data: value });
        drawn = state;
      }
      removeEventListener("live", host.follow);
      addEventListener("live", (host.follow = follow));
      follow();
      return () => {
        removeEventListener("live", follow);
        cleanUp?.();
      };
    };
  }

  return { operations, resolve, following };
})();
