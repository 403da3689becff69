"""Projects: data sets, runs, models and jobs."""

from pages.ui import page

page.start("Projects")
page.finish()
