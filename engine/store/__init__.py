"""What is kept on disk: the profile, which cannot be rebuilt, and the cache, which can."""
