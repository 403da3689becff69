"""Projects, runs, the stage cache and jobs."""
