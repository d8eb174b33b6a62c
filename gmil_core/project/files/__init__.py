"""Which files a project has, and where and when they were made."""
