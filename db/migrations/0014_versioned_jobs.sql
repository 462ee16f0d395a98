DROP INDEX "beeverforge"."jobs_asleep";--> statement-breakpoint
ALTER TABLE "beeverforge"."facts" ADD COLUMN "history" json;--> statement-breakpoint
ALTER TABLE "beeverforge"."jobs" ADD COLUMN "version" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
CREATE INDEX "jobs_asleep" ON "beeverforge"."jobs" USING btree (("state" -> 'activity' -> 'sleep' ->> 'cause')) WHERE not "beeverforge"."jobs"."ended";