"""What the workbench is used for: each mode tells the browser what to show, and saves what is said."""
