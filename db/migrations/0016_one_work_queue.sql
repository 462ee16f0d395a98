CREATE TABLE "beeverforge"."work" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"kind" text NOT NULL,
	"key" text NOT NULL,
	"project" text,
	"input" json,
	"due_at" timestamp (3) with time zone DEFAULT now(),
	"tries" integer DEFAULT 0 NOT NULL,
	"version" bigserial NOT NULL,
	"result" json,
	"problem" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
-- A task keeps its id, which its box is named after and which a client may still be asking for.
INSERT INTO "beeverforge"."work" ("id", "kind", "key", "project", "input", "result", "due_at", "created_at")
SELECT "id", "kind", "id"::text, coalesce("input" -> 'project' ->> 'name', "input" ->> 'project'), "input", "result",
	CASE WHEN NOT "finished" THEN "created_at" END, "created_at"
FROM "beeverforge"."tasks";
--> statement-breakpoint
SELECT setval('beeverforge.work_id_seq', greatest(nextval('beeverforge.tasks_id_seq'), nextval('beeverforge.events_id_seq')));
--> statement-breakpoint
INSERT INTO "beeverforge"."work" ("kind", "key", "project", "input")
SELECT 'event', "id"::text, "project", json_build_object('name', "name", 'project', "project")
FROM "beeverforge"."events" WHERE NOT "forwarded" ORDER BY "id";
--> statement-breakpoint
INSERT INTO "beeverforge"."work" ("kind", "key", "input", "due_at", "tries", "problem")
SELECT 'message', "recipient" || chr(10) || "subject", json_build_object('recipient', "recipient", 'call', "parcel"), "due_at", "tries", "problem"
FROM "beeverforge"."outbox" ORDER BY "version";
--> statement-breakpoint
INSERT INTO "beeverforge"."work" ("kind", "key", "project", "due_at", "problem", "result")
SELECT 'poll', "project", "project", "due_at", "problem",
	json_build_object('cursor', (extract(epoch FROM "cursor") * 1000)::bigint, 'listedAt', 0, 'settings', '', 'readAt', 0, 'version', 0)
FROM "beeverforge"."polls";
--> statement-breakpoint
INSERT INTO "beeverforge"."work" ("kind", "key", "project", "input")
SELECT 'follow', "id" || ' ' || "followed_key", "project", json_build_object('jobId', "id", 'key', "followed_key")
FROM "beeverforge"."jobs" WHERE NOT "ended" AND "followed_key" IS NOT NULL;
--> statement-breakpoint
INSERT INTO "beeverforge"."work" ("kind", "key", "project", "due_at")
SELECT 'ask', "id", "project", now() FROM "beeverforge"."jobs" WHERE "news" <> "announced_news"
UNION ALL SELECT 'notify', "id", "project", now() FROM "beeverforge"."jobs" WHERE "news" <> "announced_news" AND "ended"
UNION ALL SELECT 'attend', "id", "project", "lead_due_at" FROM "beeverforge"."jobs" WHERE "lead_due_at" IS NOT NULL;
--> statement-breakpoint
INSERT INTO "beeverforge"."work" ("kind", "key", "project", "input")
SELECT replace("purpose", 'defect', 'wish'), coalesce("job_id" || ' ' || "wait_id", "id"), "project", json_build_object('exchange', "id")
FROM "beeverforge"."exchanges" WHERE "state" = 'open' ORDER BY "created_at";
--> statement-breakpoint
-- A run's steps and the events that it waits for have changed, so each job gets a new run. The old ones stand down.
UPDATE "beeverforge"."jobs" SET "run_id" = NULL, "parked" = false, "nudges" = 0, "due_at" = now() WHERE NOT "ended";
--> statement-breakpoint
DROP TABLE "beeverforge"."outbox" CASCADE;
--> statement-breakpoint
DROP TABLE "beeverforge"."polls" CASCADE;
--> statement-breakpoint
DROP TABLE "beeverforge"."events" CASCADE;
--> statement-breakpoint
DROP TABLE "beeverforge"."tasks" CASCADE;
--> statement-breakpoint
DROP INDEX "beeverforge"."exchanges_open";
--> statement-breakpoint
DROP INDEX "beeverforge"."jobs_followed";
--> statement-breakpoint
DROP INDEX "beeverforge"."jobs_for_the_lead";
--> statement-breakpoint
DROP INDEX "beeverforge"."jobs_unannounced";
--> statement-breakpoint
ALTER TABLE "beeverforge"."jobs" ADD COLUMN "parked_for_person" boolean DEFAULT false NOT NULL;
--> statement-breakpoint
CREATE UNIQUE INDEX "work_kind_key_index" ON "beeverforge"."work" USING btree ("kind","key");
--> statement-breakpoint
CREATE INDEX "work_due" ON "beeverforge"."work" USING btree ("due_at") WHERE "beeverforge"."work"."due_at" is not null;
--> statement-breakpoint
ALTER TABLE "beeverforge"."jobs" DROP COLUMN "followed_key";
--> statement-breakpoint
ALTER TABLE "beeverforge"."jobs" DROP COLUMN "announced_news";
--> statement-breakpoint
ALTER TABLE "beeverforge"."jobs" DROP COLUMN "lead_due_at";
