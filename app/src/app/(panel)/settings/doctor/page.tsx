export { DoctorPage as default } from "../../../../doctor/doctor-page.tsx";
