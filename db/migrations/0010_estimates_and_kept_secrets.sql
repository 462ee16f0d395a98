CREATE TABLE "beeverforge"."kept_secrets" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"encrypted" text NOT NULL,
	"used_until" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
ALTER TABLE "beeverforge"."daily_spend" ADD COLUMN "estimated" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "beeverforge"."exchanges" ADD COLUMN "estimated" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "beeverforge"."pass_metrics" ADD COLUMN "estimated" boolean DEFAULT false NOT NULL;