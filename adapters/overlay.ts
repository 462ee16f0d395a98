/** A provider with some members replaced. A copy would lose the methods of an add-on's class. */
export const overlay = <T extends object>(provider: T, members: Partial<T>): T =>
  Object.create(provider, Object.getOwnPropertyDescriptors(members));
