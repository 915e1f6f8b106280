"""IMAP accounts in the window: adding one, asking for its password, and noticing its new mail."""
