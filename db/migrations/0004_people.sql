CREATE TABLE "beeverforge"."browser_sessions" (
	"id" text PRIMARY KEY NOT NULL,
	"token" text NOT NULL,
	"user_id" text NOT NULL,
	"ip_address" text,
	"user_agent" text,
	"vouched" boolean DEFAULT false NOT NULL,
	"confirmed_at" timestamp (3) with time zone,
	"expires_at" timestamp (3) with time zone NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "browser_sessions_token_unique" UNIQUE("token")
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."invitations" (
	"login" text PRIMARY KEY NOT NULL,
	"hash" text NOT NULL,
	"role" text,
	"invited_by" text NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "invitations_hash_unique" UNIQUE("hash")
);
--> statement-breakpoint
CREATE TABLE "beeverforge"."passwords" (
	"id" text PRIMARY KEY NOT NULL,
	"user_id" text NOT NULL,
	"account_id" text NOT NULL,
	"provider_id" text NOT NULL,
	"password" text NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "one_password_a_person" UNIQUE("user_id")
);
--> statement-breakpoint
ALTER TABLE "beeverforge"."tokens" ADD COLUMN "name" text;--> statement-breakpoint
-- The tokens and links that are there keep all that they could do. A new one has to name its scopes.
ALTER TABLE "beeverforge"."tokens" ADD COLUMN "scopes" text[] DEFAULT '{read,write,release}' NOT NULL;--> statement-breakpoint
ALTER TABLE "beeverforge"."tokens" ALTER COLUMN "scopes" DROP DEFAULT;--> statement-breakpoint
ALTER TABLE "beeverforge"."tokens" ADD COLUMN "local" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "beeverforge"."tokens" ADD COLUMN "last_used_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "beeverforge"."browser_sessions" ADD CONSTRAINT "browser_sessions_user_id_people_login_fk" FOREIGN KEY ("user_id") REFERENCES "beeverforge"."people"("login") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."invitations" ADD CONSTRAINT "invitations_invited_by_people_login_fk" FOREIGN KEY ("invited_by") REFERENCES "beeverforge"."people"("login") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "beeverforge"."passwords" ADD CONSTRAINT "passwords_user_id_people_login_fk" FOREIGN KEY ("user_id") REFERENCES "beeverforge"."people"("login") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "browser_sessions_user_id_index" ON "beeverforge"."browser_sessions" USING btree ("user_id");