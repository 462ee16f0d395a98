ALTER TABLE "beeverforge"."cards" ADD COLUMN "requester" json;--> statement-breakpoint
ALTER TABLE "beeverforge"."exchanges" ADD COLUMN "redraft" json;--> statement-breakpoint
ALTER TABLE "beeverforge"."people" ADD COLUMN "git_author" text;--> statement-breakpoint
ALTER TABLE "beeverforge"."pull_requests" ADD COLUMN "landings" text[] DEFAULT '{}' NOT NULL;