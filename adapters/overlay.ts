/** A provider with some members replaced. A copy would lose the methods of a class, and its private fields. */
export function overlay<T extends object>(provider: T, members: Partial<T>): T {
  function get(_: object, name: string | symbol): unknown {
    if (Object.hasOwn(members, name)) return Reflect.get(members, name);
    const member = Reflect.get(provider, name);
    return typeof member === "function" ? member.bind(provider) : member;
  }
  return new Proxy(Object.create(provider), { get });
}
