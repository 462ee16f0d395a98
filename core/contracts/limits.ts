const KB = 1024;
const MB = 1024 * KB;
const MINUTE = 60_000;

export const limits = {
  ticketBytes: MB,
  titleUnits: 300,
  /** Cards in one move, archiving or import. */
  cardsAtOnce: 200,
  /** All the files of one import. */
  importBytes: MB,
  /** One message in a card's thread, or the note of an answer. */
  messageUnits: 100_000,
  /** One attachment, all those of a card, and how many a card may have. */
  attachmentBytes: 10 * MB,
  cardAttachmentBytes: 25 * MB,
  cardAttachments: 20,
  /** The cards that a prompt holds because they are named, the characters of each, and those of a split's parent. */
  namedCards: 10,
  namedCardUnits: 8000,
  parentUnits: 50_000,
  manifestBytes: 256 * KB,
  /** One file in `.beeverforge/prompts/`. */
  promptAdditionBytes: 100 * KB,
  manifestDepth: 32,
  apiBodyBytes: 2 * MB,
  /** For an action that takes files: a card's attachments in base64, and the rest. */
  uploadBodyBytes: 36 * MB,
  logBytes: 50 * MB,
  /** A gate's JUnit XML, all files together. */
  reportBytes: 100 * MB,
  /** One of a gate's artifacts, all those of one run of it, and all those of a job. */
  artifactBytes: 20 * MB,
  runArtifactBytes: 50 * MB,
  runArtifacts: 200,
  jobArtifactBytes: 200 * MB,
  jobArtifacts: 1000,
  /** What is unpacked to search artifacts for secrets: one member of an archive, and all of one run. */
  archiveMemberBytes: 50 * MB,
  runUnpackedBytes: 500 * MB,
  /** Characters of a change's diff that are stored, and that the reviewer's prompt holds. */
  diffUnits: 5 * MB,
  reviewedDiffUnits: 600_000,
  /** The commits of one pass, as a git bundle. They are stored in Postgres. */
  workBytes: 100 * MB,
  /** An agent's saved conversation, compressed. */
  sessionBytes: 20 * MB,
  /** The base branch's skills and subagents that one CLI gets, with the files that the skills bring along. */
  setUpFiles: 2000,
  setUpBytes: 20 * MB,
  /** An image that is shown to a model. In base64 it is then 5 MB, the most that Anthropic takes. */
  imageBytes: 3.75 * MB,
  /** All the images that are shown in one conversation. Each of its requests has them, and so does its saved form. */
  imagesBytes: 8 * MB,
  images: 20,
  /** The paths in `preview.pages`. */
  previewPages: 20,
  /** What a preview's server may print before it is ended, and the end of that which is shown. */
  previewOutputBytes: 10 * MB,
  previewLogUnits: 50_000,

  /** A request fails if it meets the closing of an idle connection. Go's clients and most proxies give one up sooner. */
  idleConnectionMs: 125_000,
  passMs: 240 * MINUTE,
  silenceMs: 15 * MINUTE,
  gateMs: 30 * MINUTE,
  setupMs: 60 * MINUTE,
  /** A pass of the tech-lead or the product role. */
  rolePassMs: 15 * MINUTE,
  roleTurns: 30,
  /** A pass that redrafts a manifest. It installs and runs tests. */
  redraftPassMs: 60 * MINUTE,
  redraftTurns: 60,
} as const;
