export { InvitePage as default } from "../../people/invite-page.tsx";
