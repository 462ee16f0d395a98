CREATE TABLE "beeverforge"."agent_sessions" (
	"job_id" text PRIMARY KEY NOT NULL,
	"about" json NOT NULL,
	"files" "bytea" NOT NULL
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."daily_spend" (
	"day" date PRIMARY KEY NOT NULL,
	"usd" double precision NOT NULL
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."pass_metrics" (
	"job_id" text NOT NULL,
	"key" integer NOT NULL,
	"part" integer NOT NULL,
	"day" date NOT NULL,
	"project" text NOT NULL,
	"card" integer NOT NULL,
	"role" text NOT NULL,
	"harness" text NOT NULL,
	"model" text,
	"input" bigint,
	"cache_read" bigint,
	"cache_write" bigint,
	"output" bigint,
	"cost_usd" double precision,
	"seconds" double precision NOT NULL,
	CONSTRAINT "pass_metrics_job_id_key_part_pk" PRIMARY KEY("job_id","key","part")
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."passes" (
	"job_id" text NOT NULL,
	"key" integer NOT NULL,
	"plan" json NOT NULL,
	"usage" json NOT NULL,
	"reserved_usd" double precision DEFAULT 0 NOT NULL,
	"halt" json,
	CONSTRAINT "passes_job_id_key_pk" PRIMARY KEY("job_id","key")
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."prices" (
	"model" text PRIMARY KEY NOT NULL,
	"price" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."settings" (
	"name" text PRIMARY KEY NOT NULL,
	"value" json
);
--> statement-breakpoint
ALTER TABLE "beeverforge"."credentials" ADD COLUMN "taken_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "beeverforge"."agent_sessions" ADD CONSTRAINT "agent_sessions_job_id_jobs_id_fk" FOREIGN KEY ("job_id") REFERENCES "beeverforge"."jobs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."passes" ADD CONSTRAINT "passes_job_id_jobs_id_fk" FOREIGN KEY ("job_id") REFERENCES "beeverforge"."jobs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "pass_metrics_day_index" ON "beeverforge"."pass_metrics" USING btree ("day");