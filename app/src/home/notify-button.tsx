import { Bell, BellOff } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { notificationsExist, notificationsOn, wantNotifications } from "../shell/notifications.ts";
import { Button } from "../ui/button.tsx";

export function NotifyButton(): ReactNode {
  const [on, setOn] = useState(false);
  const [denied, setDenied] = useState(false);
  useEffect(() => setOn(notificationsOn()), []);

  async function toggle(): Promise<void> {
    const now = await wantNotifications(!on);
    setDenied(!on && !now);
    setOn(now);
  }

  return (
    <>
      {denied && (
        <p role="alert" className="text-muted text-xs">
          {notificationsExist()
            ? "The browser blocks notifications. Allow them in its settings for this site."
            : "This browser has no notifications here. They take HTTPS, or an address on this machine."}
        </p>
      )}
      <Button onClick={toggle}>
        {on ? <BellOff size={14} /> : <Bell size={14} />}
        {on ? "Stop notifying me" : "Notify me"}
      </Button>
    </>
  );
}
