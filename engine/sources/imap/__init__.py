"""An IMAP account as a source. Nothing here changes the server; `engine.cleanup` does that."""
