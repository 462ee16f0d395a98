CREATE TABLE "beeverforge"."issues" (
	"project" text NOT NULL,
	"card" integer NOT NULL,
	"url" text NOT NULL,
	"open" boolean NOT NULL,
	"labelled" boolean NOT NULL,
	"text_hash" text NOT NULL,
	"changed_at" timestamp (3) with time zone NOT NULL,
	"vouched_hash" text,
	"vouched_at" timestamp (3) with time zone,
	"doubt" text,
	"refused" text,
	"delivered" text,
	"shown_state" text,
	"shown_digest" text,
	"shown_wait" text,
	"problem" text,
	"retry_at" timestamp (3) with time zone,
	CONSTRAINT "issues_project_card_pk" PRIMARY KEY("project","card")
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."own_comments" (
	"project" text NOT NULL,
	"key" text NOT NULL,
	"nonce" text NOT NULL,
	"comment_id" text,
	"digest" text,
	CONSTRAINT "own_comments_project_key_pk" PRIMARY KEY("project","key")
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."polls" (
	"project" text PRIMARY KEY NOT NULL,
	"due_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"requests" integer DEFAULT 0 NOT NULL,
	"cursor" timestamp (3) with time zone,
	"listed_at" timestamp (3) with time zone,
	"problem" text
);
--> statement-breakpoint
ALTER TABLE "beeverforge"."cards" ADD COLUMN "reverts" json;--> statement-breakpoint
ALTER TABLE "beeverforge"."issues" ADD CONSTRAINT "issues_project_projects_name_fk" FOREIGN KEY ("project") REFERENCES "beeverforge"."projects"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."own_comments" ADD CONSTRAINT "own_comments_project_projects_name_fk" FOREIGN KEY ("project") REFERENCES "beeverforge"."projects"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."polls" ADD CONSTRAINT "polls_project_projects_name_fk" FOREIGN KEY ("project") REFERENCES "beeverforge"."projects"("name") ON DELETE cascade ON UPDATE no action;