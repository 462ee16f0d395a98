export { SettingsFrame as default } from "../../../settings/frame.tsx";
