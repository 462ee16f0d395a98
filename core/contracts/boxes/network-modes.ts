export const networkModes = ["open", "restricted", "none"] as const;

/** Where Docker cannot set an open box's firewall, `required` makes no box, and `optional` sets what it can. */
export const firewallModes = ["required", "optional"] as const;
