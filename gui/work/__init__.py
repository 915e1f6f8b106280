"""How the window gets work done without waiting for it."""
