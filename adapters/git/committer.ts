import { Refusal } from "../../core/contracts/refusal.ts";
import { type Identity, identityIn } from "../../core/formats/git-identity.ts";
import { authorOf } from "../../core/policy/authorship.ts";
import type { ProjectContext } from "../registry.ts";
import { type KeyProblem, readSigningKey, type SigningKey } from "./signing-key.ts";

/** Who makes a commit or a tag that is going to be pushed. */
export interface Committer extends Identity {
  key: SigningKey | null;
}

const NEW_KEY = 'Make one with ssh-keygen -t ed25519 -N "" -f signing-key, and store the file signing-key.';

const problems: Record<KeyProblem | "missing", [problem: string, remedy: string]> = {
  missing: ["is not set", NEW_KEY],
  public: ["is a public key", "Store the private key, which is the file without .pub."],
  passphrase: [
    "has a passphrase, and nobody is there to type it",
    'Take it off a copy with ssh-keygen -p -N "" -f COPY, and store that.',
  ],
  pgp: ["is a PGP key, and the factory signs with SSH keys", NEW_KEY],
  unreadable: ["is not a whole SSH private key of the type Ed25519, RSA or ECDSA", NEW_KEY],
};

export function signingKeyRefusal(name: string, found: keyof typeof problems): Refusal {
  const [problem, remedy] = problems[found];
  return new Refusal(
    "forbidden",
    `The signing key ${name} ${problem}.`,
    `${remedy} Set it with: beeverforge credential set ${name}`,
    { credential: true },
  );
}

/** The key is read afresh each time. One that cannot sign is refused, so that nothing goes out unsigned. */
export async function committerOf({
  project,
  vault,
}: Pick<ProjectContext, "project" | "vault">): Promise<Committer> {
  const identity = identityIn(authorOf(project));
  if (!identity) throw new Error(`The author of ${project.name} is not a name and an address.`);
  const { signingKey: name } = project;
  if (!name) return { ...identity, key: null };
  const stored = (await vault.all()).find((it) => it.name === name);
  const key = stored ? await readSigningKey(stored.value) : "missing";
  if (typeof key === "string") throw signingKeyRefusal(name, key);
  return { ...identity, key };
}
