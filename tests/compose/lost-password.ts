/** What follows `docker compose` on the sign-in page. The panel's tests see it there, and those of compose run it. */
export const LOST_PASSWORD = "exec worker beeverforge person password-link admin";
