CREATE TABLE "beeverforge"."placements" (
	"box" text PRIMARY KEY NOT NULL,
	"sandbox" text NOT NULL
);
--> statement-breakpoint
CREATE INDEX "jobs_contending" ON "beeverforge"."jobs" USING btree ("updated_at") WHERE "beeverforge"."jobs"."holds_slot" or "beeverforge"."jobs"."holds_turn" is not null or "beeverforge"."jobs"."wants" is not null;--> statement-breakpoint
CREATE INDEX "jobs_followed" ON "beeverforge"."jobs" USING btree ("id") WHERE "beeverforge"."jobs"."followed_key" is not null;--> statement-breakpoint
CREATE INDEX "jobs_asleep" ON "beeverforge"."jobs" USING btree (("state" -> 'sleep' ->> 'cause')) WHERE not "beeverforge"."jobs"."ended";--> statement-breakpoint
-- The tech-lead's rules also take up the waits that are open at the upgrade.
UPDATE "beeverforge"."jobs" SET "lead_due_at" = now() WHERE NOT "ended" AND "state" -> 'wait' ->> 'cause' IN ('model', 'box', 'error');
