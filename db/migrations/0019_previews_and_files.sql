CREATE TABLE "beeverforge"."kept_files" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"job_id" text NOT NULL,
	"key" integer NOT NULL,
	"path" text NOT NULL,
	"image_type" text,
	"role" text NOT NULL,
	"size" integer NOT NULL,
	"data" "bytea" NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."preview_visits" (
	"hash" text PRIMARY KEY NOT NULL,
	"preview_id" text NOT NULL,
	"session_id" text,
	"token_hash" text,
	"entered" boolean DEFAULT false NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."previews" (
	"id" text PRIMARY KEY NOT NULL,
	"job_id" text NOT NULL,
	"state" text NOT NULL,
	"commit" text NOT NULL,
	"round" integer NOT NULL,
	"port" integer,
	"reason" text,
	"log" text DEFAULT '' NOT NULL,
	"opened_by" text NOT NULL,
	"used_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "previews_jobId_unique" UNIQUE("job_id")
);
--> statement-breakpoint
ALTER TABLE "beeverforge"."kept_files" ADD CONSTRAINT "kept_files_job_id_jobs_id_fk" FOREIGN KEY ("job_id") REFERENCES "beeverforge"."jobs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."preview_visits" ADD CONSTRAINT "preview_visits_preview_id_previews_id_fk" FOREIGN KEY ("preview_id") REFERENCES "beeverforge"."previews"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."preview_visits" ADD CONSTRAINT "preview_visits_session_id_browser_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "beeverforge"."browser_sessions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."preview_visits" ADD CONSTRAINT "preview_visits_token_hash_tokens_hash_fk" FOREIGN KEY ("token_hash") REFERENCES "beeverforge"."tokens"("hash") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."previews" ADD CONSTRAINT "previews_job_id_jobs_id_fk" FOREIGN KEY ("job_id") REFERENCES "beeverforge"."jobs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "one_kept_file_a_path" ON "beeverforge"."kept_files" USING btree ("job_id","key","path");--> statement-breakpoint
CREATE INDEX "kept_files_created_at_index" ON "beeverforge"."kept_files" USING btree ("created_at");--> statement-breakpoint
CREATE INDEX "preview_visits_preview_id_index" ON "beeverforge"."preview_visits" USING btree ("preview_id");