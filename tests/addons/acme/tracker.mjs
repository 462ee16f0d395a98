/** Issues called ENG-1, ENG-2 and so on, each in a file. Everybody but `stranger` has write access. */
export class AcmeTracker {
  #issues;
  #comments;

  constructor(folder) {
    [this.#issues, this.#comments] = [folder("issues"), folder("comments")];
  }

  #save(issue) {
    this.#issues.put(issue.reference, { ...issue, updatedAt: Date.now() });
    return this.#issues.get(issue.reference);
  }

  async list(since) {
    const wanted = ({ state, updatedAt }) => (since === null ? state === "open" : updatedAt >= since);
    const issues = this.#issues.all().filter(wanted);
    return { issues, latest: Math.max(0, ...issues.map(({ updatedAt }) => updatedAt)) || null };
  }

  async issue(reference) {
    return this.#issues.get(reference);
  }

  async create({ key, ...given }) {
    const all = this.#issues.all();
    const reference = `ENG-${all.length + 11}`;
    const blank = { url: `https://acme.example/${reference}`, state: "open", labels: [], author: "factory" };
    return all.find((it) => key && it.key === key) ?? this.#save({ ...blank, ...given, key, reference });
  }

  async edit(reference, parts) {
    return this.#save({ ...this.#issues.get(reference), ...parts });
  }

  async relabel(reference, add, remove) {
    const { labels } = this.#issues.get(reference);
    await this.edit(reference, {
      labels: [...new Set([...labels, ...add])].filter((it) => !remove.includes(it)),
    });
  }

  async labelling(reference, label) {
    const { labels, author, updatedAt } = this.#issues.get(reference);
    if (!labels.some((it) => it.toLowerCase() === label)) return null;
    return { by: author, mayWrite: await this.mayWrite(author), at: updatedAt };
  }

  async strangersEdit({ author }) {
    return (await this.mayWrite(author)) ? null : "unknown";
  }

  async comment(reference, key, body) {
    this.#comments.put(`${reference} ${key}`, { reference, body });
  }

  async close(reference) {
    await this.edit(reference, { state: "completed" });
  }

  async mayWrite(login) {
    return login !== "stranger";
  }

  async identity() {
    return this.#issues.name;
  }

  async check() {
    await this.list(null);
    return [{ name: "labels", status: "warning", message: "Labels have no colours.", remedy: "Do without." }];
  }
}
