CREATE TABLE "beeverforge"."ended_tokens" (
	"hash" text PRIMARY KEY NOT NULL,
	"login" text NOT NULL,
	"name" text,
	"cause" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."productions" (
	"project" text PRIMARY KEY NOT NULL,
	"state" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."rollbacks" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"project" text NOT NULL,
	"payload" text NOT NULL,
	"signature" text NOT NULL,
	"spent" boolean DEFAULT false NOT NULL,
	"result" json,
	"stored_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
DROP INDEX "beeverforge"."cards_project_column_position_index";--> statement-breakpoint
DROP INDEX "beeverforge"."wishes_being_built";--> statement-breakpoint
ALTER TABLE "beeverforge"."audit" ADD COLUMN "token" json;--> statement-breakpoint
ALTER TABLE "beeverforge"."audit" ADD COLUMN "channel" text;--> statement-breakpoint
ALTER TABLE "beeverforge"."audit" ADD COLUMN "names" json;--> statement-breakpoint
ALTER TABLE "beeverforge"."cards" ADD COLUMN "delivery" json;--> statement-breakpoint
ALTER TABLE "beeverforge"."cards" ADD COLUMN "owner" text;--> statement-breakpoint
ALTER TABLE "beeverforge"."cards" ADD COLUMN "archived_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "beeverforge"."passes" ADD COLUMN "ended_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "beeverforge"."people" ADD COLUMN "looked_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "beeverforge"."role_passes" ADD COLUMN "ended_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "beeverforge"."tokens" ADD COLUMN "key" text;--> statement-breakpoint
ALTER TABLE "beeverforge"."wishes" ADD COLUMN "answered_by" text;--> statement-breakpoint
ALTER TABLE "beeverforge"."productions" ADD CONSTRAINT "productions_project_projects_name_fk" FOREIGN KEY ("project") REFERENCES "beeverforge"."projects"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."rollbacks" ADD CONSTRAINT "rollbacks_project_projects_name_fk" FOREIGN KEY ("project") REFERENCES "beeverforge"."projects"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "rollbacks_project_id_index" ON "beeverforge"."rollbacks" USING btree ("project","id");--> statement-breakpoint
CREATE INDEX "cards_project_column_position_archived_at_index" ON "beeverforge"."cards" USING btree ("project","column","position","archived_at");--> statement-breakpoint
CREATE INDEX "passes_ended_at_index" ON "beeverforge"."passes" USING btree ("ended_at");--> statement-breakpoint
CREATE INDEX "role_passes_ended_at_index" ON "beeverforge"."role_passes" USING btree ("ended_at");--> statement-breakpoint
CREATE INDEX "wishes_state_index" ON "beeverforge"."wishes" USING btree ("state");--> statement-breakpoint
UPDATE "beeverforge"."cards" card SET "delivery" = json_build_object(
	'state', CASE WHEN job."news" = 'done' THEN 'delivered' ELSE 'merged' END,
	'commit', job."state" ->> 'head',
	'release', CASE WHEN job."news" = 'done' AND job."state" #>> '{promotion,release,tag}' IS NOT NULL THEN json_build_object(
		'tag', job."state" #>> '{promotion,release,tag}', 'commit', job."state" #>> '{promotion,release,commit}') END,
	'revert', NULL)
FROM "beeverforge"."jobs" job WHERE job."id" = card."job_id" AND card."merged";
