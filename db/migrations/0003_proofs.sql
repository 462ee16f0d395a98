CREATE TABLE "beeverforge"."proofs" (
	"project" text NOT NULL,
	"key" text NOT NULL,
	"at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "proofs_project_key_pk" PRIMARY KEY("project","key")
);
--> statement-breakpoint
ALTER TABLE "beeverforge"."proofs" ADD CONSTRAINT "proofs_project_projects_name_fk" FOREIGN KEY ("project") REFERENCES "beeverforge"."projects"("name") ON DELETE cascade ON UPDATE no action;