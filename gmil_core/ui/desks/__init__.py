"""What the workbench is used for: each desk tells the browser what to show, and saves what is said."""
