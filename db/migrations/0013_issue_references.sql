ALTER TABLE "beeverforge"."cards" ADD COLUMN "depends_on_issues" text[] DEFAULT '{}' NOT NULL;--> statement-breakpoint
ALTER TABLE "beeverforge"."issues" ADD COLUMN "reference" text;--> statement-breakpoint
UPDATE "beeverforge"."issues" SET "reference" = "card"::text;--> statement-breakpoint
ALTER TABLE "beeverforge"."issues" ALTER COLUMN "reference" SET NOT NULL;--> statement-breakpoint
CREATE UNIQUE INDEX "issues_by_reference" ON "beeverforge"."issues" USING btree ("project",upper("reference"));