export { BoardPage as default } from "../../../board/board-page.tsx";
