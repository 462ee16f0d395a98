CREATE TABLE "beeverforge"."pauses" (
	"project" text,
	"person" text NOT NULL,
	"note" text,
	"at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "beeverforge"."pauses" ADD CONSTRAINT "pauses_project_projects_name_fk" FOREIGN KEY ("project") REFERENCES "beeverforge"."projects"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "one_pause_a_project" ON "beeverforge"."pauses" USING btree (coalesce("project", ''));