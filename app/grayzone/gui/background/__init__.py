"""Work off the window's thread: short on a thread, long in a process."""
