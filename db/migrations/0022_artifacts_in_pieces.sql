CREATE TABLE "beeverforge"."artifact_pieces" (
	"job_id" text NOT NULL,
	"name" text NOT NULL,
	"upload" uuid NOT NULL,
	"position" integer NOT NULL,
	"data" "bytea" NOT NULL,
	CONSTRAINT "artifact_pieces_job_id_name_upload_position_pk" PRIMARY KEY("job_id","name","upload","position")
);
--> statement-breakpoint
ALTER TABLE "beeverforge"."artifacts" ADD COLUMN "pieces" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "beeverforge"."artifacts" ADD COLUMN "upload" uuid;--> statement-breakpoint
ALTER TABLE "beeverforge"."artifact_pieces" ADD CONSTRAINT "artifact_pieces_job_id_jobs_id_fk" FOREIGN KEY ("job_id") REFERENCES "beeverforge"."jobs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
-- Splits the large artifacts that are stored, so that restoring or backing up one of them takes little memory too.
DO $$
DECLARE
	size constant integer := 256 * 1024;
	large record;
	whole bytea;
	id uuid;
	more integer;
BEGIN
	FOR large IN
		SELECT job_id, name FROM beeverforge.artifacts WHERE length(data) > size
	LOOP
		-- The concatenation reads the value once, where each substring would otherwise decompress it again.
		SELECT data || ''::bytea INTO whole FROM beeverforge.artifacts WHERE job_id = large.job_id AND name = large.name;
		id := gen_random_uuid();
		more := (length(whole) - 1) / size;
		INSERT INTO beeverforge.artifact_pieces (job_id, name, upload, position, data)
			SELECT large.job_id, large.name, id, n, substring(whole FROM n * size + 1 FOR size) FROM generate_series(1, more) n;
		UPDATE beeverforge.artifacts SET data = substring(whole FOR size), upload = id, pieces = more
			WHERE job_id = large.job_id AND name = large.name;
	END LOOP;
END $$;
