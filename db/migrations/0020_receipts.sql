CREATE TABLE "beeverforge"."receipt_keys" (
	"name" text PRIMARY KEY NOT NULL,
	"public_key" text NOT NULL,
	"encrypted" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"replaced_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."receipts" (
	"occasion" text PRIMARY KEY NOT NULL,
	"project" text NOT NULL,
	"envelope" json NOT NULL,
	"final" boolean NOT NULL
);
--> statement-breakpoint
ALTER TABLE "beeverforge"."receipts" ADD CONSTRAINT "receipts_project_projects_name_fk" FOREIGN KEY ("project") REFERENCES "beeverforge"."projects"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "one_signing_receipt_key" ON "beeverforge"."receipt_keys" USING btree ((true)) WHERE "beeverforge"."receipt_keys"."replaced_at" is null;--> statement-breakpoint
CREATE INDEX "receipts_project_index" ON "beeverforge"."receipts" USING btree ("project");