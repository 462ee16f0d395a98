-- Only versions without passwords made these. Their people come back in with a password link or a sign-in link.
DELETE FROM "beeverforge"."tokens" WHERE "kind" = 'session';
