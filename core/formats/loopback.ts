/** Whether a host name, as a URL or a setting has it, stands for this machine and no other. */
export const isLoopback = (name: string): boolean => /^(localhost|127(\.\d+){3}|\[?::1\]?)$/.test(name);
