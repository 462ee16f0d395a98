CREATE TABLE "beeverforge"."addon_values" (
	"addon" text NOT NULL,
	"key" text NOT NULL,
	"json" text NOT NULL,
	CONSTRAINT "addon_values_addon_key_pk" PRIMARY KEY("addon","key")
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."chat_links" (
	"channel" text NOT NULL,
	"user_id" text NOT NULL,
	"user_name" text NOT NULL,
	"login" text NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "chat_links_channel_user_id_pk" PRIMARY KEY("channel","user_id")
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."exchanges" (
	"id" text PRIMARY KEY NOT NULL,
	"project" text NOT NULL,
	"purpose" text NOT NULL,
	"card" integer,
	"job_id" text,
	"wait_id" integer,
	"wish" bigint,
	"person" text,
	"said" text DEFAULT '' NOT NULL,
	"state" text DEFAULT 'open' NOT NULL,
	"pass" integer DEFAULT 1 NOT NULL,
	"launched" integer DEFAULT 0 NOT NULL,
	"sightings" json DEFAULT '[]'::json NOT NULL,
	"reply" json,
	"problem" text,
	"cost_usd" double precision DEFAULT 0,
	"confirmed_by" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."outbox" (
	"recipient" text NOT NULL,
	"subject" text NOT NULL,
	"parcel" json NOT NULL,
	"version" bigserial NOT NULL,
	"tries" integer DEFAULT 0 NOT NULL,
	"due_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"problem" text,
	CONSTRAINT "outbox_recipient_subject_pk" PRIMARY KEY("recipient","subject")
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."recipients" (
	"name" text PRIMARY KEY NOT NULL,
	"port" text NOT NULL,
	"problem" text
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."reports" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"project" text NOT NULL,
	"key" text NOT NULL,
	"title" text NOT NULL,
	"message" text NOT NULL,
	"path" text NOT NULL,
	"person" text,
	"at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."role_passes" (
	"exchange_id" text NOT NULL,
	"key" integer NOT NULL,
	"plan" json NOT NULL,
	"usage" json NOT NULL,
	"reserved_usd" double precision DEFAULT 0 NOT NULL,
	"halt" json,
	CONSTRAINT "role_passes_exchange_id_key_pk" PRIMARY KEY("exchange_id","key")
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."wishes" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"project" text NOT NULL,
	"requester" text NOT NULL,
	"state" text DEFAULT 'drafting' NOT NULL,
	"requirement" json,
	"cards" integer[] DEFAULT '{}' NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "beeverforge"."jobs" ADD COLUMN "lead_due_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "beeverforge"."chat_links" ADD CONSTRAINT "chat_links_login_people_login_fk" FOREIGN KEY ("login") REFERENCES "beeverforge"."people"("login") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."exchanges" ADD CONSTRAINT "exchanges_project_projects_name_fk" FOREIGN KEY ("project") REFERENCES "beeverforge"."projects"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."exchanges" ADD CONSTRAINT "exchanges_wish_wishes_id_fk" FOREIGN KEY ("wish") REFERENCES "beeverforge"."wishes"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."outbox" ADD CONSTRAINT "outbox_recipient_recipients_name_fk" FOREIGN KEY ("recipient") REFERENCES "beeverforge"."recipients"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."reports" ADD CONSTRAINT "reports_project_projects_name_fk" FOREIGN KEY ("project") REFERENCES "beeverforge"."projects"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."role_passes" ADD CONSTRAINT "role_passes_exchange_id_exchanges_id_fk" FOREIGN KEY ("exchange_id") REFERENCES "beeverforge"."exchanges"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."wishes" ADD CONSTRAINT "wishes_project_projects_name_fk" FOREIGN KEY ("project") REFERENCES "beeverforge"."projects"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "one_diagnosis_a_wait" ON "beeverforge"."exchanges" USING btree ("job_id","wait_id");--> statement-breakpoint
CREATE INDEX "exchanges_project_card_index" ON "beeverforge"."exchanges" USING btree ("project","card");--> statement-breakpoint
CREATE INDEX "exchanges_wish_index" ON "beeverforge"."exchanges" USING btree ("wish");--> statement-breakpoint
CREATE INDEX "exchanges_open" ON "beeverforge"."exchanges" USING btree ("created_at") WHERE "beeverforge"."exchanges"."state" = 'open';--> statement-breakpoint
CREATE UNIQUE INDEX "reports_project_key_index" ON "beeverforge"."reports" USING btree ("project","key");--> statement-breakpoint
CREATE INDEX "wishes_project_index" ON "beeverforge"."wishes" USING btree ("project");--> statement-breakpoint
CREATE INDEX "wishes_being_built" ON "beeverforge"."wishes" USING btree ("id") WHERE "beeverforge"."wishes"."state" = 'building';--> statement-breakpoint
CREATE INDEX "jobs_for_the_lead" ON "beeverforge"."jobs" USING btree ("lead_due_at") WHERE "beeverforge"."jobs"."lead_due_at" is not null;