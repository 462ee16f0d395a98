ALTER TABLE "beeverforge"."passes" DROP CONSTRAINT "passes_job_id_jobs_id_fk";
--> statement-breakpoint
ALTER TABLE "beeverforge"."passes" RENAME COLUMN "job_id" TO "owner";
--> statement-breakpoint
ALTER TABLE "beeverforge"."passes" RENAME CONSTRAINT "passes_job_id_key_pk" TO "passes_owner_key_pk";
--> statement-breakpoint
ALTER TABLE "beeverforge"."passes" ADD COLUMN "project" text;
--> statement-breakpoint
UPDATE "beeverforge"."passes" SET "project" = job."project" FROM "beeverforge"."jobs" job WHERE job."id" = "owner";
--> statement-breakpoint
INSERT INTO "beeverforge"."passes" ("owner", "key", "project", "plan", "usage", "reserved_usd", "halt", "ended_at")
SELECT "exchange_id", "key", "project", "plan", "usage", "reserved_usd", "halt", "ended_at"
FROM "beeverforge"."role_passes" JOIN "beeverforge"."exchanges" ON "id" = "exchange_id";
--> statement-breakpoint
DROP TABLE "beeverforge"."role_passes";
--> statement-breakpoint
ALTER TABLE "beeverforge"."passes" ALTER COLUMN "project" SET NOT NULL;
--> statement-breakpoint
ALTER TABLE "beeverforge"."passes" ADD CONSTRAINT "passes_project_projects_name_fk" FOREIGN KEY ("project") REFERENCES "beeverforge"."projects"("name") ON DELETE cascade ON UPDATE no action;
--> statement-breakpoint
-- Inside a JSON string a quote is escaped, so only the field's own name matches.
UPDATE "beeverforge"."passes" SET "halt" = replace("halt"::text, '"sequel":', '"followUp":')::json WHERE "halt" IS NOT NULL;
--> statement-breakpoint
UPDATE "beeverforge"."facts" SET "fact" = replace("fact"::text, '"sequel":', '"followUp":')::json
WHERE CASE WHEN "fact"::text LIKE '%"sequel":%' THEN "fact" ->> 'kind' = 'pass' END;
