/** Registers an add-on as the factory would, with a store in memory. Gives the function that makes a provider. */
export async function providersOf(addon, env) {
  const values = new Map();
  const store = {
    get: async (key) => JSON.parse(values.get(key) ?? "null"),
    set: async (key, value) => void values.set(key, JSON.stringify(value)),
    delete: async (key) => void values.delete(key),
  };
  const made = {};
  const registry = {
    register(port, kind, make) {
      made[`${port} ${kind}`] = make;
      return registry;
    },
  };
  await addon.register(registry, { settings: addon.settings.parse(env), store, warn: console.error });
  return (port, kind) => made[`${port} ${kind}`]({});
}
