import type { ReactNode } from "react";

export default function SignIn(): ReactNode {
  return <p>Open a link from: beeverforge sign-in-link</p>;
}
