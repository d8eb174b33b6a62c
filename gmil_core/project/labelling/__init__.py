"""What people say of a project's files: sheets, typed labels and examples."""
