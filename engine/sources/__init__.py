"""Reading mail and lists. `formats.open_source` is the way in; `source` says what comes out."""
