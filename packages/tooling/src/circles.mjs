/**
 * Circles of files that import each other, each as a path that ends where it began. Empty only if there is none.
 * @param {ReadonlyMap<string, readonly string[]>} imports What each file imports.
 */
export function circlesIn(imports) {
  /** @type {string[][]} */
  const circles = [];
  const finished = new Set();
  /** @param {string[]} path */
  function visit(path) {
    const file = /** @type {string} */ (path.at(-1));
    if (finished.has(file)) return;
    for (const next of imports.get(file) ?? []) {
      if (path.includes(next)) circles.push([...path.slice(path.indexOf(next)), next]);
      else visit([...path, next]);
    }
    finished.add(file);
  }
  for (const file of imports.keys()) visit([file]);
  return circles;
}
