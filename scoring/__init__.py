"""The loop that runs checks, and how their findings become differences and priorities."""
