CREATE SCHEMA "beeverforge";
--> statement-breakpoint
CREATE TABLE "beeverforge"."answers" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"job_id" text NOT NULL,
	"wait_id" integer NOT NULL,
	"person" text NOT NULL,
	"payload" text NOT NULL,
	"signature" text NOT NULL,
	"state" text DEFAULT 'live' NOT NULL,
	"stored_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."artifacts" (
	"job_id" text NOT NULL,
	"name" text NOT NULL,
	"data" "bytea" NOT NULL,
	CONSTRAINT "artifacts_job_id_name_pk" PRIMARY KEY("job_id","name")
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."audit" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"person" text NOT NULL,
	"action" text NOT NULL,
	"input" json NOT NULL,
	"refusal" text
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."bad_releases" (
	"project" text NOT NULL,
	"commit" text NOT NULL,
	CONSTRAINT "bad_releases_project_commit_pk" PRIMARY KEY("project","commit")
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."cards" (
	"project" text NOT NULL,
	"id" integer NOT NULL,
	"title" text NOT NULL,
	"body" text NOT NULL,
	"column" text NOT NULL,
	"position" double precision NOT NULL,
	"depends_on" integer[] NOT NULL,
	"parent" integer,
	"origin" text,
	"job_id" text,
	"merged" boolean DEFAULT false NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "cards_project_id_pk" PRIMARY KEY("project","id"),
	CONSTRAINT "cards_origin_unique" UNIQUE("origin")
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."credentials" (
	"name" text PRIMARY KEY NOT NULL,
	"encrypted" text NOT NULL,
	"paused_until" timestamp (3) with time zone,
	"updated_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."deployments" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"project" text NOT NULL,
	"environment" text NOT NULL,
	"commit" text NOT NULL,
	"status" text NOT NULL,
	"at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."events" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"project" text NOT NULL,
	"person" text NOT NULL,
	"forwarded" boolean DEFAULT false NOT NULL,
	"at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."facts" (
	"job_id" text NOT NULL,
	"seq" integer NOT NULL,
	"fact" json NOT NULL,
	CONSTRAINT "facts_job_id_seq_pk" PRIMARY KEY("job_id","seq")
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."jobs" (
	"id" text PRIMARY KEY NOT NULL,
	"project" text NOT NULL,
	"card" integer NOT NULL,
	"title" text NOT NULL,
	"body" text NOT NULL,
	"seq" integer NOT NULL,
	"state" json NOT NULL,
	"ended" boolean NOT NULL,
	"holds_slot" boolean NOT NULL,
	"holds_turn" text,
	"wants" text,
	"followed_key" integer,
	"pull_waiting" boolean NOT NULL,
	"limited_until" timestamp (3) with time zone,
	"news" text NOT NULL,
	"announced_news" text DEFAULT '' NOT NULL,
	"run_id" text,
	"parked" boolean DEFAULT false NOT NULL,
	"signals" integer DEFAULT 0 NOT NULL,
	"nudges" integer DEFAULT 0 NOT NULL,
	"due_at" timestamp (3) with time zone,
	"progress" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."logs" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"job_id" text NOT NULL,
	"key" integer NOT NULL,
	"name" text NOT NULL,
	"stream" text NOT NULL,
	"text" text NOT NULL,
	"units" integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."notices" (
	"job_id" text NOT NULL,
	"kind" text NOT NULL,
	"project" text NOT NULL,
	"card" integer NOT NULL,
	"title" text NOT NULL,
	"message" text NOT NULL,
	"at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "notices_job_id_kind_pk" PRIMARY KEY("job_id","kind")
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."people" (
	"login" text PRIMARY KEY NOT NULL,
	"role" text NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."projects" (
	"name" text PRIMARY KEY NOT NULL,
	"settings" json NOT NULL,
	"last_card" integer DEFAULT 0 NOT NULL,
	"last_served_at" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."pull_requests" (
	"project" text NOT NULL,
	"number" integer NOT NULL,
	"branch" text NOT NULL,
	"title" text NOT NULL,
	"body" text NOT NULL,
	"reviewers" text[] NOT NULL,
	"closed" boolean DEFAULT false NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "pull_requests_project_number_pk" PRIMARY KEY("project","number")
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."spent_seals" (
	"nonce" text PRIMARY KEY NOT NULL,
	"spent_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."tasks" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"kind" text NOT NULL,
	"input" json NOT NULL,
	"result" json,
	"finished" boolean DEFAULT false NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."tokens" (
	"hash" text PRIMARY KEY NOT NULL,
	"login" text NOT NULL,
	"kind" text NOT NULL,
	"expires_at" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "beeverforge"."answers" ADD CONSTRAINT "answers_job_id_jobs_id_fk" FOREIGN KEY ("job_id") REFERENCES "beeverforge"."jobs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."artifacts" ADD CONSTRAINT "artifacts_job_id_jobs_id_fk" FOREIGN KEY ("job_id") REFERENCES "beeverforge"."jobs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."bad_releases" ADD CONSTRAINT "bad_releases_project_projects_name_fk" FOREIGN KEY ("project") REFERENCES "beeverforge"."projects"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."cards" ADD CONSTRAINT "cards_project_projects_name_fk" FOREIGN KEY ("project") REFERENCES "beeverforge"."projects"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."deployments" ADD CONSTRAINT "deployments_project_projects_name_fk" FOREIGN KEY ("project") REFERENCES "beeverforge"."projects"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."events" ADD CONSTRAINT "events_project_projects_name_fk" FOREIGN KEY ("project") REFERENCES "beeverforge"."projects"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."facts" ADD CONSTRAINT "facts_job_id_jobs_id_fk" FOREIGN KEY ("job_id") REFERENCES "beeverforge"."jobs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."jobs" ADD CONSTRAINT "jobs_project_projects_name_fk" FOREIGN KEY ("project") REFERENCES "beeverforge"."projects"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."logs" ADD CONSTRAINT "logs_job_id_jobs_id_fk" FOREIGN KEY ("job_id") REFERENCES "beeverforge"."jobs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."notices" ADD CONSTRAINT "notices_job_id_jobs_id_fk" FOREIGN KEY ("job_id") REFERENCES "beeverforge"."jobs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."notices" ADD CONSTRAINT "notices_project_projects_name_fk" FOREIGN KEY ("project") REFERENCES "beeverforge"."projects"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."pull_requests" ADD CONSTRAINT "pull_requests_project_projects_name_fk" FOREIGN KEY ("project") REFERENCES "beeverforge"."projects"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."tokens" ADD CONSTRAINT "tokens_login_people_login_fk" FOREIGN KEY ("login") REFERENCES "beeverforge"."people"("login") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "one_live_answer_a_wait" ON "beeverforge"."answers" USING btree ("job_id","wait_id") WHERE "beeverforge"."answers"."state" = 'live';--> statement-breakpoint
CREATE INDEX "cards_project_column_position_index" ON "beeverforge"."cards" USING btree ("project","column","position");--> statement-breakpoint
CREATE INDEX "deployments_project_environment_id_index" ON "beeverforge"."deployments" USING btree ("project","environment","id");--> statement-breakpoint
CREATE INDEX "events_unsent" ON "beeverforge"."events" USING btree ("id") WHERE not "beeverforge"."events"."forwarded";--> statement-breakpoint
CREATE UNIQUE INDEX "one_live_job_a_card" ON "beeverforge"."jobs" USING btree ("project","card") WHERE not "beeverforge"."jobs"."ended";--> statement-breakpoint
CREATE UNIQUE INDEX "one_holder_a_turn" ON "beeverforge"."jobs" USING btree ("project","holds_turn") WHERE "beeverforge"."jobs"."holds_turn" is not null;--> statement-breakpoint
CREATE INDEX "jobs_project_card_index" ON "beeverforge"."jobs" USING btree ("project","card");--> statement-breakpoint
CREATE INDEX "jobs_due" ON "beeverforge"."jobs" USING btree ("due_at") WHERE "beeverforge"."jobs"."due_at" is not null;--> statement-breakpoint
CREATE INDEX "jobs_unannounced" ON "beeverforge"."jobs" USING btree ("id") WHERE "beeverforge"."jobs"."news" <> "beeverforge"."jobs"."announced_news";--> statement-breakpoint
CREATE INDEX "logs_job_id_id_index" ON "beeverforge"."logs" USING btree ("job_id","id");--> statement-breakpoint
CREATE INDEX "notices_kind_at_index" ON "beeverforge"."notices" USING btree ("kind","at");--> statement-breakpoint
CREATE UNIQUE INDEX "pull_requests_project_branch_index" ON "beeverforge"."pull_requests" USING btree ("project","branch");--> statement-breakpoint
CREATE INDEX "tasks_open" ON "beeverforge"."tasks" USING btree ("id") WHERE not "beeverforge"."tasks"."finished";