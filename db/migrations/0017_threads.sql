CREATE TABLE "beeverforge"."attachments" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"project" text NOT NULL,
	"card" integer NOT NULL,
	"entry" bigint,
	"name" text NOT NULL,
	"mime" text NOT NULL,
	"size" integer NOT NULL,
	"data" "bytea",
	"problem" text,
	"source" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."thread_entries" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"project" text NOT NULL,
	"card" integer NOT NULL,
	"kind" text NOT NULL,
	"author" text,
	"via" text,
	"text" text NOT NULL,
	"details" json NOT NULL,
	"origin" text,
	"job_id" text,
	"seq" integer,
	"delivered_at" timestamp (3) with time zone,
	"delivered_to" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "beeverforge"."cards" ADD COLUMN "starts_from" text;--> statement-breakpoint
ALTER TABLE "beeverforge"."issues" ADD COLUMN "comments_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "beeverforge"."attachments" ADD CONSTRAINT "attachments_project_projects_name_fk" FOREIGN KEY ("project") REFERENCES "beeverforge"."projects"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."thread_entries" ADD CONSTRAINT "thread_entries_project_projects_name_fk" FOREIGN KEY ("project") REFERENCES "beeverforge"."projects"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "attachments_project_card_name_index" ON "beeverforge"."attachments" USING btree ("project","card","name");--> statement-breakpoint
CREATE INDEX "thread_entries_project_card_id_index" ON "beeverforge"."thread_entries" USING btree ("project","card","id");